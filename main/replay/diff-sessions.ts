import type { Watch } from '@shared/ipc/jobs'
import type { Period } from '@shared/diff/times'
import type { StepResult } from '@shared/replay'
import { callKey } from '../protocol/call-key'
import type { SessionSteps, Step } from '../session/step'
import { betweenBlocks } from '../util/watch'
import { append } from '../util/append'
import type { Baseline } from './baseline'
import { Comparer } from './compare'
import { conclude } from '../run/conclude'
import { detailsOf } from './connection'
import { newErrorsIn } from './errors'
import type { Judged } from './publish'

const TURN_MS = 20

/** Steps by a key, each handed out once and in order. */
function queues(
  steps: Step[],
  keyOf: (step: Step) => string,
): (key: string, isFree: (step: Step) => boolean) => Step | undefined {
  const byKey = new Map<string, Step[]>()
  for (const step of steps.toReversed()) append(byKey, keyOf(step), step)
  return (key, isFree) => {
    const queue = byKey.get(key) ?? []
    for (let step = queue.pop(); step; step = queue.pop()) if (isFree(step)) return step
    return undefined
  }
}

/** A notification has no answer, and a call that its client took back needs none. */
const isUnanswered = ({ outcome }: Step): boolean => outcome !== undefined && outcome !== 'cancelled'

/** Pairs calls that are alike, then calls of the same tool, and compares their answers as a replay would. */
export async function diffSessions(
  { recording: before, notes }: Baseline,
  after: SessionSteps,
  { isStrict, keepsAnswers, ...watch }: Watch & { isStrict?: boolean; keepsAnswers?: boolean } = {},
): Promise<Judged> {
  const comparer = new Comparer(before, notes, after.revision, keepsAnswers)
  // A session that was brought up to date has answers from long after its start.
  const period: Period = [Date.parse(after.header.startedAt), Date.now()]
  const exactKey = ({ method, params }: Step): string => callKey(method, params)
  const looseKey = ({ method, name }: Step): string => `${method} ${method.startsWith('resources/') ? '' : name}`
  const [alike, related] = [queues(after.steps, exactKey), queues(after.steps, looseKey)]
  const used = new Set<Step | undefined>()
  const isFree = (step: Step): boolean => !used.has(step)
  const partners = before.steps.map((step) => alike(exactKey(step), isFree))
  for (const partner of partners) used.add(partner)

  const judge = (step: Step, at: number): StepResult => {
    const base = { step: step.number, method: step.method, name: step.name }
    const expected = callKey(step.method, comparer.links.carry(step, step.params))
    const partner = partners[at] ?? alike(expected, isFree) ?? related(looseKey(step), isFree)
    used.add(partner)
    if (!partner) return { ...base, verdict: 'changed', reason: 'Only the first session has this call.' }
    if (!step.answer && !partner.answer)
      return {
        ...base,
        verdict: 'uncompared',
        reason: 'Neither session has an answer to it.',
        lacksBaseline: isUnanswered(step) || undefined,
      }
    const judged = { ...base, ...comparer.judge(step, { ...partner, period }), tookMs: partner.tookMs }
    if (partners[at] || exactKey(partner) === expected) return judged
    return {
      ...judged,
      verdict: 'changed',
      reason: `It was called differently: ${step.params?.slice(0, 300)} → ${partner.params?.slice(0, 300)}`,
    }
  }
  const results: StepResult[] = []
  let pausedAt = performance.now()
  for (const [at, step] of before.steps.entries()) {
    results.push(judge(step, at))
    if (performance.now() - pausedAt < TURN_MS) continue
    await betweenBlocks(watch, at / before.steps.length)
    pausedAt = performance.now()
  }
  for (const { method, name, number } of after.steps.filter(isFree)) {
    results.push({
      step: results.length + 1,
      method,
      name,
      verdict: 'changed',
      reason: `Only the second session has this call, as its step ${number}.`,
    })
  }
  const unexamined = [before, after].flatMap(({ path, problems }) => problems.map((problem) => `${path}: ${problem}`))
  const newErrors = await newErrorsIn(after.path, before.path, { signal: watch.signal })
  const details = detailsOf(comparer, { ...after, newErrors, period })
  const report = conclude(before.path, after.path, results, { ...details, unexamined, isStrict })
  return { report, comparer, other: after.path }
}
