/** Finds where the items are in a text that lists things, and whether it is a table whose padding may change. */
import type { ListSettings } from '@shared/replay'
import { ORDINAL } from '../lists/entries'
import { squeezed } from '../lists/padding'

const MOST_LINES_IN_AN_ITEM = 12

/** A line without its numbers and ids, and without the plural that a count gives the next word. */
const lookOf = (line: string): string =>
  line.replace(/[^\s|]+/g, (word) => (/\d/.test(word) ? '0' : word)).replace(/(0 \p{L}{1,30})s\b/u, '$1')

const labelOf = (line: string): string => /^[\p{L} _]{1,30}:(?= )/u.exec(line)?.[0] ?? ''

/** What rows have in common, whatever their text, and what sets them apart from a heading. */
function kindOf(line: string): string {
  const bullet = /^(?:[-*•#|│]|\d+[.)] )?/.exec(line)?.[0].replace(/\d+/, '0')
  return [bullet, /^\S*\d/.test(line), /\d/.test(line), /[\p{L}\p{N}]/u.test(line), line.endsWith(':')].join()
}

function countsOf(keys: string[]): Map<string, number> {
  const counts = new Map<string, number>()
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1)
  return counts
}

/** The lines that are surely in items: more of their look have come, or they have moved along a page that is full. */
function rowsIn(before: string[], after: string[]): string[] {
  if (after.length === before.length) {
    const places = new Map(before.map((line, at) => [line, at]))
    return after.filter((line, at) => places.has(line) && before[at] !== line)
  }
  const olds = countsOf(before.map(lookOf))
  const news = countsOf(after.map(lookOf))
  return after.filter((line) => (news.get(lookOf(line)) ?? 0) > (olds.get(lookOf(line)) ?? 0))
}

/** How many lines an item has, if the same labels or indents come round and round. */
function sizeOf(bodies: string[][]): number | undefined {
  const startOf = (line: string): string => `${line.length - line.trimStart().length} ${labelOf(line)}`
  for (let size = 1; size <= MOST_LINES_IN_AN_ITEM; size++) {
    const isPeriodic = (lines: string[]): boolean =>
      lines.length % size === 0 && lines.every((line, at) => startOf(line) === startOf(lines[at % size] ?? ''))
    if (bodies.every(isPeriodic) && bodies.some(({ length }) => length > size)) return size > 1 ? size : undefined
  }
  return undefined
}

/** Gives nothing unless lines come or move from run to run. */
export function layoutOf(recorded: string, runs: string[]): ListSettings | undefined {
  const texts = [recorded, ...runs]
  const hasOrdinals = runs.every((text) => /^ *1[.)] /m.test(text))
  const unnumbered = (line: string): string => (hasOrdinals ? line.replace(ORDINAL, '0') : line)
  const all = texts.map((text) => squeezed(text).split('\n').map(unnumbered))
  const rows = all.slice(2).flatMap((lines, at) => rowsIn(all[at + 1] ?? [], lines))
  const last = all.at(-1) ?? []
  // Where each item has the same few labels, a line with another is no part of one.
  const labelCounts = countsOf(last.map(labelOf))
  const labels = [...new Set(rows.map(labelOf))].filter(Boolean)
  const isLabelled =
    labels.length > 1 && labels.every((label) => labelCounts.get(label) === labelCounts.get(labels[0] ?? ''))
  const classOf = (line: string): string => (isLabelled && labelOf(line)) || kindOf(line)
  const kinds = new Set(rows.filter(Boolean).map(classOf))
  if (kinds.size === 0) return undefined
  const lastLooks = countsOf(last.map(lookOf))
  const earlier = new Set(all.at(-2))
  const frameOf = (lists: string[][]): number => {
    const shortest = Math.min(...lists.map(({ length }) => length))
    const isFrame = (at: number): boolean => {
      const lines = lists.map((own) => own[at] ?? '')
      const line = lines.at(-1) ?? ''
      // A line such as "3 notes" is new in each run, and there is only ever one of it.
      const isCount =
        !/^[-*•#|│]/.test(line) &&
        !earlier.has(line) &&
        lastLooks.get(lookOf(line)) === 1 &&
        lines.slice(1).every((own) => lookOf(own) === lookOf(line))
      return lines.slice(1).every((own) => !kinds.has(classOf(own))) || isCount
    }
    let count = 0
    while (count < shortest && isFrame(count)) count++
    return count
  }
  const head = frameOf(all)
  const tail = frameOf(all.map((lines) => lines.slice(head).reverse()))
  const frame = { head: head || undefined, tail: tail || undefined }
  const bodies = texts.map((text) => text.split('\n').slice(head, -tail || undefined))
  if (bodies.at(-1)?.includes('')) return { by: 'paragraph', ...frame }
  return { by: 'line', ...frame, size: sizeOf(bodies) }
}

/** Whether several lines are padded into columns. */
export const isTable = (text: string): boolean =>
  text.split('\n').filter((line) => /\S {2,}\S|\| {2,}| {2,}\||[-=─]{4,}/.test(line)).length > 1
