/** JSONPath, as RFC 9535 defines it. */
import { type FilterFunction, JSONPathEnvironment, jsonpath, type JSONPathQuery, type JSONValue } from 'json-p3'
import { messageOf, UserError } from '../errors'
import { isJsonNumber, isJsonObject, type Json } from '../json/value'
import { MAX_JSON_DEPTH } from '../limits'
import { type Slot, slotAt } from './path'

const MOST_COMPILED = 1000

/**
 * The library's `match` and `search` turn any value into text, and take a pattern that they cannot read for one that
 * matches nothing. Either would let an expectation pass that should not.
 */
function strictPatternFunction(
  inner: InstanceType<typeof jsonpath.functions.Match | typeof jsonpath.functions.Search>,
): FilterFunction {
  return {
    argTypes: inner.argTypes,
    returnType: inner.returnType,
    call(text: unknown, pattern: unknown): boolean {
      if (typeof text !== 'string' || typeof pattern !== 'string') return false
      try {
        return inner.call(text, pattern)
      } catch {
        throw new UserError(`${JSON.stringify(pattern)} in the path is not a regular expression.`)
      }
    },
  }
}

const environment = new JSONPathEnvironment({ maxRecursionDepth: 2 * MAX_JSON_DEPTH })
// Patterns may also use JavaScript's `\d` and `\w`, which the standard leaves out.
const PATTERN_OPTIONS = { iRegexpCheck: false, throwErrors: true }
environment.functionRegister.set('match', strictPatternFunction(new jsonpath.functions.Match(PATTERN_OPTIONS)))
environment.functionRegister.set('search', strictPatternFunction(new jsonpath.functions.Search(PATTERN_OPTIONS)))

/** A run takes the same few paths for each of its steps and rows. */
const queryByPath = new Map<string, JSONPathQuery>()

export function compilePath(path: string): JSONPathQuery {
  let query = queryByPath.get(path)
  if (query) return query
  try {
    query = environment.compile(path)
  } catch (error) {
    throw new UserError(`${path} is not a JSONPath, such as $.result.content[0].text. ${messageOf(error)}`)
  }
  if (queryByPath.size >= MOST_COMPILED) queryByPath.clear()
  queryByPath.set(path, query)
  return query
}

/** Throws a UserError for text that is not a JSONPath. */
export function checkPath(path: string): void {
  compilePath(path)
}

/** Whether a filter of the path holds a regular expression, which may take any time. */
export const hasRegex = (path: string): boolean => /(?:match|search)\(/.test(path)

export function plainCopy(value: Json): JSONValue {
  if (Array.isArray(value)) return value.map(plainCopy)
  if (isJsonObject(value)) return Object.fromEntries(Array.from(value, ([key, item]) => [key, plainCopy(item)]))
  return isJsonNumber(value) ? Number(value.number) : value
}

/** Finds places in a document. The library runs on a plain copy, and the values are taken from the exact original. */
export function finder(document: Json): (path: string) => Slot[] {
  let copy: JSONValue | undefined
  return (path) => {
    copy ??= plainCopy(document)
    return Array.from(compilePath(path).lazyQuery(copy)).flatMap(({ location }) => slotAt(document, location) ?? [])
  }
}
