/** A word in a text that may be part of a secret's name, and the ways to read what follows it. */
import type { Detected } from './values'

export interface Mention {
  text: string
  start: number
  end: number
  /** What stands before it on its line, or the end of that. */
  lead: string
  /** It may be inside a quoted text whose escapes are still in it. */
  mayBeEscaped: boolean
}

const QUOTED = new RegExp(
  [
    /(?:"""|''')\n?([^"']{0,8192}?)\n?(?:"""|''')/,
    /[bruf]?"((?:[^"\\\n]|\\.){0,8192})(?:"|$)/,
    /[bruN]?'([^'\n]{0,8192})(?:'|$)/,
    /`([^`\n]{0,8192})`/,
    /[“‘«]([^“”‘’«»\n]{0,512})[”’»]/,
    /\*\*`?([^*\s`]{1,512})`?\*\*/,
    /<(?:code|b|strong)>([^<\n]{1,512})</,
  ]
    .map(({ source }) => source)
    .join('|'),
  'dy',
)
/** A value is judged by its start, so that a long line of names takes no more than linear time. */
const LONGEST_READ = 160
const START_OF_LINE = new RegExp(`[^\\r\\n]{0,${LONGEST_READ}}`, 'y')
const REST_OF_VALUE = /[^\s"'`<&;,\\]*/y
/** In a quoted text, where the next reading of it will have a line end or a quote. */
const ESCAPED_END = /\\+[nr"]/

/** `getToken()`, `os.environ["X"]` and `config.token` are code that reads a secret. */
export const CODE = /^(?:[A-Za-z_$][\w.$?]*[([`]|[A-Za-z_$]+(?:\??\.[A-Za-z_$]+)+\d?$|[{[(|>]|await$|new$)/

export function stickyAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(text)
}

export function quotedAt(text: string, at: number): { value: string; start: number } | undefined {
  const match = stickyAt(QUOTED, text, at)
  const group = match?.findIndex((value, place) => place > 0 && value !== undefined) ?? -1
  return match?.indices?.[group] && { value: match[group]!, start: match.indices[group][0] }
}

/** The start of what is left of the line from `at`. */
export function lineAt({ text, mayBeEscaped }: Mention, at: number, pattern = START_OF_LINE): string {
  const rest = stickyAt(pattern, text, at)?.[0].trimEnd() ?? ''
  return mayBeEscaped ? rest.split(ESCAPED_END, 1)[0]! : rest
}

/** Lets a span that was found in `lineAt(mention, at)` go on to the end of its value. */
export function completed({ text }: Mention, at: number, spans: Detected): Detected {
  return spans.map((span) => {
    const isCut = span.end >= at + LONGEST_READ - 8
    return isCut ? { ...span, end: span.end + stickyAt(REST_OF_VALUE, text, span.end)![0].length } : span
  })
}
