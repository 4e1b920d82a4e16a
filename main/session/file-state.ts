import { statSync } from 'node:fs'
import { fileOf } from './log-address'

export interface FileState {
  ino: number
  size: number
  mtimeMs: number
}

/** Absent for a file that cannot be reached. */
export function stateOf(path: string): FileState | undefined {
  try {
    const { ino, size, mtimeMs } = statSync(fileOf(path))
    return { ino, size, mtimeMs }
  } catch {
    return undefined
  }
}

/** A session that has only grown is still being recorded, and has all that it had. */
export function wasRewritten(path: string, was: FileState): boolean {
  const now = stateOf(path)
  return now?.ino !== was.ino || (now.size <= was.size && now.mtimeMs !== was.mtimeMs)
}
