import { existsSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import type { Settings } from '@shared/settings'
import { ownSessions, removeSession } from './library'
import { notesPath } from './notes'

const DAY_MS = 86_400_000
/** Another process may still be writing a file that has changed this lately. */
const FRESH_MS = 3_600_000

/** Deletes the oldest sessions in the data folder. One that has a name or rules is the user's work, and stays. */
export async function applyRetention(
  { keepDays = Infinity, keepMegabytes = Infinity }: Settings,
  isInUse: (path: string) => boolean,
): Promise<void> {
  if (keepDays === Infinity && keepMegabytes === Infinity) return
  const sessions: Array<{ path: string; size: number; age: number }> = []
  for (const path of await ownSessions()) {
    const file = await stat(path).catch(() => undefined)
    if (file) sessions.push({ path, size: file.size, age: Date.now() - file.mtimeMs })
  }
  let total = sessions.reduce((sum, { size }) => sum + size, 0)
  for (const { path, size, age } of sessions.sort((a, b) => b.age - a.age)) {
    const isDue = age > keepDays * DAY_MS || total > keepMegabytes * 1e6
    if (!isDue || age < FRESH_MS || isInUse(path) || existsSync(notesPath(path))) continue
    await removeSession(path)
    total -= size
  }
}
