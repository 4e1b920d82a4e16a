/** A host may keep, in a file beside a project's config, a list of the servers there that it must not start. */
import { basename, dirname, join } from 'node:path'
import { asArray, asObject } from '@shared/json/value'
import type { Obstacle } from '@shared/trials'
import type { Profile } from './profile'
import { obstacleFrom } from './reading'
import { readWritten } from './written'

export async function switchedOffBeside(configPath: string, name: string, { file }: Profile): Promise<Obstacle[]> {
  const { disabledIn } = file
  if (!disabledIn || basename(configPath) !== disabledIn.config) return []
  const obstacles: Obstacle[] = []
  for (const relative of disabledIn.files) {
    const path = join(dirname(configPath), relative)
    const settings = await readWritten(path)
    if (!settings || !asArray(asObject(settings.root).get(disabledIn.key)).includes(name)) continue
    const cause = `${path} lists the server under "${disabledIn.key}", so the host does not start it.`
    obstacles.push(obstacleFrom(file, 'host-config', { name: 'switched-off', cause, fix: 'Take it out of that list.' }))
  }
  return obstacles
}
