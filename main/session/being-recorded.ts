import { uptime } from 'node:os'
import { decodeHeader } from './decode'
import { endOfFile, startOfFile } from './file-ends'
import { openSessions } from './writer'

/** Whether a process, this or another, is still recording a session. */
export function isBeingRecorded(path: string): boolean {
  if (openSessions.has(path)) return true
  try {
    const start = startOfFile(path)
    const { pid, startedAt } = decodeHeader(start.subarray(0, start.indexOf('\n')), path)
    const isSinceBoot = Date.parse(startedAt) > Date.now() - uptime() * 1000
    if (!pid || pid < 0 || pid === process.pid || !isSinceBoot) return false
    return !/^\{"t":[\d.]+,"event":"close"/m.test(endOfFile(path).toString('latin1')) && process.kill(pid, 0)
  } catch {
    return false // no such process, or no session at all
  }
}
