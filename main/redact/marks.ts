/** The marks in a redacted text, and the parts of a real text that they stand for. */
import type { Span } from '@shared/diff/template'
import { REDACTED } from '@shared/secrets'

export interface MarkSpan extends Span {
  /** Without any type. */
  mark: string
}

/** In JSON that a text holds, the mark of a number takes its quotes along. */
const MARKS = new RegExp(
  String.raw`\\{0,63}"(${REDACTED.source}):(?:number|boolean|array|object)\\{0,63}"|${REDACTED.source}`,
  'g',
)
const LONGEST_MARK = 16
/** What a program prints where it has lost a value. */
const LOST = /^(?:undefined|null|None|nil)?$/
const KEY = /^-----BEGIN [^]*-----END [A-Z ]+-----\s*$|^[A-Za-z\d+/=]{16,}(?:\r?\n[A-Za-z\d+/=]+)+$/

export const isLost = (text: string): boolean => LOST.test(text)

/** Whether a text is a private key, or the lines of one. */
export const isKey = (text: string): boolean => KEY.test(text)

/** The environment variable that gives a saved test the secret behind a mark. */
export const variableOfMark = (mark: string): string => `WIRESCOPE_SECRET_${mark.replaceAll('*', '')}`

export const marksIn = (text: string): MarkSpan[] =>
  Array.from(text.matchAll(MARKS), ({ index, 0: whole, 1: typed }) => ({
    mark: typed ?? whole,
    start: index,
    end: index + whole.length,
  }))

/** Whether a span is a part of a mark, such as its number, or what is left of it when its stars are read as Markdown. */
export function isInsideMark(text: string, { start, end }: Span): boolean {
  const from = Math.max(0, start - LONGEST_MARK)
  const near = end - start > LONGEST_MARK ? '' : text.slice(from, end + LONGEST_MARK)
  return near.includes('***') && marksIn(near).some((mark) => from + mark.start <= start && end <= from + mark.end)
}

/** The span of `text` that each mark of `redacted` stands for, if all the rest is the same. */
export function spansUnder(redacted: string, text: string): MarkSpan[] | undefined {
  const marks = marksIn(redacted)
  let start = marks[0]?.start
  if (start === undefined || !text.startsWith(redacted.slice(0, start))) return undefined
  const spans: MarkSpan[] = []
  for (const [at, { mark, ...own }] of marks.entries()) {
    const piece = redacted.slice(own.end, marks[at + 1]?.start)
    const end: number = at === marks.length - 1 ? text.length - piece.length : text.indexOf(piece, start + 1)
    const secret = text.slice(start, end)
    const isTooWide = own.end - own.start < redacted.length && secret.includes('\n') && !isKey(secret)
    if (end <= start || !text.startsWith(piece, end) || isLost(secret) || isTooWide) return undefined
    spans.push({ mark, start, end })
    start = end + piece.length
  }
  return spans
}
