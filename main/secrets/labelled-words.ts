/** A password such as `postgres` is also a user, a database and a word. This says where it is the password. */
import { isAboutWord, labelOf, oneOf } from '@shared/secret-names'
import { findInAnyEncoding, type Span } from './encodings'
import type { SecretSet } from './secret-set'

const isFiller = oneOf('is was be been has set reset changed to of as now the a an with value s')

function isLabelledAt(text: string, { start, end }: Span<unknown>): boolean {
  const before = text.slice(Math.max(0, start - 80), start)
  // `ann:postgres@db`, `-u ann:postgres`, and `-p postgres`.
  if (/[\w/]:$/.test(before) && (text[end] === '@' || /(?:^|\s)[\w.-]+:$/.test(before)))
    return !/(?:user|name|host|db|status|state):$/i.test(before)
  if (/(?:^|\s)-p ?["']?$/.test(before)) return true
  const words = before.slice(before.lastIndexOf('\n') + 1).match(/[\p{L}\d_-]+/gu) ?? []
  const name = words.findLast((word) => !isFiller(word.toLowerCase()))
  return name !== undefined && !isAboutWord(name) && labelOf(name) !== undefined
}

/** Where the words of a set stand in a text as secrets: after a secret's name, or as the password in an address. */
export function findLabelled<Found>(words: SecretSet<Found>, text: string): Array<Span<Found>> {
  if (words.size === 0) return []
  return findInAnyEncoding(text, (plain) => words.findVerbatim(plain).filter((span) => isLabelledAt(plain, span)))
}
