import { type FSWatcher, mkdirSync, watch } from 'node:fs'

/** The command line changes the data folder too. If it cannot be watched, the window reads it again on focus. */
export function watchFolder(path: string, onChange: (event: string, name: string) => void): FSWatcher | undefined {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 })
    return watch(path, (event, name) => onChange(event, name ?? '')).on('error', () => {})
  } catch {
    // Reading or writing it will name the trouble.
    return undefined
  }
}
