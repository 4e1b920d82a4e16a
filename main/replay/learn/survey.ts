/** Goes through a step's recorded answer beside those of the runs, and notes the least that has to be excused. */
import type { Segment } from '@shared/diff/path'
import { countOf } from '@shared/format'
import {
  asArray,
  asObject,
  asString,
  isJsonObject,
  type Json,
  type JsonObject,
  kindOfJson,
  printJson,
} from '@shared/json/value'
import { textOf } from '../words'
import { timeHole } from './clocks'
import { patternForValue } from './holes'
import { ALIKE, pairItems } from './items'
import { findList, listProposal } from './lists'
import { ANY, type Context, type Proposal, type Spot } from './proposal'
import { varies } from './regions'
import { surveyText } from './texts'

const GAINS_KEYS = 'gains keys from run to run. The step will fail if the server drops the recorded ones'

/** A key that is data, and not a part of the answer's shape. */
const isData = (key: string): boolean => /\d{2}|^\d|[_-]\d/.test(key)

export function survey(context: Context, recordedAnswer: Json, answers: Json[]): Proposal[] {
  const proposals: Proposal[] = []

  function visit(recorded: Json | undefined, given: Array<Json | undefined>, spot: Spot): void {
    const some = given.find((run) => run !== undefined)
    const key = spot.address.at(-1)
    if (some === undefined) return
    if (given.includes(undefined)) {
      if (typeof key !== 'string' || isData(key)) return
      proposals.push({ ...spot, rule: { rule: 'optional' }, seen: given.map(shown) })
    }
    const runs = given.map((run) => (run === undefined ? some : run))
    const kinds = runs.map(kindOfJson)
    if (recorded === undefined || !kinds.includes(kindOfJson(recorded))) return
    const text = textOf(recorded)
    if (varies(kinds)) proposals.push({ ...spot, rule: { rule: 'ignore' }, seen: runs.map(shown) })
    else if (isJsonObject(recorded)) visitMembers(recorded, runs.map(asObject), spot)
    else if (Array.isArray(recorded)) visitItems(recorded, runs.map(asArray), spot)
    else if (text === undefined) {
      if (varies(runs)) proposals.push({ ...spot, rule: { rule: 'type' }, seen: runs.map(shown) })
    } else {
      const texts = runs.map((run) => textOf(run) ?? '')
      for (const proposal of surveyText(context, spot, text, texts)) proposals.push(proposal)
    }
  }

  function visitMembers(recorded: JsonObject, runs: JsonObject[], spot: Spot): void {
    // For each run, what each recorded key is there.
    const names = runs.map((members, run) => {
      const pairs = Array.from(recorded.keys(), (key): [string, string] => {
        const linked = context.renames[run]?.get(key)
        return [key, linked !== undefined && members.has(linked) && !members.has(key) ? linked : key]
      })
      return new Map(pairs)
    })
    const others = runs.map((members, run) => {
      const known = new Set(names[run]?.values())
      return [...members.keys()].filter((key) => !known.has(key))
    })
    const gone = [...recorded.keys()].filter((key) =>
      runs.every((members, run) => !members.has(names[run]?.get(key) ?? key)),
    )
    if (varies(others.map(String)) && others.flat().some(isData)) {
      if (gone.length === 0)
        proposals.push({ ...spot, rule: { rule: 'grows' }, seen: runs.map(shown), expiry: GAINS_KEYS })
      else if (others.every(({ length }) => length === gone.length)) pairKeys(gone, others, names, spot)
    }
    const today = [...recorded.keys()].find(
      (key) =>
        key.length >= 8 &&
        timeHole(
          key,
          runs.map(() => key),
          context.periods,
        ) === '{now}',
    )
    if (today && gone.length === 0)
      proposals.push({ ...spot, rule: { rule: 'keys', template: '{time}' }, seen: [today], isForLater: true })
    // Lists come first, since a count beside one follows its length.
    const lists = [...recorded.keys()].filter((key) => Array.isArray(recorded.get(key)))
    for (const key of new Set([...lists, ...recorded.keys(), ...others.flat()])) {
      const segment = names.some((own) => (own.get(key) ?? key) !== key) ? ANY : key
      const members = runs.map((own, run) => own.get(names[run]?.get(key) ?? key))
      visit(recorded.get(key), members, under(spot, key, segment))
    }
  }

  /** Keys that are new in every run stand for the recorded ones in their order. */
  function pairKeys(gone: string[], others: string[][], names: Array<Map<string, string>>, spot: Spot): void {
    gone.forEach((key, at) => {
      const keys = others.map((own) => own[at] ?? '')
      const template = patternForValue(key, keys, context.periods)
      if (template === undefined) return
      proposals.push({ ...spot, rule: { rule: 'keys', template }, seen: keys })
      keys.forEach((name, run) => names[run]?.set(key, name))
    })
  }

  function visitItems(recorded: Json[], runs: Json[][], spot: Spot): void {
    const list = findList(context, recorded, runs)
    if (!list) return visitPairedItems(recorded, runs, spot)
    proposals.push(listProposal(spot, list))
    recorded.forEach((item, at) => {
      const items = list.aligned.map((run) => asArray(run)[at])
      visit(item, items, under(spot, at, at, recorded.length))
    })
  }

  function visitPairedItems(recorded: Json[], runs: Json[][], spot: Spot): void {
    const partners = runs.map((run, at) => pairItems(recorded, run, context.renames[at] ?? new Map()))
    if (varies(runs.map(({ length }) => length))) {
      const keepsAll = partners.flat().every((partner) => partner && partner.likeness >= ALIKE)
      proposals.push({ ...spot, rule: { rule: keepsAll ? 'grows' : 'type' }, seen: runs.map(shown) })
      if (!keepsAll) return
    }
    const orders = partners.map((own) =>
      [...own.keys()].sort((a, b) => (own[a]?.at ?? Infinity) - (own[b]?.at ?? Infinity) || a - b).join(),
    )
    const isShuffled = varies(orders)
    if (isShuffled) proposals.push({ ...spot, rule: { rule: 'unordered' }, seen: [] })
    recorded.forEach((item, at) => {
      const items = runs.map((run, nth) => run[partners[nth]?.[at]?.at ?? -1])
      const hasMoved = isShuffled || partners.some((own) => own[at]?.at !== at)
      const segment = hasMoved ? (nameOf(item, items, [recorded, ...runs]) ?? ANY) : at
      visit(item, items, under(spot, at, segment, recorded.length))
    })
  }

  visit(recordedAnswer, answers, { address: [], path: [], lengths: [] })
  return proposals
}

/** A list or an object is shown by its size, since nothing says that what it holds is no secret. */
function shown(value: Json | undefined): string {
  if (value === undefined) return 'absent'
  if (Array.isArray(value)) return countOf(value.length, 'item')
  return isJsonObject(value) ? countOf(value.size, 'member') : printJson(value)
}

const under = ({ address, path, lengths }: Spot, key: string | number, segment: Segment, length = 0): Spot => ({
  address: [...address, key],
  path: [...path, segment],
  lengths: [...lengths, length],
})

/** A member that tells an item from the others of its list, in the session and in every run. */
function nameOf(item: Json, partners: Array<Json | undefined>, lists: Json[][]): Segment | undefined {
  for (const [key, member] of asObject(item)) {
    const value = asString(member)
    const has = (other: Json | undefined): boolean => asObject(other).get(key) === value
    if (value === undefined || value.length > 80 || !/^[A-Za-z_]\w*$/.test(key)) continue
    if (partners.every(has) && lists.every((list) => list.filter(has).length === 1)) return { key, value }
  }
  return undefined
}
