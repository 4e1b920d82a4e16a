/** Says of each step that still differs after Learn what the cause is, and what can be done. */
import type { Difference } from '@shared/diff/diff'
import { printPath } from '@shared/diff/path'
import type { Caveat, SessionNotes } from '@shared/replay'
import { Comparer } from '../compare'
import type { Run } from '../run'
import { changesBetween, cut, textOf } from '../words'

/** The words that are new, without those around them, which may hold a linked id. */
function gistOf({ path, before, after }: Difference): string {
  const text = textOf(before)
  const now = textOf(after)
  const words =
    text === undefined || now === undefined ? [] : changesBetween(text, now).map(({ other }) => cut(now, other))
  return [printPath(path), ...words].join('\0')
}

/** For each step that differs, the gist of each difference, by its path. */
function gistsIn({ answers, seenConnection, recording }: Run, notes: SessionNotes): Map<number, Map<string, string>> {
  const comparer = new Comparer(recording, notes, seenConnection.revision)
  for (const [number, seen] of answers) comparer.judge(recording.steps[number - 1]!, seen)
  return new Map(
    Array.from(comparer.comparisons, ([step, { differences }]) => [
      step,
      new Map(differences.map((found) => [printPath(found.path), gistOf(found)])),
    ]),
  )
}

/**
 * `changes` has the steps that differ in each of `runs`. `surprises` are the steps whose rules failed on the last run,
 * so that no run is left to try their new ones on.
 */
export function unstableIn(changes: number[][], surprises: number[], runs: Run[], notes: SessionNotes): Caveat[] {
  const counts = new Map(surprises.map((step) => [step, 0]))
  for (const step of changes.flat()) counts.set(step, (counts.get(step) ?? 0) + 1)
  if (counts.size === 0) return []
  const [last, ...others] = runs.map((run) => gistsIn(run, notes)).toReversed()
  const unsent = runs.at(-1)?.unsent[0]?.step
  const messageFor = (step: number, count: number): string => {
    if (count === 0) return 'It still varied in a new way in the last run, so its rules may not hold. Run Learn again.'
    if (count < changes.length)
      return `It differed in ${count} of ${changes.length} runs in a way that no rule can excuse, so it will fail now and then.`
    if (unsent !== undefined && unsent < step)
      return `It differs from the session in every run, perhaps because step ${unsent} was not sent. Settle that step, and run Learn again.`
    const [path] =
      [...(last?.get(step) ?? [])].find(([at, gist]) => others.some((run) => run.get(step)?.get(at) !== gist)) ?? []
    return path === undefined
      ? 'It differs from the session in every run, in a way that no rule excuses. If the server is right, accept the run.'
      : `It has another value at ${path} in each run, so accepting a run will not help. If that is an id which an earlier step gave, add the place to that step's link. Otherwise write a rule for it.`
  }
  const caveats = Array.from(counts, ([step, count]): Caveat => ({
    step,
    kind: 'unstable',
    message: messageFor(step, count),
  }))
  return caveats.sort((a, b) => a.step - b.step)
}
