/** Learn: runs a session until it is known what varies, and where each new id has to go. */
import { setTimeout as sleep } from 'node:timers/promises'
import { canonical } from '@shared/diff/diff'
import { parseJson } from '@shared/json/value'
import type { Learned, Rule, SessionNotes } from '@shared/replay'
import type { Server } from '@shared/server'
import { startSession } from '../../session/start'
import type { Baseline } from '../baseline'
import { Comparer } from '../compare'
import { judgeConnection } from '../connection'
import { requireWhole, Run, type RunOptions } from '../run'
import { Guesses } from './guesses'
import { proposeRules } from './propose'

const MOST_RUNS = 8
/** Two runs may agree by chance, so what they leave unexplained is looked at in up to this many. */
const MOST_SAMPLES = 4
const SECOND_MS = 1000

const identityOf = (rule: Rule): string => canonical(parseJson(JSON.stringify({ ...rule, note: undefined })))

/** The rules that are already there apply, so only new ones are proposed. */
export async function learnRules(
  { recording, notes }: Baseline,
  server: Server,
  options: RunOptions,
): Promise<Learned> {
  const guesses = new Guesses(recording, notes.rules)
  const known = new Set(notes.rules.map(identityOf))
  let samples: Run[] = []
  let firstEndedAt = 0
  for (let runs = 1; ; runs++) {
    guesses.beginRun()
    const session = startSession(server, { kind: 'replay', replayOf: recording.path })
    const own = { ...options, keepsAnswers: true, carrier: guesses }
    const run = new Run(recording, { ...notes, learned: true }, server, session, own)
    await run.start()
    requireWhole(run, 'Learning')
    // Runs that sent different requests say nothing about what varies by itself.
    const now = guesses.carried.at(-1)
    const before = guesses.carried.at(-2)
    const isAlike = now?.size === before?.size && [...(now ?? [])].every((use) => before?.has(use))
    samples = isAlike || runs === MOST_RUNS ? [...samples, run] : [run]
    if (samples.length === 1) firstEndedAt = Date.now()

    const isUnsettled = guesses.review() && runs < MOST_RUNS - 2
    if (samples.length > 1 && !isUnsettled) {
      const rules = proposeRules(recording, samples, guesses.candidates).filter((rule) => !known.has(identityOf(rule)))
      const all = { ...notes, learned: true, rules: [...notes.rules, ...rules] }
      const changed = [...new Set(samples.flatMap((sample) => changedIn(sample, all)))]
      if (changed.length === 0 || samples.length === MOST_SAMPLES || runs === MOST_RUNS)
        return {
          rules,
          explanations: [],
          caveats: [],
          runs,
          changed: changed.sort((a, b) => a - b),
          unlinked: guesses.unlinked,
          questions: [],
          unsent: [],
        }
    }
    // A clock that counts whole seconds shows itself only once one has passed.
    if (!isUnsettled) await sleep(Math.max(0, firstEndedAt + SECOND_MS - Date.now()))
  }
}

/** The steps of a run that still differ under these rules. */
function changedIn({ answers, seenConnection, recording }: Run, notes: SessionNotes): number[] {
  const comparer = new Comparer(recording, notes, seenConnection.revision)
  const changed: number[] = []
  for (const [number, seen] of answers)
    if (comparer.judge(recording.steps[number - 1]!, seen).verdict !== 'same') changed.push(number)
  const { result } = judgeConnection(comparer, seenConnection)
  return result.verdict === 'same' ? changed : [result.step, ...changed]
}
