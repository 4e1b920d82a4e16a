/** What the checks remember of a server: its muted checks, and its tools as they were last seen. */
import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'
import { z } from 'zod'
import { describeTarget } from '@shared/command-line'
import { messageOf } from '@shared/errors'
import { type JsonText, stringAt } from '@shared/json/text'
import type { Server } from '@shared/server'
import type { Connection } from '../client/connection'
import { workingFolder } from '../transport/launch'
import { dataPath } from '../util/paths'
import { storedFile, type StoredFile } from '../util/stored-file'

const mutesSchema = z.looseObject({
  muted: z.array(z.object({ server: z.string(), rule: z.string() })).default(() => []),
})
const mutes = (): StoredFile<z.infer<typeof mutesSchema>> => storedFile(dataPath('checks.json'), mutesSchema)

export async function mutedChecks(): Promise<(server: string) => string[]> {
  const { muted } = await mutes().read()
  return (name) => muted.filter(({ server }) => server === name).map(({ rule }) => rule)
}

export function muteCheck(server: string, rule: string, isMuted: boolean): Promise<void> {
  return mutes().update((content) => {
    content.muted = content.muted.filter((other) => other.server !== server || other.rule !== rule)
    if (isMuted) content.muted.push({ server, rule })
  })
}

const seenSchema = z.looseObject({ tools: z.array(z.string()).default(() => []) })

/** "python server.py" is another server in each folder. */
function projectOf(server: Server): string {
  if (server.transport !== 'stdio') return ''
  const folder = workingFolder(server)
  const isLocalFile = (word: string): boolean =>
    !isAbsolute(word) && /\.\w{1,4}$/.test(word) && existsSync(join(folder, word))
  return [server.command, ...(server.args ?? [])].some(isLocalFile) ? ` in ${folder}` : ''
}

/** Writes the old definition of each changed tool into the session, where the check finds it, and remembers the new. */
export async function compareWithLastSeen({ server, session }: Connection, tools: JsonText[]): Promise<void> {
  const key = createHash('sha256')
    .update(`${server.name} ${describeTarget(server)}${projectOf(server)}`)
    .digest('hex')
    .slice(0, 24)
  const file = storedFile(dataPath('seen', `${key}.json`), seenSchema)
  const byName = (definitions: JsonText[]): Map<string, JsonText> =>
    new Map(definitions.map((json) => [stringAt(json, 'name') ?? '', json]))
  const before = byName((await file.read()).tools)
  const now = byName(tools)
  const differing = [...now].filter(([name, json]) => before.get(name) !== json)
  for (const [tool] of differing)
    if (before.has(tool)) session.event({ event: 'seen-before', tool, definition: before.get(tool)! })
  if (differing.length === 0) return
  try {
    await file.update((content) => {
      content.tools = [...new Map([...before, ...now]).values()]
    })
  } catch (error) {
    session.event({
      event: 'note',
      message: `The tools are not remembered for the next connection. ${messageOf(error)}`,
    })
  }
}
