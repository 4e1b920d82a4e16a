/** A client may send an id in another spelling than it was given in. The new id is then spelt in that way too. */
import { isUuid } from '../words'

export type Spelling = (value: string) => string

const NUMBERED = /^[A-Za-z_]*\d{3,}$/
const lower: Spelling = (value) => value.toLowerCase()
const upper: Spelling = (value) => value.toUpperCase()
const bare: Spelling = (value) => value.replaceAll('-', '')
const count: Spelling = (value) => value.replace(/^[A-Za-z_]*0*(?=\d)/, '')
/** Half of a surrogate pair cannot be encoded. */
const encoded: Spelling = (value) => (/\p{Cs}/u.test(value) ? value : encodeURIComponent(value))
/** As the short form of a commit's hash is. */
const PREFIXES = [6, 7, 8, 10, 12].map(
  (length): Spelling =>
    (value) =>
      value.slice(0, length),
)

/** By each other form of a value, how it is made. */
export function spellingsOf(value: string): Map<string, Spelling> {
  const spellings: Spelling[] = []
  if (/\s/.test(value) ? value.length <= 200 : /[^\w.-]/.test(value)) spellings.push(encoded)
  if (/^\S{3,200}$/.test(value) && /\d|^[A-Z]{4,}$/.test(value)) spellings.push(lower, upper)
  if (NUMBERED.test(value)) spellings.push(count)
  if (isUuid(value)) spellings.push(bare)
  if (isUuid(value) || /^[\da-f]{16,}$/i.test(value)) spellings.push(...PREFIXES)
  const forms = new Map(spellings.map((spell) => [spell(value), spell]))
  forms.delete(value)
  return forms
}
