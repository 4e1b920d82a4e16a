/**
 * Lays a list that has gained and lost items out as the recorded one is, so that each item is compared with its
 * partner and the other rules find it in its recorded place.
 */
import { canonical } from '@shared/diff/diff'
import { countOf } from '@shared/format'
import { asObject, type Json } from '@shared/json/value'
import type { ListSettings } from '@shared/replay'
import { append } from '../../util/append'
import { isUnique, unitsIn } from '../words'
import { describeTurn } from './direction'
import {
  bare,
  bareId,
  entriesOf,
  hasNewMember,
  hasShapeOf,
  identitiesOf,
  isNumbered,
  joined,
  ORDINAL,
  shapeKey,
  wordsOf,
} from './entries'
import { type Lists, ownFinder, strayIn } from './own'
import { paddedLike, squeezed } from './padding'
import { withRecordedPaging } from './paging'

const MOST_MODELS = 50

export interface Aligned {
  value: Json
  /** The recorded positions of the items that have dropped out. Each stands for itself in `value`. */
  dropped: number[]
  /** How many new items were left out. */
  surplus: number
  /** Why the list does not keep to its rule. `value` then differs from the recorded one. */
  fault?: string
}

interface Pairing {
  /** For each recorded item, its position in the new list. */
  partners: Array<number | undefined>
  /** The recorded positions of the items that this run has made. */
  own: Set<number>
  /** The new positions that have a partner. */
  taken: Set<number>
}

/** Pairs the run's own items: the newest, and any others that hold linked values. */
function pairOwn(lists: Lists, identities: string[][], newest: number, { partners, own, taken }: Pairing): void {
  const { recorded, expected, now } = lists
  const findOwn = ownFinder(lists, identities, newest)
  let words: Array<Set<string>> | undefined
  const holders = new Map<string, number[]>()
  const holderOf = (item: Json, old: Json): number | undefined => {
    if (!words) {
      words = now.map(wordsOf)
      words.forEach((some, at) => some.forEach((word) => append(holders, word, at)))
    }
    const olds = wordsOf(old)
    const wanted = [...wordsOf(item)]
    const linked = wanted.filter((word) => !olds.has(word)).map((word) => holders.get(word) ?? [])
    const [rarest = []] = linked.filter(({ length }) => length > 0).sort((a, b) => a.length - b.length)
    const likeness = (at: number): number => wanted.filter((word) => words?.[at]?.has(word)).length
    return rarest.filter((at) => !taken.has(at)).sort((a, b) => likeness(b) - likeness(a))[0]
  }
  let next = 0
  recorded.forEach((old, at) => {
    const item = expected[at] ?? old
    const isLinked = canonical(item) !== canonical(old)
    if (at >= newest && !isLinked) return
    const holder = isLinked ? holderOf(item, old) : undefined
    const partner = at >= newest ? holder : findOwn(at, next, holder)
    next = (partner ?? next) + 1
    own.add(at)
    if (partner === undefined || partner >= now.length) return
    partners[at] = partner
    taken.add(partner)
  })
}

/** Of several items with one key, the oldest are paired first, since a new item may equal an old one. */
function pairByKey([olds = [], news = []]: string[][], { partners, own, taken }: Pairing): void {
  const positions = new Map<string, number[]>()
  news.forEach((key, at) => taken.has(at) || append(positions, key, at))
  for (let at = olds.length - 1; at >= 0; at--) {
    const partner = own.has(at) || partners[at] !== undefined ? undefined : positions.get(olds[at] ?? '')?.pop()
    if (partner === undefined) continue
    partners[at] = partner
    taken.add(partner)
  }
}

/** Pairs the others as a block at the old end, which is where they are unless something has changed. */
function pairAsBlock([olds = [], news = []]: string[][], { partners, own, taken }: Pairing): boolean {
  const others = [...olds.keys()].filter((at) => !own.has(at))
  const free = [...news.keys()].filter((at) => !taken.has(at))
  const first = olds[others[0] ?? -1]
  for (let start = Math.max(0, free.length - others.length); start < free.length; start++) {
    if (news[free[start]!] !== first || !free.slice(start).every((to, nth) => news[to] === olds[others[nth]!])) continue
    free.slice(start).forEach((to, nth) => {
      partners[others[nth]!] = to
      taken.add(to)
    })
    return true
  }
  return false
}

/** A stranger in the very place of a missing item, behind one that has stayed, is that item with a change. */
function pairByNeighbour({ recorded, now }: Lists, { partners, own, taken }: Pairing): void {
  for (let at = 1; at < recorded.length; at++) {
    const place = (partners[at - 1] ?? Infinity) + 1
    if (partners[at] !== undefined || own.has(at) || own.has(at - 1) || place >= now.length || taken.has(place))
      continue
    partners[at] = place
    taken.add(place)
  }
}

function pair(lists: Lists, { newest, own = 0 }: ListSettings): Pairing {
  const { recorded, now } = lists
  const pairing: Pairing = { partners: recorded.map(() => undefined), own: new Set(), taken: new Set() }
  const identities = identitiesOf([recorded, now])
  pairOwn(lists, identities, newest ? own : 0, pairing)
  if (newest && pairAsBlock(identities, pairing)) return pairing
  pairByKey(identities, pairing)
  if (newest) pairByNeighbour(lists, pairing)
  return pairing
}

/** The recorded positions of the items that may be missing: at the old end, if there is one, of a list that is full. */
function droppedOut({ partners, own }: Pairing, length: number, { newest, full = Infinity }: ListSettings): number[] {
  if (length < full) return []
  const oldestKept = newest ? partners.findLastIndex((to, at) => to !== undefined && !own.has(at)) : -1
  return [...partners.keys()].filter((at) => partners[at] === undefined && !own.has(at) && at > oldestKept)
}

/** A new item that equals another, in a list whose items each have an id. */
function repeatIn({ recorded, now }: Lists, strangers: number[], { ids }: ListSettings): number | undefined {
  const [olds = []] = identitiesOf([recorded])
  const hasIds =
    ids !== undefined || recorded.every((item, at) => asObject(item).has('id') || isUnique(bareId(olds[at] ?? '')))
  if (!hasIds || new Set(olds).size < olds.length) return undefined
  const texts = now.map((item) => canonical(item))
  const positions = new Map<string, number[]>()
  texts.forEach((text, at) => append(positions, text, at))
  return strangers.find((at) => (positions.get(texts[at] ?? '')?.length ?? 0) > 1)
}

const describeStray = ({ by }: ListSettings): string =>
  `this run's own ${by ?? 'item'} is there, and was not in the session`

/** The first new item that breaks the rule, and how. */
function misfitIn(
  lists: Lists,
  { taken, own, partners }: Pairing,
  settings: ListSettings,
): [at: number, fault: string] | undefined {
  const { recorded, expected, now } = lists
  const { by, most = Infinity, anyShape } = settings
  const noun = by ?? 'item'
  const strangers = [...now.keys()].filter((at) => !taken.has(at))
  if (now.length > most && strangers.length > 0)
    return [strangers[0]!, `its rule allows at most ${countOf(most, noun)}, and there are ${now.length}`]
  const stray = strayIn(lists, strangers)
  if (stray !== undefined) return [stray, describeStray(settings)]
  if (anyShape) return undefined
  const hasId = (at: number): boolean =>
    canonical(recorded[at] ?? null) !== canonical(expected[at] ?? null) ||
    unitsIn(canonical(recorded[at] ?? null), isUnique).length > 0
  const unique = new Set([...own].filter(hasId).map((at) => canonical(now[partners[at] ?? -1] ?? null)))
  const repeat = unique.size > 0 ? strangers.find((at) => unique.has(canonical(now[at] ?? null))) : undefined
  if (repeat !== undefined) return [repeat, `this run's own ${noun} is there twice`]
  if (recorded.length === 0) return undefined
  // What has changed in a partner is a difference already.
  const known = [...recorded, ...[...taken].map((at) => now[at] ?? null)]
  const models = (by ? known : [...new Map(known.map((item) => [shapeKey(item), item])).values()]).slice(0, MOST_MODELS)
  const odd = strangers.find((at) => !models.some((model) => hasShapeOf(now[at], model, by !== undefined)))
  if (odd !== undefined) return [odd, `a new ${noun} is not like the recorded ones`]
  const larger = strangers.find((at) => hasNewMember(now[at], models))
  if (larger !== undefined) return [larger, 'a new item has a member that no recorded one has']
  const twice = repeatIn(lists, strangers, settings)
  return twice === undefined ? undefined : [twice, `a new ${noun} is there twice`]
}

/** The items that are to be compared, each as its recorded and its new position. */
function layOut({ partners, own }: Pairing, dropped: Set<number>, settings: ListSettings): Place[] {
  const places = partners.flatMap((to, from) => (to !== undefined || dropped.has(from) ? { from, to } : []))
  if (settings.anyOrder) return places
  // The run's own items are sorted in among the others by values that are new on each run.
  const isOrdered = ({ from, to }: Place): boolean => to !== undefined && !own.has(from ?? -1)
  const inNewOrder = places.filter(isOrdered).sort((a, b) => (b.to ?? 0) - (a.to ?? 0))
  return places.map((place) => (isOrdered(place) ? inNewOrder.pop()! : place))
}

type Place = { from?: number; to?: number }

/** A text that said "No notes" has nothing in common with one that lists some, so only a few words of it are known. */
function alignWithEmpty(
  recorded: Json,
  now: Json | undefined,
  settings: ListSettings,
  ownIds: Lists['ownIds'],
): Aligned | undefined {
  if (typeof now !== 'string') return undefined
  const items = squeezed(now).includes(settings.filled ?? '') ? (entriesOf(now, settings)?.items ?? []) : []
  const [news = []] = bare([items], settings)
  const stray = strayIn({ recorded: [], expected: [], now: news, ownIds }, [...news.keys()])
  if (stray !== undefined) return { value: now, dropped: [], surplus: 0, fault: describeStray(settings) }
  return { value: items.length > 0 ? recorded : now, dropped: [], surplus: items.length }
}

/** `expected` is the recorded value with this run's linked values in it. It gives nothing unless both are such lists. */
export function alignList(
  recorded: Json,
  expected: Json,
  now: Json | undefined,
  settings: ListSettings,
  ownIds = new Map<string, string>(),
): Aligned | undefined {
  if (settings.filled !== undefined) return alignWithEmpty(recorded, now, settings, ownIds)
  const mayBePaged = settings.full !== undefined && typeof now === 'string' && typeof recorded === 'string'
  const page = mayBePaged ? withRecordedPaging(now, recorded) : now
  const [olds, wanted = olds, news] = [recorded, expected, page].map((value) => entriesOf(value, settings))
  if (!olds || !wanted || !news) return undefined
  const turned = <Item>(items: Item[]): Item[] => (settings.newest === 'last' ? items.toReversed() : items)
  const [bareOlds = [], bareWanted = [], bareNews = []] = bare([olds.items, wanted.items, news.items], settings).map(
    turned,
  )
  const turn = describeTurn(turned(bareOlds), turned(bareNews), settings)
  if (turn) return { value: now ?? null, dropped: [], surplus: 0, fault: turn }
  const lists = { recorded: bareOlds, expected: bareWanted, now: bareNews, ownIds }
  const pairing = pair(lists, settings)
  const dropped = droppedOut(pairing, news.items.length, settings)
  const places = layOut(pairing, new Set(dropped), settings)
  const isAnyMissing = places.length < olds.items.length
  const [misfit, fault] = misfitIn(lists, pairing, settings) ?? []
  if (misfit !== undefined) {
    const older = places.findIndex(({ to = Infinity }) => to > misfit)
    places.splice(older === -1 ? places.length : older, 0, { to: misfit })
  }

  const oldItems = turned(olds.items)
  const newItems = turned(news.items)
  const hasOrdinals = settings.by !== undefined && isNumbered(olds.items) && isNumbered(news.items)
  const itemAt = ({ from = -1, to }: Place): Json => {
    const model = oldItems[from]
    const item = (to === undefined ? model : newItems[to]) ?? null
    if (!settings.by || typeof model !== 'string') return item
    const ordinal = hasOrdinals && !pairing.own.has(from) ? ORDINAL.exec(model)?.[0] : undefined
    return paddedLike(ordinal ? String(item).replace(ORDINAL, ordinal) : String(item), model)
  }
  const [head = [], tail = []] = (['head', 'tail'] as const).map((end) =>
    news[end].map((line, at) => paddedLike(line, olds[end][at] ?? line)),
  )
  return {
    value: joined({ items: turned(places.map(itemAt)), head, tail }, settings),
    dropped: dropped.map((at) => (settings.newest === 'last' ? oldItems.length - 1 - at : at)),
    surplus: newItems.length - places.filter(({ to }) => to !== undefined).length,
    fault: fault ?? (isAnyMissing ? `a recorded ${settings.by ?? 'item'} is missing` : undefined),
  }
}
