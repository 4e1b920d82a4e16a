/** Learn: runs a session until it is known what varies, and where each new id has to go. */
import { setTimeout as sleep } from 'node:timers/promises'
import { canonical } from '@shared/diff/diff'
import { parseJson } from '@shared/json/value'
import { LEARN_RUNS, type Learned, type Rule, type SessionNotes } from '@shared/replay'
import type { Server } from '@shared/server'
import type { Redactor } from '../../redact/redactor'
import { startSession } from '../../session/start'
import type { Baseline } from '../baseline'
import { Comparer } from '../compare'
import { judgeConnection } from '../connection'
import { requireWhole, Run, type RunOptions } from '../run'
import { passesStale } from './damage'
import { explainOffers } from './explain'
import { Guesses, unsentIn } from './guesses'
import type { Offer } from './proposal'
import { proposeRules } from './propose'
import { learnedWithoutSecrets, offersWithoutSecrets, redactorAfter } from './secrets'
import { unstableIn } from './unstable'

/** Two runs may agree by chance, so what they leave unexplained is looked at in up to this many. */
const MOST_SAMPLES = 4
const SECOND_MS = 1000

/** The rules that some runs have led to. */
interface Draft {
  offers: Offer[]
  notes: SessionNotes
  /** For each of those runs, the steps that differ under them. */
  changes: number[][]
}

const identityOf = (rule: Rule): string => canonical(parseJson(JSON.stringify({ ...rule, note: undefined })))

/** The rules that are already there apply, so only new ones are proposed. The last run is one that they were not made from. */
export async function learnRules(
  { recording, notes }: Baseline,
  server: Server,
  options: RunOptions,
): Promise<Learned> {
  const guesses = new Guesses()
  const known = new Set(notes.rules.map(identityOf))
  const draftFrom = (samples: Run[], redactor: Redactor): Draft => {
    const proposed = [...proposeRules(recording, samples, guesses.candidates), ...guesses.offers]
    const offers = offersWithoutSecrets(proposed, recording, redactor).filter(
      ({ rule }) => !known.has(identityOf(rule)),
    )
    const all = { ...notes, learned: true, rules: [...notes.rules, ...offers.map(({ rule }) => rule)] }
    return { offers, notes: all, changes: samples.map((sample) => changedIn(sample, all)) }
  }
  let samples: Run[] = []
  let onTrial: Draft | undefined
  let firstEndedAt = 0
  for (let runs = 1; ; runs++) {
    guesses.beginRun()
    const session = startSession(server, { kind: 'replay', replayOf: recording.path })
    const own = { ...options, keepsAnswers: true, carrier: guesses }
    const run = new Run(recording, { ...notes, learned: true }, server, session, own)
    await run.start()
    requireWhole(run, 'Learning')
    // Runs that sent different requests say nothing about what varies by itself.
    const isAlike = guesses.isAsBefore && String(unsentIn(run).unsent) === String(unsentIn(samples[0] ?? run).unsent)
    const isLast = runs === LEARN_RUNS.most
    const isUnsettled = guesses.review() && runs < LEARN_RUNS.most - 2
    samples = isAlike || isLast ? [...samples, run] : [run]
    if (samples.length === 1) firstEndedAt = Date.now()

    const tried = onTrial && samples.length > 1 && !isUnsettled ? onTrial : undefined
    const failed = tried ? changedIn(run, tried.notes) : []
    const surprises = failed.filter((step) => !tried?.changes.flat().includes(step))
    const holds = tried !== undefined && surprises.length === 0
    if (holds || isLast) {
      const redactor = await redactorAfter(run)
      const {
        offers,
        changes,
        notes: all,
      } = holds ? { ...tried, changes: [...tried.changes, failed] } : draftFrom(samples, redactor)
      const { explanations, caveats } = await explainOffers(offers, run, redactor)
      const unstable = unstableIn(changes, surprises, samples, all)
      const learned = {
        rules: offers.map(({ rule }) => rule),
        explanations,
        caveats: [...unstable, ...caveats, ...passesStale(run, samples.at(-2), all)].sort((a, b) => a.step - b.step),
        runs,
        changed: unstable.map(({ step }) => step),
        unlinked: guesses.unlinked,
        ...unsentIn(run),
      }
      return learnedWithoutSecrets(learned, recording, redactor)
    }
    const draft = samples.length > 1 && !isUnsettled ? draftFrom(samples, await redactorAfter(run)) : undefined
    onTrial = draft && (samples.length >= runsWantedFor(draft) || runs === LEARN_RUNS.most - 1) ? draft : undefined
    // A clock that counts whole seconds shows itself only once one has passed.
    if (!isUnsettled) await sleep(Math.max(0, firstEndedAt + SECOND_MS - Date.now()))
  }
}

const runsWantedFor = ({ offers, changes }: Draft): number =>
  offers.reduce((most, { runs = 0 }) => Math.max(most, runs), changes.flat().length > 0 ? MOST_SAMPLES : 0)

/** The steps of a run that still differ under these rules. */
function changedIn({ answers, seenConnection, recording }: Run, notes: SessionNotes): number[] {
  const comparer = new Comparer(recording, notes, seenConnection.revision)
  const changed: number[] = []
  for (const [number, seen] of answers)
    if (comparer.judge(recording.steps[number - 1]!, seen).verdict !== 'same') changed.push(number)
  const { result } = judgeConnection(comparer, seenConnection)
  return result.verdict === 'same' ? changed : [result.step, ...changed]
}
