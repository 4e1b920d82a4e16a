import { isDeepStrictEqual } from 'node:util'
import type { Server } from '@shared/server'
import { hasVariable } from '@shared/variables'
import { expandHome, workingFolder } from '../transport/launch'
import { FileWatch, type FileWatchOptions, missingRoots } from '../util/file-watch'

/** Watches the files that restart a server. It outlasts restarts and crashes: the next save is how a crash gets mended. */
export class ServerWatch {
  private files: FileWatch | undefined
  private watched: unknown

  constructor(private readonly options: FileWatchOptions) {}

  /** Takes up a server's settings, as far as their variables are filled in. Returns warnings about them. */
  follow(server: Server): string[] {
    const { watch = [], base = '.' } = server.transport === 'stdio' ? { ...server, base: workingFolder(server) } : {}
    const given = watch.map((pattern) => pattern.replace(/(?<=^!?)~.*/, expandHome))
    const known = hasVariable(base) ? [] : given.filter((pattern) => !hasVariable(pattern))
    // Many servers load a .env of their own accord.
    const patterns = given.length > 0 && !hasVariable(base) ? [...known, '.env', server.envFile ?? '.env'] : []
    if (!isDeepStrictEqual(this.watched, [base, patterns])) {
      this.files?.close()
      this.files = new FileWatch(patterns, base, this.options)
      this.watched = [base, patterns]
    }
    return missingRoots(known, base).map((root) => `${root} is watched, but does not exist yet.`)
  }

  close(): void {
    this.files?.close()
  }
}
