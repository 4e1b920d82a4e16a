/** Which row of a new answer is the record that a row of the recorded one was. Its position does not tell. */
import { type Address, childrenOf, valueAt } from '@shared/diff/path'
import { TIME } from '@shared/diff/times'
import type { Json } from '@shared/json/value'
import { append } from '../../util/append'
import { isUnique, textOf } from '../words'
import { isAttributeKey, isIdKey, isTitleKey } from './names'

const TIMES = new RegExp(TIME, 'g')
const WORDS = /[\p{L}\p{M}\p{N}_]+(?:[-.][\p{L}\p{M}\p{N}_]+)*/gu
const LONGEST_STUDIED = 2000
/** Among more rows than this that look alike, only an id that has stayed the same tells one. */
const MOST_ALIKE = 50

/** What each value of the session is in this run, where that is known to be another. */
export type Renames = Pick<Map<string, string>, 'get'>

/** An item of a list, or the lines of a text that are about one record. */
export interface Row {
  id: string | undefined
  /** What it is called. It is empty if nothing but its id tells it from the others. */
  title: string
  /** Its other words, without what may be new in every run. */
  words: string
  /** Its numbers and attributes, which decide between rows that look alike. */
  details: string[]
}

export interface Partner {
  at: number
  /** Only its position, or its likeness in general, speaks for it. */
  isDoubtful: boolean
}

export const wordsOfText = (text: string): string[] =>
  text.slice(0, LONGEST_STUDIED).replace(TIMES, ' ').match(WORDS) ?? []

export const isSteady = (word: string): boolean => !/\d/.test(word) && !isUnique(word)

/**
 * `idAt` is the place in the item of the value that is looked for. A text of the item may repeat an id, and so is read
 * without its own and with `renames`. With `isLiteral` it is read as it stands, since a number may be there by chance.
 */
export function rowOfItem(item: Json, idAt: Address | undefined, renames?: Renames, isLiteral = false): Row {
  const id = idAt && textOf(valueAt(item, idAt))
  const ownWords = new Set(id === undefined || /\s/.test(id) ? [] : wordsOfText(id))
  const titles: string[] = []
  const words: string[] = []
  const details: string[] = []
  const visit = (value: Json, path: string, key: string): void => {
    // The lists in a record grow, and it stays the same record.
    if (Array.isArray(value) && value !== item) return
    for (const [name, child] of childrenOf(value)) visit(child, `${path}.${name}`, String(name))
    const text = typeof value === 'boolean' ? String(value) : textOf(value)
    if (text === undefined || (text === id && ownWords.size > 0)) return
    const respelt = (word: string): string | never[] => (ownWords.has(word) ? [] : (renames?.get(word) ?? word))
    const all = isLiteral ? wordsOfText(text) : wordsOfText(text).flatMap(respelt)
    const steady = all.filter(isSteady)
    details.push(`${path}=${all.join(' ')}`)
    if (typeof value !== 'string' || isAttributeKey(key) || isIdKey(key)) return
    if (isTitleKey(key)) titles.push(`${path}=${all.filter((word) => !isUnique(word)).join(' ')}`)
    else if (steady.length > 1 && steady.length === all.length) titles.push(`${path}=${steady.join(' ')}`)
    else if (steady.length > 0) words.push(`${path}=${steady.join(' ')}`)
  }
  visit(item, '', '')
  return { id, title: titles.sort().join('\n'), words: words.sort().join('\n'), details }
}

const lookOf = ({ title, words }: Row): string => `${title}\0${words}`

function positionsBy(rows: Row[], keyOf: (row: Row) => string | undefined): Map<string | undefined, number[]> {
  const positions = new Map<string | undefined, number[]>()
  rows.forEach((row, at) => append(positions, keyOf(row), at))
  return positions
}

/** Gives, for the position of a recorded row, its partner among the new rows. There is none if the record is gone. */
export function rowMatcher(olds: Row[], news: Row[]): (at: number) => Partner | undefined {
  const oldsByLook = positionsBy(olds, lookOf)
  const newsByLook = positionsBy(news, lookOf)
  const newsById = positionsBy(news, ({ id }) => id)
  const oldIds = new Set(olds.map(({ id }) => id))

  return (at) => {
    const row = olds[at]!
    const sameIds = row.id === undefined ? [] : (newsById.get(row.id) ?? [])
    const [kept] = sameIds.slice(0, MOST_ALIKE).filter((other) => news[other]!.title === row.title)
    const alike = newsByLook.get(lookOf(row)) ?? []
    const peers = oldsByLook.get(lookOf(row)) ?? []
    const isKeptAlike = kept !== undefined && lookOf(news[kept]!) === lookOf(row)
    // A row that an earlier run left behind looks just like the one that this run has made.
    const left = kept ?? (isUnique(row.id ?? '') ? sameIds[0] : undefined)
    if (left !== undefined && row.title !== '' && alike.length > (isKeptAlike ? peers.length : 0)) {
      const newcomers = alike.length > MOST_ALIKE ? [] : alike.filter((other) => !oldIds.has(news[other]!.id))
      // The newest is the one furthest from the recorded row, whichever way the list is sorted.
      const newest = (newcomers[0] ?? left) < left ? newcomers[0] : newcomers.at(-1)
      if (newest !== undefined) return { at: newest, isDoubtful: true }
    }
    if (left !== undefined && isUnique(row.id ?? '')) return { at: left, isDoubtful: false }
    if (kept !== undefined && (isKeptAlike || row.title !== '')) return { at: kept, isDoubtful: false }
    if (alike.length === 0 || alike.length > MOST_ALIKE) return undefined

    const details = new Set(row.details)
    const scores = alike.map((other) => news[other]!.details.filter((detail) => details.has(detail)).length)
    const most = Math.max(...scores)
    const best = alike.filter((_, nth) => scores[nth] === most)
    // One of several that look alike may be the one that is gone.
    if (alike.length < peers.length) return undefined
    if (best.length === 1) return { at: best[0]!, isDoubtful: row.title === '' }
    if (alike.length === peers.length) return { at: alike[peers.indexOf(at)]!, isDoubtful: row.title === '' }
    return undefined
  }
}
