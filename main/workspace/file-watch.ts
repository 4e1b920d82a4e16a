import { type FSWatcher, statSync, watch } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { messageOf } from '@shared/errors'
import type { StdioServer } from '@shared/server'
import { expandHome } from '../transport/launch'

/** An editor or a compiler writes several files for one change. */
const SETTLE_MS = 250
/** A running server writes these itself, and must not restart for it. */
const NOISE = /(?:^|[\\/])(?:\.git|node_modules|__pycache__|\.venv)(?:[\\/]|$)|(?:\.log|\.pyc|\.swp|\.tmp|~)$/

/** Watches the files and folders that a server's settings name, and returns the way to stop. */
export function watchFiles(
  server: StdioServer,
  onChange: (path: string) => void,
  onProblem: (message: string) => void,
): () => void {
  let timer: NodeJS.Timeout | undefined
  const changed = (path: string): void => {
    clearTimeout(timer)
    timer = setTimeout(onChange, SETTLE_MS, path)
  }
  const watchers = (server.watch ?? []).flatMap((given): FSWatcher[] => {
    const path = resolve(expandHome(server.workspaceFolder ?? '.'), expandHome(server.cwd ?? '.'), expandHome(given))
    const complain = (error: unknown): void => onProblem(`${path} cannot be watched: ${messageOf(error)}`)
    try {
      // A file is watched through its folder, because editors save by putting a new file in its place.
      const watcher = statSync(path).isDirectory()
        ? watch(path, { recursive: true }, (_event, name) => NOISE.test(name ?? '') || changed(join(path, name ?? '')))
        : watch(dirname(path), (_event, name) => name === basename(path) && changed(path))
      return [watcher.on('error', complain)]
    } catch (error) {
      complain(error)
      return []
    }
  })
  return () => {
    clearTimeout(timer)
    for (const watcher of watchers) watcher.close()
  }
}
