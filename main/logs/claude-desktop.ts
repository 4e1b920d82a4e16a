/** Claude Desktop's `mcp-server-NAME.log`, and `mcp.log`, which all its servers share. */
import type { Side } from '@shared/intercept'
import { type JsonText, objectText } from '@shared/json/text'
import { addLogged } from './cut-message'
import { asLogged } from './fields'
import type { LineFormat, LineReader } from './format'
import type { LogSink } from './sink'

const LEVEL = 'debug|info|warn|warning|error'
/** A server's own file has its name before the level, and the shared one has it after. */
const ENTRY = new RegExp(
  String.raw`^\s*(?<time>\d{4}-\d\d-\d\dT[\d:.]+Z) (?:\[(?<level>${LEVEL})\] \[(?<name>[^\]]{1,200})\]|\[(?<own>[^\]]{1,200})\] \[(?<ownLevel>${LEVEL})\]) `,
)
const OWN_WORDS = /\] (?:Message from (?:client|server): |Initializing server\.\.\.|Server started and connected)/
const MESSAGE = /^Message from (client|server): ?/
const NO_METADATA = ' { metadata: undefined }'
/** Since mid-2026 a message is logged as no more than this: `method="tools/call" id=2 params`, `id=2 result(1 blocks)`. */
const SUMMARY =
  /^(?:method=(?<method>"[^"\\]*") ?)?(?:id=(?<id>-?\d+|"[^"\\]*") ?)?(?:(?<result>result)|(?<error>error))?/
/** What JSON.parse says of a line on stdout that is not JSON. */
const UNREADABLE =
  /^(?:Unexpected (?:token|end of JSON|non-whitespace character after JSON)|[^{]{1,100} in JSON at position \d)/
const MOST_CONTINUED = 200

function outlineOfSummary(text: string): JsonText {
  const { method, id, result, error } = SUMMARY.exec(text)?.groups ?? {}
  return objectText({ id, method, result: result && '{}', error: error && '{}' })
}

class Reader implements LineReader {
  /** One of the host's own entries, which may go on over more lines. */
  private pending: { lines: string[]; line: number; isOpen: boolean; isError: boolean } | undefined
  private readonly others = new Set<string>()
  private isInOthersEntry = false

  constructor(private readonly session: LogSink) {
    session.host = 'Claude Desktop'
    session.server.transport = 'stdio'
  }

  line(text: string): void {
    const entry = ENTRY.exec(asLogged(text))
    const { time = '', name = entry?.groups?.own, level = entry?.groups?.ownLevel } = entry?.groups ?? {}
    if (!entry || name === undefined) return this.unmarked(text)
    const words = entry.input.slice(entry[0].length).trimEnd()
    const isHosts = OWN_WORDS.test(`] ${words.slice(0, 40)}`)
    if (isHosts) this.session.server.name ??= name
    const isOurs = name === (this.session.server.name ?? name)
    // A server may well write its stderr in this same layout.
    if (!isOurs && !isHosts && !this.others.has(name)) return this.unmarked(text)
    this.pause()
    this.isInOthersEntry = !isOurs
    if (!isOurs) return this.leaveOut(name)
    // A connection that nothing closed has ended by its last line, and not days later.
    if (words.startsWith('Initializing server...') && this.session.isConnected) this.session.close()
    this.session.at(Date.parse(time))
    this.entry(words.endsWith(NO_METADATA) ? words.slice(0, -NO_METADATA.length) : words, level === 'error')
  }

  pause(): void {
    if (this.pending) this.session.note(this.pending.lines.join('\n'), this.pending.line)
    this.pending = undefined
  }

  private entry(words: string, isError: boolean): void {
    const { session } = this
    const message = MESSAGE.exec(words)
    if (message) {
      const from = message[1] as Side
      const payload = words.slice(message[0].length)
      session.isConnected = true
      return /^(?:method|id)=/.test(payload)
        ? session.frame(from, payload, { cut: outlineOfSummary(payload) })
        : addLogged(session, from, payload)
    }
    const isUnreadable = isError && UNREADABLE.test(words)
    if (isUnreadable) session.frame('server', words.replace(/ \{(?:(?:"context"| metadata: ).*)?$/s, ''), { cut: '{}' })
    if (words.startsWith('Server transport closed unexpectedly'))
      session.close('The server’s process ended unexpectedly.')
    else if (words.startsWith('Server transport closed')) return session.close()
    this.pending = { lines: [words], line: session.line, isOpen: words.endsWith('{'), isError }
  }

  /** A line with no time before it: more of the host's last entry, or else the server's stderr. */
  private unmarked(text: string): void {
    const { pending } = this
    const isStack = pending?.isError && (/^\s+at /.test(text) || text.endsWith(`Error: ${pending.lines[0]}`))
    const isInside = pending?.isOpen && /^[\s}]/.test(text)
    if (pending && (isStack || isInside) && pending.lines.length < MOST_CONTINUED) {
      pending.lines.push(text)
      pending.isOpen &&= text[0] !== '}'
      return
    }
    this.pause()
    if (text.trim() !== '' && !this.isInOthersEntry) this.session.frame('stderr', text)
  }

  private leaveOut(name: string): void {
    if (!this.others.has(name))
      this.session.note(`The lines of the server "${name}" are left out. They are also in mcp-server-${name}.log.`)
    this.others.add(name)
  }
}

export const claudeDesktop: LineFormat = {
  title: 'a Claude Desktop log',
  ifSilent: 'This log holds no messages so far.',
  recognises: (start, fileName) =>
    start
      .split('\n')
      .map(asLogged)
      .some((line) => ENTRY.test(line) && OWN_WORDS.test(line)) ||
    // After a rotation, a file may begin with any amount of stderr.
    (/^mcp-server-.+\.log$/i.test(fileName) && !/^\s*\[?\{.*"jsonrpc"/.test(start)),
  reader: (session) => new Reader(session),
}
