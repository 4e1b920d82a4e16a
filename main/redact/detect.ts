/** Tells a credential by the name that it is held under, or by its shape. */
import { MASK, type Secrecy, secrecyOf } from '@shared/secrets'
import type { Span } from '../secrets/encodings'
import { isOrdinaryWord } from '../secrets/secret-set'
import { tokensIn } from '../secrets/token-shapes'
import type { Scalar } from './json-walk'

/** Each span's `found` is the reason, in words. */
export type Detected = Array<Span<string>>

const SHAPE = 'looks like a token'
const MOST_REMEMBERED = 10_000
const secrecies = new Map<string, Secrecy | false>()

/** The same few names recur in every frame. */
function secrecyOfName(name: string): Secrecy | undefined {
  if (name.length > 64) return undefined
  let secrecy = secrecies.get(name)
  if (secrecy === undefined) {
    if (secrecies.size === MOST_REMEMBERED) secrecies.clear()
    // A sentence that mentions a password is not a name.
    secrecy = (/^[\w .$-]+$/.test(name) && name.split(' ').length <= 3 && secrecyOf(name)) || false
    secrecies.set(name, secrecy)
  }
  return secrecy || undefined
}

/** What is written where a secret would be: a variable, a blank, a type or a state. */
const STAND_IN = new RegExp(
  '^(?:\\$\\{.*\\}?|\\$[A-Z_]+|\\$\\(.*|\\{\\{.*|\\{\\w*\\}?|%\\w+%|%s|<.*>|\\[\\w*\\]?|[\\s*•.…x_-]*|your[\\w -]*|' +
    'true|false|null|nil|none|undefined|yes|no|on|off|n/a|ok|str|string|bool|boolean|number|int|any|required|optional|' +
    'missing|invalid|expired|set|unset|empty|hidden|masked|redacted|enabled|disabled|bearer|basic)$',
  'i',
)
const isStandIn = (value: string): boolean => value.includes(MASK) || (value.length < 200 && STAND_IN.test(value))

/** Letters and digits that keep changing places, as words, paths and dates do not. */
const looksRandom = (value: string): boolean =>
  value.length >= 16 &&
  /^[\w+/=%.~-]+$/.test(value) &&
  (value.slice(0, 200).match(/\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]{2}/g)?.length ?? 0) >= 3

function isCredential(value: string, secrecy: Secrecy): boolean {
  if (isStandIn(value)) return false
  if (secrecy === 'certain') return true
  if (secrecy === 'possible') return looksRandom(value)
  if (/\s|^https?:\/\//.test(value)) return false
  if (/^[A-Za-z_]+$/.test(value)) return value.length >= 12
  return value.length >= (/^[\d.]+$/.test(value) ? 8 : 6)
}

const COOKIE_NAME = /cookies?$/i
const COOKIE_ATTRIBUTE = /^(?:path|domain|expires|max-age|samesite)=/i
const SCHEME = /^(?:Bearer|Basic|Token|Bot|DPoP|ApiKey|Negotiate|NTLM) +/i

/** The secret parts of a value that begins at `start` and is held under `name`. */
function heldUnder(name: string, secrecy: Secrecy, value: string, start: number): Detected {
  const span = (from: number, length: number): Span<string> => {
    return { start: start + from, end: start + from + length, found: `held in "${name}"` }
  }
  if (COOKIE_NAME.test(name)) {
    const pairs = [...value.matchAll(/(?<![^\s;])([^\s=;]+=)([^\s;]+)/g)]
    if (pairs.length === 0) return looksRandom(value) ? [span(0, value.length)] : []
    return pairs
      .filter(([, key = '', held = '']) => !COOKIE_ATTRIBUTE.test(key) && isCredential(held, 'likely'))
      .map(({ 1: key = '', 2: held = '', index }) => span(index + key.length, held.length))
  }
  const from = SCHEME.exec(value)?.[0].length ?? 0
  const isFolder = /^pwd$/i.test(name) && /^(?:\/|[A-Z]:\\)/.test(value)
  return !isFolder && isCredential(value.slice(from), secrecy) ? [span(from, value.length - from)] : []
}

/** Whether a string or a number in JSON is a secret by the name that holds it. */
export function detectByName({ kind, text, key, previous, isInList, holdsJson }: Scalar): Detected {
  if (kind === 'key' || holdsJson) return []
  // `["--password", "…"]` and `{"name": "DB_PASSWORD", "value": "…"}`.
  const isNamedBefore = isInList ? previous[0] === '-' && text[0] !== '-' : key === 'value' || key === 'Value'
  const name = isNamedBefore ? previous : key
  let secrecy = secrecyOfName(name)
  // `["X-Api-Key", "…"]` is a header, but `["password", "email"]` is a list of names.
  if (!secrecy && isInList && secrecyOfName(previous)) return heldUnder(previous, 'possible', text, 0)
  // A bare "key" is that of a map or a store. A list of "secrets" is often one of their names.
  if (!secrecy || /^keys?$/i.test(name)) return []
  if (isInList && !isNamedBefore && /^[A-Za-z_/-]+$/.test(text)) secrecy = 'possible'
  if (kind === 'number' && (secrecy !== 'certain' || text.length < 4)) return []
  return heldUnder(name, secrecy, text, 0)
}

/** Every name of a secret holds one of these. */
const NAME_HINT = /pass|pwd|secret|token|key|auth|bearer|credential|cookie|sig|jwt|pat(?![a-z])/i

/** `name=`, `name:`, `"name":`, `--name `, `<name>` and `password is `. */
const NAMED =
  /(?<![\w.\\-])(?:([\w.-]{1,64})(["'`*\]]{0,2}[ \t]{0,16}(?:=>|:=|:(?!\/\/|:)|=(?!=))(?:\*\* )?[ \t]{0,16})|(--[\w-]{1,64})( {1,16}|["'],\s{0,32})(?!["']?-)|<([\w.-]{1,64})(>)|(password|passphrase|token|secret)( (?:is|was|to) ))/gi
const QUOTED = /"((?:[^"\\\n]|\\.){0,8192})(?:"|$)|'([^'\n]{0,8192})(?:'|$)|`([^`\n]{0,8192})`/y
const REST_OF_LINE = /[^\r\n]{0,8192}/y
/** As much of a line as one value can take up. */
const START_OF_LINE = /[^\r\n]{0,200}[^\s&<]{0,8192}(?:<\/)?/y
/** In a quoted text, where the next reading of it will have a line end or a quote. */
const ESCAPED_END = /\\+[nr"]/
/** `getToken()`, `os.environ["X"]` and `config.token` are code that reads a secret. */
const CODE = /^(?:[A-Za-z_$][\w.$?]*[([`]|[A-Za-z_$]+(?:\??\.[A-Za-z_$]+)+$|[{[(|>/]|.{0,3}$)/

function stickyAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(text)
}

/** The secret that follows one match of `NAMED`, if it is one. */
function namedInText(text: string, groups: RegExpExecArray): Detected {
  const { 0: whole, index } = groups
  const name = groups[1] ?? groups[3] ?? groups[5] ?? groups[7] ?? ''
  const joint = groups[2] ?? groups[4] ?? groups[6] ?? groups[8] ?? ''
  const secrecy = secrecyOfName(name)
  const isInQuery = /[?&]/.test(text[index - 1] ?? '')
  // A test runner's verdict, a variable such as `${secret:NAME}`, and a link in Markdown.
  const isNoAssignment = whole.startsWith('PASS:') || text.startsWith('${', index - 2) || joint.startsWith(']:')
  if (!secrecy || (/^keys?$/.test(name) && !isInQuery) || isNoAssignment) return []
  const start = index + whole.length
  const quoted = stickyAt(QUOTED, text, start)
  if (quoted) return heldUnder(name, secrecy, quoted[1] ?? quoted[2] ?? quoted[3] ?? '', start + 1)
  const isCookie = COOKIE_NAME.test(name)
  const rest = stickyAt(isCookie ? REST_OF_LINE : START_OF_LINE, text, start)?.[0].trimEnd() ?? ''
  const line = text.slice(Math.max(0, index - 4096), index).includes('"') ? rest.split(ESCAPED_END, 1)[0]! : rest
  if (joint === '>')
    return line.includes('</') ? heldUnder(name, secrecy, line.slice(0, line.indexOf('</')), start) : []
  if (isCookie) return heldUnder(name, secrecy, line.split(/["']/, 1)[0] ?? '', start)

  const scheme = SCHEME.exec(line)?.[0] ?? ''
  // A line of a .env file or of YAML holds one value, whatever signs are in it.
  const isOwnLine = /(?:^|\n)[ \t]*(?:export |set |- )?$/.test(text.slice(Math.max(0, index - 24), index))
  let ends = isInQuery ? /[\s&#"'<>)]/ : /[\s"'<]|[;&,](?=[\w ]+[=:])/
  if (isOwnLine && !/[;&]\w[\w ]*=/.test(line)) ends = /\s/
  const word = line.slice(scheme.length).split(ends, 1)[0] ?? ''
  const isSetting = joint === '=' && (isOwnLine || isInQuery || name === name.toUpperCase())
  const value = isSetting ? word.replace(/[,;]$|["'][,;)\]}]{0,8}$/, '') : word.replace(/["'.,;:)\]}]{1,8}$/, '')
  if (/^(?:process\.env|os\.|["']?-----BEGIN)/.test(value) || (!isSetting && CODE.test(value) && !looksRandom(value)))
    return []
  // "password: The user's password" and "the password is wrong" are sentences, and `password=password` is code.
  if (/^\p{L}[\p{L}_'-]*$/u.test(value) && !scheme && !looksRandom(value)) {
    const isFlag = groups[3] !== undefined
    const isAlone = joint === '=' || isFlag || (groups[2] !== undefined && isOwnLine && line === value)
    const isProse = isFlag && /^(?:to|is|or|and|for|the|flag|option)$/i.test(value)
    if (!isAlone || isProse || (!isSetting && secrecyOfName(value))) return []
  }
  const spans = heldUnder(name, secrecy, scheme + value, start)
  const isPhrase = isSetting && isOwnLine && secrecy === 'certain' && line.length > word.length && !/[=#]/.test(line)
  if (!isPhrase || spans.length === 0) return spans
  // Of "correct horse battery", the first word alone is no secret.
  return [...(/^[A-Za-z]+$/.test(value) ? [] : spans), ...heldUnder(name, secrecy, line, start)]
}

/** Whether a place is within a page's script. Places are asked for in order. */
function scriptTest(text: string): (at: number) => boolean {
  const tags = text.matchAll(/<(\/?)script\b/gi)
  let next = tags.next().value
  let isInside = false
  return (at) => {
    for (; next && next.index < at; next = tags.next().value) isInside = next[1] === ''
    return isInside
  }
}

/** In a script, `token:t` names a variable, and taking that out everywhere would break an app. */
function isLiteral(text: string, { start, end }: Span<string>): boolean {
  const value = text.slice(start, end)
  return (
    looksRandom(value) ||
    (/["'`]/.test(text[start - 1] ?? '') && /\d/.test(value) && !/[(){}]/.test(value) && !isOrdinaryWord(value))
  )
}

const URL_PASSWORD = /(:\/\/[^\s/:@"]{0,128}:)([^\s/"]{1,512})@/g
const URL_USER_ONLY = /(\bhttps?:\/\/)([^\s/:@"]{16,512})@/g
const CURL_USER = /((?:^| )(?:-u|--user) ["']?[^\s:]{1,128}:)([^\s"']{1,512})/g
/** These clients take a password joined to the flag. */
const MYSQL_PASSWORD = /(\b(?:mysql\w{0,8}|mariadb[\w-]{0,8}) [^\n]{0,256}?(?<= )-p["']?)([^\s"']{1,512})/g
const BEARER = /(\b[Bb]earer )([\w.~+/=-]{7,8192}[\w=])/g
const BASIC = /(\bBasic )([A-Za-z0-9+/]{6,8192}={0,2})/g
const WEBHOOK =
  /(discord(?:app)?\.com\/api\/webhooks\/\d+\/|hooks\.slack\.com\/[a-z]+\/(?:\w{1,32}\/){1,4})([\w-]{16,512})/g
/** A variable as Kubernetes and HAR write one. */
const NAME_THEN_VALUE = /(\bname["']?: ?["']?([\w.-]{1,64})["']?,?\s{0,64}["']?value["']?: ?["']?)([^\s"']{1,8192})/g

export const KEY_BEGINS = /-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----/
/** A key is matched to its last line, or as far as it goes when it was cut short. */
const PRIVATE_KEY = new RegExp(
  `${KEY_BEGINS.source}(?:(?:[\\w\\s+/=:,.()]|-(?!----)){0,20000}-----END [A-Z0-9 ]{0,40}-----|(?:\\s+[A-Za-z0-9+/=]{16,8192}){1,400})`,
  'g',
)

const isUserAndPassword = (base64: string): boolean =>
  /^[^\p{C}\ufffd:]*:[^\p{C}\ufffd]+$/u.test(Buffer.from(base64, 'base64').toString())

/** The credentials in a text that is not JSON. */
export function detectInText(text: string): Detected {
  const spans: Detected = []
  if (text.length < 6) return spans
  // The second group of each pattern is the credential, and the first is what stands before it.
  const each = (pattern: RegExp, found: string, accepts: (value: string) => boolean): void => {
    for (const { 1: before = '', 2: value = '', index } of text.matchAll(pattern)) {
      const start = index + before.length
      if (!isStandIn(value) && accepts(value)) spans.push({ start, end: start + value.length, found })
    }
  }
  if (text.includes('://')) {
    // A regular expression for URLs has that form too.
    each(URL_PASSWORD, 'a password in a URL', (value) => !/^pass(?:word)?$|\\[Sw][+*]/i.test(value))
    each(URL_USER_ONLY, 'a token in a URL', looksRandom)
    each(WEBHOOK, 'the secret part of a webhook', () => true)
  }
  if (text.includes('://') || text.includes('curl '))
    each(CURL_USER, 'a password in a command', (value) => !/^(?:\d+|pass(?:word)?)$/i.test(value))
  if (text.includes(' -p')) each(MYSQL_PASSWORD, 'a password in a command', (value) => !/^pass(?:word)?$/i.test(value))
  if (text.includes('earer ')) each(BEARER, SHAPE, (value) => /\d/.test(value) || value.length >= 16)
  if (text.includes('Basic ')) each(BASIC, 'Basic credentials', isUserAndPassword)
  if (text.includes('-----BEGIN')) {
    for (const { 0: key, index } of text.matchAll(PRIVATE_KEY))
      spans.push({ start: index, end: index + key.length, found: 'a private key' })
  }
  for (const { start, end } of tokensIn(text)) spans.push({ start, end, found: SHAPE })
  if (!NAME_HINT.test(text)) return spans
  const isInScript = scriptTest(text)
  for (const match of text.matchAll(NAMED)) {
    const named = namedInText(text, match)
    spans.push(...(named.length > 0 && isInScript(match.index) ? named.filter((span) => isLiteral(text, span)) : named))
  }
  for (const { 1: before = '', 2: name = '', 3: value = '', index } of text.matchAll(NAME_THEN_VALUE)) {
    const secrecy = secrecyOfName(name)
    if (secrecy) spans.push(...heldUnder(name, secrecy, value, index + before.length))
  }
  return spans
}
