import type { Watch } from '@shared/ipc/jobs'
import type { SessionNotes } from '@shared/replay'
import { readNotes } from '../session/notes'
import type { SessionSteps } from '../session/step'
import { readSteps } from '../session/steps'

/** A session, and the rules beside it: what a run is held against. */
export interface Baseline {
  recording: SessionSteps
  notes: SessionNotes
}

/** `notifications` has them compared, whatever the rules file says. */
export async function readBaseline(
  path: string,
  { notifications, signal, onProgress }: Watch & { notifications?: boolean } = {},
): Promise<Baseline> {
  const notes = await readNotes(path)
  notes.notifications ||= notifications
  return { notes, recording: await readSteps(path, { signal, onProgress, withNotifications: notes.notifications }) }
}
