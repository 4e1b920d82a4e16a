/** The values that answers gave and that later requests have too, and what has become of each in this run. */
import type { JsonObject } from '@shared/json/value'
import { REDACTED } from '@shared/secrets'
import type { Step } from '../../session/step'
import { append } from '../../util/append'
import { answerOf, comesBefore, eachValue, isCode, isIncidental, type Occurrence, thingsOf } from '../evidence'
import { creates, isNamedForReading, lists } from './effects'
import { namesOf, overlap } from './names'
import type { SentValues } from './sent'
import { type Spelling, spellingsOf } from './spellings'
import type { Trace } from './trace'

/** What a server offers is not handed out to one client. */
const CATALOGS = new Set(['tools/list', 'prompts/list', 'resources/templates/list'])
/** A small number may be in every answer. Only so many of its places are kept. */
const MOST_SOURCES = 20

/** A call that makes a record knows its id best, and one that repeats what it was sent knows it least. */
export const STANDING = { echo: 0, reading: 1, origin: 2 } as const

export interface Source extends Occurrence {
  standing: number
  /** The place in its own request that has the same value. */
  repeats?: Occurrence
  /** How the requests spell it, if they spell it otherwise. */
  spell?: Spelling
  /** What the answer has in its place in this run. It is absent if that cannot be told. */
  now: string | undefined
  /** `now` may be another record's. */
  isDoubtful?: boolean
  /** Why the answer seems to be about another record, in words that follow the step's number. */
  suspicion?: string
  /** The answer no longer has the record. */
  isGone?: boolean
  /** Where `now` is, if it is not the recorded value. */
  trace?: Trace
  /** The rules allow all that differs in the answer. */
  isAllowed?: boolean
}

export type Fate = Pick<Source, 'now' | 'isDoubtful' | 'suspicion' | 'isGone' | 'trace'>

export const isUnchanged = ({ now, value, isDoubtful }: Source): boolean => now === value && !isDoubtful

export const isRenamedRow = (source: Source): boolean =>
  source.trace !== undefined && lists(source.step) && !namesOf(source).isPosition

/** A link stands against a doubt, unless something else in the answer has changed too. */
export const isFitToLink = ({ isDoubtful, isAllowed }: Source): boolean => !isDoubtful || isAllowed === true

/** A source as if its answer had spelt it as the requests do. */
export function asSent(source: Occurrence & Pick<Source, 'spell'>): Occurrence {
  if (!source.spell) return source
  const value = source.spell(source.value)
  return { ...source, value, text: source.text === source.value ? value : source.text }
}

export const newFormOf = ({ now, spell = String }: Source): string | undefined => now && spell(now)

export const keyOf = ({ step, address, start, end, isKey = false }: Occurrence): string =>
  JSON.stringify([step.number, address, start, end, isKey])

/** A word in a sentence is a value only where it is quoted, or follows what it is the name of. */
function isMereWord(found: Occurrence): boolean {
  const { text, value, start } = found
  if (text === value || !/^[\p{L}\p{M}]+$/u.test(value) || /["'`#/=]/.test(text[start - 1] ?? '') || isCode(value))
    return false
  const { isId, isTitle, own, tool } = namesOf(found)
  return !isId && !isTitle && !tool.includes(own.at(-1) ?? '')
}

/** A new id may equal an amount of its request, or a number in one of its texts, without repeating it. */
function isRepeatOf(use: Occurrence, found: Occurrence): boolean {
  const { isAmount, isInProse, isId, own, nouns } = namesOf(use)
  const names = namesOf(found)
  if (own.at(-1) === names.own.at(-1) || isCode(use.value)) return true
  return !isAmount && (!isInProse || isId || overlap(nouns, thingsOf(names)))
}

export class Sources {
  private readonly byValue = new Map<string, Source[]>()
  /** The values of which some source is not what it was. */
  private readonly changed = new Set<string>()
  private readonly valuesByLastSender = new Map<number, string[]>()
  private firstUnreleased = 0
  /** The steps before this position have been studied. */
  private caughtUp = 0
  private readonly wasStudied: Uint8Array

  /** `hasLink` tells the steps of which a rule takes a value, whatever the evidence. */
  constructor(
    private readonly steps: Step[],
    private readonly sent: SentValues,
    private readonly hasLink: (step: Step) => boolean,
  ) {
    this.wasStudied = new Uint8Array(steps.length + 1)
  }

  get hasChanges(): boolean {
    return this.changed.size > 0
  }

  hasChanged(value: string): boolean {
    return this.changed.has(value)
  }

  /** The sources of a value whose answers came before this request. */
  of({ step, value }: Occurrence): Source[] {
    // An answer that was the same is read only once it may matter.
    for (; this.caughtUp < step.number - 1; this.caughtUp++) {
      const earlier = this.steps[this.caughtUp]!
      if (!this.wasStudied[earlier.number]) this.study(earlier, ({ value: now }) => ({ now }), step.number)
    }
    return this.byValue.get(value)?.filter((source) => comesBefore(source.step, step)) ?? []
  }

  /** Forgets the values that only the requests before this step have, since those have been made. */
  releaseBefore({ number }: Step): void {
    for (; this.firstUnreleased < number; this.firstUnreleased++) {
      for (const value of this.valuesByLastSender.get(this.firstUnreleased) ?? []) {
        this.byValue.delete(value)
        this.changed.delete(value)
      }
      this.valuesByLastSender.delete(this.firstUnreleased)
    }
  }

  /** Notes the values of a step's recorded answer that a step from the number `from` on sends. */
  study(
    step: Step,
    fateOf: (found: Occurrence, standing: number) => Fate,
    from = step.number + 1,
    recorded?: JsonObject,
  ): Source[] {
    const isAgain = this.wasStudied[step.number] === 1
    this.wasStudied[step.number] = 1
    if (CATALOGS.has(step.method)) return []
    const sources: Source[] = []
    const counts = new Map<string, number>()
    const note = (found: Occurrence, spell?: Spelling): void => {
      const sent = asSent({ ...found, spell })
      // Rows further down in a long list are more likely to have a value by chance than as their id.
      const count = counts.get(sent.value) ?? 0
      if (REDACTED.test(found.value) || (count >= MOST_SOURCES / 2 && !namesOf(found).isId)) return
      const role = this.roleOf(sent)
      if (!role) return
      counts.set(sent.value, count + 1)
      const source = { ...found, ...role, spell, ...fateOf(found, role.standing) }
      sources.push(source)
      this.keep(sent.value, source, isAgain)
    }
    eachValue(step, recorded ?? answerOf(step), (found) => {
      const { address, value } = found
      if (address[0] !== 'result' && address[0] !== 'error') return false
      if (this.sent.lastSender(value) >= from) note(found)
      for (const [form, spell] of spellingsOf(value)) if (this.sent.lastSender(form) >= from) note(found, spell)
      return false
    })
    return sources
  }

  private keep(value: string, source: Source, isAgain: boolean): void {
    const known = this.byValue.get(value) ?? Array.of<Source>()
    if (known.length === 0)
      append(this.valuesByLastSender, Math.max(this.sent.lastSender(value), this.firstUnreleased), value)
    const kept = isAgain ? known.filter((other) => keyOf(other) !== keyOf(source)) : known
    kept.splice(kept.findLastIndex(({ step }) => step.number <= source.step.number) + 1, 0, source)
    if (kept.length > MOST_SOURCES) {
      const worths = kept.map(worthOf)
      kept.splice(worths.indexOf(Math.min(...worths)), 1)
    }
    this.byValue.set(value, kept)
    if (!isUnchanged(source)) this.changed.add(value)
  }

  /** "Room 7" in an answer's text is the client's own, if it had written that in a text before. */
  private isClientsPhrase(found: Occurrence): boolean {
    const { isInProse, isId, own, nouns, tool } = namesOf(found)
    const lead = own.at(-1) ?? ''
    if (!isInProse || isId || !nouns.includes(lead) || tool.includes(lead)) return false
    let left = MOST_SOURCES
    for (const use of this.sent.uses(found.value)) {
      if (left-- === 0 || comesBefore(found.step, use.step)) return false
      if (use.text !== use.value && namesOf(use).own.at(-1) === lead) return true
    }
    return false
  }

  /** Gives nothing for a value that the answer has not handed out. */
  private roleOf(found: Occurrence): Pick<Source, 'standing' | 'repeats'> | undefined {
    const { step, value } = found
    const isLinked = this.hasLink(step)
    if (!isLinked && (isMereWord(found) || isIncidental(found))) return undefined
    if (!isLinked && this.isClientsPhrase(found)) return undefined
    const repeats = this.sent.usesIn(step, value).find((use) => isRepeatOf(use, found))
    if (isCode(value) || /\s/.test(value)) {
      const [first] = this.sent.uses(value)
      const wasKnown = first !== undefined && !comesBefore(step, first.step)
      if (wasKnown && (repeats || !(creates(step) || isLinked))) return undefined
    }
    if (!repeats) return { standing: isNamedForReading(step) ? STANDING.reading : STANDING.origin }
    // The first comment on the first ticket has the id that its call was sent.
    return { standing: creates(step) && namesOf(found).isOwnId ? STANDING.origin : STANDING.echo, repeats }
  }
}

const worths = new WeakMap<Source, number>()

/** Of too many sources, the oldest of those that are least like an id is dropped. */
function worthOf(source: Source): number {
  let worth = worths.get(source)
  if (worth === undefined) {
    const { isId, isAmount, isAttribute, own, tool } = namesOf(source)
    const isNamed = isId || tool.includes(own.at(-1) ?? '')
    worth = isAmount || isAttribute ? -1 : source.standing + (isNamed ? 3 : 0)
    worths.set(source, worth)
  }
  return worth
}
