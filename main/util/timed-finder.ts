import { finder, hasRegex } from '@shared/diff/jsonpath'
import { type Slot } from '@shared/diff/path'
import type { Json } from '@shared/json/value'
import { withTimeLimit } from './time-limit'

/** A `finder` that gives a path with a regular expression one second, and one more for each MB of the document's `length`. */
export function timedFinder(document: Json, length = 0): (path: string) => Slot[] {
  const find = finder(document)
  const ms = 1000 + Math.round(length / 1000)
  return (path) =>
    hasRegex(path) ? withTimeLimit(ms, 'The pattern in the path takes too long.', () => find(path)) : find(path)
}
