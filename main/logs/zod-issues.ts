/** Hosts that are built on the official TypeScript client log a message that they refuse as a long list of Zod's issues. */
import { elements, endOfValue, type JsonText, member, stringAt } from '@shared/json/text'
import { stringsIn } from './fields'

const LIST_START = /\[\s*\{\s*"(?:code|expected|received|origin|validation)"\s*:/
const DEEPEST_UNION = 6

interface Issue {
  path: string[]
  json: JsonText
}

const codeOf = ({ json }: Issue): string => stringAt(json, 'code') ?? ''

/** Zod 3 and Zod 4 each have their own name for the alternatives of a union. Only Zod 4's paths start at the union. */
function alternativesOf({ json, path }: Issue, depth: number): Issue[][] {
  const older = elements(member(json, 'unionErrors')).map((error) => issuesIn(member(error, 'issues'), [], depth + 1))
  const newer = elements(member(json, 'errors')).map((list) => issuesIn(list, path, depth + 1))
  return [...older, ...newer].filter((issues) => issues.length > 0)
}

/** Of a union's alternatives, the one with the fewest issues is the kind of message that the server meant. */
function issuesIn(list: JsonText | undefined, base: string[], depth: number): Issue[] {
  return elements(list).flatMap((json) => {
    const issue = { json, path: [...base, ...stringsIn(member(json, 'path'))] }
    const alternatives = depth < DEEPEST_UNION ? alternativesOf(issue, depth) : []
    return alternatives.sort((a, b) => a.length - b.length)[0] ?? [issue]
  })
}

function nameOf(path: string[]): string {
  const steps = path.map((step) => (/^\d+$/.test(step) ? `[${step}]` : `.${step}`))
  return path.length > 0 ? `"${steps.join('').replace(/^\./, '')}"` : 'the message'
}

function describe(issue: Issue): string {
  const { json, path } = issue
  const name = nameOf(path)
  const message = stringAt(json, 'message') ?? ''
  const received = stringAt(json, 'received') ?? /received (\w+)$/.exec(message)?.[1]
  const code = codeOf(issue)
  if (path.join() === 'jsonrpc') return 'it is JSON, but has no "jsonrpc":"2.0"'
  // A union's first alternative is a request, and it is all that is left of a list that was cut short.
  if (path.length === 0 ? code === 'invalid_union' : path.join() === 'method')
    return 'it fits no kind of JSON-RPC message'
  if (code === 'unrecognized_keys') return `${name} must not have the member "${stringsIn(member(json, 'keys'))[0]}"`
  if (received === 'undefined') return `${name} is missing`
  // The union of a string and a number is told by its first alternative alone.
  if (path.join() === 'id' && received) return `"id" is ${received}, and must be a string or a number`
  if (code === 'invalid_type' && received) return `${name} is ${received}, and must be ${stringAt(json, 'expected')}`
  const allowed = code === 'invalid_literal' ? [member(json, 'expected')] : elements(member(json, 'values'))
  if (allowed.length > 0) return `${name} must be ${allowed.join(' or ')}`
  return `${name} is invalid${/^(?:Invalid input)?$/.test(message) ? '' : ` (${message})`}`
}

/** Finds a list of issues in a text, also one that is cut short. `lead` is the text before it, and `fault` a clause. */
export function zodIssuesIn(text: string): { lead: string; fault: string } | undefined {
  const start = text.search(LIST_START)
  if (start === -1) return undefined
  const issues = issuesIn(text.slice(start, endOfValue(text, start)), [], 0)
  const telling = issues.find(({ path }) => path.join() === 'jsonrpc') ?? issues[0]
  return telling && { lead: text.slice(0, start), fault: describe(telling) }
}
