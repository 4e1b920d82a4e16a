import { existsSync } from 'node:fs'
import { UserError } from '@shared/errors'

/** The word `last` stands for the newest session, unless a file has that name. */
export async function sessionNamed(path: string): Promise<string> {
  if (path !== 'last' || existsSync(path)) return path
  const { listSessions } = await import('./library')
  const newest = (await listSessions()).find(({ problem }) => problem === undefined)
  if (!newest) throw new UserError('"last" means the newest session, and none has been recorded yet.')
  return newest.path
}
