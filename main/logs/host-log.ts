/** What the text logs of hosts share: entries that go on over lines, several servers in one file, and being pasted. */
import { basename } from 'node:path'
import { asLogged } from './fields'
import type { LineFormat, LineReader, LogFile } from './format'
import { HostEvents } from './host-events'
import type { LogSink } from './sink'

/** An issue indents or quotes a log. A copy may begin inside the year, and people cut off the date or the whole time. */
const LEAD = /^(?<indent>[\s>]{0,40})`?(?:(?<date>\d{0,4}-\d\d-\d\d)[T ])?(?:(?<clock>\d\d:\d\d:\d\d(?:\.\d+)?Z?) +)?/
const FENCE = /^[\s>]{0,40}(?:```|~~~)[\w-]*\s*$/
/** `tail` puts this between files. */
const FILE_HEADING = /^==> .* <==$/
const MOST_LINES = 5000

export interface Entry {
  /** In lower case. Empty when the copy has lost it. */
  level: string
  /** Undefined when the entry does not say, and empty when it is about no server. */
  server?: string
  words: string
  /** No other program is likely to write these words. */
  isTelling: boolean
  /** It is laid out as in a file to which no server's stderr goes. */
  lacksStderr?: boolean
}

export interface HostLayout {
  title: string
  host: string
  ifSilent?: string
  /** For a file in which no entry tells. */
  isLikely?(start: string, fileName: string): boolean
  /** Reads a line without its time. `isServer` says whether an earlier entry has shown a name to be a server's. */
  entryOf(text: string, isServer: (name: string) => boolean): Entry | undefined
  /** Whether a line that is no entry is more of the entry that these lines make. */
  continues(lines: string[], level: string, text: string): boolean
  /** Any other line is the server's stderr. Otherwise it is a note. */
  hasBareStderr?: boolean
  /** The entries that come before a server can have said anything. What is pasted above one is not its stderr. */
  startWords?: RegExp
  reader(events: HostEvents, fileName: string): (entry: Entry) => void
}

interface Parsed {
  entry: Entry
  indent: string
  date: string | undefined
  clock: string | undefined
}

function parse(layout: HostLayout, line: string, isServer: (name: string) => boolean): Parsed | undefined {
  const text = asLogged(line)
  const lead = LEAD.exec(text)
  const { indent = '', date, clock } = lead?.groups ?? {}
  const entry = layout.entryOf(text.slice(lead?.[0].length).trimEnd(), isServer)
  return entry && { entry, indent, date, clock }
}

/** A time with no zone is local, and one with no date is of the file's own day. */
function timeOf({ date, clock }: Parsed, fileTime: number): number | undefined {
  if (clock === undefined || (date !== undefined && date.length < 'YYYY-MM-DD'.length)) return undefined
  return Date.parse(`${date ?? new Date(fileTime).toISOString().slice(0, 10)}T${clock}`)
}

class Reader implements LineReader {
  private readonly events: HostEvents
  private readonly take: (entry: Entry) => void
  private readonly servers: Set<string>
  private pending: { parsed: Parsed; lines: string[]; line: number } | undefined
  private isInOthersEntry = false
  private indent = ''
  /** The lines before the first entry of the file, or of a code block. They may be prose or a config. */
  private opening: Array<{ text: string; line: number }> | undefined = []
  private last: Entry | undefined
  private isInMarkdown = false

  constructor(
    private readonly layout: HostLayout,
    private readonly session: LogSink,
    file: LogFile,
  ) {
    session.host = layout.host
    session.server.name = file.server
    this.servers = new Set(file.servers)
    this.events = new HostEvents(session)
    this.take = layout.reader(this.events, basename(file.path))
  }

  line(text: string): void {
    if (FENCE.test(text) && (this.isInMarkdown || !this.last)) {
      this.flush()
      this.isInMarkdown = true
      this.opening = []
      return
    }
    const parsed = parse(this.layout, text, (name) => this.servers.has(name))
    if (parsed) return this.begin(parsed)
    if (FILE_HEADING.test(text) || FENCE.test(text)) return this.flush()
    if (!this.opening) this.unmarked(text)
    else if (this.opening.push({ text, line: this.session.line }) > MOST_LINES) this.flushOpening()
  }

  pause(isQuiet: boolean): void {
    if (!this.isInMarkdown) this.flushOpening()
    this.flush()
    if (isQuiet) this.events.settle()
  }

  private begin(parsed: Parsed): void {
    const { session } = this
    const { server, words } = parsed.entry
    if (server) {
      this.servers.add(server)
      session.server.name ??= server
    }
    this.flush()
    this.indent = parsed.indent
    this.last = parsed.entry
    if (server !== undefined) this.isInOthersEntry = server !== session.server.name
    if (this.opening && !this.isInOthersEntry) this.events.at(timeOf(parsed, session.fileTime))
    this.flushOpening(this.layout.startWords?.test(words))
    if (!this.isInOthersEntry) this.pending = { parsed, lines: [words], line: session.line }
  }

  private unmarked(given: string, isProse = false): void {
    const { pending, indent, layout } = this
    if (this.isInOthersEntry || given.trim() === indent.trim()) return
    const text = given.startsWith(indent) ? given.slice(indent.length) : given
    if (text.trim() === '') return
    const hasRoom = pending !== undefined && pending.lines.length < MOST_LINES
    if (hasRoom && layout.continues(pending.lines, pending.parsed.entry.level, text)) {
      pending.lines.push(text)
      return
    }
    this.flush()
    if (layout.hasBareStderr && !isProse && !this.last?.lacksStderr) this.events.stderr(text)
    else this.session.note(text)
  }

  private flushOpening(isProse = false): void {
    const { opening = [] } = this
    this.opening = undefined
    for (const { text, line } of opening) this.atLine(line, () => this.unmarked(text, isProse))
  }

  private flush(): void {
    const { pending } = this
    this.pending = undefined
    if (!pending) return
    this.atLine(pending.line, () => {
      this.events.at(timeOf(pending.parsed, this.session.fileTime))
      this.take({ ...pending.parsed.entry, words: pending.lines.join('\n') })
    })
  }

  private atLine(line: number, write: () => void): void {
    const current = this.session.line
    this.session.line = line
    write()
    this.session.line = current
  }
}

export function hostLog(layout: HostLayout): LineFormat {
  const { title, host, ifSilent } = layout
  return {
    title,
    host,
    ifSilent,
    recognises(start, fileName) {
      const telling = start
        .split(/[\r\n]/)
        .flatMap((line) => parse(layout, line, () => false) ?? [])
        .filter(({ entry }) => entry.isTelling)
      const hasMarked = telling.some(({ entry, clock }) => entry.level !== '' || clock !== undefined)
      return hasMarked || telling.length > 1 || layout.isLikely?.(start, fileName) === true
    },
    serverIn: (line) => parse(layout, line, () => false)?.entry.server || undefined,
    reader: (session, file) => new Reader(layout, session, file),
  }
}
