/** Cursor's MCP output: the channel that all servers once shared, and the later file for each. It holds no messages. */
import { splitWords } from '@shared/command-line'
import type { HostEvents } from './host-events'
import { type Entry, hostLog } from './host-log'

const LEVEL = /^\[(trace|debug|info|warning|error)\] /
/** The shared channel tags each entry: at first with the last four characters of the server's name, later with its id. */
const TAG = /^(?:((?:user|project-\d+|plugin|extension)-[^:]{1,200})|([^:]{4})): /
const TELLING =
  /^(?:Handling [A-Z]\w+ action|Starting new stdio process with command: |Client (?:closed|error) for command|Error in MCP: |Failed to reload client: |No server info found|getOrCreateClient for |Successfully connected to (?:stdio|sse|streamableHttp) server|Creating (?:SSE|streamableHttp) transport|Pending server creation failed|CreateClient completed|Error connecting to (?:SSE|streamableHttp) server|\[V\d(?: FSM)?\] )/
const COMMAND = 'Starting new stdio process with command: '
const START = /^(?:Creating (?:SSE|streamableHttp) transport|\[V2 FSM\] connection:connect_start)/
const STOP = /^(?:Handling (?:Delete|Reload)Client action|Cleaning up|stopped connection: )/
const WORKED = /^(?:Successfully (?:connected to|called tool)|Found \d+ tools|\[V2 FSM\] connection:connect_success)/
/** After these the connection is over, unless a fallback to HTTP+SSE succeeds. */
const FATAL =
  /^(?:Failed to reload client|Connection failed|Pending server creation failed|(?:Transient e|E)rror connecting to (?:SSE|streamableHttp) [^:]{1,80}):\s+/
const ERROR =
  /^(?:Client error for command |Error in MCP: (?!Client closed)|(?:Error calling tool [^:]{0,200}|Error (?:listing|fetching) (?:tools|prompts|resources|offerings)): )/
/** These repeat an error that has just been logged, or follow from it. */
const AFTERMATH = /^(?:Error in MCP: Client closed|No server info found|\[V\d(?: FSM)?\] )/
const FILE_NAME = /^(?:MCP |mcp-server-)((?:user|project-\d+|plugin)-.+?)(?:\.workspaceId-.+)?\.log$/

const withoutScope = (id: string): string => id.replace(/^user-/, '').trim()

export function serverOfCursorLog(fileName: string): string | undefined {
  const id = FILE_NAME.exec(fileName)?.[1]
  return id && withoutScope(id)
}

class Reader {
  /** Cursor logs one error under several leads. */
  private lastCause = ''

  constructor(private readonly events: HostEvents) {}

  take({ level, words }: Entry): void {
    const { events } = this
    const { session } = events
    if (words.startsWith(COMMAND)) {
      events.start()
      this.lastCause = ''
      return session.note(COMMAND + session.startedBy(splitWords(words.slice(COMMAND.length))))
    }
    if (WORKED.test(words)) return events.connected(words)
    // Cursor's own "Connection failed" is a warning, and a server may say the same of its database.
    const isStderr = level === 'error' && words.startsWith('Connection failed')
    if (isStderr) return events.stderr(words)
    if (FATAL.test(words) || ERROR.test(words)) return this.takeError(words)
    // Cursor logs all of a server's stderr as errors, and some versions add a word to each piece.
    if (level === 'error' && !AFTERMATH.test(words)) return events.stderr(words.replace(/\sundefined$/, ''))

    if (START.test(words)) events.start()
    else if (STOP.test(words)) events.stopped()
    else if (/^Client closed for command|-> error: Client closed/.test(words)) events.ended('Client closed')
    if (/ (?:SSE|streamableHttp) (?:transport|server|for)/.test(words)) session.server.transport = 'http'
    session.server.name ??= /^Storing \w+ client:? (\S.*)/.exec(words)?.[1]?.replace(/^user-/, '')
    session.note(words)
  }

  private takeError(words: string): void {
    const { events } = this
    const fatal = FATAL.exec(words)?.[0]
    const cause = words.slice((fatal ?? ERROR.exec(words)?.[0])?.length)
    const isRepeat = cause === this.lastCause && !words.startsWith('Client error') && !words.startsWith('Error calling')
    const isWanted = cause.startsWith('Server cleanup requested')
    this.lastCause = cause
    if (isRepeat || isWanted) events.session.note(words)
    else events.error(words, cause)
    if (!isWanted && (fatal || /\bspawn /.test(cause.slice(0, 100)))) events.ended(cause)
  }
}

export const cursor = hostLog({
  title: 'a Cursor log',
  host: 'Cursor',
  entryOf(text, isServer) {
    const [mark = '', level = ''] = LEVEL.exec(text) ?? []
    const rest = text.slice(mark.length)
    const [tag = '', id, ending] = TAG.exec(rest) ?? []
    const server = withoutScope(id ?? ending ?? '')
    const tagged = rest.slice(tag.length)
    const isTagged = tag !== '' && (TELLING.test(tagged) || isServer(server))
    const words = isTagged ? tagged : rest.replace(/^ +(?=[A-Z])/, '')
    const isTelling = TELLING.test(words)
    if (!level && !isTelling && !FATAL.test(words)) return undefined
    return { level, server: isTagged ? server : undefined, words, isTelling }
  },
  continues: ([first = ''], level) => level === 'error' || /[{[:]$/.test(first),
  reader(events, fileName) {
    events.session.server.name ??= serverOfCursorLog(fileName)
    const reader = new Reader(events)
    return (entry) => reader.take(entry)
  },
})
