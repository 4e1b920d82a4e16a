/** Finds out how a list, or a text that is one, gains and loses items from run to run. */
import { FIELDS } from '@shared/diff/dates'
import { eachLeaf, withValueAt } from '@shared/diff/path'
import { TIME } from '@shared/diff/times'
import { countOf } from '@shared/format'
import { isJsonNumber, type Json, printJson } from '@shared/json/value'
import type { ListSettings } from '@shared/replay'
import { requestOf } from '../document'
import { alignList } from '../lists/align'
import { isJustBehind } from '../lists/own'
import { commonDirection } from '../lists/direction'
import { bare, bareId, entriesOf, identitiesOf, joined, wordsOf } from '../lists/entries'
import { isUnique, replaceSpans, textOf, unitsIn } from '../words'
import type { Renames } from './items'
import type { Context, Proposal, Spot } from './proposal'
import { varies } from './regions'

const PAGED = /"(?:page|offset|cursor|skip)":/i
const LIMITS = /^(?:limit|max\w*|(?:page_?)?size|per_?page|count|top\w?|last|latest|n|k)$/i
/** One change between two runs does not tell a list that grows from one whose length is random. */
const RUNS_FOR_A_LIST = 3
const MONTH = new RegExp(`^(?:${FIELDS.MMMM.source}|${FIELDS.MMM.source})$`)
const TIMES = new RegExp(TIME, 'g')

export interface FoundList {
  settings: ListSettings
  /** The runs, laid out as the recorded list is. */
  aligned: Json[]
  lengths: number[]
  /** The run's own items are at the end of what may be a first page. */
  willOverflow?: boolean
}

type End = 'first' | 'last'

/** What has happened to a list between two runs, with its newest items first. */
interface Turn {
  added: number
  /** Every new item is ahead of all that have stayed. */
  isAtFront: boolean
  hasKept: boolean
  /** The list is no shorter than it was, and its oldest item has gone. */
  hasPushedOut: boolean
  keepsOrder: boolean
}

/** Equal items are told apart by counting them from the old end. */
function counted(keys: string[]): string[] {
  const counts = new Map<string, number>()
  const count = (key: string): string => `${counts.set(key, (counts.get(key) ?? 0) + 1).get(key)} ${key}`
  return keys.toReversed().map(count).reverse()
}

function turnOf(before: string[], after: string[], end: End): Turn {
  const [olds = [], news = []] = [before, after].map((keys) => counted(end === 'last' ? keys.toReversed() : keys))
  const known = new Set(olds)
  const present = new Set(news)
  const kept = news.filter((key) => known.has(key))
  const added = news.length - kept.length
  return {
    added,
    isAtFront: news.slice(0, added).every((key) => !known.has(key)),
    hasKept: kept.length > 0,
    hasPushedOut: added > 0 && kept.length > 0 && news.length >= olds.length && !present.has(olds.at(-1) ?? ''),
    keepsOrder: olds.filter((key) => present.has(key)).every((key, at) => key === kept[at]),
  }
}

/** The recorded list with a run's linked values in each item that the run has anew. */
function expectedIn(items: Json[], identities: string[], added: Json[], renames: Renames): Json[] {
  if (renames.size === 0) return items
  const present = new Set(added.flatMap((item) => [...wordsOf(item)]))
  return items.map((item, at) => {
    let expected = item
    eachLeaf(item, (leaf, address) => {
      const text = textOf(leaf) ?? ''
      const isId = (value: string): boolean =>
        isUnique(value) || bareId(identities[at] ?? '') === value || /id$/i.test(String(address.at(-1)))
      const units = unitsIn(text, (value) => renames.has(value) && isId(value))
      const now = replaceSpans(text, units, ({ value }) => renames.get(value) ?? value)
      if (now !== text) expected = withValueAt(expected, address, isJsonNumber(leaf) ? { number: now } : now)
    })
    const olds = expected === item ? undefined : wordsOf(item)
    return olds && [...wordsOf(expected)].some((word) => !olds.has(word) && present.has(word)) ? expected : item
  })
}

/** The words of an item, but for times and long ids, which an older session has otherwise. */
function lastingWords(item: Json): string[] {
  const timeless = printJson(item).match(TIMES) ?? []
  const isPassing = (word: string): boolean =>
    /\d.{4}|.{4}\d/.test(word) || MONTH.test(word) || timeless.some((time) => time.includes(word))
  return [...wordsOf(item)].filter((entry) => !isPassing(entry.slice(entry.indexOf('\0') + 1)))
}

/** How many of the newest items each run makes for itself. All lists have their newest items first. */
function ownCount(recorded: Json[], runs: Json[][], expected: Json[][], added: number): number {
  const isOwn = (item: Json, at: number): boolean => {
    const olds = wordsOf(item)
    const words = runs.map((run) => wordsOf(run[at] ?? null))
    const linked = expected.map((items) => [...wordsOf(items[at] ?? null)].filter((word) => !olds.has(word)))
    if (linked.every(({ length }) => length > 0))
      return runs.every((run, nth) => {
        const position = run.findIndex((own) => linked[nth]?.some((word) => wordsOf(own).has(word)))
        return isJustBehind(position, at, run.length)
      })
    const common = lastingWords(runs[0]?.[at] ?? null).filter((word) => words.every((own) => own.has(word)))
    const plain = lastingWords(item).filter((word) => /\0\p{Lu}?\p{Ll}+$/u.test(word))
    return common.every((word) => olds.has(word)) && plain.every((word) => common.includes(word))
  }
  const first = recorded.slice(0, added).findIndex((item, at) => !isOwn(item, at))
  return first === -1 ? Math.min(added, recorded.length) : first
}

/** How many items the request asks for. */
function limitOf({ step }: Context, longest: number): number | undefined {
  const limits: number[] = []
  eachLeaf(requestOf(step.params), (leaf, address) => {
    if (LIMITS.test(String(address.at(-1))) && Number(textOf(leaf)) >= longest) limits.push(Number(textOf(leaf)))
  })
  return limits.length === 1 && Number.isSafeInteger(limits[0]) ? limits[0] : undefined
}

/** Gives nothing for a list that neither grows nor rolls. `layout` says where the items of a text are. */
export function findList(
  context: Context,
  recorded: Json,
  runs: Json[],
  layout: ListSettings = {},
): FoundList | undefined {
  const entries = [recorded, ...runs].flatMap((value) => entriesOf(value, layout) ?? [])
  const [written] = entries
  if (!written || entries.length <= runs.length || !varies(runs.map(printJson))) return undefined
  const lists = bare(
    entries.map(({ items }) => items),
    layout,
  )
  const [olds = [], ...news] = lists
  const keys = identitiesOf(lists)
  const lengths = news.map(({ length }) => length)
  const longest = Math.max(...lengths)
  const turnsAt = (end: End): Turn[] => keys.slice(1).map((own, at) => turnOf(keys[at] ?? [], own, end))
  const newest = (['first', 'last'] as const).find((end) => {
    const [sinceSession, ...turns] = turnsAt(end)
    const isRegular = (turn: Turn): boolean => turn.isAtFront && turn.keepsOrder
    const moves = turns.some(({ hasKept, hasPushedOut }) => hasKept && (hasPushedOut || varies(lengths)))
    return (
      moves && turns.every(isRegular) && (!sinceSession?.hasKept || sinceSession.isAtFront || olds.length === longest)
    )
  })
  if (!newest && !varies(lengths)) return undefined
  const turns = turnsAt(newest ?? 'first').slice(1)
  const isFull = newest !== undefined && turns.some(({ hasPushedOut }) => hasPushedOut)
  const isGrowing = lengths.every((length, at) => length >= (lengths[at - 1] ?? 0))

  const expected = news.map((now, run) => {
    // The id of another kind of record may equal that of an old item by chance.
    const earlier = new Set(keys[run])
    const added = now.filter((_, at) => !earlier.has(keys[run + 1]?.[at] ?? ''))
    return expectedIn(olds, keys[0] ?? [], added, context.renames[run] ?? new Map())
  })
  const expectedValues = expected.map((items, run): Json => {
    if (!layout.by) return items
    const renames = context.renames[run] ?? new Map()
    const linked = written.items.map((item, at) => (items[at] === olds[at] ? item : renamed(String(item), renames)))
    return joined({ ...written, items: linked }, layout)
  })
  const turned = (items: Json[]): Json[] => (newest === 'last' ? items.toReversed() : items)
  const added = Math.max(1, Math.min(...turns.map((turn) => turn.added)))
  const own = newest && ownCount(turned(olds), news.map(turned), expected.map(turned), added)
  const base = {
    ...layout,
    newest,
    own: own || undefined,
    ...commonDirection(lists, keys),
    anyOrder: turns.some((turn) => !turn.keepsOrder) || undefined,
  }
  const alignedWith = (settings: ListSettings): Json[] | undefined => {
    const all = runs.map((run, at) => alignList(recorded, expectedValues[at] ?? recorded, run, settings))
    return all.every((one) => one && !one.fault) ? all.map((one) => one?.value ?? null) : undefined
  }

  // A list that may be a page has shown that nothing drops out before it is this long.
  const mayFillAt = newest && ((layout.by ? undefined : limitOf(context, longest)) ?? longest)
  const willOverflow = newest === 'last' && !isFull && Boolean(own) && PAGED.test(context.step.params ?? '')
  const strictest: ListSettings[] = isFull ? [{ ...base, full: longest, most: longest }] : [base]
  if (newest && !isFull) strictest.push({ ...base, full: longest })
  const choices = isGrowing || layout.by ? strictest : [...strictest, { ...base, full: Math.min(1, ...lengths) }]
  for (const settings of choices.flatMap((choice) => [choice, { ...choice, anyShape: true }])) {
    const aligned = alignedWith(settings)
    if (aligned) context.listLengths.add([olds.length, ...lengths].join())
    if (aligned)
      return {
        settings: { ...settings, full: settings.full ?? mayFillAt },
        aligned,
        lengths,
        willOverflow,
      }
  }
  return undefined
}

export function listProposal(spot: Spot, { settings, lengths, willOverflow }: FoundList): Proposal {
  const seen = lengths.map((length) => countOf(length, settings.by ?? 'item'))
  const expiry = willOverflow ? "grows at its end, so the run's own items will move to the next page" : undefined
  return { ...spot, rule: { rule: 'list', ...settings }, seen, expiry, runs: RUNS_FOR_A_LIST }
}

const renamed = (text: string, renames: Renames): string =>
  replaceSpans(
    text,
    unitsIn(text, (value) => renames.has(value)),
    ({ value }) => renames.get(value) ?? value,
  )
