import { compileFilter } from '@shared/filter/compile'
import type { Watch } from '@shared/ipc/jobs'
import { SessionIndex } from '../session/session-index'

/** Indexes a whole session. The checks are loaded and run only when the filter asks what they have flagged. */
export async function indexForFilter(path: string, query: string, watch?: Watch): Promise<SessionIndex> {
  const { needsChecks } = compileFilter(query)
  const index = new SessionIndex(path)
  try {
    if (needsChecks) await (await import('./check-session')).attachChecks(index)
    return await index.readAll(watch)
  } catch (error) {
    index.reader.close()
    throw error
  }
}
