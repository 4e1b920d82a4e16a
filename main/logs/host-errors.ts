/** What a host's error says of the server. Most hosts pass on the words of the official TypeScript client. */
import { zodIssuesIn } from './zod-issues'

/** What JSON.parse says of a line on stdout that is not JSON. */
const UNREADABLE =
  /^(?:Unexpected (?:token|end of JSON|non-whitespace character after JSON)|[^{]{1,100} in JSON at position \d|JSON Parse error: )/
const TIMEOUT =
  /MCP error -32001|(?:^|: )Request timed out|^(?:Connection to )?MCP server "[^"]*" .{0,120}timed out after/
/** A server on the same library refuses a tool's arguments with the same kind of list. */
const SERVERS_OWN = /-32602|Invalid arguments|validation error/i
const REVISION = /protocol version is not supported: ?(\S*)/
const INVALID_RESULT = /Invalid result for ([\w/]+): ?(.*)/

export const isUnreadableLine = (words: string): boolean => UNREADABLE.test(words)

export const isTimeout = (words: string): boolean => TIMEOUT.test(words)

export interface Refusal {
  /** One plain line that says which member is wrong, and how. */
  message: string
  /** The method of the request whose answer it was. */
  method?: string
}

export function refusalIn(words: string): Refusal | undefined {
  const issues = zodIssuesIn(words)
  const lead = (issues?.lead ?? words).slice(0, 500)
  if (SERVERS_OWN.test(lead)) return undefined
  const revision = REVISION.exec(lead)?.[1]
  if (revision !== undefined)
    return { message: `in the answer to initialize, "protocolVersion" is ${revision}, which is not supported.` }
  const [, method, why] = INVALID_RESULT.exec(lead) ?? []
  const fault = issues?.fault ?? why
  if (!fault) return undefined
  return { method, message: method ? `in the answer to ${method}, ${fault}.` : `${fault}.` }
}
