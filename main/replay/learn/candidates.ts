/** The links that a session may have, from its text alone. */
import { finder } from '@shared/diff/jsonpath'
import type { Rule } from '@shared/replay'
import { REDACTED } from '@shared/secrets'
import type { Step } from '../../session/step'
import { append } from '../../util/append'
import { documentOf, requestOf } from '../document'
import {
  bestInEachStep,
  comesBefore,
  EVIDENCE,
  isRare,
  type Occurrence,
  occurrencesIn,
  sentValues,
  weigh,
} from '../evidence'
import { appliesTo, linkedSpans } from '../rules'
import { handedOut } from '../trust'
import { isUnique, overlapping } from '../words'

/** What a server offers is not handed out to one client. */
const CATALOGS = new Set(['tools/list', 'prompts/list', 'resources/templates/list'])
/** A common word may be in every answer. Only so many of its places are weighed as the source of one use. */
const MOST_SOURCES = 20

/** A value of an answer that a later request has too. */
export interface Candidate {
  source: Occurrence
  uses: Use[]
  /** What the value was in each run. */
  values: Array<string | undefined>
  looksRandom: boolean
}

export interface Use {
  use: Occurrence
  weight: number
  candidate: Candidate
  isOn: boolean
  /** The names or a run have decided whether this use is linked. */
  isSettled: boolean
}

function isLinked({ step, address, text, ...span }: Occurrence, rule: Rule): boolean {
  if (rule.rule !== 'link' || !appliesTo(rule, step)) return false
  const slots = finder(documentOf(step.method, step))(rule.path)
  const isNamed = slots.some((slot) => slot.address.join() === address.join())
  return isNamed && overlapping(linkedSpans(rule, text), span).length > 0
}

/** Gives each value of a request to the earlier answer that the best evidence speaks for, and of equals to the first. */
export function candidatesIn(steps: Step[], rules: Rule[]): Candidate[] {
  const sent = sentValues(steps)
  const sources = new Map<string, Occurrence[]>()
  for (const step of steps.filter(({ method, answer }) => answer && !CATALOGS.has(method))) {
    occurrencesIn(step, documentOf(step.method, { ...step, asks: [] }), (found) => {
      const uses = sent.get(found.value)
      if (!uses || REDACTED.test(found.value) || !comesBefore(step, uses.at(-1)?.step ?? step)) return false
      // An answer that repeats what the client sent has not handed it out.
      const isRepeat = isRare(found.value)
        ? !comesBefore(step, uses[0]?.step ?? step)
        : uses.some((use) => use.step === step && use.address.at(-1) === found.address.at(-1))
      if (!isRepeat) append(sources, found.value, found)
      return false
    })
  }

  const random = handedOut(steps)
  const candidates = new Map<Occurrence, Candidate>()
  for (const step of steps) {
    const found: Array<{ use: Occurrence; weight: number; source: Occurrence }> = []
    occurrencesIn(step, requestOf(step.params), (use) => {
      const earlier = sources.get(use.value)?.filter((source) => comesBefore(source.step, step)) ?? []
      const weighed = (isUnique(use.value) ? earlier.slice(0, MOST_SOURCES) : earlier.slice(-MOST_SOURCES))
        .map((source) => ({ use, source, weight: weigh(source, use) }))
        .sort((a, b) => b.weight - a.weight)
      const best = isUnique(use.value) ? weighed.find(({ source }) => source.step === earlier[0]?.step) : weighed[0]
      if (!best || best.weight < EVIDENCE.possible) return false
      found.push(best)
      return true
    })
    for (const source of new Set(found.map((entry) => entry.source))) {
      const looksRandom = random.get(source.step.number)?.has(source.value) ?? false
      const candidate = candidates.get(source) ?? { source, uses: [], values: [], looksRandom }
      candidates.set(source, candidate)
      for (const { use, weight } of bestInEachStep(found.filter((entry) => entry.source === source))) {
        const isOn = weight >= EVIDENCE.likely
        candidate.uses.push({ use, weight, candidate, isOn, isSettled: weight >= EVIDENCE.sure })
      }
    }
  }
  // What a rule links already is left to that rule, which the user may have corrected.
  return [...candidates.values()].filter(({ source }) => !rules.some((rule) => isLinked(source, rule)))
}
