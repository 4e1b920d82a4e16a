/** Shares a step's answer, and the rules for it, among the views in which a scenario expects it. */
import { finder } from '@shared/diff/jsonpath'
import { type Address, isWithin, printPath, type Slot } from '@shared/diff/path'
import type { JsonObject } from '@shared/json/value'
import type { Rule } from '@shared/replay'
import { type Part, partsOf } from '../parts'
import { keyOf } from './secrets'

export type PathRule = Extract<Rule, { path: string }>

const REST: Part = { at: [], view: ['rest'] }
const WHOLE: Part = { at: [], view: ['whole'] }
const MOVING = ['list', 'unordered', 'grows']

function startsAt(path: string, { at }: Part): boolean {
  const start = printPath(at)
  return path.startsWith(start) && /^(?:$|[.[])/.test(path.slice(start.length))
}

export class Layout {
  /** The parts that have views of their own, and last the one that holds all else. */
  readonly parts: Part[]
  private readonly slots: Map<PathRule, Slot[]>
  private readonly rulesByPlace = new Map<string, PathRule[]>()

  constructor(method: string, document: JsonObject, rules: PathRule[]) {
    const find = finder(document)
    this.slots = new Map(rules.map((rule) => [rule, find(rule.path)]))
    for (const [rule, slots] of this.slots)
      for (const { address } of slots) this.rulesByPlace.set(keyOf(address), [...this.rulesAt(address), rule])
    const parts = partsOf(method, document)
    const isTouched = ({ address }: Slot): boolean =>
      parts.some(({ at }) => isWithin(address, at) || isWithin(at, address))
    // A rule for all the blocks of a result, or for the list of them, cannot be shared out.
    const spansParts = ([{ path }, slots]: [PathRule, Slot[]]): boolean =>
      slots.some(isTouched) &&
      !path.startsWith('$..') &&
      (path.includes('$.', 1) || !parts.some((part) => startsAt(path, part)))
    this.parts = [...this.slots].some(spansParts) ? [WHOLE] : [...parts, REST]
  }

  rulesAt(address: Address): PathRule[] {
    return (this.rulesByPlace.size > 0 && this.rulesByPlace.get(keyOf(address))) || []
  }

  /** The rule that lets the items of this list move. */
  readonly listRuleAt = (address: Address): PathRule | undefined =>
    this.rulesAt(address).findLast(({ rule }) => MOVING.includes(rule))

  /** The outermost list around a place whose items may move. */
  movingListAround(address: Address): Address | undefined {
    return address.map((_, at) => address.slice(0, at + 1)).find(this.listRuleAt)
  }

  partOf(address: Address): Part {
    return this.parts.find(({ at }) => isWithin(address, at))!
  }

  /** A place in a twin is that place in the structured content. */
  inView(address: Address): Address {
    const { at, view } = this.partOf(address)
    return [...view, ...address.slice(at.length)]
  }

  /** The rules for one view, with their paths in it. */
  rulesIn(view: string): PathRule[] {
    return [...this.slots].flatMap(([rule, slots]): PathRule[] => {
      // Only these have an effect where the recorded answer has nothing.
      if (slots.length === 0 && rule.rule !== 'optional' && rule.rule !== 'ignore') return []
      const isThere = slots.length === 0 || slots.some(({ address }) => this.partOf(address).view[0] === view)
      if (rule.path.startsWith('$..')) return isThere ? [rule] : []
      const part = this.parts.find((one) => startsAt(rule.path, one)) ?? this.parts.at(-1)!
      const path = printPath(part.view) + rule.path.slice(printPath(part.at).length)
      return part.view[0] === view ? [{ ...rule, path }] : []
    })
  }
}
