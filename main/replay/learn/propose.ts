/** Makes rules of what varies by itself, and only of that: a change that all new runs agree on is a real one. */
import { type Address, printPath } from '@shared/diff/path'
import type { Period } from '@shared/diff/times'
import type { JsonObject } from '@shared/json/value'
import type { Place, Rule } from '@shared/replay'
import type { SessionSteps, Step } from '../../session/step'
import { append } from '../../util/append'
import type { Comparison } from '../compare'
import { CONNECTION, handshakeOf } from '../connection'
import { documentOf } from '../document'
import { type Occurrence, placeOf } from '../evidence'
import type { Run } from '../run'
import { markAbove } from '../tally'
import { overlapping, unitsIn } from '../words'
import type { Candidate } from './candidates'
import type { Periods } from './clocks'
import { hasFailed } from './guesses'
import { ANY, type Proposal, type Source } from './proposal'
import { varies } from './regions'
import { survey } from './survey'

const isRepeated = ({ source }: Proposal): boolean => source !== undefined && source.places.length > 0

/** `runs` are the last that `candidates` have values of, and all carried the same links. */
export function proposeRules(recording: SessionSteps, runs: Run[], candidates: Candidate[]): Rule[] {
  const sources = new Map<string, Source[]>()
  const renames = runs.map(() => new Map<string, string>())
  const links = candidates.flatMap(({ source, uses, values: all }): Source[] => {
    const values = all.slice(-runs.length).filter((value) => value !== undefined)
    const used = uses.filter(({ isOn }) => isOn).map(({ use }) => use)
    return values.length === runs.length && varies(values) && used.length > 0 ? [narrowed(source, values, used)] : []
  })
  const given = new Map<Step, Source[]>()
  for (const link of links) append(given, link.source.step, link)
  const startedAt = Date.parse(recording.header.startedAt)

  const proposals = [CONNECTION, ...recording.steps].flatMap((step) => {
    for (const link of given.get(step) ?? []) {
      append(sources, link.source.value, link)
      link.values.forEach((value, run) => renames[run]?.set(link.source.value, value))
    }
    const [recorded, ...documents] = documentsOf(step, recording, runs) ?? []
    // A call that fails now and then is a fault of the server's, and no rule should hide that.
    if (!recorded || documents.some((document) => hasFailed(document) !== hasFailed(recorded))) return []
    const periodOf = (run: Run): Period => run.answers.get(step.number)?.period ?? run.seenConnection.period ?? [0, 0]
    const answeredAt = startedAt + (step.ended ?? recording.steps[0]?.sent ?? step.sent).t
    const periods: Periods = { recorded: [startedAt, answeredAt], runs: runs.map(periodOf) }
    const surveyed = survey({ step, periods, sources, renames }, recorded, documents)
    const comparisons = runs.flatMap((run) => run.comparer.comparisons.get(step.number) ?? [])
    return { step, found: uncovered(surveyed, comparisons) }
  })

  const repeated = proposals.flatMap(({ found }) => found.filter(isRepeated).map(({ source }) => source!))
  const linkRules = [...links, ...repeated].flatMap((link): Rule[] => {
    const rule = link.rule?.()
    return rule ? [{ rule: 'link', step: link.source.step.number, ...rule, to: merged(link.places) }] : []
  })
  return [...linkRules.sort((a, b) => (a.step ?? 0) - (b.step ?? 0)), ...scoped(recording.steps, proposals)]
}

/** Of a URI or a path, the link takes only the word that varies, since that is what other answers repeat. */
function narrowed(source: Occurrence, values: string[], uses: Occurrence[]): Source {
  const { value } = source
  const isAllThatVaries = (word: string, start: number): boolean =>
    /^[\w-]+$/.test(word) &&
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

/** The recorded document and that of each run, unless a run has none. */
function documentsOf(step: Step, recording: SessionSteps, runs: Run[]): JsonObject[] | undefined {
  if (step === CONNECTION)
    return [recording, ...runs.map(({ seenConnection }) => seenConnection)].map(({ greeting }) =>
      handshakeOf(greeting, false),
    )
  const seen = runs.flatMap(({ answers }) => answers.get(step.number) ?? [])
  if (seen.length < runs.length) return undefined
  return [step, ...seen].map((own) => documentOf(step.method, own, runs[0]?.comparer.view))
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

  return proposals.filter(({ address, span }) => {
    const differs = differing.has(placeKey(address))
    if (!span) return differs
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

/** What varies in every item of a list gets one rule for them all. Content blocks do not count as a list. */
function generalised(found: Proposal[]): Rule[] {
  let proposals = found
  for (let depth = found.reduce((most, { path }) => Math.max(most, path.length), 0) - 1; depth > 0; depth--) {
    const groups = new Map<string, Map<string, Proposal>>()
    for (const proposal of proposals) {
      const { rule, path, lengths } = proposal
      const isItem = (lengths[depth] ?? 0) > 1 && path[depth - 1] !== 'content'
      const key = JSON.stringify([rule, isItem ? path.with(depth, ANY) : path])
      groups.set(key, (groups.get(key) ?? new Map<string, Proposal>()).set(JSON.stringify(path[depth]), proposal))
    }
    proposals = [...groups.values()].flatMap((group) => {
      const [first, ...rest] = group.values()
      const isAll = first && rest.length > 0 && group.size === first.lengths[depth]
      return isAll ? { ...first, path: first.path.with(depth, ANY) } : [...group.values()]
    })
  }
  return proposals.map(({ rule, path }) => ({ ...rule, path: printPath(path) }))
}

/** A rule covers a whole tool only when every call of that tool needed it. */
function scoped(all: Step[], proposals: Array<{ step: Step; found: Proposal[] }>): Rule[] {
  const family = ({ method, name }: Step): string => `${method} ${method === 'tools/call' ? name : ''}`
  const sizes = new Map([[family(CONNECTION), 1]])
  for (const step of all) sizes.set(family(step), (sizes.get(family(step)) ?? 0) + 1)
  const groups = new Map<string, { rule: Rule; steps: Set<Step> }>()
  for (const { step, found } of proposals) {
    for (const rule of generalised(found.filter((proposal) => !isRepeated(proposal)))) {
      const key = `${family(step)} ${JSON.stringify(rule)}`
      groups.set(key, { rule, steps: (groups.get(key)?.steps ?? new Set<Step>()).add(step) })
    }
  }
  return [...groups.values()].flatMap(({ rule, steps }): Rule | Rule[] => {
    const [first = CONNECTION] = steps
    const isWhole =
      steps.size === sizes.get(family(first)) && (first.method === 'tools/call' || first.name === undefined)
    if (!isWhole) return Array.from(steps, ({ number }) => ({ ...rule, step: number }))
    return first.method === 'tools/call' ? { ...rule, tool: first.name } : { ...rule, method: first.method }
  })
}
