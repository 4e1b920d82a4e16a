import { uptime } from 'node:os'
import { resolve } from 'node:path'
import { isMainThread } from 'node:worker_threads'
import { decodeLine } from './decode'
import { headerAtStart, linesAtEnd } from './file-ends'
import { openSessions } from './writer'

/** Whether a process, this or another, is still recording a session. */
export function isBeingRecorded(path: string): boolean {
  if (openSessions.has(path) || openSessions.has(resolve(path))) return true
  try {
    const { pid, startedAt } = headerAtStart(path)
    const isSinceBoot = Date.parse(startedAt) > Date.now() - uptime() * 1000
    // A thread cannot see which sessions its own process has open.
    if (!pid || pid < 0 || (pid === process.pid && isMainThread) || !isSinceBoot) return false
    const lines = linesAtEnd(path).map(decodeLine)
    return !lines.some((line) => line.kind === 'event' && line.event.event === 'close') && process.kill(pid, 0)
  } catch {
    // There is no such process, or no such session.
    return false
  }
}
