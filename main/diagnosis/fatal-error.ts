/** Finds, in all that a program wrote, the error that it did not survive. */
import { isLibraryFile, withoutBox, withPlaces } from '@shared/source-places'
import { StackTraces } from '@shared/stack-traces'
import { goesOn, isGrave, isMild, kindOfLine, type LineKind } from './line-kinds'

export interface FatalError {
  /** The innermost error. If the program marked none, this is the last thing that it said. */
  line: string
  /** The error that came of it, when one wraps another. */
  outer?: string
  /** Its lines without the frames and the source code that a stack trace quotes. */
  messages: string[]
  /** All its lines, and those that follow it. */
  lines: string[]
  /** The innermost `file:line` that is not in a library. */
  place?: string
  /** The program called it an error, or used words of failure. */
  isMarked: boolean
}

/** A stack trace, or a single line. */
interface Entry {
  lines: string[]
  kind: LineKind
  /** Only a stack trace has one. */
  title?: string
}

/** Patterns read no further into a line than this. */
export const LONGEST_READ = 1000
const LONGEST_MESSAGE_LINES = 15
const LAST_LINES = 4

const RICH_RECORD = /^(?:\[[\d/: ]{8,20}\]| {10,20}) ((?:DEBUG|INFO|WARNING|ERROR|CRITICAL) .*)/
const GROUP_MARGIN = /^ +[|+] ?/
const PYTHON_START = /^(?:(?:Exception Group )?Traceback \(most|\s*[╭┌]─+ Traceback| {2}File ")/
const PYTHON_ERROR = /^[A-Za-z_][\w.]{0,200}(?:: |$)/
/** These wrap an error, or come of the tasks beside it being stopped. */
const PYTHON_WRAPPER =
  /^[\w.]{0,200}(?:ExceptionGroup|CancelledError|WouldBlock|EndOfStream|GeneratorExit|SystemExit)\b/
const NOT_A_MESSAGE = /^\s+(?:at|errno:|code:|syscall:) |^\s*[│╭╰┌└](?!─▶)|^\s*[\^~]+\s*$|^goroutine \d|^\t\//
const CAUSED_BY = /^\s*(?:Caused by:|cause:|\[cause\]:|--->|[╰├]─▶) (.+)/
const NPM = /^npm (?:error|ERR!)/
const NPM_DETAIL = /^npm (?:error|ERR!)(?: (?:code|syscall|path|errno|dest|command)\b|\s*$)/
const RUNTIME_FRAME =
  /\bat (?:java|jdk|sun|org\.springframework|reactor)\.|[( ]internal\/|\/rustc\/|\.cargo\/registry|\/src\/runtime\/|\\Lib\\/

const startOf = (line: string): string => line.slice(0, LONGEST_READ)

/** Python's Rich wraps a log line in a narrow column, and writes the logger's own place beside it. */
function unwrapped(output: string[]): string[] {
  const lines: string[] = []
  let isInRecord = false
  for (const line of output) {
    const record = RICH_RECORD.exec(line)?.[1]
    if (record === undefined && isInRecord && /^ {20,40}[^\s│╭╰]/.test(line)) {
      lines.push(`${lines.pop()} ${line.trim()}`)
      continue
    }
    isInRecord = record !== undefined
    lines.push(record?.replace(/ \w{1,80}\.py:\d+$/, '').trimEnd() ?? line)
  }
  return lines
}

function entriesOf(lines: string[]): Entry[] {
  const traces = new StackTraces()
  for (const [at, line] of lines.entries()) traces.take(at, startOf(line))
  const entries: Entry[] = []
  for (const [at, line] of lines.entries()) {
    const trace = traces.of(at)
    if (!trace) entries.push({ lines: [line], kind: kindOfLine(startOf(line)) })
    else if (traces.isFolded(at)) entries.at(-1)?.lines.push(line)
    else entries.push({ lines: [line], kind: kindOfTrace(trace.title, line, entries.at(-1)), title: trace.title })
  }
  return entries
}

/** Python logs a warning on a line of its own, and its traceback below. */
function kindOfTrace(title: string, first: string, before: Entry | undefined): LineKind {
  if (title.startsWith("Emitted 'error' event")) return 'afterword'
  const lead = before?.title === undefined ? (before?.lines[0] ?? '') : ''
  const isLogged = PYTHON_START.test(first) && /\bWARN(?:ING)?\b/.test(lead) && lead.trimEnd().endsWith(':')
  return isLogged || isMild(title) || goesOn(title) ? 'warning' : 'error'
}

/** An error may begin some entries before its last one. */
function beginningOf(entries: Entry[], last: number): number {
  const firstLine = (at: number): string => entries[at]?.lines[0] ?? ''
  const { title, lines = [] } = entries[last] ?? {}
  let at = last
  if (title !== undefined && !isGrave(title) && !PYTHON_START.test(firstLine(last).replace(GROUP_MARGIN, ''))) {
    // The frames follow a message of several lines.
    const head = entries.slice(0, last).findLastIndex((entry) => entry.title ?? isGrave(entry.lines[0] ?? ''))
    if (head !== -1 && last - head <= LONGEST_MESSAGE_LINES && entries[head]?.title === undefined) at = head
  } else if (NPM.test(lines[0] ?? '')) while (NPM.test(firstLine(at - 1))) at--
  while (at > 0 && CAUSED_BY.test(firstLine(at))) at--
  return at
}

function messagesIn({ lines, title }: Entry): string[] {
  if (title === undefined) return lines.filter((line) => !NOT_A_MESSAGE.test(line))
  const bare = lines.map((line) => line.replace(GROUP_MARGIN, ''))
  if (!bare.some((line) => PYTHON_START.test(line)))
    return bare.filter((line, at) => !NOT_A_MESSAGE.test(line) && !/^\s*\^+\s*$/.test(bare[at + 1] ?? ''))
  // Rich indents a whole traceback under its log line.
  const margin = /^\s*(?=[╭┌])/.exec(bare[0] ?? '')?.[0].length ?? 0
  return bare.map((line) => line.slice(margin)).filter((line) => /^\w/.test(line) && !PYTHON_START.test(line))
}

/** The errors of a chain, the innermost first. */
function chainOf(first: Entry, messages: string[]): string[] {
  if (first.title !== undefined && first.lines.some((line) => PYTHON_START.test(line.replace(GROUP_MARGIN, '')))) {
    const errors = messagesIn(first).filter((line) => PYTHON_ERROR.test(line))
    const telling = errors.filter((line) => !PYTHON_WRAPPER.test(line))
    if (errors.length > 0) return telling.length > 0 ? telling : errors
  }
  const head = first.title ?? messages.find((line) => !NPM_DETAIL.test(line)) ?? first.lines[0] ?? ''
  const causes = messages.flatMap((line) => CAUSED_BY.exec(line)?.[1] ?? [])
  // Rust lists the causes under one heading.
  const heading = messages.findIndex((line) => line.trim() === 'Caused by:')
  const listed = heading === -1 ? [] : messages.slice(heading + 1).filter((line) => /^ {2,4}\S/.test(line))
  return [head, ...causes, ...listed.map((line) => line.replace(/^\s*\d+: /, ''))].reverse()
}

function placeIn(written: string[], innermost: string): string | undefined {
  const isPython = written.some((line) => PYTHON_START.test(line.replace(GROUP_MARGIN, '')))
  const lines = withoutBox(written.join('\n')).split('\n')
  const places = lines.map((line) => {
    const place = RUNTIME_FRAME.test(line) ? undefined : withPlaces(startOf(line)).find((piece) => piece.place)?.place
    return place && !isLibraryFile(place.file) ? `${place.file.replace(/^file:\/\//, '')}:${place.line}` : undefined
  })
  const at = lines.findIndex((line) => line.includes(innermost))
  // Python writes the frames above an error, and the innermost last.
  if (isPython) return places.slice(0, at).findLast(Boolean) ?? places.findLast(Boolean)
  return places.slice(Math.max(0, at)).find(Boolean) ?? places.find(Boolean)
}

function lastWordsIn(entries: Entry[]): FatalError | undefined {
  const others = entries.filter(({ kind }) => kind === 'other')
  const said = others.length > 0 ? others : entries.filter(({ kind }) => kind === 'afterword')
  const lines = said.slice(-LAST_LINES).flatMap((entry) => entry.lines)
  const line = lines.at(-1)?.trim()
  return line === undefined ? undefined : { line, messages: lines, lines, isMarked: false }
}

export function fatalErrorIn(output: string[]): FatalError | undefined {
  const all = entriesOf(unwrapped(output.map((line) => line.trimEnd()).filter(Boolean)))
  const entries = all.slice(all.findLastIndex(({ kind }) => kind === 'recovery') + 1)
  const last = entries.findLastIndex(({ kind }) => kind === 'error')
  if (last === -1) return lastWordsIn(entries)
  const parts = entries.slice(beginningOf(entries, last)).filter(({ kind }) => kind !== 'warning')
  const lines = parts.flatMap((entry) => entry.lines)
  const messages = parts.flatMap(messagesIn)
  const chain = parts[0] ? chainOf(parts[0], messages).map((error) => error.trim().replace(/ \{$/, '')) : []
  const [line = ''] = chain
  const outer = chain.at(-1)
  const isWrapped = outer !== undefined && !outer.includes(line) && !line.includes(outer)
  return { line, outer: isWrapped ? outer : undefined, messages, lines, place: placeIn(lines, line), isMarked: true }
}
