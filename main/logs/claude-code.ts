/** Claude Code's file for each server, which was a JSON array and is now JSON Lines, and its `--debug` output. */
import { basename, dirname } from 'node:path'
import { endOfString, stringAt } from '@shared/json/text'
import type { LineFormat, LineReader } from './format'
import { HostEvents } from './host-events'
import { hostLog } from './host-log'
import type { LogSink } from './sink'

const TITLE = 'a Claude Code log'
const HOST = 'Claude Code'
const LEVEL = /^\[(VERBOSE|DEBUG|INFO|WARN|ERROR)\] /
const SERVER = /^MCP server "([^"]{1,200})":? /
const STDERR = /^(?:Server stderr|stderr of the stdio server before restarting it): /
const ADDRESS = /^(?:Initializing (HTTP|SSE) transport to |SSE transport initialized for )(https?:\S+)/
const FAILED = /^(?:(?:HTTP |SSE )?Connection failed(?: after [^:(]{1,60})?(?: ?\([^)]{1,40}\))?): (?:(?:Mcp)?Error: )?/
const OTHER_ERROR = /^(?:Failed to fetch \w+|Connection error): /
const TOOL_FAILED = /^Tool '[^']{1,200}' failed after [^:]{1,20}: /
const WORKED = /^(?:Successfully connected|Connection established|Tool '[^']{1,200}' completed successfully)/
const CLOSED = /^\w+ connection (?:closed|dropped) after /
/** A string, of which a copy may have lost the end, or a brace. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?(?:\s*:)?|[{}]/g

export const serverOfClaudeCodeLog = (path: string): string | undefined =>
  /^mcp-logs-(.+)/.exec(basename(dirname(path)))?.[1]

class Entries {
  /** Claude Code logs a tool's own error as an entry of its own, and then that the call failed. */
  private lastError = ''

  constructor(private readonly events: HostEvents) {}

  take(words: string, isError: boolean): void {
    const { events, lastError } = this
    const { session } = events
    this.lastError = isError ? words : ''
    const stderr = STDERR.exec(words)?.[0]
    const failed = FAILED.exec(words)?.[0]
    const lead = failed ?? (OTHER_ERROR.exec(words) ?? TOOL_FAILED.exec(words))?.[0]
    const code = /\((-\d+)\)/.exec(failed ?? '')?.[1]
    const said = words.slice(lead?.length)
    const cause = code && !said.includes(code) ? `MCP error ${code}: ${said}` : said
    if (stderr) return events.stderr(words.slice(stderr.length))
    if (WORKED.test(words)) return events.connected(words)
    if (lead && cause !== lastError) {
      events.error(words, cause)
      if (failed || /^(?:MCP error -32000: )?Connection closed$/.test(cause)) events.ended(cause)
      return
    }

    const [, transport = 'sse', url] = ADDRESS.exec(words) ?? []
    if (url) Object.assign(session.server, { transport: transport.toLowerCase(), url })
    if (words.startsWith('Starting connection')) events.start()
    else if (words.startsWith('Sending SIG')) events.stopped()
    else if (CLOSED.test(words)) events.ended(words.endsWith('(with errors)') ? words : undefined)
    session.event({ event: 'note', message: words, meaning: isError ? 'error' : undefined })
  }
}

/** It goes by strings and braces alone, so an array may be laid out in any way, or be only a piece of one. */
class RecordReader implements LineReader {
  private readonly events: HostEvents
  private readonly entries: Entries
  private record = new Map<string, string>()
  private recordLine = 0
  private key: string | undefined

  constructor(private readonly session: LogSink) {
    this.events = new HostEvents(session)
    this.entries = new Entries(this.events)
  }

  line(text: string): void {
    for (const [token] of text.matchAll(TOKEN)) {
      const { key } = this
      this.key = token.length > 1 && /"\s*:$/.test(token.slice(-20)) ? stringAt(token.replace(/:$/, '')) : undefined
      if (token === '{' || token === '}') this.flush()
      else if (key !== undefined && this.key === undefined) {
        if (this.record.size === 0) this.recordLine = this.session.line
        this.record.set(key, stringAt(token) ?? '')
      }
    }
  }

  pause(isQuiet: boolean): void {
    if (!isQuiet) return
    this.flush()
    this.events.settle()
  }

  private flush(): void {
    const { record, session } = this
    const words = record.get('error') ?? record.get('debug')
    this.record = new Map()
    if (words === undefined) return
    const current = session.line
    session.line = this.recordLine
    session.server.cwd ??= record.get('cwd')
    this.events.at(Date.parse(record.get('timestamp') ?? ''))
    this.entries.take(words, record.has('error'))
    session.line = current
  }
}

export const claudeCodeRecords: LineFormat = {
  title: TITLE,
  host: HOST,
  recognises: (start) =>
    /(?:^|[{,])\s{0,40}"(?:debug|error)"\s*:\s*"/m.test(start) &&
    !/"jsonrpc"\s*:/.test(start) &&
    (['timestamp', 'sessionId', 'cwd'].every((key) => start.includes(`"${key}"`)) ||
      /"(?:debug|error)"\s*:\s*"(?:Starting connection|Connection failed|Server stderr: )/.test(start)),
  reader(session, { path }) {
    session.host = HOST
    session.server.name = serverOfClaudeCodeLog(path)
    return new RecordReader(session)
  },
}

/** Its extension for VS Code copies each line into the editor's own log. */
const RELAYED = /^\[info\] From claude: (?:\S{20,30}Z )?/

export const claudeCodeDebug = hostLog({
  title: TITLE,
  host: HOST,
  // A whole debug file has many lines on other matters before its first on a server.
  isLikely: (start) => /^\S{20,30}Z \[DEBUG\] /.test(start) && /[/\\.]claude(?:-code)?[/\\.]/.test(start),
  entryOf(given) {
    const text = given.replace(RELAYED, '')
    const [mark = '', level = ''] = LEVEL.exec(text) ?? []
    // An entry of several lines is written as one JSON string.
    const written = text.slice(mark.length)
    const rest = written[0] === '"' ? (stringAt(written.slice(0, endOfString(written, 0))) ?? '') : written
    const [lead = '', server = ''] = SERVER.exec(rest) ?? []
    if (!mark && !lead) return undefined
    return { level: level.toLowerCase(), server, words: rest.slice(lead.length), isTelling: lead !== '' }
  },
  continues: ([first = ''], _level, text) => STDERR.test(first) || /^[\s\]}]/.test(text),
  reader(events) {
    const entries = new Entries(events)
    return ({ words, level }) => entries.take(words, level === 'error')
  },
})
