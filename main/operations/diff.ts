import { z } from 'zod'
import type { Report } from '@shared/replay'
import { type Baseline, readBaseline } from '../replay/baseline'
import { diffSessions } from '../replay/diff-sessions'
import { type Judged, publish } from '../replay/publish'
import { notesPath } from '../session/notes'
import type { SessionSteps } from '../session/step'
import { readSteps } from '../session/steps'
import { partOf } from '../util/watch'
import type { Context } from './context'
import { notifications, sessionPath, strict } from './fields'
import { operation } from './operation'
import { foldersFor, surroundings } from './surroundings'

export interface DiffHooks {
  /** Told all that is needed to show each difference in its place, and to judge again under other rules. */
  onJudged?(judged: Judged, baseline: Baseline, after: SessionSteps): void
}

export const diff = operation({
  name: 'diff',
  summary: 'Compare the answers of two sessions, under the rules beside the first.',
  input: z.strictObject({
    before: sessionPath,
    after: sessionPath,
    strict,
    notifications,
    folders: surroundings.folders,
  }),
  async run(input, context: Context & DiffHooks): Promise<Report> {
    const baseline = await readBaseline(input.before, { ...partOf(context, 0, 3), notifications: input.notifications })
    const withNotifications = baseline.notes.notifications
    const after = await readSteps(input.after, { ...partOf(context, 1, 3), withNotifications })
    const judged = await diffSessions(baseline, after, {
      ...partOf(context, 2, 3),
      folders: await foldersFor(notesPath(input.before), baseline.notes, input),
      keepsAnswers: context.onJudged !== undefined,
    })
    context.onJudged?.(judged, baseline, after)
    return context.showsSecrets ? judged.report : publish(judged)
  },
})
