/** Which names hold credentials, and the marks that stand in a redacted one's place. */
import { asString, type Json, kindOfJson } from './json/value'

export const MASK = '***'

const word = (alternatives: string): RegExp => new RegExp(`(?:^|_)(?:${alternatives})\\d*(?:_|$)`)

/** Whatever these hold is a credential, however plain it looks. */
const CERTAIN = word(
  '[a-z]*passw(?:or)?ds?|passphrase|passcode|[a-z]+_(?:pwd|pass)|[a-z]*secrets?|authorization|cookies?|' +
    '(?:api|access|secret|private|signing|encryption|master|account|license|subscription)_?keys?|' +
    '(?:api|access|refresh|auth|bearer|bot|session|id|private|security)_?token',
)
const LIKELY = word('[a-z]*token|pass|auth|bearer|credentials?|pat|jwt')
const POSSIBLE = word('keys?|sig|signature')

/** Names that say where a secret is or how it is used, rather than hold one. */
const ABOUT_A_SECRET = new RegExp(
  '_(?:files?|path|dir|ur[il]|endpoint|sock|types?|mode|timeout|port|names?|prefix|length|size|count|limit|usage|' +
    'budget|ttl|at|expiry|expires(?:_in)?|enabled|disabled|required|methods?|provider|scheme|header|hint|policy|' +
    'format|algorithm|field|label|status|servers?|host|domain|user|username|arn|version|rate|supported)$|' +
    '^_*(?:no|has|is|use|max|min|num)_|(?:^|_)(?:first|second|last|single|multi)_pass$|allow_credentials$',
)
/** The keys of databases and keyboards, and the tokens of paging and of language models. */
const ANOTHER_MEANING = new RegExp(
  '(?:^|_)(?:sort|order|group|primary|foreign|partition|range|row|unique|index|lookup|cache|object|s3|routing|' +
    'idempotency|dedup|public|publishable|issue|project|translation|i18n|hot|short_?cut|socket)_keys?$|' +
    '(?:^|_)(?:progress|page|paging|pagination|next|continuation|sync|cursor|cancellation|stop|[be]os|pad|unk)_?token$|' +
    '(?<!access)_(?:key|token)_id$|^(?:key|token)_id$',
)

/** How sure a name makes it that its value is a credential. */
export type Secrecy = 'certain' | 'likely' | 'possible'

export function secrecyOf(name: string): Secrecy | undefined {
  const words = name
    .slice(0, 128)
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|[^A-Za-z0-9]/g, '_')
    .toLowerCase()
  // In capitals, it is the shell's working directory.
  if (words === 'pwd') return name === 'PWD' ? undefined : 'certain'
  if (ABOUT_A_SECRET.test(words) || ANOTHER_MEANING.test(words)) return undefined
  if (CERTAIN.test(words)) return 'certain'
  if (LIKELY.test(words)) return 'likely'
  return POSSIBLE.test(words) ? 'possible' : undefined
}

/** Whether the name of a variable, header, flag or parameter says that its value is a credential. */
export const isSecretName = (name: string): boolean => secrecyOf(name) !== undefined

export type MarkedType = 'string' | 'number' | 'boolean' | 'array' | 'object'

/**
 * What stands in a secret's place. Each secret has its own number, so a replay can still follow it. A mark is always
 * text, so one that replaces another type of value names that type: `***2***:number`.
 */
export const redactedMark = (number: number, type: MarkedType = 'string'): string =>
  `${MASK}${number}${MASK}${type === 'string' ? '' : `:${type}`}`

/** Finds a mark of any type in a text. */
export const REDACTED = /\*\*\*\d+\*\*\*/

const WHOLE_MARK = /^\*\*\*\d+\*\*\*(?::(number|boolean|array|object))?$/

/** The type of the value that this replaced, when it is one mark and nothing else. */
export function markedType(value: Json | undefined): MarkedType | undefined {
  const match = WHOLE_MARK.exec(asString(value) ?? '')
  return match ? ((match[1] ?? 'string') as MarkedType) : undefined
}

/** Whether a value is of the type that a whole mark replaced. Null never is: it is not redacted. */
export const fitsMark = (mark: Json, value: Json): boolean =>
  markedType(mark) === (markedType(value) ?? kindOfJson(value))
