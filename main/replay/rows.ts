/** Lays the two sides of a step out in rows, so that what belongs together is always side by side. */
import { diffArrays } from 'diff'
import { type Address, valueAt } from '@shared/diff/path'
import type { Span } from '@shared/diff/template'
import type { DiffPiece, DiffRow } from '@shared/ipc/replay'
import { quote } from '@shared/json/text'
import { asObject, isJsonObject, type Json, printJson } from '@shared/json/value'
import type { Comparison } from './compare'
import type { Mark, Side } from './side'
import { changesBetween, spliced, textOf } from './words'

/** Rows with nothing of note are shown only this near to one that has. */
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

/** The members of each object come in the order that `model` has them in. */
function linesOf(side: Side, model: Json, changed: Set<string>): Line[] {
  const lines: Line[] = []
  const visit = (
    value: Json,
    address: Address,
    label: string,
    tail: string,
    above: { mark?: Mark; isChanged: boolean },
  ): void => {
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
      children.forEach(([key, child], at) =>
        visit(
          child,
          [...address, key],
          typeof key === 'string' ? `${quote(key)}: ` : '',
          at < children.length - 1 ? ',' : '',
          here,
        ),
      )
      return add('', Array.isArray(value) ? ']' : '}', tail)
    }
    if (typeof value !== 'string') return add(label, textOf(value) ?? printJson(value), tail, spans)
    let start = 0
    const parts = value.split('\n')
    parts.forEach((part, at) => {
      const [isFirst, isLast, end] = [at === 0, at === parts.length - 1, start + part.length]
      const marks = spans
        .filter((span) => span.start < end && span.end > start)
        .map((span) => ({ ...span, start: Math.max(span.start, start) - start, end: Math.min(span.end, end) - start }))
      add(isFirst ? `${label}"` : '', part, isLast ? `"${tail}` : '↵', marks, address.length + Number(!isFirst))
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

/** The line with each mark as one character, which is how lines are lined up. */
const lookOf = ({ text, marks }: Line): string => spliced(text, marks, () => '\0')

function piecesOf(line: Line, other: Line | undefined, isSame: boolean): DiffPiece[] {
  const { text, marks, tail, isChanged } = line
  const changes =
    !isChanged || isSame ? [] : other ? changesBetween(text, other.text) : [{ start: 0, end: text.length }]
  const cuts = [...new Set([0, text.length, ...[...marks, ...changes].flatMap(({ start, end }) => [start, end])])]
  const pieces = cuts
    .sort((a, b) => a - b)
    .slice(1)
    .map((end, at): DiffPiece => {
      const start = cuts[at] ?? 0
      const has = (span: Span): boolean => span.start <= start && span.end >= end
      const [mark, part] = [marks.find(has), text.slice(start, end)]
      const half = LONGEST_PIECE / 2
      const shown = part.length > LONGEST_PIECE ? `${part.slice(0, half)} … ${part.slice(-half)}` : part
      return { text: shown, mark: mark?.why ?? (changes.some(has) ? 'changed' : undefined), rule: mark?.rule }
    })
  return [...pieces, { text: tail }]
}

export function rowsOf({ before, after, differences }: Comparison): DiffRow[] {
  const changedIn = (side: Side, key: 'beforeAt' | 'afterAt'): Set<string> =>
    new Set(differences.flatMap((found) => (found[key] ? JSON.stringify(side.original(found[key])) : [])))
  const olds = linesOf(before, before.document, changedIn(before, 'beforeAt'))
  const news = linesOf(after, before.document, changedIn(after, 'afterAt'))
  const keyOf = (line: Line): string => `${line.depth} ${lookOf(line)}`
  const parts = diffArrays(olds.map(keyOf), news.map(keyOf), { maxEditLength: MOST_EDITS }) ?? [
    { count: olds.length, removed: true, added: false },
    { count: news.length, removed: false, added: true },
  ]

  const pairs: Array<[Line | undefined, Line | undefined, boolean]> = []
  let [from, to, unpaired] = [0, 0, 0]
  for (const { added, removed, count } of parts) {
    if (!added) unpaired = pairs.length
    for (let left = count; left > 0; left--) {
      const waiting = added ? pairs[unpaired] : undefined
      if (waiting && !waiting[1]) waiting[1] = news[to++]
      else pairs.push([added ? undefined : olds[from++], removed ? undefined : news[to++], !added && !removed])
      if (!removed) unpaired++
    }
  }

  const isChanged = ([old, now, isSame]: (typeof pairs)[number]): boolean =>
    (old?.isChanged === true || now?.isChanged === true) &&
    (!isSame || ((old?.marks.length ?? 0) > 0 && differsInMarks(old, now)))
  const isOfNote = pairs.map(
    (pair) => isChanged(pair) || pair.slice(0, 2).some((line) => typeof line === 'object' && line.marks.length > 0),
  )
  const isCrowded = isOfNote.filter(Boolean).length * CONTEXT_ROWS > MOST_ROWS && differences.length > 0
  const wanted = isCrowded ? pairs.map(isChanged) : isOfNote
  const rows: DiffRow[] = []
  pairs.forEach((pair, at) => {
    const [old, now, isSame] = pair
    const isNear = wanted.slice(Math.max(0, at - CONTEXT_ROWS), at + CONTEXT_ROWS + 1).includes(true)
    const last = rows.at(-1)
    if (rows.length < MOST_ROWS && (isNear || pairs.length <= UNFOLDED_ROWS)) {
      const half = (line: Line | undefined, other: Line | undefined): DiffRow['before'] =>
        line && { depth: line.depth, pieces: piecesOf(line, other, isSame) }
      rows.push({ before: half(old, now), after: half(now, old), isChanged: isChanged(pair) })
    } else if (last?.folded) last.folded++
    else rows.push({ folded: 1 })
  })
  return rows
}

/** A marked value may still be a change: one of another type, or past its tolerance. */
const differsInMarks = (old: Line | undefined, now: Line | undefined): boolean =>
  old?.text !== now?.text && old?.marks.some((mark) => !('as' in mark)) === true
