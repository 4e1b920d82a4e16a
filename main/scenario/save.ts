/** Changes to scenario files. One that would leave a usable file unusable is refused. */
import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path'
import { describeTarget } from '@shared/command-line'
import { UserError } from '@shared/errors'
import type { Json, JsonObject } from '@shared/json/value'
import type { Server } from '@shared/server'
import { readTextFile } from '../util/text-file'
import { writeWholeFile } from '../util/write-file'
import { readScenario } from './file/read'
import { objectOf, scenarioText } from '../run/scenario-text'
import { agreeTo } from '../run/agreements'
import { serverOfFile } from './server-of-file'

const BOM = '\ufeff'

/** `before` is the text that the change was made from. */
export async function rewrite(
  path: string,
  before: string | undefined,
  change: (text: string) => string,
  mayBreak = false,
): Promise<void> {
  const now = await readTextFile(path)
  if (before !== undefined && before !== now)
    throw new UserError(`${path} has changed since it was shown. Look at it again first.`)
  const text = change(now)
  if (!mayBreak) await readScenario(path, [], text)
  await writeWholeFile(path, ((await readFile(path, 'utf8')).startsWith(BOM) ? BOM : '') + text)
}

/** A server as a file in this project names it, so that the file runs on another machine too. */
function serverEntry(server: Server, path: string, project: string): Json {
  const isInside = (other: string): boolean =>
    isAbsolute(other) && !relative(project, other).startsWith('..') && !isAbsolute(relative(project, other))
  const from = (other: string): string => relative(dirname(path), other).split(sep).join('/') || '.'
  const { source, name } = server
  if (source && isInside(source.path)) return objectOf({ name: source.name, config: from(source.path) })
  const named = (texts: Record<string, string> = {}): Json | undefined =>
    Object.keys(texts).length > 0 ? new Map(Object.entries(texts)) : undefined
  if (server.transport !== 'stdio') return objectOf({ name, url: server.url, headers: named(server.headers) })
  const { command, args, env } = server
  const cwd = server.cwd && isInside(server.cwd) ? from(server.cwd) : server.cwd
  return objectOf({ name, command, args: args?.length ? args : undefined, env: named(env), cwd })
}

/** `server` is one that the user has saved, and so has agreed to. */
export async function createScenario(
  path: string,
  steps: JsonObject[],
  { project, server, name, comments }: { project: string; server?: Server; name?: string; comments?: string[] },
): Promise<void> {
  if (existsSync(path)) throw new UserError(`${path} is there already. Choose another name.`)
  const head = objectOf({ name, server: server && serverEntry(server, resolve(path), project) })
  const text = scenarioText(head, steps, comments)
  const file = await readScenario(path, [], text)
  await writeWholeFile(path, text, { folderMode: 0o777 })
  const own = await serverOfFile(file).catch(() => undefined)
  // A config may have been changed since its server was saved.
  if (own && server && describeTarget(own.server) === describeTarget(server)) await agreeTo(own.server)
}
