/** Finds the lines of stderr that make up one stack trace: Node, Python (also drawn by Rich), Java, .NET, Go, Rust. */
import { isLibraryFile, withPlaces } from './source-places'

export interface StackTrace {
  /** The numbers that its lines were given. */
  lines: number[]
  /** The error, which Python writes last. */
  title: string
  /** The innermost `file:line` that is not in a library. */
  place?: string
}

const MOST_LINES = 2000
/** A trace is written in one go. */
const PAUSE_MS = 1000
/** How far above its frames an error may have begun. */
const LOOK_BACK = 40

/** A frame as V8 writes one, or as the JVM and .NET do. */
const FRAME = /^\s+at (?:.*:\d+:\d+\)?(?: \{)?$|.*<anonymous>\)?$|[\w.$<>/`+]+\.[\w$<>`[\]]+\(.*\))/
const ERROR = /(?:^|\s)[\w.$]{0,80}(?:Error|Exception)(?: \[\w+\])?(?::|$)/
const INDENTED = /^(?:\s|$)/
const CARET = /^\s*\^+\s*$/
const PYTHON = /^[\s+|]*(?:Exception Group )?Traceback \(most recent call last\):$/
const PYTHON_SYNTAX = /^ {2}File ".*", line \d+$/
const CHAINED = /^(?:During handling of the above|The above exception was)/
const RICH = /^\s*[╭┌]─+ Traceback /
const PANIC = /^(?:panic: |fatal error: |thread '.*' (?:\(\d+\) )?panicked at )/
const AFTER_FRAMES = /^(?:\s|$|\}$|Caused by: |Node\.js v\d)/
const AFTER_PANIC =
  /^(?:\s|$|goroutine \d|created by |\[signal |[\w./*()[\]-]+\(.*\)$|stack backtrace:|note: |exit status )/

type State = 'frames' | 'python' | 'after python' | 'rich' | 'panic' | 'panic message'

/** Takes lines as they come. A trace is known only by its frames, so it may claim lines that came just before. */
export class StackTraces {
  private readonly traces = new Map<number, StackTrace>()
  private lastAt = 0
  private brokenPath: string | undefined
  private recent: Array<{ number: number; text: string }> = []
  private open: { trace: StackTrace; state: State } | undefined

  /** How many lines are folded into the first line of their trace. */
  folded = 0

  /** The trace that a line is part of. */
  of(number: number): StackTrace | undefined {
    return this.traces.get(number)
  }

  /** Whether a line is part of a trace that an earlier line stands for. */
  isFolded(number: number): boolean {
    return (this.traces.get(number)?.lines[0] ?? number) !== number
  }

  /** Takes a line with no colour codes. Returns the lines whose trace has changed by it. */
  take(number: number, line: string, t = 0): number[] {
    const text = line.trimEnd()
    if (t - this.lastAt > PAUSE_MS) {
      this.open = undefined
      this.recent = []
    }
    this.lastAt = t
    const { open } = this
    if (open && open.trace.lines.length < MOST_LINES && this.continues(open, text)) {
      this.add(open, number, text)
      return [open.trace.lines[0] ?? number, number]
    }
    this.open = undefined
    if (this.recent.push({ number, text }) > LOOK_BACK) this.recent.shift()
    const begun = this.beginning(text)
    if (!begun) return []
    const lines = this.recent.splice(0).slice(begun.from)
    this.open = { trace: { lines: [], title: begun.title.trim() }, state: begun.state }
    for (const earlier of lines) this.add(this.open, earlier.number, earlier.text)
    return lines.map((earlier) => earlier.number)
  }

  private beginning(text: string): { from: number; title: string; state: State } | undefined {
    const { recent } = this
    const last = recent.length - 1
    if (PYTHON.test(text) || PYTHON_SYNTAX.test(text)) return { from: last, title: text, state: 'python' }
    if (RICH.test(text)) return { from: last, title: 'Traceback', state: 'rich' }
    if (PANIC.test(text)) return { from: last, title: text, state: text.endsWith(':') ? 'panic message' : 'panic' }
    if (!FRAME.test(text)) return undefined
    // A message may have several lines, but an error that was logged a while ago is not this one.
    const error = recent.findLastIndex((line, at) => at < last && ERROR.test(line.text))
    const isNear =
      error !== -1 && recent.slice(error + 1).every((line) => /^(?:[\s\]}-]|$|Require stack:)/.test(line.text))
    const head = isNear ? error : Math.max(0, last - 1)
    // Above an uncaught error, Node writes its place, its line of source and a caret.
    const caret = [head - 1, head - 2].find((at) => CARET.test(recent[at]?.text ?? '')) ?? -1
    const from = /:\d+$/.test(recent[caret - 2]?.text ?? '') ? caret - 2 : head
    return { from, title: recent[head]?.text ?? text, state: 'frames' }
  }

  private continues(open: { trace: StackTrace; state: State }, text: string): boolean {
    const { trace, state } = open
    switch (state) {
      case 'frames':
        return AFTER_FRAMES.test(text)
      case 'panic':
        return AFTER_PANIC.test(text)
      case 'panic message':
        trace.title += ` ${text}`
        open.state = 'panic'
        return true
      case 'rich':
      case 'python': {
        const error = /^[\s|]*([\w.]+(?:Error|Exception)\b(?::.*)?)$/.exec(text)?.[1]
        const isBoxed = state === 'rich' || /^\s*\|/.test(text)
        if (error && isBoxed) trace.title = error
        if (INDENTED.test(text) || PYTHON.test(text) || /^[│╰╭└┌]/.test(text) || CHAINED.test(text)) return true
        if (state === 'rich' ? !error : !/^[\w.<>]+(?::|$)/.test(text)) return false
        trace.title = text
        open.state = 'after python'
        return true
      }
      case 'after python':
        if (CHAINED.test(text)) open.state = 'python'
        return text === '' || CHAINED.test(text)
    }
  }

  private add({ trace, state }: { trace: StackTrace; state: State }, number: number, text: string): void {
    if (trace.lines.push(number) > 1) this.folded++
    this.traces.set(number, trace)
    // Python writes the innermost frame last, and the others first.
    if (trace.place && state !== 'python' && state !== 'rich') return
    const whole = this.brokenPath ? text.replace(/^\s*│ /, () => `│ ${this.brokenPath}`) : text
    // Rich breaks a long path over the lines of its box.
    this.brokenPath = state === 'rich' ? /│ ((?:\/|[A-Za-z]:\\)[^\s│]{30,999})(?<!:\d+) │$/.exec(whole)?.[1] : undefined
    const place = withPlaces(whole).find((piece) => piece.place)?.place
    if (place && !isLibraryFile(place.file)) trace.place = `${place.file.replace(/^.*[\\/]/, '')}:${place.line}`
  }
}

export const describeTrace = ({ title, place, lines }: StackTrace): string =>
  [title.slice(0, 300), place, lines.length > 1 && `${lines.length} lines`].filter(Boolean).join(' · ')
