import type { Watch } from '@shared/ipc/jobs'
import type { Period } from '@shared/diff/times'
import { countOf } from '@shared/format'
import type { Judgement, StepResult } from '@shared/replay'
import { callKey } from '../protocol/call-key'
import type { SessionSteps, Step } from '../session/step'
import { betweenBlocks } from '../util/watch'
import type { Baseline } from './baseline'
import { Comparer } from './compare'
import { compactResult, conclude } from '../run/conclude'
import { Folders } from '../run/folders'
import { detailsOf } from './connection'
import { newErrorsIn } from './errors'
import type { Judged } from './publish'
import { UntakenSteps } from './untaken-steps'

const TURN_MS = 20

const exactKey = ({ method, params }: Step): string => callKey(method, params)
const looseKey = ({ method, name }: Step): string => `${method} ${method.startsWith('resources/') ? '' : name}`

/** A notification has no answer, and a call that its client took back needs none. */
const needsAnswer = ({ outcome }: Step): boolean => outcome !== undefined && outcome !== 'cancelled'

/** Says why two steps cannot be compared, if they cannot. */
function uncompared(step: Step, partner: Step): Judgement | undefined {
  if (step.isAnswerCut || partner.isAnswerCut) {
    const reason = `The ${step.isAnswerCut ? 'first' : 'second'} log holds only a part of its answer.`
    return { verdict: 'uncompared', reason, lacksBaseline: true }
  }
  if (step.answer || partner.answer) return undefined
  const lacksBaseline = needsAnswer(step) || needsAnswer(partner) || undefined
  return { verdict: 'uncompared', reason: 'Neither session has an answer to it.', lacksBaseline }
}

/** Says that the second session was cut off, if that cost it an answer or a call. It explains the steps that differ. */
function lossIn({ loss, steps }: SessionSteps, lacksCalls: boolean): string[] {
  if (loss === undefined) return []
  const lost = steps.findLast(({ outcome }) => outcome === 'lost')
  if (!lost && !lacksCalls) return []
  const when = lost ? `at its step ${lost.number}` : `after ${countOf(steps.length, 'step')}`
  return [`The second session ends ${when}, because its server died or was disconnected. ${loss}`]
}

interface DiffOptions extends Watch {
  keepsAnswers?: boolean
  /** The second session was made with these. */
  folders?: Folders
}

/** Pairs calls that are alike, then calls of the same tool, and compares their answers as a replay would. */
export async function diffSessions(
  { recording: before, notes }: Baseline,
  after: SessionSteps,
  { keepsAnswers, folders = new Folders(), ...watch }: DiffOptions = {},
): Promise<Judged> {
  const comparer = new Comparer(before, notes, after.revision, keepsAnswers, true)
  // A session that was brought up to date has answers from long after its start.
  const period: Period = [Date.parse(after.header.startedAt), Date.now()]
  const untaken = new UntakenSteps(after.steps)
  const partnersKey = ({ method, params }: Step): string => callKey(method, folders.toTest(params))
  const takeSameCall = untaken.by(partnersKey)
  const takeSameTool = untaken.by(looseKey)
  const partners = before.steps.map((step) => takeSameCall(exactKey(step)))

  const judge = (step: Step, at: number): Omit<StepResult, 'step' | 'method'> => {
    const params = step.isRedacted && step.params ? comparer.marks.fill(step.params, {}) : step.params
    const { params: carried } = partners[at] && comparer.links.isEmpty ? step : comparer.carrier.carry(step, params)
    const expected = partners[at] ? '' : callKey(step.method, carried)
    const partner = partners[at] ?? takeSameCall(expected) ?? takeSameTool(looseKey(step))
    if (!partner) return { verdict: 'changed', reason: 'Only the first session has this call.' }
    const { tookMs } = partner
    const judged = uncompared(step, partner) ?? {
      ...comparer.judge(step, { ...partner, answer: folders.replyToTest(partner.answer), period }),
      tookMs,
    }
    if (partners[at] || partnersKey(partner) === expected) return judged
    if (
      (step.isRedacted || partner.isRedacted) &&
      comparer.marks.areOneRequest(carried, folders.toTest(partner.params))
    )
      return judged
    if (comparer.limit?.admits(step) === false)
      return { ...judged, verdict: 'changed', reason: 'It was called differently.' }
    const calls = `It was called differently: ${step.params?.slice(0, 300)} → ${partner.params?.slice(0, 300)}`
    return { ...judged, verdict: 'changed', reason: judged.reason ? `${judged.reason}\n${calls}` : calls }
  }
  const results: StepResult[] = []
  let pausedAt = performance.now()
  for (const [at, step] of before.steps.entries()) {
    results.push(compactResult({ step: step.number, method: step.method, name: step.name, ...judge(step, at) }))
    if (performance.now() - pausedAt < TURN_MS) continue
    await betweenBlocks(watch, at / before.steps.length)
    pausedAt = performance.now()
  }
  const { rest } = untaken
  for (const { method, name, number } of rest) {
    const reason = `Only the second session has this call, as its step ${number}.`
    results.push({ step: results.length + 1, method, name, verdict: 'changed', reason })
  }
  const unexamined = [before, after].flatMap(({ path, problems }) => problems.map((problem) => `${path}: ${problem}`))
  unexamined.unshift(...lossIn(after, after.steps.length - rest.length < before.steps.length))
  if (after.durationMs === 0 && notes.rules.some(({ rule }) => rule === 'budget'))
    unexamined.push(`${after.path} has no times, so no budget could be checked.`)
  const { errors, remarks, unexamined: untold } = await newErrorsIn(after, before, { signal: watch.signal })
  unexamined.push(...untold)
  const details = detailsOf(
    comparer,
    { ...after, greeting: folders.toTest(after.greeting), newErrors: errors, period },
    remarks,
  )
  const report = conclude(before.path, after.path, results, { ...details, unexamined })
  return { report, comparer, other: after.path }
}
