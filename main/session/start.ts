import { closeSync, mkdirSync, mkdtempSync, openSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { messageOf, UserError } from '@shared/errors'
import type { Server } from '@shared/server'
import { canWriteIn, dataPath } from '../util/paths'
import { isDiskFull } from '../util/write-file'
import { isBeingRecorded } from './being-recorded'
import { headerAtStart } from './file-ends'
import { SessionWriter, type WriterOptions } from './writer'

let temporaryFolder: string | undefined

/** A check or a replay reads its own session, so where the data folder is read-only, a temporary one stands in. */
function sessionsFolder(): string {
  const own = dataPath('sessions')
  try {
    if (canWriteIn(own)) return own
    temporaryFolder ??= mkdtempSync(join(tmpdir(), 'wirescope-sessions-'))
    return temporaryFolder
  } catch {
    // The writer will say what is wrong.
    return own
  }
}

/** What to tell the user of a session that is in the temporary folder. */
export const remarkOnPlace = (path: string): string | undefined =>
  dirname(path) === temporaryFolder ? `${dataPath()} cannot be written, so this session is in ${path}` : undefined

/** A new place in the data folder. Its name sorts by time. */
export function newSessionPath(serverName: string): string {
  const time = new Date().toISOString().slice(0, 19).replaceAll(':', '')
  const slug = serverName
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .slice(0, 40)
    .replace(/^-|-$/g, '')
  // It need only be distinct, and each command would pay for loading node:crypto.
  const suffix = Math.floor(Math.random() * 16 ** 6)
    .toString(16)
    .padStart(6, '0')
  return join(sessionsFolder(), `${time}-${slug || 'server'}-${suffix}.jsonl`)
}

export function startSession(server: Server, options: WriterOptions = {}): SessionWriter {
  return new SessionWriter(newSessionPath(server.name), server, { ...options, pid: process.pid })
}

/** Records to a file that the user has named. `say` is told what became of an earlier session there. */
export function recordTo(
  path: string,
  server: Server,
  options: WriterOptions,
  say: (message: string) => void,
): SessionWriter {
  if (isBeingRecorded(resolve(path)))
    throw new UserError(`${path} is still being recorded by another connection. Give this one a file of its own.`)
  let isTaken = false
  try {
    isTaken = Boolean(statSync(path, { throwIfNoEntry: false })?.size)
    // An earlier session may be replaced. Anything else under that name is somebody's work.
    if (isTaken) headerAtStart(path)
    mkdirSync(dirname(path), { recursive: true })
    closeSync(openSync(path, 'a', 0o600))
  } catch (error) {
    if (!isDiskFull(error)) throw new UserError(`Cannot record to ${path}: ${messageOf(error)}`)
  }
  const otherwise = isTaken ? newSessionPath(server.name) : ''
  const onDecided = (isReplaced: boolean): void =>
    say(
      isReplaced
        ? `Replaced the earlier session in ${path}.`
        : `The server gave no result, so ${path} was left as it was. This attempt is in ${otherwise}.`,
    )
  const onRestored = (partial: string): void =>
    say(`The earlier session is back in ${path}, since this one is not whole. What there is of it is in ${partial}.`)
  return new SessionWriter(resolve(path), server, {
    ...options,
    pid: process.pid,
    replayOf: undefined,
    replacing: isTaken ? { otherwise, onDecided, onRestored } : undefined,
  })
}
