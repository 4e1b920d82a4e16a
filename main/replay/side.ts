/** One side of a comparison: a document, which is never altered, and marks on what is not compared as it stands. */
import type { Hole } from '@shared/diff/holes'
import { finder } from '@shared/diff/jsonpath'
import type { Address, Slot } from '@shared/diff/path'
import type { Span } from '@shared/diff/template'
import { isJsonNumber, isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import type { Unchecked } from '@shared/replay'
import type { Twin } from './twins'
import { countWhile, replaceSpans } from './words'

export interface Mark {
  /** `link` is a use of a linked value, which is compared with the new one. */
  why: Unchecked['why'] | 'link'
  /** The rule's number in its file, from 1. */
  rule?: number
}

export interface SpanMark extends Mark, Span {
  /** What the span is compared as. By default, as it is. */
  as?: Json
  /** The hole of a template that the span fills. */
  hole?: Hole
  /** On the new side: how the session spells it. */
  recorded?: string
  /** On the new side: the words beside it have changed, so its rule would not find it again. */
  hasMoved?: boolean
}

export interface Marked {
  address: Address
  whole?: Mark
  /** The mark on the value's key, which is compared as `as`. */
  key?: Mark & { as: string }
  /** The spans are in order, and never overlap. */
  spans: SpanMark[]
}

/** A list or a text of the new side that was laid out as the recorded one is. */
export interface Rearranged {
  address: Address
  /** As the server sent it. */
  sent: Json
  /** The new items that were left out, and the rule that allows them. */
  surplus: number
  rule: number
}

const keyOf = (address: Address): string => JSON.stringify(address)
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/

/** Stands for an excused span on both sides. Its character is for private use, so no text and no regex rule has it. */
export const placeholder = (kind: string): string =>
  Array.from(kind, (character) => String.fromCharCode(0xf000 + character.charCodeAt(0))).join('')

export const PLACEHOLDERS = /[\uf000-\uf0ff]+/g

export class Side {
  readonly find: (path: string) => Slot[]
  readonly rearranged: Rearranged[] = []
  /** The texts that repeat the structured content. If `isFolded`, the document has a stand-in for each. */
  twins: Array<Twin & { isFolded: boolean }> = []
  private readonly notes = new Map<string, string>()
  private readonly originalKeyByMaskedAddress = new Map<string, string>()
  private readonly places = new Map<string, Marked>()

  constructor(readonly document: JsonObject) {
    this.find = finder(document)
  }

  get marked(): Marked[] {
    return [...this.places.values()]
  }

  get isMarked(): boolean {
    return this.places.size > 0
  }

  at(address: Address): Marked | undefined {
    return this.isMarked ? this.places.get(keyOf(address)) : undefined
  }

  /** The first mark on a value stands. */
  markWhole(address: Address, mark: Mark): void {
    this.entry(address).whole ??= mark
  }

  markKey(address: Address, mark: Mark & { as: string }): void {
    this.entry(address).key ??= mark
  }

  /** The first mark on a span stands. */
  markSpan(address: Address, mark: SpanMark): void {
    const { spans } = this.entry(address)
    const at = countWhile(spans, ({ start }) => start <= mark.start)
    const earlier = spans[at - 1]
    const later = spans[at]
    const isTaken = earlier && (earlier.end > mark.start || earlier.start === mark.start)
    if (!isTaken && (later?.start ?? Infinity) >= mark.end) spans.splice(at, 0, mark)
  }

  /** Says why a rule does not excuse a value, or what is in it. The first reason stands. */
  explain(address: Address, note: string): void {
    if (!this.notes.has(keyOf(address))) this.notes.set(keyOf(address), note)
  }

  /** The reason that was given for a value, or for the nearest one that holds it. */
  noteAt(address: Address): string | undefined {
    return address.map((_, at) => this.notes.get(keyOf(address.slice(0, at + 1)))).findLast(Boolean)
  }

  /** Where a place of the masked copy is in the document. */
  original(address: Address): Address {
    if (this.originalKeyByMaskedAddress.size === 0) return address
    const original: Address = []
    for (const key of address) original.push(this.originalKeyByMaskedAddress.get(keyOf([...original, key])) ?? key)
    return original
  }

  /** A copy with each span as it is to be compared. */
  masked(rename?: (key: string, parent: Address) => string): JsonObject {
    const address: Address = []
    const under = (key: string | number, value: Json): Json => {
      address.push(key)
      const copied = copy(value)
      address.pop()
      return copied
    }
    const member = ([key, value]: [string, Json]): [string, Json] => {
      const name = this.at([...address, key])?.key?.as ?? rename?.(key, address) ?? key
      if (name !== key) this.originalKeyByMaskedAddress.set(keyOf([...address, name]), key)
      return [name, under(key, value)]
    }
    const copy = (value: Json): Json => {
      if (Array.isArray(value)) return value.map((item, at) => under(at, item))
      if (isJsonObject(value)) return new Map(Array.from(value, member))
      const spans = this.at(address)?.spans.filter(({ as }) => as !== undefined) ?? []
      const text = isJsonNumber(value) ? value.number : value
      if (spans.length === 0 || typeof text !== 'string') return isJsonNumber(value) ? { ...value } : value
      const whole = spans[0]!.as!
      if (typeof whole !== 'string') return whole
      const masked = replaceSpans(text, spans, ({ as }) => String(as))
      const staysNumber = isJsonNumber(value) && (NUMBER.test(masked) || masked.search(PLACEHOLDERS) !== -1)
      return staysNumber ? { number: masked } : masked
    }
    return new Map(Array.from(this.document, member))
  }

  private entry(address: Address): Marked {
    const entry = this.places.get(keyOf(address)) ?? { address: [...address], spans: [] }
    this.places.set(keyOf(address), entry)
    return entry
  }
}

/** What the session has, and what was seen now. */
export interface Sides {
  before: Side
  after: Side
}

/** Each side with the other, the recorded one first. */
export const bothWays = ({ before, after }: Sides): Array<[own: Side, other: Side]> => [
  [before, after],
  [after, before],
]
