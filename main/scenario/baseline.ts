/** The two ways in which a session is brought up to date: learning rules, and accepting a run. */
import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '@shared/errors'
import type { Report, Rule, SessionNotes } from '@shared/replay'
import type { Server } from '@shared/server'
import { redactorForReplay } from '../redact/for-replay'
import { redactedBytes } from '../redact/redacted-copy'
import { startSession } from '../session/start'
import type { SessionSteps } from '../session/step'
import { readSteps } from '../session/steps'
import { writeWholeFile } from '../util/write-file'
import { proposeRules } from './learn'
import { Run, type RunOptions } from './run'

function requireWhole(run: Run, { problems, steps }: Report, purpose: string): void {
  if (run.isWhole) return
  const failed = steps.find(({ verdict }) => verdict === 'failed')
  const cause = failed ? `step ${failed.step} failed: ${failed.reason}` : (problems[0] ?? 'only some steps were run.')
  throw new UserError(`${purpose} needs a whole run, and this one is partial: ${cause}`)
}

/** Runs the session twice. The rules that are already there apply, so only new ones are proposed. */
export async function learnRules(
  recording: SessionSteps,
  notes: SessionNotes,
  server: Server,
  options: RunOptions,
): Promise<Rule[]> {
  // A clock that counts whole seconds shows itself only once one has passed.
  if (Date.now() - Date.parse(recording.header.startedAt) < recording.durationMs + 1000) await sleep(1000)
  const first = new Run(recording, notes, server, startSession(server, { kind: 'replay' }), options)
  requireWhole(first, await first.start(), 'Learning')
  const second = new Run(
    await readSteps(first.session.path, options),
    notes,
    server,
    startSession(server, { kind: 'replay' }),
    options,
  )
  requireWhole(second, await second.start(), 'Learning')
  return proposeRules(recording, first.comparer?.sides ?? new Map(), second.comparer?.sides ?? new Map())
}

/** Swaps the run in for its session, in one rename. Known secrets stay out, since a session gets committed. */
export async function acceptRun(run: Run, report: Report): Promise<void> {
  requireWhole(run, report, 'Accepting')
  if (report.counts.same + report.counts.changed + report.counts.uncompared === 0)
    throw new UserError('This run made no calls, so it cannot be accepted.')
  if (run.session.trouble)
    throw new UserError(`This run is not wholly on disk, so it cannot be accepted. ${run.session.trouble}`)
  const { secrets } = run.session.masker
  const redactor = await redactorForReplay({ baseline: run.recording.path, run: run.session.path, secrets })
  await writeWholeFile(run.recording.path, redactedBytes(run.session.path, redactor))
}
