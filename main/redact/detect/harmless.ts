/** What stands under a secret's name and is none: a stand-in, a state, a date, a reference, a name or prose. */
import { type Label, labelOf, oneOf, wordsOfName } from '@shared/secret-names'
import { MASK } from '@shared/secrets'
import { isOrdinaryWord, roughness } from '../../secrets/randomness'

/** What is said of a secret in place of its value: its state, its type, or how it is asked for. */
export const isStateWord = oneOf(`true false null nil none undefined yes no on off ok na not never always auto unknown
  set unset empty blank present absent missing found given provided supplied configured unconfigured defined available
  unavailable required optional needed valid invalid correct incorrect wrong bad good weak medium strong short long
  expired expiring revoked active inactive pending enabled disabled locked unlocked hidden masked redacted removed omitted
  withheld filtered scrubbed sensitive concealed protected encrypted hashed stored saved changed unchanged updated rotated
  reset created generated deleted sent verified unverified accepted rejected denied refreshed renewed issued loaded cached
  failed failure passed skipped success error mismatch match matche malformed compromised leaked exist inherit inherited
  managed external supported unsupported deprecated allowed todo tbd str string bool boolean number int integer float any
  object array byte varchar char bytea secretstr securestring bearer basic digest secure insecure mandatory compliant
  prompt stdin jwt oauth bcrypt scrypt only`)

/** Words that join a sentence, which a passphrase of random words lacks. */
export const isGrammarWord =
  oneOf(`a an the is are was were be been being has have had do doe did must should can cannot
  could may will would not no to of for from as in on at by with without and or if when than that this it your you we our
  please use see via too least here again least ist muss nicht der die das est doit pas le la les de el debe`)
const isUnit = oneOf('second minute hour day week month year ago today yesterday soon char character digit letter')
const isVerbOfMessages = oneOf('is are was must should cannot not please your')

const VARIABLE =
  /^(?:\$\{|\$\(|\$[A-Z_][A-Z_\d-]*$|__[A-Z_]+__$|\$[a-z_]+$|\$env:|\{\{|#\{|\{[\w.]*\}?$|%\w+%$|%\(?\w*\)?s$|\$\d$|:[a-z_]+$|!\w+ )/
const BLANK = /^(?:<.*>|\[[a-z _-]*\]?|\([a-z _-]*\)|[\s\p{P}\p{S}x]*|n\/a)$/iu
const PARTLY_HIDDEN = /[*•●]{3}|…|\.\.\.|x{5}|X{5}|[-_]x{3,}$/
const FILL_IN =
  /^(?:[a-z]{2,4}[-_]){0,2}(?:your|insert|enter|replace|paste|put)(?:[-_ ][a-z]+)+$|^your[a-z]*(?:key|token|password|secret|here)$|[-_ ]here$|placeholder/i

/** What is written where a secret would be: a variable, a blank, or one that is hidden already. */
export function isStandIn(value: string): boolean {
  if (value.includes(MASK)) return true
  // Signs fall anywhere in a generated password.
  if (value.length > 200 || (roughness(value) >= 4 && !/^\$\{.*\}$|^\{\{|^<.* .*>$|…|\.\.\.|[xX*•]{8}/.test(value)))
    return false
  return VARIABLE.test(value) || BLANK.test(value) || PARTLY_HIDDEN.test(value) || FILL_IN.test(value)
}

const DATE = /^\d{4}-\d\d-\d\d(?:[T ][\d:.]+ ?(?:Z|UTC|[+-][\d:]+)?)?$|^\d\d?[/.]\d\d?[/.]\d{4}$|^\d\d?:\d\d(?::\d\d)?$/
const QUANTITY =
  /^[~<>]?\d{1,3}(?:[.,]\d{1,3})*[ -]?(?:ms|[smhdk%]|[KMG]B?|(?:sec|min|hour|day|week|month|year|bit|byte|char|token|digit)[a-z]*)$|^\d{1,3}(?:,\d{3})+$|^v?\d+(?:\.\d+)+$|^\d+\/\d+$/
const TYPE =
  /^(?:n?varchar|char|character varying|varbinary|binary)\(\d+\)|^(?:Optional|List|Option|Secret)[[<]|^(?:String|Int|ID)[!?]$/i
const STANDARD =
  /^(?:oauth|oidc|saml|sha|md|[hrep]s|aes|rsa|ecdsa|ed|argon|pbkdf|base|utf|tls|ntlm|hmac|scram|aws|sigv|fido|wpa|ipv|x(?=\.?509))(?:[-_. ]?(?:v?\d|32|64|128|192|256|384|509|512|2048|4096|25519|sha|hmac|gcm|cbc|id|pkce|psk)){1,4}$/i
const ADDRESS =
  /^(?:[a-z][a-z\d+.-]{1,20}:\/\/|arn:|urn:|(?:env|file|vault|secrets?|ssm|ref|keyring|keychain|kms):[\w/.~-]|(?:process\.env|os\.environ|var|local|secrets)\.)/
const FILE =
  /^[\w./-]+\.(?:pem|key|crt|pub|json|ya?ml|txt|env|p12|pfx|jks|png|jpe?g|pdf|csv|md|[jt]s|py|gz|zip|log)$|^[a-z_-]{3,}\/[\w./=-]*\.[a-z]{2,8}$/
const CALL = /^[a-z][A-Za-z_.]+\((?:[A-Z_]+|["'][\w .:-]*["'])?\)$|^(?:required|optional|string)\|/
const EMAIL = /^[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}$/
const PUBLIC =
  /^(?:pk_(?:live|test)_|ssh-(?:rsa|ed25519) |ecdsa-sha2-|-----BEGIN (?:[A-Z]+ )?(?:PUBLIC|CERT)|SHA256:|sha256:|0x[\da-fA-F]{40}$)/

/** A key in base64 may hold slashes too, but no word between them. */
function isPath(value: string): boolean {
  if (/^(?:~|\.\.?)\/|^[A-Z]:\\/.test(value)) return true
  const segments = value.split('/').filter(Boolean)
  if (!/[.\-_]/.test(value) && roughness(value) >= 5 && !/(?:^|\/)[a-z]{4,}\//.test(value)) return false
  if (!value.includes('/') || !/^[\w./@#:-]+$/.test(value)) return false
  return (
    segments.filter((segment) => /^\.?[a-z]{3}/.test(segment) && roughness(segment) === 0).length * 2 >= segments.length
  )
}

/** The name of a variable, a method or a stored secret, or the caption of a field. */
function isName(value: string, label: Label): boolean {
  const { kind, name } = label
  if (/^[A-Z]+\d?(?:_[A-Z]+\d?)+$/.test(value) && roughness(value) <= 1) return true
  const isCaption = /^\p{Lu}[\p{L} ]*:?$/u.test(value) && value !== value.toUpperCase() && roughness(value) === 0
  if (isCaption && labelOf(value)?.kind === kind && wordsOfName(value).length <= value.split(' ').length) return true
  // The key of an entry in a store: `user:42:cart`.
  if (kind === 'key' && /key/i.test(name) && /^[a-z]+(?::[a-z\d]+)+$/.test(value) && roughness(value) === 0) return true
  // People choose passwords, and what they put in a variable.
  if (kind === 'password' || name === name.toUpperCase() || !/^[a-z]+(?:[-_. ][a-z]+){0,3}$/i.test(value)) return false
  const words = value.split(/[-_. ]/)
  if (
    words.some((word) => word.length > 11 && !isOrdinaryWord(word)) ||
    roughness(value) > 0 ||
    /\b(?:my|dev|test|super|top|change|changeme|dummy|fake)\b/i.test(words.join(' '))
  )
    return false
  // A machine makes a key, so a word or two under its name say what kind it is.
  if (!/secret/i.test(name)) return words.length <= 2 || /manager|store/.test(value)
  if (/(?:ed|ing)$/.test(value) || /manager|store|vault/.test(value)) return true
  if (words.length > 1 && /[-_.](?:cred(?:ential)?s|tls|certs?|config)$/.test(value)) return true
  const isStored = words.length === 2 || /(?:keys?|token|password|auth)$/.test(value)
  return /^secrets?$/i.test(name) && words.length > 1 && isStored && !value.includes(' ')
}

function isProse(value: string, label: Label): boolean {
  const words = value.toLowerCase().match(/[\p{L}\d]+/gu) ?? []
  if (/[^\s\p{L}\p{N}\p{P}\p{S}]|^\P{Script=Han}{0,8}[\p{Script=Han}\p{Script=Hiragana}]{4}/u.test(value)) return true
  if (!/\s/.test(value)) return false
  // The words of a wallet's phrase come from a list that has "must" and "correct" in it.
  if (/^(?:[a-z]{3,8} ){11,23}[a-z]{3,8}$/.test(value) && /phrase|mnemonic/i.test(label.name)) return false
  if (words.some((word) => labelOf(word)?.kind === label.kind) || /^\p{Lu}.* .*[a-z]\.$/u.test(value)) return true
  if (/phrase/i.test(label.name) || /^[A-Z_]+$/.test(label.name)) return words.some(isVerbOfMessages)
  const tellsState = words.length < 4 ? words.some(isStateWord) : isStateWord(words[0]) && words[0] !== 'correct'
  return tellsState || words.some((word) => isGrammarWord(word) || isUnit(word)) || /^\d{1,3} [a-z]/.test(value)
}

const isState = (value: string): boolean =>
  /^[A-Za-z _/|-]+[.!]?$/.test(value) &&
  (isStateWord(value.toLowerCase()) ||
    value.endsWith('-only') ||
    wordsOfName(value).every((word) => isStateWord(word) || isGrammarWord(word)))

export function isHarmless(value: string, label: Label): boolean {
  if (isStandIn(value) || PUBLIC.test(value) || ADDRESS.test(value)) return true
  if (value.length > 300) return /[a-z] [a-z]/i.test(value) && !value.includes('PRIVATE KEY')
  if ((label.kind !== 'password' || label.secrecy !== 'certain') && EMAIL.test(value)) return true
  // A key of these kinds is far longer than its id or its fingerprint.
  if (/[rd]sa key$/i.test(label.name) && /^[\dA-F]{8,40}$/.test(value)) return true
  if ([DATE, QUANTITY, TYPE, STANDARD, FILE, CALL].some((pattern) => pattern.test(value))) return true
  return isState(value) || isPath(value) || isName(value, label) || isProse(value, label)
}
