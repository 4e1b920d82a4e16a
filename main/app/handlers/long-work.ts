import { z } from 'zod'
import { type WorkName, WORKS } from '@shared/ipc/long-work'
import type { Watch } from '../../log/reader'
import { emit, handle } from '../ipc'

const REPORT_MS = 150

const underway = new Map<WorkName, AbortController>()

const stop = (name: WorkName): void => underway.get(name)?.abort()

/** Tells the window how far `work` is, unless it is over at once, and lets the window stop it. */
export async function longWork<Result>(name: WorkName, work: (watch: Watch) => Promise<Result>): Promise<Result> {
  stop(name)
  const control = new AbortController()
  underway.set(name, control)
  let share = 0
  const ticker = setInterval(() => emit('work.progress', { name, share }), REPORT_MS)
  try {
    return await work({ signal: control.signal, onProgress: (done) => (share = done) })
  } finally {
    clearInterval(ticker)
    emit('work.progress', { name })
  }
}

export function serveLongWork(): void {
  handle('work.stop', [z.enum(WORKS)], stop)
}
