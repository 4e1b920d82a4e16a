/** The sessions that the window lists: those in the data folder, and files that the user has opened from elsewhere. */
import { readdir, rm, stat } from 'node:fs/promises'
import { basename, dirname, resolve } from 'node:path'
import { z } from 'zod'
import { codeOf, messageOf, UserError } from '@shared/errors'
import { textIn } from '@shared/json/bytes'
import { member, stringAt } from '@shared/json/text'
import { META } from '@shared/meta'
import type { SessionSummary } from '@shared/sessions'
import { dataPath } from '../util/paths'
import { storedFile, type StoredFile } from '../util/stored-file'
import { fileOf } from './log-address'
import { notesPath, peekAtNotes } from './notes'
import { readSessionHeader, SessionReader } from './reader'

const openedSchema = z.looseObject({ paths: z.array(z.string()).default(() => []) })
const opened = (): StoredFile<{ paths: string[] }> => storedFile(dataPath('opened.json'), openedSchema)

const isInLibrary = (path: string): boolean => dirname(resolve(path)) === dataPath('sessions')

const summaries = new Map<string, { stamp: string; summary: SessionSummary }>()

/** What the client calls itself in the first block of a session. */
function clientNameIn(path: string): string | undefined {
  using reader = new SessionReader(path)
  let name: string | undefined
  reader.readOn((line) => {
    if (name !== undefined || line.kind !== 'frame' || line.from !== 'client') return
    const params = member(textIn(line.bytes), 'params')
    name = stringAt(member(params, 'clientInfo') ?? member(params, '_meta', `${META}clientInfo`), 'name')?.slice(0, 100)
  })
  return name
}

export async function summarize(path: string): Promise<SessionSummary> {
  const [file, notesFile] = await Promise.all(
    [fileOf(path), notesPath(path)].map((each) => stat(each).catch(() => undefined)),
  )
  const stamp = `${file?.ino} ${notesFile?.mtimeMs}`
  const size = file?.size ?? 0
  const changedAt = file?.mtimeMs
  const cached = summaries.get(path)
  if (cached?.stamp === stamp) return { ...cached.summary, size, changedAt }

  const isOwn = isInLibrary(path)
  const summary: SessionSummary = {
    path,
    name: basename(path, '.jsonl'),
    startedAt: changedAt ?? 0,
    changedAt,
    size,
    isOwn,
    hasNotes: notesFile !== undefined,
  }
  try {
    const { startedAt, server, kind, replayOf, host: namedHost } = readSessionHeader(path)
    const host = namedHost ?? (kind === 'tap' ? clientNameIn(path) : undefined)
    const { name } = await peekAtNotes(path)
    if (isOwn) summary.name = [host, server.name].filter(Boolean).join(' → ')
    else if (fileOf(path) !== path) summary.name = `${server.name} in ${basename(fileOf(path))}`
    summary.name = name ?? summary.name
    summary.startedAt = Date.parse(startedAt)
    Object.assign(summary, { isNamed: name !== undefined, server, kind, host, replayOf })
    // A tap's client may not have said its name yet.
    if (kind !== 'tap' || host !== undefined) summaries.set(path, { stamp, summary })
  } catch (error) {
    summary.problem = messageOf(error)
  }
  return summary
}

export async function ownSessions(): Promise<string[]> {
  const names = await readdir(dataPath('sessions')).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return []
    throw new UserError(`Cannot read ${dataPath('sessions')}: ${messageOf(error)}`)
  })
  return names.filter((name) => name.endsWith('.jsonl')).map((name) => dataPath('sessions', name))
}

/** Newest first. */
export async function listSessions(): Promise<SessionSummary[]> {
  // The window must work on without its folder. The recorder says what is wrong with that.
  const own = await ownSessions().catch(() => [])
  const listed: SessionSummary[] = []
  for (const path of new Set([...own, ...(await opened().read()).paths])) listed.push(await summarize(path))
  return listed.sort((a, b) => b.startedAt - a.startedAt)
}

export async function rememberOpened(path: string): Promise<void> {
  if (isInLibrary(path)) return
  await opened().update((content) => {
    if (!content.paths.includes(path)) content.paths.push(path)
  })
}

/** A file of the user's own is only taken off the list. */
export async function removeSession(path: string): Promise<void> {
  if (isInLibrary(path)) await Promise.all([path, notesPath(path)].map((file) => rm(file, { force: true })))
  else
    await opened().update((content) => {
      content.paths = content.paths.filter((other) => other !== path)
    })
}
