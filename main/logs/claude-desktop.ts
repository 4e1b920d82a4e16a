/** Claude Desktop's `mcp-server-NAME.log`, and `mcp.log`, which all its servers share. */
import type { Side } from '@shared/intercept'
import { type JsonText, objectText } from '@shared/json/text'
import { cutOf } from './cut-message'
import type { HostEvents } from './host-events'
import { type Entry, hostLog } from './host-log'

const LEVEL = 'debug|info|warn|warning|error'
/** A server's own file has its name before the level, and the shared one has it after. */
const MARKS = new RegExp(
  String.raw`^(?:\[(?<level>${LEVEL})\] \[(?<name>[^\]]{1,200})\]|\[(?<own>[^\]]{1,200})\] \[(?<ownLevel>${LEVEL})\]) `,
)
const TELLING =
  /^(?:Message from (?:client|server): |Initializing server\.\.\.|Server started and connected|(?:Server|Client) transport closed|Server disconnected\. For|Using MCP server command: |Couldn't start for )/
const TELLING_ERROR = /^(?:spawn .{1,500} E[A-Z]+\b|Unexpected (?:token|end of JSON|non-white)|\[$)/
const MESSAGE = /^Message from (client|server): ?/
/** What the host's logger adds to an entry: its context, and the host's own stack. */
const METADATA = / \{(?:\s{1,20}metadata: |"context":|"stack":|$)/
/** Since mid-2026 a message is logged as no more than this: `method="tools/call" id=2 params`, `id=2 result(1 blocks)`. */
const SUMMARY =
  /^(?:method=(?<method>"[^"\\]*") ?)?(?:id=(?<id>-?\d+|"[^"\\]*") ?)?(?:(?<result>result)|(?<error>error))?/
const NO_METADATA = ' { metadata: undefined }'
const COMMAND = /^Using MCP server command: (.{1,2000}?) with (?:args and )?path: /
const WRAPPED_ADVICE = /exiting early|developing this MCP|`console\.error\('\.\.\.'\)`|appear in this log/
/** People cut the server's name out of what they paste. */
const NAMELESS =
  /^\[(info|error)\] ((?:Message from (?:client|server):|Using MCP server command:|Server transport closed unex).*)/s
const DIED = 'Server transport closed unexpectedly, this is likely due to the process exiting early.'

function outlineOfSummary(text: string): JsonText {
  const { method, id, result, error } = SUMMARY.exec(text)?.groups ?? {}
  return objectText({ id, method, result: result && '{}', error: error && '{}' })
}

/** The strings of a list, as Node's `inspect` prints it. */
function listIn(words: string, key: string): string[] {
  const [, list = ''] = words.split(`${key}: [`, 2)
  const [items = ''] = list.split('[length]', 1)
  const quoted = items.matchAll(/'([^'\n]*)'|"([^"\n]*)"|`([^`\n]*)`/g)
  return Array.from(quoted, (found) => (found[1] ?? found[2] ?? found[3] ?? '').replaceAll('\\\\', '\\'))
}

function takeCommand({ session }: HostEvents, command: string, words: string): void {
  const shown = session.startedBy([command, ...listIn(words.split('paths: [', 1)[0] ?? '', 'args')])
  const paths = listIn(words, 'paths')
  session.note(`Using MCP server command: ${shown}${paths.length > 0 ? `\nPATH: ${paths.join(', ')}` : ''}`)
}

function takeMessage(events: HostEvents, from: Side, logged: string): void {
  const text = logged.endsWith(NO_METADATA) ? logged.slice(0, -NO_METADATA.length) : logged
  events.message(from, text, /^(?:method|id)=/.test(text) ? outlineOfSummary(text) : cutOf(text))
}

function take(events: HostEvents, entry: Entry): void {
  const message = MESSAGE.exec(entry.words)
  if (message) return takeMessage(events, message[1] as Side, entry.words.slice(message[0].length))
  const command = COMMAND.exec(entry.words)?.[1]
  if (command) return takeCommand(events, command, entry.words)
  const [words = ''] = entry.words.split(METADATA, 1)

  if (words.startsWith('Server transport closed unexpectedly')) {
    const where = ` Its stderr is not in this log, but in mcp-server-${entry.server}.log.`
    return events.ended(entry.lacksStderr ? DIED + where : DIED)
  }
  if (/^(?:Client transport closed|Server transport closed \(intentional)/.test(words)) return events.stopped()
  if (words.startsWith('Server transport closed')) return events.ended()
  if (words.startsWith('Initializing server...')) events.start()
  else if (words.startsWith('Shutting down server')) events.stopped()
  if (entry.level === 'error') events.error(words)
  else events.session.note(words)
  if (entry.level === 'error' && /^spawn |^Couldn't start .*Connection closed/.test(words)) events.ended(words)
}

/** An entry that opens a brace or a bracket goes on, indented, to the line that closes it. */
function continues(lines: string[], level: string, text: string): boolean {
  const [first = ''] = lines
  const last = lines.at(-1) ?? ''
  if (MESSAGE.test(first)) return false
  // An issue's page may have wrapped this long line.
  if (first.startsWith('Server transport closed unexpectedly')) return WRAPPED_ADVICE.test(text)
  const isOpen = /[{[]$/.test(first) && !/^(?:\}(?: %o)?|\](?: \{.*\})?)$/.test(last)
  const isStack =
    level === 'error' && (/^\s+at /.test(text) || text.endsWith(`Error: ${first.replace(NO_METADATA, '')}`))
  return isStack || (isOpen && /^[\s\]}]/.test(text))
}

export const claudeDesktop = hostLog({
  title: 'a Claude Desktop log',
  host: 'Claude Desktop',
  hasBareStderr: true,
  startWords: /^(?:Initializing server|Using MCP server command|Server started and connected)/,
  // After a rotation, a file may begin with any amount of stderr.
  isLikely: (start, fileName) => /^mcp-server-.+\.log$/i.test(fileName) && !/^\s*\[?\{.*"jsonrpc"/.test(start),
  entryOf(text, isServer) {
    const [, bareLevel, bare] = NAMELESS.exec(text) ?? []
    if (bareLevel && bare) return { level: bareLevel, words: bare, isTelling: true }
    const marks = MARKS.exec(text)
    const { own, ownLevel = '', name = own, level = ownLevel } = marks?.groups ?? {}
    if (!marks || name === undefined) return undefined
    const words = text.slice(marks[0].length)
    const isTelling =
      TELLING.test(words) || (level === 'error' && TELLING_ERROR.test(words)) || words.endsWith(NO_METADATA)
    // A server may well write its stderr in this same layout.
    return isTelling || isServer(name) ? { level, server: name, words, isTelling, lacksStderr: !own } : undefined
  },
  continues,
  reader(events) {
    events.session.server.transport = 'stdio'
    return (entry) => take(events, entry)
  },
})
