/** Decides, by a label and a value together, whether the value is a secret. */
import { type Label, labelOf, oneOf, wordsOfName } from '@shared/secret-names'
import { MASK } from '@shared/secrets'
import type { Span } from '../../secrets/encodings'
import { isOrdinaryWord, looksRandom, roughness, UUID } from '../../secrets/randomness'

/** Each span's `found` is the reason, in words. */
export type Detected = Array<Span<string>>

/** What is said of a secret in place of its value: its state, its type, or how it is asked for. */
export const isStateWord = oneOf(`true false null nil none undefined yes no on off ok na not never always auto unknown
  set unset empty blank present absent missing found given provided supplied configured unconfigured defined available
  unavailable required optional needed valid invalid correct incorrect wrong bad good weak medium strong short long
  expired expiring revoked active inactive pending enabled disabled locked unlocked hidden masked redacted removed omitted
  withheld filtered scrubbed sensitive concealed protected encrypted hashed stored saved changed unchanged updated rotated
  reset created generated deleted sent verified unverified accepted rejected denied refreshed renewed issued loaded cached
  failed failure passed skipped success error mismatch match matche malformed compromised leaked exist inherit inherited
  managed external supported unsupported deprecated allowed todo tbd str string bool boolean number int integer float any
  object array byte varchar char bytea secretstr securestring bearer basic digest`)

/** Words that join a sentence, which a passphrase of random words lacks. */
export const isGrammarWord =
  oneOf(`a an the is are was were be been being has have had do doe did must should can cannot
  could may will would not no to of for from in on at by with without and or if when than that this it your you we our
  please use see via too least here only again least ist muss nicht der die das est doit pas le la les de el debe`)
const isVerbOfMessages = oneOf('is are was must should cannot not please your')

const VARIABLE =
  /^(?:\$\{|\$\(|\$[A-Z_]+[A-Z_\d]*$|\$[a-z_]+$|\$env:|\{\{|#\{|\{[\w.]*\}?$|%\w+%$|%\(?\w*\)?s$|\$\d$|:[a-z_]+$|!\w+ )/
const BLANK = /^(?:<.*>|\[[a-z _-]*\]?|\([a-z _-]*\)|[\s\p{P}\p{S}x]*|n\/a)$/iu
const PARTLY_HIDDEN = /[*•●]{3}|…|\.\.\.|x{5}|X{5}|[-_]x{3,}$/
const FILL_IN =
  /^(?:[a-z]{2,4}[-_]){0,2}(?:your|insert|enter|replace|paste|put)(?:[-_ ][a-z]+)+$|^your[a-z]*(?:key|token|password|secret)$|[-_ ]here$|placeholder/i

/** What is written where a secret would be: a variable, a blank, or one that is hidden already. */
export function isStandIn(value: string): boolean {
  if (value.includes(MASK)) return true
  if (value.length > 200) return false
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
const FILE = /^[\w./-]+\.(?:pem|key|crt|pub|json|ya?ml|txt|env|p12|pfx|jks|png|jpe?g|pdf|csv|md|[jt]s|py|gz|zip|log)$/
const EMAIL = /^[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}$/
const PUBLIC =
  /^(?:pk_(?:live|test)_|ssh-(?:rsa|ed25519) |ecdsa-sha2-|-----BEGIN (?:[A-Z]+ )?(?:PUBLIC|CERT)|SHA256:|sha256:|0x[\da-fA-F]{40}$)/

/** A key in base64 may hold slashes too, but no word between them. */
function isPath(value: string): boolean {
  if (/^(?:~|\.\.?)\/|^[A-Z]:\\/.test(value)) return true
  const segments = value.split('/').filter(Boolean)
  if (!value.includes('/') || !/^[\w./@#:-]+$/.test(value)) return false
  return (
    segments.filter((segment) => /^\.?[a-z]{3}/.test(segment) && roughness(segment) === 0).length * 2 >= segments.length
  )
}

/** The name of a variable or of a stored secret, or the caption of a field. */
function isName(value: string, label: Label): boolean {
  if (/^[A-Z]+\d?(?:_[A-Z]+\d?)+$/.test(value) && roughness(value) <= 1) return true
  if (/^\p{Lu}[\p{L} ]*:?$/u.test(value) && value !== value.toUpperCase() && roughness(value) === 0)
    return labelOf(value)?.kind === label.kind && wordsOfName(value).length <= value.split(' ').length
  if (label.kind === 'password' || !/^[a-z]+(?:[-_.][a-z]+)+$/.test(value)) return false
  return (
    /^secrets?$/i.test(label.name) && /(?:cred(?:ential)?s|tls|certs?|config|keys?|token|password|auth)$/.test(value)
  )
}

function isProse(value: string, label: Label): boolean {
  const words = value.toLowerCase().match(/[\p{L}\d]+/gu) ?? []
  if (/[^\s\p{L}\p{N}\p{P}\p{S}]|^\P{Script=Han}{0,8}[\p{Script=Han}\p{Script=Hiragana}]{4}/u.test(value)) return true
  if (!/\s/.test(value)) return false
  // The words of a wallet's phrase come from a list that has "must" and "correct" in it.
  if (/^(?:[a-z]{3,8} ){11,23}[a-z]{3,8}$/.test(value) && /phrase|mnemonic/i.test(label.name)) return false
  if (words.some((word) => labelOf(word)?.kind === label.kind) || /^\p{Lu}.* .*[a-z]\.$/u.test(value)) return true
  if (/phrase/i.test(label.name)) return words.some(isVerbOfMessages)
  return words.some(isGrammarWord) || (words.length < 4 && words.some(isStateWord)) || /^\d{1,3} [a-z]/.test(value)
}

const isState = (value: string): boolean =>
  /^[A-Za-z _/|-]+[.!]?$/.test(value) &&
  (isStateWord(value.toLowerCase()) || wordsOfName(value).every((word) => isStateWord(word) || isGrammarWord(word)))

function isHarmless(value: string, label: Label): boolean {
  if (isStandIn(value) || PUBLIC.test(value) || ADDRESS.test(value)) return true
  if (value.length > 300) return /[a-z] [a-z]/i.test(value) && !value.includes('PRIVATE KEY')
  if (label.kind !== 'password' && EMAIL.test(value)) return true
  if ([DATE, QUANTITY, TYPE, STANDARD, FILE].some((pattern) => pattern.test(value))) return true
  return isState(value) || isPath(value) || isName(value, label) || isProse(value, label)
}

/** Groups of one length, as in a licence key, a recovery code or an app's password. */
const isGrouped = (value: string): boolean =>
  /^[A-Za-z\d]{4}(?:[ -][A-Za-z\d]{4}){2,}$|^[A-Za-z\d]{5}(?:[ -][A-Za-z\d]{5}){2,}$/.test(value) &&
  !value.split(/[ -]/).every((group) => /^\D+$/.test(group) && isOrdinaryWord(group))

/** More than words: it has digits or signs in the way that a password or a key has. */
export function looksMadeUp(value: string): boolean {
  if (isGrouped(value)) return true
  if (value.length < 6 || /\s/.test(value) || !/[A-Za-z]/.test(value)) return false
  return (
    /[!@#$%^&*]/.test(value) ||
    roughness(value) >= (/\d/.test(value) ? 1 : 3) ||
    /^[A-Z][a-z]+(?:-[A-Z][a-z]+)+-\d+$/.test(value)
  )
}

export function isSecret(value: string, label: Label): boolean {
  const { secrecy, kind, name, isPlural } = label
  if (value === '' || isHarmless(value, label)) return false
  // A bare "key" is most often that of a map or a store.
  if (secrecy === 'possible') return looksRandom(value) && !(UUID.test(value) && /^(?:keys?|sk)$/i.test(name))
  if (kind === 'code')
    return (
      /^\d{3}(?:[ -]?\d)+$/.test(value) || (/^\d{3}$/.test(value) && /cv[vc]/i.test(name)) || isCodeOfLetters(value)
    )
  if (/^-?\d+$/.test(value)) {
    if (secrecy === 'likely') return value.length >= 12
    return value.length >= (kind === 'token' ? 6 : 4) && !isPlural
  }
  if (secrecy === 'likely') return looksMadeUp(value)
  if (kind === 'token')
    return looksMadeUp(value) || (/^[\w.:|+=/-]{10,}$/.test(value) && /\d|token|secret|^[a-z]{15}/i.test(value))
  return kind === 'password' || !/\s/.test(value) || isGrouped(value) || /^[a-z ]+$/.test(value) || roughness(value) > 0
}

const isCodeOfLetters = (value: string): boolean =>
  !/^GPIO/i.test(value) &&
  (looksMadeUp(value) || /^(?=.*[\dA-Z])[A-Za-z\d]{4,5}-[A-Za-z\d]{4,5}$|^[a-z]{5}-[a-z]{5}$/.test(value))

const COOKIE_ATTRIBUTE = /^(?:path|domain|expires|max-age|samesite)=/i
export const SCHEME =
  /^(?:Bearer|Basic|Token|Bot|DPoP|Api-?Key|Key|Negotiate|NTLM|SSWS|OAuth|Splunk|Klaviyo-API-Key) +(?=\S)/i

function inCookies(value: string, label: Label): Array<[from: number, length: number]> {
  return [...value.matchAll(/(?<![^\s;])([^\s=;]+=)([^\s;]+)/g)]
    .filter(([, key = '', held = '']) => {
      const isSession = /sess|sid|auth|token|jwt|remember|srf/i.test(key)
      if (COOKIE_ATTRIBUTE.test(key) || isStandIn(held)) return false
      return isSession ? held.length >= 6 && !isOrdinaryWord(held) : held.length >= 12 && isSecret(held, label)
    })
    .map(({ 1: key = '', 2: held = '', index }) => [index + key.length, held.length])
}

/** The secret parts of a value that begins at `start` and has this label. */
export function heldUnder(label: Label, value: string, start: number): Detected {
  const span = (from: number, length: number): Span<string> => {
    return { start: start + from, end: start + from + length, found: `held in "${label.name}"` }
  }
  if (label.kind === 'cookie' && /^[^\s=]+=[^=]/.test(value))
    return inCookies(value, label).map((part) => span(...part))
  const from = label.kind === 'password' ? 0 : (SCHEME.exec(value)?.[0].length ?? 0)
  const held = value.slice(from).trimEnd()
  // These are the parameters of a challenge, or a text with labels of its own.
  if (label.kind !== 'password' && /^[a-z_]+=["a-z]/.test(held) && (from > 0 || held.includes(' '))) return []
  const isAfterScheme = from > 0 && label.secrecy === 'likely'
  return isSecret(held, isAfterScheme ? { ...label, secrecy: 'certain', kind: 'token' } : label)
    ? [span(from, held.length)]
    : []
}
