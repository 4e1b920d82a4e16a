/** Finds, from a session's text alone, the values that an answer gave and a later request sent. */
import type { SessionNotes } from '@shared/replay'
import { REDACTED } from '@shared/secrets'
import { isInsideMark } from '../../redact/marks'
import type { SessionSteps, Step } from '../../session/step'
import { append } from '../../util/append'
import { Echoes } from '../carry/echoes'
import { entitiesOf, type Tools } from '../carry/effects'
import { type Handover, type Knowledge, relate, withoutCoincidences } from '../carry/relate'
import { SentValues, tryRequestOf } from '../carry/sent'
import { keyOf, type Source, Sources, STANDING } from '../carry/sources'
import { eachValue, type Occurrence } from '../evidence'
import { unitsIn } from '../words'

/** A value of an answer, with each place where a request sent it back. */
export interface Given {
  source: Occurrence
  uses: Array<Handover & { isReadOnly: boolean }>
}

/** Two ids or addresses may share a word, such as the `ord` of `ord_81k`, that is no value of its own. */
const isFrame = ({ text, value, end }: Occurrence, use: Occurrence): boolean =>
  use.text !== value && /^[A-Za-z/]+$/.test(value) && /^[-_/:.]\S/.test(text.slice(end, end + 2))

/** A scenario cannot know which values will change, so each is taken to, and to another one for each tool that gave it. */
function handoverOf(use: Occurrence, givers: Source[], known: Knowledge): Handover | undefined {
  const isUsable = (source: Source): boolean => source.standing !== STANDING.echo && !isFrame(source, use)
  const all = REDACTED.test(use.value) || isInsideMark(use.text, use) ? [] : givers.filter(isUsable)
  const origins = all.filter(({ standing }) => standing === STANDING.origin)
  const renamed = origins.map((source) => ({ ...source, now: `${source.value} ${source.step.name}` }))
  // The call that made a record knows its id better than a list that shows it.
  const fromOrigin = relate(use, renamed, [], known)
  if (fromOrigin?.isRelated || origins.length === all.length) return fromOrigin
  const found = relate(use, all, [], known)
  return found?.source.standing === STANDING.origin ? fromOrigin : found
}

/** These know the answers that name an earlier call's record without having been sent its id. */
const unsentEchoesIn = (sources: Sources): Echoes => new Echoes(sources, () => undefined)

/** By the number of each step, what its answer gave. `steps` are those that the scenario has. */
export function givenIn(
  recording: SessionSteps,
  steps: Step[],
  notes: SessionNotes,
  tools: Tools,
): Map<number, Given[]> {
  const sent = SentValues.of(recording.steps, notes.steps)
  const sources = new Sources(recording.steps, sent, () => false)
  const echoes = unsentEchoesIn(sources)
  const entities = entitiesOf(tools, recording.steps)
  const known = { sent, entities: () => entities }
  const bySource = new Map<string, Given>()
  for (const step of steps) {
    const handovers: Handover[] = []
    eachValue(step, tryRequestOf(step.params, notes.steps[step.number]?.arguments), (use) => {
      const handover = handoverOf(use, [...new Set(sources.of(use).map((one) => echoes.firstOf(one) ?? one))], known)
      // A sentence may hold an id that is surer than the sentence is.
      const hasPart = (): boolean =>
        unitsIn(
          use.value,
          (value) => value !== use.value && sources.of({ ...use, value }).length > 0 && /\d/.test(value),
        ).length > 0
      if (!handover || ((!handover.isRelated || /\s/.test(use.value)) && hasPart())) return false
      handovers.push(handover)
      return true
    })
    for (const handover of withoutCoincidences(handovers, new Set())) {
      const given = bySource.get(keyOf(handover.source)) ?? { source: handover.source, uses: [] }
      given.uses.push({ ...handover, isReadOnly: tools.isReadOnly(step) })
      bySource.set(keyOf(handover.source), given)
    }
  }
  const byStep = new Map<number, Given[]>()
  for (const given of bySource.values()) append(byStep, given.source.step.number, given)
  return byStep
}

/** How a value of an answer may repeat an earlier one. */
export interface Repeat {
  /** If its call was sent this value, the answer only repeats it. */
  isEcho?: boolean
  /** The step that made the record which the answer names. */
  madeBy?: Step
}

export function repeatsIn(recording: SessionSteps, notes: SessionNotes): (found: Occurrence) => Repeat {
  const sources = new Sources(recording.steps, SentValues.of(recording.steps, notes.steps), () => true)
  const echoes = unsentEchoesIn(sources)
  return (found) => {
    const all = sources.study(found.step, ({ value }) => ({ now: value }), found.step.number)
    const source = all.find((one) => keyOf(one) === keyOf(found))
    return { isEcho: !source || source.standing === STANDING.echo, madeBy: source && echoes.firstOf(source)?.step }
  }
}
