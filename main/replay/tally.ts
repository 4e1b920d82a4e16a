/** Counts what a comparison looked at, and what it did not. */
import { canonical } from '@shared/diff/diff'
import { type Address, childrenOf, eachLeaf, printPath, valueAt } from '@shared/diff/path'
import type { Json } from '@shared/json/value'
import { noValues, type Unchecked, type ValueCounts } from '@shared/replay'
import type { Mark, Side, Sides } from './side'
import { cut, textOf } from './words'

const COUNTED_AS = { link: 'compared', trust: 'trusted', rule: 'excused', redaction: 'excused' } as const

interface Tally {
  values: ValueCounts
  /** `unchanged` counts the values that were the same on both sides. */
  unchecked: Array<Unchecked & { unchanged: number }>
}

/** The recorded side is counted, and of the new side what was excused and has no recorded partner. */
export function tally({ before, after }: Sides): Tally {
  const values = noValues()
  const unchecked = new Map<string, Tally['unchecked'][number]>()
  const note = (address: Address, { why, rule }: Mark, count: number, unchanged: number): void => {
    values[COUNTED_AS[why]] += count
    if (why === 'link') return
    const path = printPath(address)
    const entry = unchecked.get(`${why} ${rule} ${path}`) ?? { path, count: 0, why, rule, unchanged: 0 }
    unchecked.set(`${why} ${rule} ${path}`, entry)
    entry.count += count
    entry.unchanged += unchanged
  }

  const visit = (value: Json, address: Address): void => {
    const { whole, key: named, spans = [] } = before.at(address) ?? {}
    if (named) note(address, named, 1, 0)
    const children = childrenOf(value)
    const now = whole || spans.length > 0 ? valueAt(after.document, address) : undefined
    if (whole) return note(address, whole, ...countLeaves(value, now))
    for (const [key, child] of children) visit(child, [...address, key])
    const text = textOf(value) ?? ''
    const news = after.at(address)?.spans ?? []
    spans.forEach((span, at) => {
      const partner = news.length === spans.length ? news[at] : undefined
      note(address, span, 1, Number(partner !== undefined && cut(text, span) === cut(textOf(now) ?? '', partner)))
    })
    const covered = spans.reduce((sum, { start, end }) => sum + end - start, 0)
    if (children.length === 0 && (spans.length === 0 || covered < text.length)) values.compared++
  }
  visit(before.document, [])

  // A rule may excuse an id, but that a later request is to send it is still a guess.
  for (const { address, spans } of before.marked)
    for (const span of spans)
      if (span.why === 'trust' && typeof span.as === 'string' && markAbove(before, address)) note(address, span, 1, 0)
  for (const { address, whole } of after.marked) {
    const isCounted = markAbove(before, address) || markAbove(after, address.slice(0, -1))
    if (whole && whole.why === 'rule' && !isCounted)
      note(address, whole, ...countLeaves(valueAt(after.document, address) ?? null))
  }
  for (const { address, surplus, rule } of after.rearranged)
    if (surplus > 0) note(address, { why: 'rule', rule }, surplus, 0)
  return { values, unchecked: [...unchecked.values()] }
}

/** The mark on a value, or on one that holds it. */
export function markAbove(side: Side, address: Address): Mark | undefined {
  return address.map((_, at) => side.at(address.slice(0, at + 1))?.whole).find(Boolean)
}

/** How many values a value holds, and how many of them `other` has in the same place. */
function countLeaves(value: Json, other?: Json): [count: number, unchanged: number] {
  let count = 0
  let unchanged = 0
  eachLeaf(value, (leaf, address) => {
    const partner = valueAt(other, address)
    count++
    if (partner !== undefined && canonical(leaf) === canonical(partner)) unchanged++
  })
  return [count, unchanged]
}
