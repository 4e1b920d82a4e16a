import type { Server } from '@shared/server'
import { dataPath } from '../paths'
import { SessionWriter, type WriterOptions } from './writer'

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
  return dataPath('sessions', `${time}-${slug || 'server'}-${suffix}.jsonl`)
}

export function startSession(server: Server, options: WriterOptions = {}): SessionWriter {
  return new SessionWriter(newSessionPath(server.name), server, options)
}
