/** Decides which earlier answer a value of a request comes from, and whether that is sure. */
import { printPath } from '@shared/diff/path'
import type { Rule } from '@shared/replay'
import { appliesTo } from '../../session/step'
import { comesBefore, EVIDENCE, type Occurrence, thingsOf, weigh } from '../evidence'
import { linkedSpans } from '../rules'
import type { Echoes } from './echoes'
import { creates } from './effects'
import { namesOf, overlap } from './names'
import type { SentValues } from './sent'
import { asSent, isFitToLink, isUnchanged, newFormOf, type Source, STANDING } from './sources'

const MOST_EARLIER_USES = 10

/** A value of a request, and the answer that most likely gave it. */
export interface Handover {
  use: Occurrence
  source: Source
  weight: number
  /** Otherwise it is unclear whether the two are the same thing. */
  isRelated: boolean
}

export interface Knowledge {
  sent: SentValues
  /** Only a run can tell what has become of an echo. */
  echoes?: Echoes
  /** The things that some tool makes or lists. */
  entities(): Set<string>
}

interface Weighed {
  source: Source
  weight: number
}

/** The client sent the value in such a place before any of these answers gave it, so it knew it by itself. */
function wasSentBefore(use: Occurrence, weighed: Weighed[], sent: SentValues): boolean {
  const { own, nouns } = namesOf(use)
  let left = MOST_EARLIER_USES
  for (const earlier of sent.uses(use.value)) {
    if (left-- === 0 || weighed.some(({ source }) => comesBefore(source.step, earlier.step))) return false
    const names = namesOf(earlier)
    const isSameTool = earlier.step.name === use.step.name
    if (nouns.length > 0 ? names.nouns.at(-1) === nouns.at(-1) : isSameTool && names.own.join() === own.join())
      return true
  }
  return false
}

/** `user_id: 1` is not the ticket 1, where users are a thing of their own. A longer id is seldom equal by chance. */
function isOfAnotherEntity({ source }: Weighed, use: Occurrence, entities: Set<string>): boolean {
  const { nouns } = namesOf(use)
  const things = thingsOf(namesOf(source))
  const isKindOf = (noun: string): boolean => things.some((thing) => thing.endsWith(noun) || noun.endsWith(thing))
  return (
    /^\d$/.test(use.value) &&
    nouns.some((noun) => entities.has(noun)) &&
    things.some((thing) => entities.has(thing)) &&
    !nouns.some(isKindOf)
  )
}

const isCalledId = ({ source }: Weighed): number => Number(namesOf(source).isId)

const hasValue = ({ source }: Weighed): number => Number(source.now !== undefined && !source.isDoubtful)

/** Rules are written for the structured content, and not for a text that repeats it. */
const isStructured = ({ source }: Weighed): number => Number(source.address[1] === 'structuredContent')

/** A server may give an id again once its record is gone, so of two equal sources the later one counts. */
function compare(a: Weighed, b: Weighed): number {
  const isOrigin = a.source.standing === STANDING.origin
  return (
    Math.floor(b.weight) - Math.floor(a.weight) ||
    b.source.standing - a.source.standing ||
    isCalledId(b) - isCalledId(a) ||
    (isOrigin && a.source.step !== b.source.step ? 0 : hasValue(b) - hasValue(a)) ||
    b.weight - a.weight ||
    b.source.step.number - a.source.step.number ||
    isStructured(b) - isStructured(a)
  )
}

/** Whether another source has as good a claim, and would have another value sent. */
function contradicts(rival: Weighed, best: Weighed): boolean {
  const { source } = rival
  if (newFormOf(source) === newFormOf(best.source) || source.standing === STANDING.echo) return false
  if (source.step === best.source.step) return rival.weight === best.weight && source.now !== undefined
  if (source.step.name === best.source.step.name || source.standing !== STANDING.origin) return false
  if (best.source.standing === STANDING.origin) return Math.floor(rival.weight) === Math.floor(best.weight)
  // A list may show a stranger's record under the id that this session's own record had.
  const isSameThing = overlap(thingsOf(namesOf(source)), thingsOf(namesOf(best.source)))
  return isSameThing && comesBefore(source.step, best.source.step)
}

/** What a call would only have repeated is not lost with it. A new record's id may equal an argument by chance. */
function isLostEcho({ now, standing, step }: Source, sources: Source[]): boolean {
  const wasGiven = sources.some((other) => other.standing !== STANDING.echo && comesBefore(other.step, step))
  return now === undefined && standing === STANDING.echo && (wasGiven || !creates(step))
}

/** Whether this is the value that a link takes. A path that is not plain may name any place. */
export function takes(link: Rule, { step, address, text, start, end }: Source): boolean {
  if (link.rule !== 'link' || !appliesTo(link, step)) return false
  if (link.path !== printPath(address) && !/[*?]|\.\./.test(link.path)) return false
  return linkedSpans(link, text).some((span) => span.start === start && span.end === end)
}

/** Gives nothing if the evidence says that no answer gave the value. `links` are the rules that name the use. */
export function relate(use: Occurrence, sources: Source[], links: Rule[], known: Knowledge): Handover | undefined {
  const [meant] = sources
    .filter((source) => links.some((link) => takes(link, source)))
    .map((source) => ({ source, weight: weigh(asSent(source), use) }))
    // The 1 of `LIMIT 1` is not the short form of the `T001` beside it.
    .filter(({ source, weight }) => !source.spell || weight >= EVIDENCE.possible)
    .sort((a, b) => b.weight - a.weight)
  if (meant) {
    const source = known.echoes?.firstOf(meant.source) ?? meant.source
    return { use, source, weight: EVIDENCE.named, isRelated: isFitToLink(source) }
  }

  // The words of two addresses, such as their scheme, agree without being an id.
  const isFrame = ({ now, text, value }: Source): boolean =>
    (now ?? value) === value && text !== value && use.text !== value && /^[a-z/]+$/.test(value)
  const weighed = sources
    .filter((source) => !isFrame(source) && !isLostEcho(source, sources))
    .map((source) => ({ source, weight: weigh(asSent(source), use) }))
    .filter(({ weight }) => weight >= EVIDENCE.possible)
    .map(({ source, weight }) => ({ source: known.echoes?.behind(source, use) ?? source, weight }))
    .sort(compare)
  const [best, ...rivals] = weighed
  if (!best) return undefined
  const isNamed = best.weight >= EVIDENCE.named && best.source.standing !== STANDING.echo
  if (!isNamed && wasSentBefore(use, weighed, known.sent)) return undefined
  if (best.weight < EVIDENCE.likely && weighed.every((one) => isOfAnotherEntity(one, use, known.entities())))
    return undefined
  const rival = rivals.find((one) => contradicts(one, best))
  const { source, weight } = rival && isUnchanged(best.source) ? rival : best
  return { use, source, weight, isRelated: !rival && !source.isDoubtful && weight >= EVIDENCE.sure }
}

/**
 * A request that names a record plainly has no need to name it again, so in `{ ticket_id: 1, desk: 1 }` the desk is
 * unrelated. That does not hold for a whole value that is too long to be equal by chance.
 */
export function withoutCoincidences(handovers: Handover[], settled: Set<string>): Handover[] {
  const named = new Set([...settled, ...handovers.filter(({ isRelated }) => isRelated).map(({ use }) => use.value)])
  return handovers.filter(({ use, weight, isRelated }) => {
    if (isRelated || weight >= EVIDENCE.likely || !named.has(use.value)) return true
    const { isId, nouns, isInProse } = namesOf(use)
    return use.value.length > 2 && !isInProse && !(isId && nouns.length > 0)
  })
}
