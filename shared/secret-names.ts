/**
 * Reads a name by its words, to tell whether it labels a secret. The last word that names a secret counts. The words
 * before it may give it another meaning (`sort_key`), and those after it may only talk about it (`token_count`).
 */

/** How sure a name makes it that its value is a credential. */
export type Secrecy = 'certain' | 'likely' | 'possible'

/** People choose a password, so it may be any word. A code has digits. A token is never one plain word. */
export type SecretKind = 'password' | 'key' | 'token' | 'code' | 'cookie'

export interface Label {
  name: string
  secrecy: Secrecy
  kind: SecretKind
  isPlural: boolean
  /** The name has another meaning that is more usual, so only a long random value says that it is a secret's. */
  isFaint?: boolean
}

/** Makes a test for the words of a list, in the singular or the plural, and with or without a number after them. */
export function oneOf(list: string): (word: string | undefined) => boolean {
  const words = new Set(list.split(/\s+/))
  return (word = '') => word !== '' && (words.has(word) || words.has(word.replace(/s?\d*$/, '')))
}

const PASSWORDS = `password passwd passphrase passcode passwort pword psswd pswd psw pwd pw pass mnemonic requirepass masterauth
  kennwort contrasena contrasenya senha motdepasse mdp wachtwoord losenord passord adgangskode salasana haslo heslo
  jelszo parola sifre пароль`
const KEYS = 'secret apikey psk secreto segredo segreto geheimnis секрет'
const TOKENS = 'token jeton токен'
const CODES = 'pin otp totp cvv cvc'
const LIKELY = 'credential cred credenciale auth authz authorization bearer pat jwt zugangsdaten jsessionid phpsessid'
const POSSIBLE = 'key sk sig signature hmac salt pepper clave chave chiave cle schlussel schluessel sleutel ключ'
const OTHER_SCRIPTS: Array<[RegExp, string]> = [
  [/密码|密碼|口令|パスワード|暗証番号|비밀번호/g, ' password '],
  [/密钥|密鑰|秘钥|秘密鍵|シークレット/g, ' secret '],
  [/令牌|トークン|토큰/g, ' token '],
  [/キー/g, ' key '],
]

const isPassword = oneOf(PASSWORDS)
const isKey = oneOf(KEYS)
const isToken = oneOf(TOKENS)
const isCode = oneOf(CODES)
const isLikely = oneOf(LIKELY)
const isPossible = oneOf(POSSIBLE)

/** Before `key` or `token`, these leave no doubt. */
const grantsAccess = oneOf(`api access secret private priv signing encryption decryption master account license licence
  subscription auth refresh bearer bot session security shared preshared admin root service app application client
  consumer recovery unseal deploy stream webhook hmac jwt aes activation product wifi wpa`)
const isKindOfCode = oneOf(`verification verify recovery backup access auth authorization security otp mfa 2fa totp sms
  reset login door gate alarm unlock activation invite time pin secret scratch pairing`)
const isKindOfPhrase = oneOf('seed recovery secret backup pass wallet')
const isSystem = oneOf('db pg sql mysql redis mongo smtp mail ftp ssh ldap proxy user store key bind vnc new old my')

/** The keys of databases and keyboards, the tokens of paging and of language models, and the passes of travellers. */
const OTHER_MEANINGS: Record<string, (word: string | undefined) => boolean> = {
  key: oneOf(`sort order group primary foreign partition range row unique index lookup cache object s3 routing hash
    idempotency idempotence dedup dedupe deduplication public pub publishable site host issue project translation i18n hot
    shortcut cut socket shard composite natural surrogate join message record item file storage parent next last start
    evaluated map column field config setting flag feature metric event tag label attribute parameter output query
    aggregation correlation partitioning lock gpg pgp business cursor space repo version asset image blob`),
  token:
    oneOf(`progress page paging pagination next prev previous continuation sync cursor cancellation cancel stop bos eos
    pad unk sep cls mask resume scroll delta change idempotency design color input output prompt completion total cached
    reasoning request lock special start end`),
  pass: oneOf(`first second third last single multi one two boarding season day render forward backward test check must
    high low band by access mountain gate guest bus ski battle compiler all overall`),
  pin: oneOf('gpio map version input output led data clock'),
}

/** These say where a secret is, what it is like or how it is used. */
export const isAboutWord = oneOf(`id identifier uid uuid guid name title label type kind class file filename path dir
  directory folder location url uri link href endpoint sock mode timeout port prefix suffix length len size bit count
  limit usage used budget quota remaining total cost price balance ttl at date time timestamp day hour minute second age
  expiry expire expiration lifetime duration interval created updated changed modified rotated issued enabled disabled
  required method provider scheme schema header hint policy policie rule requirement strength complexity format pattern regex
  algorithm alg field column status state arn version rate supported ref reference source env var variable fingerprint
  thumbprint digest checksum sha etag accessor description desc help doc message error reason note comment prompt
  placeholder question scope audience issuer owner symbol decimal address last masked preview alias min max number
  index attempt score manager store backend strategy level hasher encoder kid`)

/** These name the value itself, or say which of several it is. */
export const isValueWord =
  oneOf(`value val v data string str text content payload body raw plain plaintext cleartext clear
  decrypted decoded encoded base b hex pem material current previous old new default primary secondary`)
const isVariant = oneOf(`prod production staging stage dev development test live local sandbox admin root api db main
  confirm confirmation again repeat backup ro rw de is are now below`)
const isPreposition = oneOf('for of to on in from with pour para fur')
/** As the last word, these name who or what uses a secret: `AUTH_USER`, `token-service`. */
const isParty = oneOf('user username host domain server service proxy gateway')
const asksAboutOne = oneOf(`no has have is use uses max min num need require show hide enable disable allow skip include
  masked redacted`)

const STEM = /^(.*?)(passw(?:or)?d|passphrase|secret|token|credential|apikey|cookie)(s?)(.*)$/
const SHORT_STEM = /^(.+?)(key|pass|pwd|pw|cred|auth|code)(s?\d*)$/

/** Takes `dbpassword` and `apikey` apart, but not `secretary` or `monkey`. */
function unglued(word: string): string[] {
  const [, before = '', stem, plural = '', after = ''] = STEM.exec(word) ?? []
  if (stem !== undefined) {
    const isKnown = (rest: string): boolean =>
      /^\d*$|key$|^hash$/.test(rest) || isAboutWord(rest) || isValueWord(rest) || isVariant(rest)
    if (isKnown(after)) return [before, stem + plural, ...unglued(after)].filter(Boolean)
    return isKnown(plural + after) ? [before, stem, plural + after].filter(Boolean) : [word]
  }
  const [, start, short, end = ''] = SHORT_STEM.exec(word) ?? []
  if (start === undefined || isPassword(word) || word === 'oldpwd') return [word]
  const isCompound = grantsAccess(start) || isSystem(start) || short === 'pwd' || short === 'pw'
  return isCompound ? [start, short + end] : [word]
}

/** The words of a name, in lower case and without accents. */
export function wordsOfName(name: string): string[] {
  let plain = name
  if (/[^ -~]/.test(name)) {
    for (const [pattern, english] of OTHER_SCRIPTS) plain = plain.replace(pattern, english)
    plain = plain.normalize('NFD').replace(/\p{M}/gu, '').replaceAll('ł', 'l')
  }
  return plain
    .replace(/(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})/g, ' ')
    .toLowerCase()
    .replace(/mot.de.passe|pass.word/g, 'password')
    .split(/[^\p{L}\d]+/u)
    .flatMap(unglued)
    .filter(Boolean)
}

type Meaning = [Secrecy, SecretKind]

function meaningOf(word: string, before: string | undefined): Meaning | undefined {
  const singular = word.replace(/(?<!s)s?\d*$|\d+$/, '')
  if (Object.hasOwn(OTHER_MEANINGS, singular) && OTHER_MEANINGS[singular]?.(before)) return undefined
  if (isPassword(word) || (singular === 'phrase' && isKindOfPhrase(before))) return ['certain', 'password']
  if (singular === 'answer' && (before === 'security' || before === 'secret')) return ['certain', 'password']
  if (isKey(word)) return ['certain', 'key']
  if (isToken(word)) return ['certain', grantsAccess(before) ? 'key' : 'token']
  if (isCode(word) || (singular === 'code' && isKindOfCode(before))) return ['certain', 'code']
  if (singular === 'cookie') return ['likely', 'cookie']
  if (isLikely(word)) return ['likely', 'key']
  if (singular === 'seed') return isCode(before) || isKindOfCode(before) ? ['likely', 'key'] : undefined
  if (!isPossible(word)) return undefined
  return [/^(?:sig|salt)/.test(word) || !grantsAccess(before) ? 'possible' : 'certain', 'key']
}

const WEAKER = { certain: 'likely', likely: 'possible', possible: 'possible' } as const

/** The same label where it is less sure to be meant for the value. */
export const weakened = (label: Label): Label => ({ ...label, secrecy: WEAKER[label.secrecy] })

const stems = [PASSWORDS, KEYS, TOKENS, CODES, LIKELY, POSSIBLE].join(' ').split(/\s+/)

/** Every name of a secret holds a match, and so a text without one needs no closer look. */
export const NAME_HINT = new RegExp(
  [
    'pass|key|pwd|licen[sc]e|assertion|verifier|(?:sec|tok)(?![a-z])|cookie|phrase|seed|answer|(?<!progress)token|contrase|senord|has\u0142o|jelsz|ifre|schl\u00fc|cl\u00e9',
    `(?:${[...stems.filter((stem) => stem.length <= 3)].join('|')})s?(?![a-z])`,
    ...stems.filter((stem) => stem.length > 3 && !/pass|key|token/.test(stem)),
    '(?<!["a-z])code|[a-z]code',
    ...OTHER_SCRIPTS.map(([pattern]) => pattern.source),
  ].join('|'),
  'i',
)

const FAINT = /^primary key$|(?:^| )(?:sec|tok|oauth|licen[sc]e|assertion|verifier)$/

function readName(name: string): Label | undefined {
  // In capitals, it is the shell's working directory.
  if (name === 'PWD') return undefined
  const words = wordsOfName(name)
  if (FAINT.test(words.slice(-2).join(' ')))
    return { name, secrecy: 'possible', kind: 'key', isPlural: false, isFaint: true }
  if (words.length > 8 || (asksAboutOne(words[0]) && !/^(?:is|use) /i.test(name))) return undefined
  const at = words.findLastIndex((word, place) => meaningOf(word, words[place - 1]))
  const meaning = at === -1 ? undefined : meaningOf(words[at]!, words[at - 1])
  if (!meaning || (isPreposition(words[at - 1]) && isAboutWord(words[at - 2]))) return undefined
  if (words[at - 1] === 'allow') return undefined
  const label: Label = { name, secrecy: meaning[0], kind: meaning[1], isPlural: /[^s]s$/.test(words[at]!) }
  const rest = words.slice(at + 1)
  const end = rest.findIndex(isPreposition)
  const after = end === -1 ? rest : rest.slice(0, end)
  const isNeutral = (word: string): boolean => isValueWord(word) || isVariant(word) || /^\d+$/.test(word)

  // An access key's id is half of a credential. A password's hash can be cracked, and a key's hash cannot.
  if (words.slice(at - 1).join(' ') === 'access key id') return weakened(label)
  // A secret's id is a name in most stores, and a generated password in some.
  if (words.join(' ') === 'secret id') return { ...label, secrecy: 'possible' }
  if (/^key (?:content|material)$/.test(words.join(' '))) return { ...label, secrecy: 'likely' }
  if (/^(?:hash|hashed|digest)$/.test(after[0] ?? '') && after.length === 1)
    return label.kind === 'password' ? weakened(label) : undefined
  if (label.kind === 'code' && after[0] === 'number') return label
  if (after.some(isAboutWord) && !/^(?:value|data|contents?)$/.test(after.at(-1) ?? '')) return undefined
  if (words.slice(at + 1).some((word) => isPossible(word) || isToken(word))) return undefined
  if (isParty(after.at(-1))) {
    if (label.secrecy !== 'certain') return undefined
    return label.kind === 'password' ? weakened(label) : { ...label, secrecy: 'possible', isFaint: true }
  }
  // In `DB_PASSWORD_REPLICA`, the last word says which one it is.
  const isOneOfSeveral =
    at > 0 && after.length === 1 && /^[A-Z\d_]+$/.test(name) && !/(?:ion|ing|e[dr]|ity)$/.test(after[0]!)
  const isExact = (isOneOfSeveral || after.every(isNeutral)) && (end === -1 || !isAboutWord(rest.at(-1)))
  // `secrets` and `tokens` are as often names and counts.
  const isMany = label.isPlural && label.secrecy === 'certain' && (label.kind === 'key' || label.kind === 'token')
  return isExact && !isMany ? label : weakened(label)
}

const LONGEST_NAME = 128
const MOST_REMEMBERED = 10_000
const labelByName = new Map<string, Label | undefined>()

/** What a name says of its value, if it is a secret's name. The same few names recur, so they are remembered. */
export function labelOf(name: string): Label | undefined {
  if (name.length > LONGEST_NAME) return undefined
  if (labelByName.has(name)) return labelByName.get(name)
  if (labelByName.size === MOST_REMEMBERED) labelByName.clear()
  // A slice would keep the whole of its frame in memory.
  const own = [...name].join('')
  const label = readName(own)
  labelByName.set(own, label)
  return label
}
