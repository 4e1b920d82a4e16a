import { existsSync, type FSWatcher, lstatSync, readdirSync, realpathSync, statSync, watch } from 'node:fs'
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import picomatch from 'picomatch'
import { codeOf, messageOf } from '@shared/errors'
import { formatNumber } from '@shared/format'
import { dataPath } from './paths'

/** One save is a few writes in a row. A build goes on for longer, and is given more time to end. */
const SETTLE_MS = { save: 15, build: 250 }
const MOST_FOLDERS = 10_000
/** A running server or its tools write these themselves. A pattern can still name one. */
const NOISY_FOLDERS = new Set(
  '.git node_modules __pycache__ .venv venv .mypy_cache .pytest_cache .ruff_cache'.split(' '),
)
const NOISY_FILE =
  /(?:\.(?:log|pyc|sw[a-px]|tmp|tsbuildinfo|DS_Store)|~|___jb_\w+___|[\\/](?:4913|\.#[^\\/]*|#[^\\/]*#))$/

interface Pattern {
  given: string
  /** The part before the first glob. */
  root: string
  /** How many levels below the root a match can be. */
  depth: number
  test(inside: string): boolean
}

/** The parts of the way from a folder down to a path, if it is that folder or inside it. */
function partsBelow(folder: string, path: string): string[] | undefined {
  const way = relative(folder, path)
  const parts = way.split(sep).filter(Boolean)
  return parts[0] === '..' || isAbsolute(way) ? undefined : parts
}

function patternOf(given: string, base: string): Pattern {
  const parts = resolve(base, given.replaceAll('\\', '/')).split(sep)
  const upTo = (end: number): string => resolve(`${parts.slice(0, end).join(sep)}${sep}`)
  // A folder may really be called "[id]" or "app (old)".
  const first = parts.findIndex((part, at) => /[*?[{(]/.test(part) && !existsSync(upTo(at + 1)))
  if (first === -1) return { given, root: upTo(parts.length), depth: Infinity, test: () => true }
  const glob = parts.slice(first).join('/')
  const depth = glob.includes('**') ? Infinity : parts.length - first
  return { given, root: upTo(first), depth, test: picomatch(glob, { dot: true }) }
}

function matches({ root, test }: Pattern, path: string): boolean {
  const parts = partsBelow(root, path)
  return parts !== undefined && test(parts.join('/'))
}

const isNoisy = ({ given }: Pattern, parts: string[]): boolean =>
  parts.some((part) => NOISY_FOLDERS.has(part) && !given.includes(part))

/** Those that begin at a file or folder that is not there, which is most often a slip. */
export const missingRoots = (patterns: string[], base: string): string[] =>
  patterns.flatMap((given) => (given[0] === '!' ? [] : patternOf(given, base).root)).filter((root) => !existsSync(root))

export interface FileWatchOptions {
  onChange(path: string): void
  onProblem(message: string): void
  /** Files that we write ourselves. The data folder is always one. */
  ignored?: string[]
}

/**
 * Watches files, folders and globs, which need not exist yet. It watches folder by folder: editors save by putting a
 * new file in the old one's place, builds remove their whole output, and Node's recursive watch reads `node_modules`.
 */
export class FileWatch {
  private readonly wanted: Pattern[]
  private readonly unwanted: Pattern[]
  private readonly ignored: string[]
  private readonly watchers = new Map<string, FSWatcher>()
  private timer: NodeJS.Timeout | undefined
  private toldAt = -Infinity
  private hasComplained = false

  /** A pattern that starts with `!` leaves files out. */
  constructor(
    patterns: string[],
    base: string,
    private readonly options: FileWatchOptions,
  ) {
    this.wanted = patterns.filter((given) => given[0] !== '!').map((given) => patternOf(given, base))
    this.unwanted = patterns.filter((given) => given[0] === '!').map((given) => patternOf(given.slice(1), base))
    this.ignored = [dataPath(), ...(options.ignored ?? [])]
    for (const { root } of this.wanted) {
      // A save changes the file that a link leads to, and nothing in the link's own folder.
      if (isLinkToFile(root)) this.wanted.push(patternOf(realpathSync(root), base))
      let above = dirname(root)
      while (!existsSync(above) && above !== dirname(above)) above = dirname(above)
      this.enter(partsBelow(base, above) && existsSync(base) ? base : above)
    }
  }

  close(): void {
    clearTimeout(this.timer)
    for (const watcher of this.watchers.values()) watcher.close()
    this.watchers.clear()
  }

  private isLeftOut(path: string): boolean {
    return this.ignored.some((own) => partsBelow(own, path)) || this.unwanted.some((pattern) => matches(pattern, path))
  }

  private isWanted(path: string): boolean {
    const [noise] = NOISY_FILE.exec(path) ?? []
    return this.wanted.some((pattern) => {
      const parts = partsBelow(pattern.root, path)
      if (!parts || (noise && !pattern.given.endsWith(noise))) return false
      return !isNoisy(pattern, parts) && pattern.test(parts.join('/'))
    })
  }

  private leadsToRoot(path: string): boolean {
    return this.wanted.some(({ root }) => partsBelow(path, root))
  }

  private mayHoldMatches(folder: string): boolean {
    return this.wanted.some((pattern) => {
      const parts = partsBelow(pattern.root, folder)
      return parts !== undefined && parts.length < pattern.depth && !isNoisy(pattern, parts)
    })
  }

  /** With `isNew`, the files in it count as changed: they may have been written before it was watched. */
  private enter(folder: string, isNew = false): void {
    if (this.watchers.has(folder)) return
    if (this.watchers.size >= MOST_FOLDERS)
      return this.complain(`Only the first ${formatNumber(MOST_FOLDERS)} folders are watched. Narrow the patterns.`)
    try {
      const watcher = watch(folder, (event, name) => name && this.notice(join(folder, name), event))
      this.watchers.set(
        folder,
        watcher.on('error', () => this.leave(folder)),
      )
      for (const entry of readdirSync(folder, { withFileTypes: true }))
        if (isNew || !entry.isFile()) this.look(join(folder, entry.name), isNew)
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') this.complain(`${folder} cannot be watched: ${messageOf(error)}`)
    }
  }

  private leave(folder: string): void {
    if (!this.watchers.has(folder)) return
    for (const [path, watcher] of this.watchers) {
      if (!partsBelow(folder, path)) continue
      watcher.close()
      this.watchers.delete(path)
    }
  }

  private notice(path: string, event: 'rename' | 'change'): void {
    // Another folder may have taken the name.
    if (event === 'rename') this.leave(path)
    this.look(path, true)
  }

  private look(path: string, isChange: boolean): void {
    if (this.isLeftOut(path)) return
    const leadsToRoot = this.leadsToRoot(path)
    // Links are followed only where a pattern names them, so that a loop of them cannot be walked for ever.
    const isFolder = isDirectory(path, leadsToRoot ? statSync : lstatSync)
    if (isFolder && (leadsToRoot || this.mayHoldMatches(path))) this.enter(path, isChange)
    else if (!isFolder && isChange && this.isWanted(path)) this.changed(path)
  }

  private changed(path: string): void {
    const isBuild = performance.now() - this.toldAt < SETTLE_MS.build
    clearTimeout(this.timer)
    this.timer = setTimeout(
      () => ((this.toldAt = performance.now()), this.options.onChange(path)),
      isBuild ? SETTLE_MS.build : SETTLE_MS.save,
    )
    if (isBuild) this.toldAt = performance.now()
  }

  private complain(message: string): void {
    if (!this.hasComplained) this.options.onProblem(message)
    this.hasComplained = true
  }
}

function isDirectory(path: string, stat: typeof statSync): boolean {
  try {
    return stat(path).isDirectory()
  } catch {
    return false
  }
}

const isLinkToFile = (path: string): boolean =>
  existsSync(path) && lstatSync(path).isSymbolicLink() && !isDirectory(path, statSync)
