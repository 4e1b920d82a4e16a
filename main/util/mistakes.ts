/** Says in plain sentences what zod has against a value. */
import type { z } from 'zod'
import { formatNumber } from '@shared/format'

type Issue = z.core.$ZodIssue
type Mistakes = Pick<z.ZodError, 'issues'>

const MOST_LISTED = 5
/** How zod's own messages begin. Any other was written for that field, and is kept. */
const GENERIC = /^(?:Invalid|Too (?:big|small)|Unrecognized)\b/
const TYPES: Partial<Record<string, string>> = {
  string: 'a text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
}
const UNITS: Partial<Record<string, string>> = { ms: 'milliseconds', url: 'address' }

/** For a file or an argument of the library: each mistake with its path, such as `rules[0].ms`. */
export const mistakesIn = (error: Mistakes): string =>
  sentences(error, (path) => {
    const steps = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
    return `"${steps.join('').replace(/^\./, '')}"`
  })

/** For what was typed into the window, where a path would name nothing on the screen. */
export const mistakesInForm = (error: Mistakes): string =>
  sentences(error, (path) => {
    const key = path.findLast((step) => typeof step === 'string') ?? 'value'
    const words = key.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
    return `The ${UNITS[key] ?? words.replace(/ (seconds|days|megabytes)$/, ' in $1')}`
  })

function sentences({ issues }: Mistakes, nameOf: (path: PropertyKey[]) => string): string {
  const lines = issues.flatMap(nearest).map((issue) => {
    const name = issue.path.length > 0 ? nameOf(issue.path) : undefined
    if (GENERIC.test(issue.message)) return `${name ?? 'It'} ${demandOf(issue)}.`
    return name ? `${name}: ${issue.message}` : issue.message
  })
  const more = lines.length > MOST_LISTED ? [`…and ${lines.length - MOST_LISTED} more.`] : []
  return [...lines.slice(0, MOST_LISTED), ...more].join('\n')
}

/** Of a union that nothing matches, the mistakes of the variant that the value got furthest into. */
function nearest(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union') return [issue]
  const distance = (issues: Issue[]): number =>
    issues.reduce((sum, { code, path }) => sum + (/^too_|format/.test(code) ? 1 : 100 / (path.length + 1)), 0)
  const [best = [], next] = issue.errors.toSorted((a, b) => distance(a) - distance(b))
  if (best.length === 0 || (next && distance(next) === distance(best))) return [issue]
  return best.flatMap(nearest).map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] }))
}

const quoted = (values: readonly unknown[]): string => values.map((value) => JSON.stringify(value)).join(', ')

function demandOf(issue: Issue): string {
  switch (issue.code) {
    case 'invalid_type':
      return issue.message.endsWith('undefined') ? 'is missing' : `must be ${TYPES[issue.expected] ?? issue.expected}`
    case 'too_big':
      return `must ${bound(issue.origin, issue.inclusive ? 'at most' : 'below', issue.maximum)}`
    case 'too_small':
      if (issue.minimum === 1 && /string|array/.test(issue.origin)) return 'must not be empty'
      return `must ${bound(issue.origin, issue.inclusive ? 'at least' : 'above', issue.minimum)}`
    case 'invalid_value':
      return `must be ${issue.values.length > 1 ? 'one of ' : ''}${quoted(issue.values)}`
    case 'unrecognized_keys':
      return `has no setting named ${quoted(issue.keys)}`
    case 'invalid_format':
      if (issue.format === 'url') return 'must be an address, such as https://example.com/'
      return issue.pattern ? `must match ${issue.pattern}` : `must be a valid ${issue.format}`
    case 'invalid_union':
      return 'options' in issue && Array.isArray(issue.options)
        ? `must be one of ${quoted(issue.options)}`
        : 'has none of the forms that it may have'
    default:
      return 'is not valid'
  }
}

function bound(origin: string, relation: string, limit: number | bigint): string {
  const amount = `${relation} ${formatNumber(Number(limit))}`
  if (origin === 'string') return `have ${amount} characters`
  return origin === 'array' ? `have ${amount} items` : `be ${amount}`
}
