/** Makes rules of what varies by itself, and only of that: a change that all new runs agree on is a real one. */
import type { Address } from '@shared/diff/path'
import type { Period } from '@shared/diff/times'
import type { JsonObject } from '@shared/json/value'
import type { Place, Rule } from '@shared/replay'
import type { SessionSteps, Step } from '../../session/step'
import { append } from '../../util/append'
import { foldableTwins } from '../arrange'
import type { Comparison } from '../compare'
import { CONNECTION, handshakeOf } from '../connection'
import { documentOf } from '../document'
import { type Occurrence, placeOf } from '../evidence'
import { appliesTo } from '../rules'
import type { Run } from '../run'
import { markAbove } from '../tally'
import { folded, inStructured, stillAgrees, type Twin } from '../twins'
import { overlapping, unitsIn } from '../words'
import type { Candidate } from './candidates'
import type { Periods } from './clocks'
import { datesIn } from './dates'
import { hasFailed } from './guesses'
import { patternForValue } from './holes'
import type { Offer, Proposal, Source } from './proposal'
import { varies } from './regions'
import { scoped } from './scope'
import { survey } from './survey'
import { isAt } from './texts'

const isRepeated = ({ source }: Proposal): boolean => source !== undefined && source.places.length > 0

/** `runs` are the last that `candidates` have values of, and all carried the same links. */
export function proposeRules(recording: SessionSteps, runs: Run[], candidates: Candidate[]): Offer[] {
  const sources = new Map<string, Source[]>()
  const renames = runs.map(() => new Map<string, string>())
  const startedAt = Date.parse(recording.header.startedAt)
  const periodsOf = (step: Step): Periods => {
    const periodOf = (run: Run): Period => run.answers.get(step.number)?.period ?? run.seenConnection.period ?? [0, 0]
    const answeredAt = startedAt + (step.ended ?? recording.steps[0]?.sent ?? step.sent).t
    return { recorded: [startedAt, answeredAt], runs: runs.map(periodOf) }
  }
  const requests = recording.steps.map(({ params }) => params).join('\n')
  const sentTexts = new Map<string, boolean>()
  const wasSent = (text: string): boolean =>
    sentTexts.get(text) ?? sentTexts.set(text, requests.includes(text)).get(text)!
  const links = candidates.flatMap(({ source, uses, values: all }): Source[] => {
    const values = all.slice(-runs.length).filter((value) => value !== undefined)
    const used = uses.filter(({ isOn }) => isOn).map(({ use }) => use)
    if (values.length < runs.length || used.length === 0) return []
    const periods = periodsOf(source.step)
    // An id that is made of the day's date is the same in every run, and will be another tomorrow.
    const moves = varies(values) || patternForValue(source.value, values, periods)?.match(/\{(?:date|now)/)
    return moves ? [narrowed(source, values, used, periods)] : []
  })
  const given = new Map<Step, Source[]>()
  for (const link of links) append(given, link.source.step, link)

  const proposals = [CONNECTION, ...recording.steps].flatMap((step) => {
    const { documents: [recorded, ...documents] = [], twins = [] } = documentsOf(step, recording, runs) ?? {}
    for (const link of given.get(step) ?? []) {
      link.source = { ...link.source, address: inStructured(link.source.address, twins) }
      // Of a result and its twin, each may have been taken for a source.
      const same = sources.get(link.source.value)?.find(({ source }) => isAt(source, link.source))
      if (same) same.places.push(...link.places)
      else append(sources, link.source.value, link)
      link.values.forEach((value, run) => renames[run]?.set(link.source.value, value))
    }
    // A call that fails now and then is a fault of the server's, and no rule should hide that.
    if (!recorded || documents.some((document) => hasFailed(document) !== hasFailed(recorded))) return []
    const surveyed = survey(
      { step, periods: periodsOf(step), sources, renames, wasSent, listLengths: new Set() },
      recorded,
      documents,
    )
    const comparisons = runs.flatMap((run) => run.comparer.comparisons.get(step.number) ?? [])
    return { step, found: uncovered(surveyed, comparisons) }
  })

  const repeated = proposals.flatMap(({ found }) => found.filter(isRepeated).map(({ source }) => source!))
  const unrepeated = proposals.map(({ step, found }) => ({ step, found: found.filter((own) => !isRepeated(own)) }))
  const linkOffers = [...links, ...repeated].flatMap((link): Offer[] => {
    const { source, values, places } = link
    const found = link.rule?.()
    if (!found) return []
    const rule: Rule = { rule: 'link', step: source.step.number, ...found, to: merged(places) }
    return [{ rule, steps: [source.step], address: source.address, span: source, seen: values }]
  })
  return [...linkOffers.sort((a, b) => a.steps[0].number - b.steps[0].number), ...scoped(recording.steps, unrepeated)]
}

/**
 * Of a URI or a path, the link takes only the word that varies, since that is what other answers repeat. A date beside
 * that word will vary too.
 */
function narrowed(source: Occurrence, values: string[], uses: Occurrence[], periods: Periods): Source {
  const { value } = source
  const dates = datesIn(value, periods.recorded)
  const isAllThatVaries = (word: string, start: number): boolean =>
    /^[\w-]+$/.test(word) &&
    dates.every((date) => date.start >= start && date.end <= start + word.length) &&
    values.every((own) => own.startsWith(value.slice(0, start)) && own.endsWith(value.slice(start + word.length)))
  const [{ start = 0, end = value.length } = {}] = unitsIn(value, isAllThatVaries)
  const within = (found: Occurrence): Occurrence => ({
    ...found,
    value: value.slice(start, end),
    start: found.start + start,
    end: found.start + end,
  })
  return {
    source: within(source),
    values: values.map((own) => own.slice(start, own.length - (value.length - end))),
    places: uses.map((use) => placeOf(within(use))),
  }
}

/** The recorded document and that of each run, unless a run has none. The twins that all of them have are folded. */
function documentsOf(
  step: Step,
  recording: SessionSteps,
  runs: Run[],
): { documents: JsonObject[]; twins: Twin[] } | undefined {
  if (step === CONNECTION) {
    const greetings = [recording, ...runs.map(({ seenConnection }) => seenConnection)]
    return { documents: greetings.map(({ greeting }) => handshakeOf(greeting, false)), twins: [] }
  }
  const seen = runs.flatMap(({ answers }) => answers.get(step.number) ?? [])
  if (seen.length < runs.length) return undefined
  const all = [step, ...seen].map((own) => documentOf(step.method, own, runs[0]?.comparer.view))
  const rules = runs[0]?.notes.rules.filter((rule) => appliesTo(rule, step)) ?? []
  const twins = foldableTwins(all[0]!, rules).filter((twin) => all.every((own) => stillAgrees(own, twin)))
  return { documents: all.map((own) => folded(own, twins)), twins }
}

/** The proposals that the present rules do not cover. `comparisons` have a difference or something excused. */
function uncovered(proposals: Proposal[], comparisons: Comparison[]): Proposal[] {
  // An item of a list may be at another position.
  const placeKey = (address: Address): string => address.map((key) => (typeof key === 'number' ? '' : key)).join('\0')
  const differing = new Set<string>()
  for (const { before, after, differences } of comparisons)
    for (const { beforeAt = [], afterAt = [] } of differences)
      for (const address of [before.original(beforeAt), after.original(afterAt)])
        address.forEach((_, at) => differing.add(placeKey(address.slice(0, at + 1))))

  return proposals.filter(({ address, span, isForLater }) => {
    const differs = differing.has(placeKey(address))
    if (!span) return differs || isForLater
    const isMarked = ({ before, after }: Comparison): boolean => {
      const spans = before.at(address)?.spans ?? []
      if (overlapping(spans, span).length > 0) return !differs || spans.length === after.at(address)?.spans.length
      return !differs && markAbove(before, address) !== undefined
    }
    return comparisons.length === 0 || !comparisons.every(isMarked)
  })
}

/** One place for all the occurrences in one value. */
function merged(places: Place[]): Place[] {
  const byPath = new Map<string, Place>()
  for (const place of places) {
    const known = byPath.get(`${place.step} ${place.path}`)
    const match = known?.match && place.match && [...new Set([...known.match, ...place.match])]
    byPath.set(`${place.step} ${place.path}`, known ? { ...place, match } : place)
  }
  return [...byPath.values()].sort((a, b) => a.step - b.step)
}
