import { existsSync } from 'node:fs'
import { UserError } from '@shared/errors'

/** The word `last` stands for the newest session, unless a file has that name. A check's trials come after its own session, and do not count. */
export async function sessionNamed(path: string): Promise<string> {
  if (path !== 'last' || existsSync(path)) return path
  const { listSessions } = await import('./library')
  const newest = (await listSessions()).find(({ problem, kind }) => problem === undefined && kind !== 'trial')
  if (!newest) throw new UserError('"last" means the newest session, and none has been recorded yet.')
  return newest.path
}
