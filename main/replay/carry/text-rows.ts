/** Finds a value again in a text that lists records: in the lines that are about the same record. */
import type { Span } from '@shared/diff/template'
import { append } from '../../util/append'
import { counterparts, countWhile, cut } from '../words'
import { isSteady, type Row, rowMatcher, wordsOfText } from './identity'

export type InText = (Span & { isDoubtful: boolean }) | 'gone' | undefined

const FIELD = /^[\s*-]{0,20}([\p{L}_ ]{1,40})\**: /u
/** These are in the row of any record, so they do not tell one from another. */
const COMMON = /^(?:id|key|ref|number|no|name|title|status|state|open|closed|active|created|updated|at|by|on|found)$/i
const MOST_ALIKE = 50

interface Lines extends Span {
  text: string
  look: string
}

const indentOf = (line: string): number => line.search(/\S|$/)

/** A record is one line, with the lines that are indented under it, or a run of fields with different labels. */
function recordsIn(text: string): Lines[] {
  const spans: Span[] = []
  let labels = new Set<string>()
  let indent = Infinity
  let start = 0
  for (const line of text.split('\n')) {
    const label = FIELD.exec(line)?.[1]
    const last = spans.at(-1)
    const isNextField = label !== undefined && labels.size > 0 && !labels.has(label)
    const isDetail = label !== undefined && indentOf(line) > indent && !labels.has(label)
    if (last && (isNextField || isDetail)) last.end = start + line.length
    else {
      spans.push({ start, end: start + line.length })
      labels = new Set()
      indent = line.trim() === '' ? Infinity : indentOf(line)
    }
    if (label !== undefined) labels.add(label)
    start += line.length + 1
  }
  return spans.map((span) => {
    const own = cut(text, span)
    return { ...span, text: own, look: wordsOfText(own).filter(isSteady).join(' ') }
  })
}

function byLook(records: Lines[]): Map<string, Lines[]> {
  const groups = new Map<string, Lines[]>()
  for (const record of records) append(groups, record.look, record)
  return groups
}

export function lineTracer(text: string, other: string): (span: Span) => InText {
  let studied: { olds: Lines[]; oldsByLook: Map<string, Lines[]>; newsByLook: Map<string, Lines[]> } | undefined
  let newsByText = new Map<string, Lines>()

  return (span) => {
    if (!studied) {
      const olds = recordsIn(text)
      const news = recordsIn(other)
      studied = { olds, oldsByLook: byLook(olds), newsByLook: byLook(news) }
      newsByText = new Map(news.map((record) => [record.text, record]))
    }
    const record = studied.olds[countWhile(studied.olds, ({ start }) => start <= span.start) - 1]
    if (!record || span.end > record.end) return undefined
    const inner = { start: span.start - record.start, end: span.end - record.start }
    const peers = studied.oldsByLook.get(record.look) ?? []
    const alike = studied.newsByLook.get(record.look) ?? []
    const isTooMany = Math.max(peers.length, alike.length) > MOST_ALIKE
    const olds = isTooMany ? [record] : peers
    const news = isTooMany ? [newsByText.get(record.text) ?? []].flat() : alike

    const title = record.look.split(' ').some((word) => word !== '' && !COMMON.test(word)) ? record.look : ''
    const spanIn = (lines: Lines): Span | undefined => counterparts(record.text, lines.text)(inner)
    const rowOf = (lines: Lines): Row => {
      const found = spanIn(lines)
      const id = found && cut(lines.text, found)
      return { id, title, words: '', details: wordsOfText(lines.text).filter((word) => word !== id) }
    }
    const partner = rowMatcher(olds.map(rowOf), news.map(rowOf))(olds.indexOf(record))
    const lines = partner && news[partner.at]
    if (!partner || !lines) return 'gone'
    const found = spanIn(lines)
    return found && { start: lines.start + found.start, end: lines.start + found.end, isDoubtful: partner.isDoubtful }
  }
}
