/** Importing a host's own config also says what that host will trip over, as far as the file shows it. */
import { HOSTS } from '@shared/hosts'
import type { ImportResult } from '@shared/import'
import type { Server } from '@shared/server'
import { hostOfConfig, type Obstacle } from '@shared/trials'
import { importFile } from '../import'
import { PROFILES } from './index'
import type { Profile } from './profile'
import { entryObstacles, fileObstacles } from './reading'
import { commandOffPath, folderObstacle, folderOf, homeObstacles, relativePaths } from './starting'
import { entryOf, readWritten, type WrittenFile } from './written'

export async function importWithWarnings(path: string): Promise<ImportResult> {
  const result = await importFile(path)
  if ('fault' in result || result.servers.length === 0) return result
  const source = result.servers[0]?.readings[0].server.source
  const host = hostOfConfig(source?.path)
  const profile = host && PROFILES[host]
  const file = profile && (await readWritten(path))
  if (!file) return result

  const warningOf = ({ cause, fix }: Obstacle): string => `In ${HOSTS[host]}: ${cause} ${fix}`
  result.warnings.push(...fileObstacles(file, profile).map(warningOf))
  for (const { readings, warnings } of result.servers)
    warnings.push(...(await obstaclesTo(readings[0].server, file, profile)).map(warningOf))
  return result
}

async function obstaclesTo(server: Server, file: WrittenFile, profile: Profile): Promise<Obstacle[]> {
  const entry = server.disabled ? undefined : entryOf(file, server, profile)
  if (!entry) return []
  const found = entryObstacles(entry, profile)
  if (entry.server.transport !== 'stdio' || server.transport !== 'stdio') return found
  found.push(...homeObstacles(entry.server, profile))
  const offPath = await commandOffPath(entry.server, profile)
  if (offPath) found.push(offPath.obstacle)
  // Under any other host a path may be right from the project, where its file is yet to be built.
  const folder = folderOf(server, profile, true)
  if (profile.folder.start === 'root' && relativePaths(server, folder).length > 0)
    found.push(folderObstacle(server, folder, profile))
  return found
}
