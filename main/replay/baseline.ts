/** The two ways in which a recording is brought up to date: learning rules, and accepting a run. */
import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '@shared/errors'
import type { Report, Rule, SessionNotes } from '@shared/replay'
import type { Server } from '@shared/server'
import { startSession } from '../log/start'
import { exportSession } from '../share/export'
import { proposeRules } from './learn'
import { readRecording } from './recording'
import { Run, type RunOptions } from './run'
import type { Recording } from './step'

function requireWhole(run: Run, { problems, steps }: Report, purpose: string): void {
  if (run.isWhole) return
  const failed = steps.find(({ verdict }) => verdict === 'failed')
  const cause = failed ? `step ${failed.step} failed: ${failed.reason}` : (problems[0] ?? 'only some steps were run.')
  throw new UserError(`${purpose} needs a whole run, and this one is partial: ${cause}`)
}

/** Runs the session twice. The rules that are already there apply, so only new ones are proposed. */
export async function learnRules(
  recording: Recording,
  notes: SessionNotes,
  server: Server,
  options: RunOptions,
): Promise<Rule[]> {
  // A clock that counts whole seconds shows itself only once one has passed.
  if (Date.now() - Date.parse(recording.header.startedAt) < recording.durationMs + 1000) await sleep(1000)
  const first = new Run(recording, notes, server, startSession(server, { kind: 'replay' }), options)
  requireWhole(first, await first.start(), 'Learning')
  const second = new Run(
    await readRecording(first.log.path, options),
    notes,
    server,
    startSession(server, { kind: 'replay' }),
    options,
  )
  requireWhole(second, await second.start(), 'Learning')
  return proposeRules(recording, first.comparer?.sides ?? new Map(), second.comparer?.sides ?? new Map())
}

/** Swaps the run in for its recording, in one rename. Known secrets stay out, since a recording gets committed. */
export async function acceptRun(run: Run, report: Report): Promise<void> {
  requireWhole(run, report, 'Accepting')
  if (report.counts.same + report.counts.changed + report.counts.uncompared === 0)
    throw new UserError('This run made no calls, so it cannot be accepted.')
  if (run.log.trouble)
    throw new UserError(`This run is not wholly on disk, so it cannot be accepted. ${run.log.trouble}`)
  const wasRedacted = run.recording.steps.some(({ isRedacted }) => isRedacted)
  await exportSession(run.log.path, run.recording.path, {
    secrets: run.log.masker.secrets,
    tokens: wasRedacted,
    paths: [],
  })
}
