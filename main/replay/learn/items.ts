/** Which item of a run's list is which of the recorded one, although values in them vary and their order may. */
import { canonical } from '@shared/diff/diff'
import { type Address, eachLeaf, valueAt } from '@shared/diff/path'
import { type Json, printJson } from '@shared/json/value'
import { append } from '../../util/append'
import { textOf } from '../words'

const MOST_PAIRS = 40_000
/** Where more than a few items seem to have moved, this share of them must fit their new places better. */
const FEW = 3
const MOST_GAIN = 0.75
const LONGEST_STUDIED = 2000
/** Less alike than this, two items are not the same thing. */
export const ALIKE = 0.3

export interface Partner {
  at: number
  /** From 0 to 1, and more if a link joins them. */
  likeness: number
}

/** What each linked value of the session is in a run. */
export type Renames = Map<string, string>

function featuresOf(item: Json): Set<string> {
  const features = new Set<string>()
  eachLeaf(item, (leaf, address) => {
    const place = address.filter((key) => typeof key === 'string').join('.')
    const text = (textOf(leaf) ?? printJson(leaf)).slice(0, LONGEST_STUDIED)
    for (const word of text.match(/[\p{L}\p{N}_.:-]+/gu) ?? ['']) features.add(`${place}\0${word}`)
    features.add(`${place}\0\0${text.replace(/\S*\d\S*/g, '0')}`)
  })
  return features
}

/** Gives the partner of each recorded item. */
export function pairItems(recorded: Json[], now: Json[], renames: Renames): Array<Partner | undefined> {
  if (canonical(recorded) === canonical(now) || (recorded.length === 1 && now.length === 1))
    return recorded.map((_, at) => ({ at, likeness: 1 }))
  if (recorded.length * now.length > MOST_PAIRS) return pairByLook(recorded, now)

  const news = now.map(featuresOf)
  const tried = recorded.map(featuresOf).flatMap((features, from) => {
    const linked = [...features].flatMap((feature) => {
      const [place, word = ''] = feature.split('\0')
      return renames.has(word) ? `${place}\0${renames.get(word)}` : []
    })
    return news.map((others, at) => {
      const shared = [...features].filter((feature) => others.has(feature)).length
      const likeness = shared / (features.size + others.size - shared)
      const isLinked = likeness >= ALIKE / 2 && linked.some((feature) => others.has(feature))
      return { from, at, likeness: likeness + Number(isLinked) }
    })
  })
  tried.sort((a, b) => b.likeness - a.likeness || Math.abs(a.from - a.at) - Math.abs(b.from - b.at))
  const partners: Array<Partner | undefined> = recorded.map(() => undefined)
  const taken = new Set<number>()
  for (const { from, at, likeness } of tried) {
    if (partners[from] || taken.has(at)) continue
    partners[from] = { at, likeness }
    taken.add(at)
  }
  if (recorded.length !== now.length) return partners
  // In a list of noisy numbers, some equal one in another place by chance, and push the others out of theirs.
  const inPlace = tried.filter(({ from, at }) => from === at).sort((a, b) => a.at - b.at)
  const moved = inPlace.filter(({ at }) => partners[at]?.at !== at)
  const gaining = moved.filter(({ at, likeness }) => (partners[at]?.likeness ?? 0) > likeness)
  return moved.length > FEW && gaining.length < moved.length * MOST_GAIN ? inPlace : partners
}

/** Pairs the items of long lists: those that are equal, or else equal but for their digits, or else by position. */
function pairByLook(recorded: Json[], now: Json[]): Array<Partner | undefined> {
  for (const look of [canonical, (item: Json) => canonical(item).replace(/[\w-]*\d[\w-]*/g, '0')]) {
    const positions = positionsByLook(recorded, now, look)
    if (positions) return positions.map((at) => ({ at, likeness: 1 }))
  }
  return recorded.map((_, at) => (at < now.length ? { at, likeness: 0 } : undefined))
}

/** For each recorded item, the position of a new one that looks the same. It gives nothing unless each has one. */
export function positionsByLook<Item>(
  recorded: Item[],
  now: Item[],
  look: (item: Item) => string,
): number[] | undefined {
  const places = new Map<string, number[]>()
  for (const [at, item] of [...now.entries()].reverse()) append(places, look(item), at)
  const positions = recorded.map((item) => places.get(look(item))?.pop())
  return positions.every((at) => at !== undefined) ? positions : undefined
}

/** Gives the value of `now` that stands where a value of `recorded` does. */
export function follower(recorded: Json, now: Json, renames: Renames): (address: Address) => Json | undefined {
  const paired = new Map<Json, Array<Partner | undefined>>()
  return (address) => {
    let old: Json | undefined = recorded
    let next: Json | undefined = now
    for (const key of address) {
      if (Array.isArray(old) && Array.isArray(next)) {
        if (!paired.has(old)) paired.set(old, pairItems(old, next, renames))
        next = next[paired.get(old)?.[Number(key)]?.at ?? -1]
      } else next = valueAt(next, [key]) ?? valueAt(next, [renames.get(String(key)) ?? key])
      old = valueAt(old, [key])
    }
    return next
  }
}
