/** An answer that repeats a value has not handed it out. What is sent later is what the first answer gave. */
import { EVIDENCE, type Occurrence, weigh } from '../evidence'
import { creates } from './effects'
import { namesOf } from './names'
import { asSent, newFormOf, type Source, type Sources, STANDING } from './sources'

/** The answer that gave a value of a request. Unless `isRelated`, that is a guess. */
type Giver = { source: Source; isRelated: boolean }

interface Echo {
  /** It is absent if the client knew the value by itself. */
  first?: Source
  /** The names say that the two are one thing. Otherwise a new id may have equalled the other by chance. */
  isCertain: boolean
  /** It repeats the value in this run too. */
  holds: boolean
}

export function areNamedAlike(one: Occurrence, other: Occurrence): boolean {
  const { thing } = namesOf(one)
  return thing !== undefined && thing === namesOf(other).thing
}

const makes = (source: Source): boolean => creates(source.step) && namesOf(source).isOwnId

const levelOf = (source: Source, use: Occurrence): number => Math.floor(weigh(asSent(source), use))

export class Echoes {
  private readonly known = new WeakMap<Source, Echo | undefined>()

  constructor(
    private readonly sources: Sources,
    private readonly giverOf: (use: Occurrence) => Giver | undefined,
  ) {}

  /** The first source of a value that is certainly repeated here. */
  firstOf(source: Source): Source | undefined {
    const echo = this.echoOf(source)
    return echo?.isCertain ? echo.first : undefined
  }

  /** What stands for this source when `use` is sent. An echo that no longer holds is in doubt. */
  behind(source: Source, use: Occurrence): Source {
    const echo = this.echoOf(source)
    if (!echo) return source
    const { first, isCertain, holds } = echo
    const isEcho = source.standing === STANDING.echo
    if (first && (isCertain || (holds && (isEcho || levelOf(first, use) >= levelOf(source, use))))) return first
    return isEcho && !holds && (isCertain || !isNamedForItself(source)) ? { ...source, isDoubtful: true } : source
  }

  /** An echo that no longer holds, and whose name fits a linked use better than that of the link's source does. */
  rivalOf(linked: Source, use: Occurrence): Source | undefined {
    const isRival = (other: Source): boolean =>
      other.standing === STANDING.echo &&
      other.now !== undefined &&
      newFormOf(other) !== newFormOf(linked) &&
      levelOf(other, use) > Math.max(levelOf(linked, use), EVIDENCE.likely) &&
      this.echoOf(other)?.first === linked &&
      !this.firstOf(other)
    return this.sources.of(use).find(isRival)
  }

  private echoOf(source: Source): Echo | undefined {
    if (!this.known.has(source))
      this.known.set(source, source.repeats ? this.ofRequest(source, source.repeats) : this.ofAnswer(source))
    return this.known.get(source)
  }

  private ofRequest(source: Source, sent: Occurrence): Echo {
    const giver = this.giverOf(sent)
    const now = newFormOf(source)
    const isAsGiven = giver !== undefined && now === newFormOf(giver.source)
    const first = giver?.isRelated || (isAsGiven && !source.isDoubtful) ? giver?.source : undefined
    const { qualifier } = namesOf(source)
    const hasOneName = qualifier !== undefined && qualifier === namesOf(sent).qualifier
    const isCertain = hasOneName || (first !== undefined && areNamedAlike(first, source))
    return { first, isCertain, holds: first ? isAsGiven : now === sent.value }
  }

  /** A call may name a record that an earlier one made, without having been sent its id. */
  private ofAnswer(source: Source): Echo | undefined {
    const { qualifier, isOwnId } = namesOf(source)
    if (source.standing !== STANDING.origin || qualifier === undefined || isOwnId) return undefined
    const first = this.sources.of(asSent(source)).findLast((other) => makes(other) && areNamedAlike(other, source))
    return first && { first, isCertain: true, holds: newFormOf(first) === newFormOf(source) }
  }
}

/** The `id` of a row of `comments` is a comment's, although the call was sent the same number. */
function isNamedForItself(source: Source): boolean {
  const { qualifier, holder } = namesOf(source)
  return qualifier !== undefined || holder.length > 0
}
