/** Lays the two sides of a step out in rows, so that what belongs together is always side by side. */
import { type Address, valueAt } from '@shared/diff/path'
import type { Span } from '@shared/diff/template'
import type { DiffPiece, DiffRow } from '@shared/ipc/replay'
import { quote } from '@shared/json/text'
import { asObject, isJsonObject, type Json, printJson } from '@shared/json/value'
import type { Comparison } from './compare'
import type { Mark, Side } from './side'
import { align, changesBetween, replaceSpans, textOf } from './words'

/** A row with no change and no mark is shown only this near to a row that has one. */
const CONTEXT_ROWS = 3
const UNFOLDED_ROWS = 60
const MOST_ROWS = 2000
const MOST_EDITS = 2000
/** A longer piece of a row is shown by its ends. */
const LONGEST_PIECE = 600

interface Line {
  depth: number
  text: string
  marks: Array<Span & Mark>
  /** What is shown of the line but says nothing: a comma. */
  tail: string
  isChanged: boolean
}

/** What a value passes on to the values that it holds. */
type Inherited = { mark?: Mark; isChanged: boolean }

/** The members of each object come in the order that `model` has them in. */
function linesOf(side: Side, model: Json, changed: Set<string>): Line[] {
  const lines: Line[] = []
  const visit = (value: Json, address: Address, label: string, tail: string, above: Inherited): void => {
    const { whole, key: named, spans = [] } = side.at(address) ?? {}
    const here = { mark: above.mark ?? whole, isChanged: above.isChanged || changed.has(JSON.stringify(address)) }
    const add = (start: string, text: string, end: string, marks: Line['marks'] = [], depth = address.length): void => {
      const own = here.mark ? [{ ...here.mark, start: 0, end: text.length }] : marks
      const shifted = own.map((mark) => ({ ...mark, start: mark.start + start.length, end: mark.end + start.length }))
      if (named && label && start.startsWith(label)) shifted.unshift({ ...named, start: 1, end: label.length - 3 })
      lines.push({ depth, text: start + text, marks: shifted, tail: end, isChanged: here.isChanged })
    }
    const children = childrenOf(value, valueAt(model, address))
    if (children.length > 0) {
      add(label, Array.isArray(value) ? '[' : '{', '')
      for (const [at, [key, child]] of children.entries()) {
        const comma = at < children.length - 1 ? ',' : ''
        visit(child, [...address, key], typeof key === 'string' ? `${quote(key)}: ` : '', comma, here)
      }
      return add('', Array.isArray(value) ? ']' : '}', tail)
    }
    if (typeof value !== 'string') return add(label, textOf(value) ?? printJson(value), tail, spans)
    let start = 0
    const parts = value.split('\n')
    parts.forEach((part, at) => {
      const end = start + part.length
      const marks = spans
        .filter((span) => span.start < end && span.end > start)
        .map((span) => ({ ...span, start: Math.max(span.start, start) - start, end: Math.min(span.end, end) - start }))
      const ending = at === parts.length - 1 ? `"${tail}` : '↵'
      add(at === 0 ? `${label}"` : '', part, ending, marks, address.length + Math.min(at, 1))
      start = end + 1
    })
  }
  visit(side.document, [], '', '', { isChanged: false })
  return lines
}

function childrenOf(value: Json, model: Json | undefined): Array<[string | number, Json]> {
  if (!isJsonObject(value)) return Array.isArray(value) ? [...value.entries()] : []
  const keys = new Set([...[...asObject(model).keys()].filter((key) => value.has(key)), ...value.keys()])
  return Array.from(keys, (key) => [key, value.get(key) ?? null])
}

/** Lines are lined up with each mark as one character. */
const keyOf = ({ depth, text, marks }: Line): string => `${depth} ${replaceSpans(text, marks, () => '\0')}`

function piecesOf(line: Line, other: Line | undefined, isSame: boolean): DiffPiece[] {
  const { text, marks, tail, isChanged } = line
  let changes: Span[] = []
  if (isChanged && !isSame) changes = other ? changesBetween(text, other.text) : [{ start: 0, end: text.length }]
  const cuts = [...new Set([0, text.length, ...[...marks, ...changes].flatMap(({ start, end }) => [start, end])])]
  cuts.sort((a, b) => a - b)
  const pieces = cuts.slice(1).map((end, at): DiffPiece => {
    const start = cuts[at] ?? 0
    const covers = (span: Span): boolean => span.start <= start && span.end >= end
    const mark = marks.find(covers)
    const part = text.slice(start, end)
    const half = LONGEST_PIECE / 2
    const shown = part.length > LONGEST_PIECE ? `${part.slice(0, half)} … ${part.slice(-half)}` : part
    return { text: shown, mark: mark?.why ?? (changes.some(covers) ? 'changed' : undefined), rule: mark?.rule }
  })
  return [...pieces, { text: tail }]
}

type Pair = { old: Line | undefined; now: Line | undefined; isSame: boolean }

function isChanged({ old, now, isSame }: Pair): boolean {
  if (!old?.isChanged && !now?.isChanged) return false
  // A marked value may still be a change: one of another type, or past its tolerance.
  return !isSame || (old?.text !== now?.text && old?.marks.some((mark) => !('as' in mark)) === true)
}

export function rowsOf({ before, after, differences }: Comparison): DiffRow[] {
  const changedIn = (side: Side, key: 'beforeAt' | 'afterAt'): Set<string> =>
    new Set(differences.flatMap((found) => (found[key] ? JSON.stringify(side.original(found[key])) : [])))
  const oldLines = linesOf(before, before.document, changedIn(before, 'beforeAt'))
  const newLines = linesOf(after, before.document, changedIn(after, 'afterAt'))
  const pairs: Pair[] = []
  for (const { olds, news, isCommon } of align(oldLines, newLines, keyOf, MOST_EDITS))
    for (let at = 0; at < Math.max(olds.length, news.length); at++)
      pairs.push({ old: olds[at], now: news[at], isSame: isCommon })

  const isOfNote = pairs.map((pair) => isChanged(pair) || Boolean(pair.old?.marks.length || pair.now?.marks.length))
  const isCrowded = isOfNote.filter(Boolean).length * CONTEXT_ROWS > MOST_ROWS && differences.length > 0
  const wanted = isCrowded ? pairs.map(isChanged) : isOfNote
  const rows: DiffRow[] = []
  for (const [at, pair] of pairs.entries()) {
    const isNear = wanted.slice(Math.max(0, at - CONTEXT_ROWS), at + CONTEXT_ROWS + 1).includes(true)
    const last = rows.at(-1)
    if (rows.length < MOST_ROWS && (isNear || pairs.length <= UNFOLDED_ROWS)) {
      const half = (line: Line | undefined, other: Line | undefined): DiffRow['before'] =>
        line && { depth: line.depth, pieces: piecesOf(line, other, pair.isSame) }
      rows.push({ before: half(pair.old, pair.now), after: half(pair.now, pair.old), isChanged: isChanged(pair) })
    } else if (last?.folded) last.folded++
    else rows.push({ folded: 1 })
  }
  return rows
}
