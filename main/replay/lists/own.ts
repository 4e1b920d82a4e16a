/** Tells the items that this run has made from those of other clients and of earlier runs. */
import { canonical } from '@shared/diff/diff'
import { eachLeaf } from '@shared/diff/path'
import type { Json } from '@shared/json/value'
import { isUnique, textOf, unitsIn } from '../words'
import { bareId, identitiesOf } from './entries'

const MOST_AHEAD = 4
const LONGEST_NAME = 200
/** A name around one number, such as `file_7.txt`. */
const NUMBERED_NAME = /^[a-z_./-]*(\d+)[a-z_./-]*$/i
/** A generated name with a prefix, which by chance may have no digit. */
const PREFIXED_NAME = /^[a-z]+[_-][a-z]{6,}$/i

/** The recorded items, the same with this run's linked values, and the new ones. All have the newest first. */
export interface Lists {
  recorded: Json[]
  expected: Json[]
  now: Json[]
  /** The ids that this run has been given for things of the list's kind, each with its recorded one. */
  ownIds: Map<string, string>
}

/** Other clients may add a few items while a run goes on. An own item at the far end means that the order has turned. */
export const isJustBehind = (position: number | undefined, due: number, length: number): boolean =>
  position === due ||
  (position !== undefined && position > due && position <= due + MOST_AHEAD && position < length - 1)

function textsIn(item: Json | undefined): string[] {
  const texts: string[] = []
  eachLeaf(item ?? null, (leaf) => texts.push(textOf(leaf) ?? ''))
  return texts
}

/** The short values that may be an item's id: what it is known by, the number in that, and any word after a `#`. */
function idsOf(item: Json | undefined, identity = ''): string[] {
  const id = bareId(identity)
  const parts = id.length <= LONGEST_NAME ? [id.replace(/\.[a-z]\w*$/i, ''), NUMBERED_NAME.exec(id)?.[1] ?? id] : []
  const marked = typeof item === 'string' ? (item.match(/(?<=#)[\w-]+/g) ?? []) : []
  return [id, ...parts, ...marked]
}

/** A new item that this run has made, and that the recorded list does not have: one that was to be deleted, say. */
export function strayIn({ recorded, now, ownIds }: Lists, strangers: number[]): number | undefined {
  if (ownIds.size === 0 || strangers.length === 0) return undefined
  const [olds = [], news = []] = identitiesOf([recorded, now])
  const recordedIds = new Set(recorded.flatMap((item, at) => idsOf(item, olds[at])))
  const recordedText = recorded.flatMap(textsIn).join('\n')
  const absent = [...ownIds].filter(([, from]) => !recordedIds.has(from))
  // A short id may be in any text by chance, so only a long one counts wherever it stands.
  const long = absent.filter(([to, from]) => (isUnique(to) || PREFIXED_NAME.test(to)) && !recordedText.includes(from))
  const absentIds = new Set(absent.map(([to]) => to))
  const longIds = new Set(long.map(([to]) => to))
  const holdsLongId = (text: string): boolean => unitsIn(text, (unit) => longIds.has(unit)).length > 0
  return strangers.find(
    (at) =>
      idsOf(now[at], news[at]).some((id) => absentIds.has(id)) ||
      (longIds.size > 0 && textsIn(now[at]).some(holdsLongId)),
  )
}

/** An item without its ids, counts and times. */
const wordingOf = (item: Json): string => canonical(item).replace(/[\w-]+/g, (word) => (/\d/.test(word) ? '0' : word))

/**
 * Gives a function that finds the new position of one of the `count` newest recorded items, which are the run's own.
 * `due` is where it would be if nobody else had written, and `holder` is the item that holds its linked values.
 */
export function ownFinder(
  { recorded, now, ownIds }: Lists,
  [olds = [], news = []]: string[][],
  count: number,
): (at: number, due: number, holder: number | undefined) => number {
  const newIds = new Map(Array.from(ownIds, ([to, from]) => [from, to]))
  const positions = new Map(news.map((id, at) => [bareId(id), at]))
  const positionOf = (id = ''): number | undefined => positions.get(bareId(id))
  const others = olds.slice(count).map((id) => positionOf(id))
  const newestOther = others.reduce<number>((least, at) => Math.min(least, at ?? Infinity), Infinity)
  let wordings: string[] | undefined

  // If the recorded item is still there, runs leave theirs behind. If others have dropped out, they may do so unseen.
  const onlyLookAlike = (at: number): number | undefined => {
    if (positionOf(olds[at]) !== undefined || others.includes(undefined)) return undefined
    wordings ??= now.slice(0, newestOther).map(wordingOf)
    const wording = wordingOf(recorded[at] ?? null)
    const first = wordings.indexOf(wording)
    return first !== -1 && first === wordings.lastIndexOf(wording) ? first : undefined
  }

  return (at, due, holder) => {
    const newId = newIds.get(bareId(olds[at] ?? ''))
    const isKnown = holder !== undefined || newId !== undefined
    const position = isKnown ? (holder ?? positionOf(newId)) : onlyLookAlike(at)
    if (position === undefined) return due
    const isAheadOfOthers = position > due && position < newestOther && newestOther < now.length
    return isJustBehind(position, due, now.length) || (isKnown && isAheadOfOthers) ? position : due
  }
}
