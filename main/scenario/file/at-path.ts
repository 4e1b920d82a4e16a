/** Holds the values at a path against one expectation. Where nothing was tested, the expectation does not hold. */
import { type Address, printPath, type Segment } from '@shared/diff/path'
import { formatNumber } from '@shared/format'
import { isJsonObject, type Json } from '@shared/json/value'
import { describeBounds, isWithin, wantsZero } from './bounds'
import { type Excepted, missesExcept } from './except'
import { differences, type Held, includesAny, type Matcher, MATCHERS } from './matchers'
import type { Miss, PathExpectation } from './model'
import type { Reach } from './paths'
import type { Views } from './views'

/** A value as a report may show it. */
export type Show = (value: Json) => string

interface Match {
  value: Json
  address?: Address
}

const NO_MATCH = 'nothing: the path matches no value'

const isContainer = (value: Json): boolean => Array.isArray(value) || isJsonObject(value)

const listDepth = (value: Json): number =>
  Array.isArray(value) ? 1 + value.reduce<number>((most, item) => Math.max(most, listDepth(item)), 0) : 0

/**
 * A list that is deeper than each of a path's matches is about all of them together.
 * Where none of its items is wanted, texts stay apart, so that a part of one counts too.
 */
function heldTogether(found: Match[], list: Json[], wantsNone: boolean): Match[] {
  const depth = listDepth(list)
  if (found.some(({ value }) => listDepth(value) >= depth)) return found
  const isApart = ({ value }: Match): boolean => wantsNone && typeof value === 'string'
  return [...found.filter(isApart), { value: found.filter((match) => !isApart(match)).map(({ value }) => value) }]
}

/** One expectation, with its variables filled in, at what its path reaches in one answer. */
export class AtPath {
  private readonly reach: Reach

  constructor(
    private readonly expectation: PathExpectation,
    private readonly views: Views,
    private readonly show: Show,
    private readonly excepted?: Excepted,
  ) {
    this.reach = views.reach(expectation.path)
  }

  misses(): Miss[] {
    const { kind, operand, isNegated, path } = this.expectation
    const { found, isPlural, isLookUp } = this.reach
    // An answer with no text block has an empty text, in which nothing can be missed.
    const lacksText = found[0]?.address.join() === 'text' && !isPlural && !this.views.hasText
    if (kind === 'exists') {
      if (operand === isNegated) return lacksText ? [] : this.ofAbsence()
      return lacksText ? [{ path, before: 'a value', after: 'nothing' }] : this.ofPresence('a value')
    }
    if (lacksText && (isNegated || kind === 'type'))
      return [{ path, before: this.wanted(), after: 'nothing: the answer has no text' }]
    const isListsOfLookUp = isLookUp && found.length > 0 && found.every(({ value }) => Array.isArray(value))
    if ((kind === 'length' || kind === 'count') && isPlural && !isListsOfLookUp) return this.ofCount()
    const missing = this.ofPresence()
    return found.length === 0 ? missing : [...missing, ...this.ofValues(MATCHERS[kind])]
  }

  private wanted(): string {
    const { kind, operand, isNegated } = this.expectation
    if (kind === 'exists') return 'a value'
    const matcher: Matcher = MATCHERS[kind]
    return [isNegated && 'not', matcher.words, matcher.describe?.(operand) ?? this.show(operand)]
      .filter(Boolean)
      .join(' ')
  }

  private place(address: Address | undefined, more: Segment[] = []): string {
    return address ? printPath([...address, ...more]) : this.expectation.path
  }

  /** The path must match something, and every item on its way must have what it names. */
  private ofPresence(wanted?: string): Miss[] {
    const { found, gaps } = this.reach
    if (found.length > 0) return gaps.map((path) => ({ path, before: wanted ?? this.wanted(), after: 'nothing' }))
    return [{ path: this.expectation.path, before: wanted ?? this.wanted(), after: wanted ? 'nothing' : NO_MATCH }]
  }

  /** Why a path's lack of matches cannot be believed. */
  private blindness(): string | undefined {
    const { deadEnd, doubt } = this.reach
    const lacksJson = /^\$(?:\.json\W|\[\s*['"]json['"]\s*\].)/.test(this.expectation.path) && !this.views.text('json')
    const lacksResult = /^\$\.text\W/.test(this.expectation.path) && !this.views.text('text')
    if (lacksJson || lacksResult) return `the answer has no $.${lacksJson ? 'json' : 'text'}`
    return deadEnd ?? doubt
  }

  private ofAbsence(): Miss[] {
    const { found } = this.reach
    const blindness = found.length === 0 ? this.blindness() : undefined
    if (blindness) return [{ path: this.expectation.path, before: 'nothing', after: `no way to tell: ${blindness}` }]
    return found.map(({ value, address }) => ({
      path: this.place(address),
      before: 'nothing',
      after: this.show(value),
    }))
  }

  private ofCount(): Miss[] {
    const { operand, isNegated, path } = this.expectation
    const { found, gaps, doubt } = this.reach
    const before = `the count of matches ${isNegated ? 'not ' : ''}to be ${describeBounds(operand)}`
    const blindness = found.length === 0 && !this.isOfEmptyList() ? this.blindness() : doubt
    if (blindness) return [{ path, before, after: `no way to count: ${blindness}` }]
    // A member that no item may have is missing from each, as it should be.
    const lacking = wantsZero(operand) && !isNegated ? [] : gaps
    const misses = lacking.map((gap): Miss => ({ path: gap, before: 'a value to count', after: 'nothing' }))
    if (isWithin(found.length, operand) === !isNegated) return misses
    return [{ path, before, after: formatNumber(found.length) }, ...misses]
  }

  /** The path went through a list with no items, which is a true count of none. */
  private isOfEmptyList(): boolean {
    return this.reach.gaps.length === 0
  }

  private ofValues(matcher: Matcher): Miss[] {
    const { kind, operand, isNegated, path } = this.expectation
    const { isPlural } = this.reach
    let found: Match[] = this.reach.found
    const isAmongScalars =
      kind === 'includes' && isPlural && !isContainer(operand) && !found.some(({ value }) => isContainer(value))
    if (isAmongScalars && !isNegated) {
      const all = found.map(({ value }) => value)
      const isHeld = matcher.test(all, operand) === true || all.every((one) => matcher.test(one, operand) === true)
      return isHeld ? [] : [{ path, before: this.wanted(), after: this.show(all) }]
    }
    const wanted = isAmongScalars ? [operand] : operand
    const wantsNone = isNegated && kind === 'includes' && Array.isArray(wanted)
    if (Array.isArray(wanted) && (kind === 'equals' || kind === 'includes') && isPlural && !this.excepted)
      found = heldTogether(found, wanted, wantsNone)
    const test = (value: Json): Held => {
      const held = wantsNone ? includesAny(value, wanted) : matcher.test(value, wanted)
      return (held === false && isNegated && matcher.nearMiss?.(value, wanted)) || held
    }
    return found.flatMap((match) => this.ofValue(matcher, match, test(match.value)))
  }

  private ofValue(matcher: Matcher, { value, address }: Match, held: Held): Miss[] {
    const { kind, operand, isNegated } = this.expectation
    const { show, excepted } = this
    if (excepted && address) return missesExcept(operand, value, address, excepted)
    if (held === !isNegated) return []
    if (kind === 'equals' && !isNegated && address && isContainer(value))
      return differences(operand, value).map(({ path: inner, before, after }) => ({
        path: this.place(address, inner),
        before: before === undefined ? 'nothing' : show(before),
        after: after === undefined ? 'nothing' : show(after),
      }))
    let why = typeof held === 'string' ? held : undefined
    if (held === false) why = matcher.detail?.(value, operand)
    const after = why ? `${show(value)} (${why.replace(/\.$/, '')})` : show(value)
    return [{ path: this.place(address), before: this.wanted(), after }]
  }
}
