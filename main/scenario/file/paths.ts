/** Follows a JSONPath one segment at a time, to know also where it found nothing, which its matches cannot tell. */
import { jsonpath, JSONPathNode, type JSONValue } from 'json-p3'
import { compilePath, plainCopy } from '@shared/diff/jsonpath'
import { type Address, printPath, type Slot, slotAt } from '@shared/diff/path'
import type { Json } from '@shared/json/value'
import { doubtOfFilter } from './filters'

const { FilterSelector, IndexSelector, NameSelector, WildcardSelector } = jsonpath.selectors

type Segment = jsonpath.JSONPathSegment
type Selector = jsonpath.JSONPathSelector

export interface Reach {
  found: Slot[]
  /** The path can match several values. */
  isPlural: boolean
  /** A filter picks the items, and the path goes on to a member of theirs. */
  isLookUp: boolean
  /** The places that the path names and that are missing, such as the price of one item among several. */
  gaps: string[]
  /** Why the lack of a match shows nothing, as when the path ends early at a misspelt name. */
  deadEnd: string | undefined
  /** Why a filter cannot tell its items apart. */
  doubt: string | undefined
}

/** A server's own messages are of many kinds, so it is usual that none has the member that a filter asks for. */
const MESSAGES = ['asked', 'notifications']

const isDescent = (segment: Segment): boolean => segment.token.kind === jsonpath.TokenKind.DDOT

const isFilter = (selector: Selector): selector is jsonpath.selectors.FilterSelector =>
  selector instanceof FilterSelector

function keyOf(selector: Selector): string | number | undefined {
  if (selector instanceof NameSelector) return selector.name
  return selector instanceof IndexSelector ? selector.index : undefined
}

const namesOne = (segment: Segment): boolean =>
  !isDescent(segment) && segment.selectors.length === 1 && keyOf(segment.selectors[0]!) !== undefined

/** Whether a value is of the kind that a selector takes a part of: a name needs an object, and an index a list. */
function suits(selector: Selector, value: JSONValue): boolean {
  if (typeof value !== 'object' || value === null) return false
  if (selector instanceof WildcardSelector || isFilter(selector)) return true
  return selector instanceof NameSelector !== Array.isArray(value)
}

function placeUnder(address: Address, selector: Selector, lead = ''): string {
  const key = keyOf(selector)
  if (typeof key === 'string' && lead === '') return printPath([...address, key])
  return `${printPath(address)}${lead}[${selector.toString()}]`
}

interface Taken {
  next: JSONPathNode[]
  gaps: string[]
  /** Some value was of a kind that the segment can look into. */
  hasLooked: boolean
}

function take(segment: Segment, nodes: JSONPathNode[]): Taken {
  const taken: Taken = { next: [], gaps: [], hasLooked: false }
  for (const node of nodes) {
    if (isDescent(segment)) {
      const before = taken.next.length
      for (const match of segment.lazyResolve([node])) taken.next.push(match)
      taken.hasLooked ||= typeof node.value === 'object' && node.value !== null
      const named = segment.selectors.find((selector) => keyOf(selector) !== undefined)
      if (named && taken.next.length === before) taken.gaps.push(placeUnder(node.location, named, '..'))
      continue
    }
    for (const selector of segment.selectors) {
      const before = taken.next.length
      const isSuited = suits(selector, node.value)
      if (isSuited) for (const match of selector.lazyResolve(node)) taken.next.push(match)
      taken.hasLooked ||= isSuited
      const isMissing = keyOf(selector) !== undefined && taken.next.length === before
      if (isMissing || !isSuited) taken.gaps.push(placeUnder(node.location, selector))
    }
  }
  return taken
}

function wrongKind({ location, value }: JSONPathNode): string {
  const place = printPath(location)
  if (Array.isArray(value)) return `${place} is a list, so its items need [*]`
  if (value === null) return `${place} is null`
  return typeof value === 'object' ? `${place} is not a list` : `${place} is a ${typeof value}, and has no members`
}

/** Throws a UserError for a path that cannot be used. */
export function follower(document: Json): (path: string) => Reach {
  const root = plainCopy(document)
  return (path) => {
    const { segments } = compilePath(path)
    let nodes = [new JSONPathNode(root, [], root)]
    let gaps: string[] = []
    let deadEnd: string | undefined
    let doubt: string | undefined
    /** The nodes are whatever a search came upon, such as with `..*`, so nothing is asked of each. */
    let isSearch = false
    for (const [at, segment] of segments.entries()) {
      const [first] = nodes
      if (!first) break
      const taken = take(segment, nodes)
      const filter = segment.selectors.find(isFilter)
      const isAboutData = at > 0 && !MESSAGES.includes(String(first.location[0]))
      if (filter && isAboutData && !isDescent(segment)) doubt ??= doubtOfFilter(filter, nodes)
      if (!isSearch) gaps = gaps.concat(taken.gaps)
      // That there is no error, or no result, is told by the outcome, and the name of a view cannot be misspelt.
      const endsEarly = taken.next.length === 0 && at > 0 && at < segments.length - 1 && !filter
      if (!taken.hasLooked && !isSearch) deadEnd = wrongKind(first)
      else if (endsEarly && taken.gaps[0]) deadEnd = `${taken.gaps[0]} is not there`
      else if (endsEarly) deadEnd = `${printPath(first.location)} has no items to look at`
      isSearch =
        (at === 0 || isDescent(segment)) && segment.selectors.some((selector) => selector instanceof WildcardSelector)
      nodes = taken.next
    }
    // A place that two selectors pick is one match.
    const places = new Map(nodes.map(({ location }) => [JSON.stringify(location), location]))
    return {
      found: [...places.values()].flatMap((location) => slotAt(document, location) ?? []),
      isPlural: !segments.every(namesOne),
      isLookUp: segments.some(({ selectors }) => selectors.some(isFilter)) && segments.slice(-1).every(namesOne),
      gaps,
      deadEnd,
      doubt,
    }
  }
}
