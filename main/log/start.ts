import { randomUUID } from 'node:crypto'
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
  return dataPath('sessions', `${time}-${slug || 'server'}-${randomUUID().slice(0, 6)}.jsonl`)
}

export function startSession(server: Server, options: WriterOptions = {}): SessionWriter {
  return new SessionWriter(newSessionPath(server.name), server, options)
}
