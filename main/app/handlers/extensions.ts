import { z } from 'zod'
import { UserError } from '@shared/errors'
import type { Skill } from '@shared/skills'
import type { Connection } from '../../client/connection'
import { listSkills } from '../../skills/entries'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'

const text = z.string()
const skillFiles = (): Promise<typeof import('../../skills/files')> => import('../../skills/files')

export function serveExtensions({ connections, viewer }: Workspace): void {
  /** A file is checked against the entry that the user has seen. */
  const listed = new WeakMap<Connection, Skill[]>()
  function skillAt(serverId: string, uri: string): [Connection, Skill] {
    const { connection } = connections.connected(serverId)
    const skill = listed.get(connection)?.find((one) => one.uri === uri)
    if (!skill) throw new UserError('The server does not list this skill any more.')
    return [connection, skill]
  }

  handle('skills.list', [text], async (serverId) => {
    const { connection } = connections.connected(serverId)
    const { skills, problem } = await listSkills(connection)
    listed.set(connection, skills)
    return { skills, problem }
  })
  handle('skills.read', [text, text, text], async (serverId, uri, path) => {
    const [connection, skill] = skillAt(serverId, uri)
    const file = skill.files.find((one) => one.path === path)
    if (!file) throw new UserError(`${skill.name} has no file ${path}.`)
    const { result, verdict, reason } = await (await skillFiles()).readSkillFile(connection, skill, file)
    const content = result === undefined ? undefined : await viewer.ask('present', ['result', result])
    return { path, verdict, reason, content }
  })
  handle('skills.verify', [text, text], async (serverId, uri) =>
    (await skillFiles()).verifySkill(...skillAt(serverId, uri)),
  )
  handle('registry.search', [text, text, text.optional()], async (...given) =>
    (await import('../../registry/registry')).searchRegistry(...given),
  )
}
