/** Joins ranges that are nearly the same, so that a long list or a long session gets one rule and not hundreds. */
import { type Range, readHole, writeRange } from '@shared/diff/holes'
import { isHolePiece, piecesOf } from '@shared/diff/template'
import { append } from '../../util/append'

/** Up to so many values of one kind keep a range each. */
const FEW = 8
/** The joint range is at most this many times as wide as the usual one of its kind. */
const MOST_WIDENING = 3

interface Ranged<Item> extends Required<Range> {
  item: Item
  written: string
}

/** The template of each item, where it is to be another. Items are of one kind if `kindOf` and their templates agree. */
export function pooledTemplates<Item>(
  items: Item[],
  templateOf: (item: Item) => string | undefined,
  kindOf: (item: Item) => string,
): Map<Item, string> {
  const kinds = new Map<string, Array<Ranged<Item>>>()
  for (const item of items) {
    const template = templateOf(item) ?? ''
    const [hole, ...others] = piecesOf(template)
      .filter(isHolePiece)
      .map(readHole)
      .filter(({ range }) => range)
    if (!hole || others.length > 0) continue
    const { least = -Infinity, most = Infinity } = hole.range ?? {}
    const kind = [
      kindOf(item),
      template.replace(hole.written, hole.written.split(' ')[0] ?? ''),
      most - least === Infinity,
    ]
    append(kinds, kind.join('\0'), { item, least, most, written: hole.written })
  }

  const pooled = new Map<Item, string>()
  for (const ranges of kinds.values()) {
    for (const { members, least, most } of ranges.length > FEW ? poolsOf(ranges) : []) {
      const finite = (bound: number): number | undefined => (Number.isFinite(bound) ? bound : undefined)
      const range = writeRange({ least: finite(least), most: finite(most) })
      for (const { item, written } of members)
        pooled.set(item, (templateOf(item) ?? '').replace(written, `${written.split(' ')[0]} ${range}}`))
    }
  }
  return pooled
}

type Pool<Item> = Required<Range> & { members: Array<Ranged<Item>> }

function poolsOf<Item>(ranges: Array<Ranged<Item>>): Array<Pool<Item>> {
  const widths = ranges.map(({ least, most }) => most - least).sort((a, b) => a - b || 0)
  const widest = MOST_WIDENING * (widths[widths.length >> 1] ?? 0)
  const pools: Array<Pool<Item>> = []
  for (const range of ranges.toSorted((a, b) => a.least - b.least || 0)) {
    const pool = pools.at(-1)
    const most = Math.max(pool?.most ?? -Infinity, range.most)
    if (pool && range.least <= pool.most && most - pool.least <= widest) {
      pool.most = most
      pool.members.push(range)
    } else pools.push({ least: range.least, most: range.most, members: [range] })
  }
  return pools
}
