/** Changes to scenario files. One that would leave a usable file unusable is refused. */
import { isUtf8 } from 'node:buffer'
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

/** The text in the encoding that the file has, with its byte order mark. */
function encodedLike(old: Buffer, text: string, path: string): Buffer {
  const start = old.toString('hex', 0, 2)
  if (start === 'fffe') return Buffer.from(BOM + text, 'utf16le')
  if (start === 'feff') return Buffer.from(BOM + text, 'utf16le').swap16()
  if (!isUtf8(old))
    throw new UserError(`${path} is not UTF-8, so a change would damage its text. Save it as UTF-8 first.`)
  return Buffer.from(old.toString('utf8', 0, 3).startsWith(BOM) ? BOM + text : text)
}

/**
 * `before` is the text that the change was made from. A variable that is used before it is saved does not count as a
 * break, since putting steps in order passes through that. Resolves with the new text.
 */
export async function rewrite(
  path: string,
  before: string | undefined,
  change: (text: string) => string,
  mayBreak = false,
): Promise<string> {
  const hasChanged = new UserError(`${path} has changed since it was shown. Look at it again first.`)
  const now = await readTextFile(path)
  if (before !== undefined && before !== now) throw hasChanged
  const text = change(now)
  if (!mayBreak) await readScenario(path, [], text, undefined, () => {})
  const bytes = encodedLike(await readFile(path), text, path)
  // The check above may have read large files of rows, which leaves an editor time to save.
  if ((await readTextFile(path)) !== now) throw hasChanged
  await writeWholeFile(path, bytes)
  return text
}

/** Settings that decide how a server is started or reached, and that a scenario has no key for. */
const SAVED_ONLY = ['sandbox', 'envFile', 'environment', 'oauth', 'tls', 'proxy', 'headersHelper', 'client', 'roots']

function savedOnlySettings(server: Server): string[] {
  const isSet = (key: string, value: unknown): boolean =>
    key === 'sandbox' ? value !== undefined : Object.values(value ?? {}).some((part) => part !== undefined)
  return Object.entries(server).flatMap(([key, value]) => (SAVED_ONLY.includes(key) && isSet(key, value) ? key : []))
}

/**
 * A server as a file in this project names it, so that the file runs on another machine too. One that a file cannot
 * describe is named as the saved server, since it would otherwise run without its sandbox or its sign-in.
 */
function serverEntry(server: Server, path: string, project: string): Json {
  const isInside = (other: string): boolean =>
    isAbsolute(other) && !relative(project, other).startsWith('..') && !isAbsolute(relative(project, other))
  const from = (other: string): string => relative(dirname(path), other).split(sep).join('/') || '.'
  const { source, name, protocol } = server
  const savedOnly = savedOnlySettings(server)
  if (source && isInside(source.path) && !savedOnly.includes('sandbox'))
    return objectOf({ name: source.name, config: from(source.path), protocol })
  if (savedOnly.length > 0) return name
  const named = (texts: Record<string, string> = {}): Json | undefined =>
    Object.keys(texts).length > 0 ? new Map(Object.entries(texts)) : undefined
  if (server.transport !== 'stdio') return objectOf({ name, url: server.url, headers: named(server.headers), protocol })
  const { command, args, env } = server
  const cwd = server.cwd && isInside(server.cwd) ? from(server.cwd) : server.cwd
  return objectOf({ name, command, args: args?.length ? args : undefined, env: named(env), cwd, protocol })
}

interface NewScenario {
  project: string
  server?: Server
  name?: string
  comments?: string[]
  /** Other keys above the steps. */
  head?: JsonObject
}

/** `server` is one that the user has saved, and so has agreed to. */
export async function createScenario(
  path: string,
  steps: JsonObject[],
  { project, server, name, comments, head: more = new Map() }: NewScenario,
): Promise<void> {
  if (existsSync(path)) throw new UserError(`${path} is there already. Choose another name.`)
  const head = objectOf({ name, server: server && serverEntry(server, resolve(path), project) })
  const text = scenarioText(new Map([...head, ...more]), steps, comments)
  const file = await readScenario(path, [], text, undefined, () => {})
  await writeWholeFile(path, text, { folderMode: 0o777 })
  const own = await serverOfFile(file).catch(() => undefined)
  // A config may have been changed since its server was saved.
  if (own && !own.isAgreed && server && describeTarget(own.server) === describeTarget(server)) await agreeTo(own.server)
}
