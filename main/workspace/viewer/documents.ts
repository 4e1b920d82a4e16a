/** Texts too long to hand to the window. They stay here, and the window asks for the lines in view. */
import { UserError } from '@shared/errors'
import type { Page } from '@shared/ipc/viewer'
import { prettyJson } from '@shared/json/format'
import type { Doc, LongDoc } from '@shared/presented'
import { escapeRegExp } from '@shared/regexp'
import { bisect } from '../../util/bisect'

const LONGEST_SENT_WHOLE = 128 * 1024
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
  /** The offset into the content at which a line begins. */
  startOf(line: number): number
}

const held = new Map<number, Held>()
let lastId = 0

function hold(doc: Held): LongDoc {
  held.set(++lastId, doc)
  let length = 0
  for (const [age, [id, { content }]] of [...held].reverse().entries()) {
    length += content.length
    if (age > (length > KEPT_LENGTH ? 2 : KEPT_DOCS)) held.delete(id)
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
  if (text.length <= LONGEST_SENT_WHOLE) return { text, isJson }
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
    startOf: (line) => starts[line] ?? text.length,
  })
}

export function hexDocOf(bytes: Buffer): LongDoc {
  const line = (at: number): string => {
    const part = bytes.subarray(at * HEX_WIDTH, (at + 1) * HEX_WIDTH)
    const hex = part.toString('hex').replace(/../g, '$& ')
    return `${(at * HEX_WIDTH).toString(16).padStart(6, '0')}  ${hex.padEnd(HEX_WIDTH * 3)} ${part.toString('latin1').replace(/[^ -~]/g, '·')}`
  }
  return hold({ content: bytes, lines: Math.ceil(bytes.length / HEX_WIDTH), line, startOf: (at) => at * HEX_WIDTH })
}

export function linesOfDoc(id: number, wanted: number, count: number): Page<string> {
  const { lines, line } = take(id)
  const first = Math.max(0, wanted < 0 ? lines + wanted : wanted)
  const length = Math.max(0, Math.min(count, lines - first))
  return { first, rows: Array.from({ length }, (_, at) => line(first + at)), total: lines }
}

export function findInDoc(id: number, wanted: string, from: number, direction: 1 | -1): number | undefined {
  const { content, lines, startOf } = take(id)
  const isText = typeof content === 'string'
  const text = isText ? content : content.toString('latin1')
  const pattern = new RegExp(escapeRegExp(isText ? wanted : Buffer.from(wanted).toString('latin1')), 'gi')
  const firstFrom = (offset: number): number | undefined => {
    pattern.lastIndex = offset
    return pattern.exec(text)?.index
  }
  const lastBefore = (offset: number): number | undefined => {
    let last: number | undefined
    for (let at = firstFrom(0); at !== undefined && at < offset; at = firstFrom(at + 1)) last = at
    return last
  }
  const found =
    direction === 1
      ? (firstFrom(startOf(from)) ?? firstFrom(0))
      : (lastBefore(startOf(from + 1)) ?? lastBefore(Infinity))
  return found === undefined ? undefined : bisect(lines, (line) => startOf(line) > found) - 1
}

export const textOfDoc = (id: number): string | Uint8Array => take(id).content
