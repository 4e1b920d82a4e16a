/** Texts too long to hand to the window. They stay here, and the window asks for the lines in view. */
import { UserError } from '@shared/errors'
import type { Page } from '@shared/ipc/viewer'
import { prettyJson } from '@shared/json/format'
import type { Doc, LongDoc } from '@shared/presented'

const LONGEST_SHORT = 128 * 1024
const LINE_WIDTH = 160
const HEX_WIDTH = 16
/** Past this many characters in all, the documents that were read longest ago are let go. */
const KEPT_LENGTH = 600_000_000
const KEPT_DOCS = 500
/** Laying JSON out makes a piece of every token, which past this length costs more memory than it is worth. */
const LONGEST_PRETTY = 64 * 1024 * 1024

interface Held {
  content: string | Buffer
  lines: number
  line(at: number): string
  /** The line that holds this offset into the content. */
  lineOf(offset: number): number
  startOf(line: number): number
}

const held = new Map<number, Held>()
let lastId = 0

function hold(doc: Held): LongDoc {
  held.set(++lastId, doc)
  let length = 0
  for (const [age, [id, { content }]] of [...held].reverse().entries()) {
    if ((length += content.length) > KEPT_LENGTH ? age > 2 : age > KEPT_DOCS) held.delete(id)
  }
  return { id: lastId, lines: doc.lines, length: doc.content.length }
}

function take(id: number): Held {
  const doc = held.get(id)
  if (!doc) throw new UserError('This text is no longer in memory. Select its row in the traffic to read it again.')
  held.delete(id)
  held.set(id, doc)
  return doc
}

/** `isJson` promises valid JSON, which is then laid out over lines. */
export function docOf(given: string, isJson: boolean): Doc {
  const text = isJson && given.length <= LONGEST_PRETTY ? prettyJson(given) : given
  if (text.length <= LONGEST_SHORT) return { text, isJson }
  const starts: number[] = []
  for (let at = 0, feed = -1; at < text.length;) {
    starts.push(at)
    if (feed < at) feed = (text.indexOf('\n', at) + 1 || text.length + 1) - 1
    const cut = at + LINE_WIDTH
    // A pair of surrogates stays on one line.
    at = feed <= cut ? feed + 1 : cut + Number((text.charCodeAt(cut) & 0xfc00) === 0xdc00)
  }
  return hold({
    content: text,
    lines: starts.length,
    line: (at) => text.slice(starts[at], starts[at + 1]).replace(/\r?\n$/, ''),
    lineOf: (offset) => starts.findLastIndex((start) => start <= offset),
    startOf: (line) => starts[line] ?? text.length,
  })
}

export function hexDocOf(bytes: Buffer): LongDoc {
  const line = (at: number): string => {
    const part = bytes.subarray(at * HEX_WIDTH, (at + 1) * HEX_WIDTH)
    const hex = part.toString('hex').replace(/../g, '$& ')
    return `${(at * HEX_WIDTH).toString(16).padStart(6, '0')}  ${hex.padEnd(HEX_WIDTH * 3)} ${part.toString('latin1').replace(/[^ -~]/g, '·')}`
  }
  return hold({
    content: bytes,
    lines: Math.ceil(bytes.length / HEX_WIDTH),
    line,
    lineOf: (offset) => Math.floor(offset / HEX_WIDTH),
    startOf: (at) => at * HEX_WIDTH,
  })
}

export function linesOfDoc(id: number, wanted: number, count: number): Page<string> {
  const { lines, line } = take(id)
  const first = Math.max(0, wanted < 0 ? lines + wanted : wanted)
  return {
    first,
    rows: Array.from({ length: Math.max(0, Math.min(count, lines - first)) }, (_, at) => line(first + at)),
    total: lines,
  }
}

export function findInDoc(id: number, wanted: string, from: number, direction: 1 | -1): number | undefined {
  const { content, lineOf, startOf } = take(id)
  const isText = typeof content === 'string'
  const text = isText ? content : content.toString('latin1')
  const literal = (isText ? wanted : Buffer.from(wanted).toString('latin1')).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
  const pattern = new RegExp(literal, 'gi')
  const firstFrom = (offset: number): number | undefined => ((pattern.lastIndex = offset), pattern.exec(text)?.index)
  const lastBefore = (offset: number): number | undefined => {
    let last: number | undefined
    for (let at = firstFrom(0); at !== undefined && at < offset; at = firstFrom(at + 1)) last = at
    return last
  }
  const found =
    direction === 1
      ? (firstFrom(startOf(from)) ?? firstFrom(0))
      : (lastBefore(startOf(from + 1)) ?? lastBefore(Infinity))
  return found === undefined ? undefined : lineOf(found)
}

export const textOfDoc = (id: number): string | Uint8Array => take(id).content
