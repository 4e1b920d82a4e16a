import { existsSync, lstatSync, realpathSync, type Stats, statSync } from 'node:fs'
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path'
import type { FSWatcher } from 'chokidar'
import picomatch from 'picomatch'
import { messageOf } from '@shared/errors'
import { formatNumber } from '@shared/format'
import { dataPath } from './paths'

/** One save is a few writes in a row. A build goes on for longer, and is given more time to end. */
const SETTLE_MS = { save: 15, build: 250 }
const MOST_FOLDERS = 10_000
/** A running server or its tools write these themselves. A pattern can still name one. */
const NOISY_FOLDER = /^(?:\.git|node_modules|__pycache__|\.?venv|\.(?:mypy|pytest|ruff)_cache)$/
const NOISY_FILE =
  /(?:\.(?:log|pyc|sw[a-px]|tmp|tsbuildinfo|DS_Store)|~|___jb_\w+___|[\\/](?:4913|\.#[^\\/]*|#[^\\/]*#))$/

interface Pattern {
  given: string
  /** The part before the first glob. */
  root: string
  /** How many levels below the root a match can be. */
  depth: number
  matches(belowRoot: string): boolean
}

/** The names on the way from a folder down to a path. Undefined when the path is outside the folder. */
function partsBelow(folder: string, path: string): string[] | undefined {
  const way = relative(folder, path)
  const parts = way.split(sep).filter(Boolean)
  return parts[0] === '..' || isAbsolute(way) ? undefined : parts
}

const plainPath = (root: string): Pattern => ({ given: root, root, depth: Infinity, matches: () => true })

function patternOf(given: string, base: string): Pattern {
  const parts = resolve(base, given.replaceAll('\\', '/')).split(sep)
  const upTo = (end: number): string => resolve(`${parts.slice(0, end).join(sep)}${sep}`)
  // A folder may really be called "[id]" or "app (old)".
  const first = parts.findIndex((part, at) => /[*?[{(]/.test(part) && !existsSync(upTo(at + 1)))
  if (first === -1) return { ...plainPath(upTo(parts.length)), given }
  const glob = parts.slice(first).join('/')
  const depth = glob.includes('**') ? Infinity : parts.length - first
  return { given, root: upTo(first), depth, matches: picomatch(glob, { dot: true }) }
}

/** Whether a pattern takes this file, or may take files in this folder. */
function takes({ given, root, depth, matches }: Pattern, path: string, isFolder: boolean): boolean {
  const parts = partsBelow(root, path)
  if (!parts || parts.some((part) => NOISY_FOLDER.test(part) && !given.includes(part))) return false
  if (isFolder) return parts.length < depth
  return given.endsWith(NOISY_FILE.exec(path)?.[0] ?? '') && matches(parts.join('/'))
}

function leavesOut({ root, matches }: Pattern, path: string): boolean {
  const parts = partsBelow(root, path)
  return parts !== undefined && matches(parts.join('/'))
}

/** Whether a path is a link that leads somewhere. */
const isLink = (path: string): boolean =>
  existsSync(path) && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true

const wantedIn = (patterns: string[], base: string): Pattern[] =>
  patterns.filter((given) => given[0] !== '!').map((given) => patternOf(given, base))

/** The files and folders that patterns begin at and that are not there, which is most often a mistake. */
export const missingRoots = (patterns: string[], base: string): string[] =>
  wantedIn(patterns, base)
    .map(({ root }) => root)
    .filter((root) => !existsSync(root))

export interface FileWatchOptions {
  onChange(path: string): void
  onProblem(message: string): void
  /** Files that Wirescope writes itself. The data folder is always one. */
  ignored?: string[]
}

/** Watches files, folders and globs, which need not exist yet. A pattern that starts with `!` leaves files out. */
export class FileWatch {
  /** Resolves when the folders have been scanned. */
  readonly ready: Promise<void>
  private readonly wanted: Pattern[]
  private readonly unwanted: Pattern[]
  private readonly folders = new Set<string>()
  private watcher: FSWatcher | undefined
  private timer: NodeJS.Timeout | undefined
  private lastBurstAt = -Infinity
  private hasWarned = false
  private isClosed = false

  constructor(
    patterns: string[],
    base: string,
    private readonly options: FileWatchOptions,
  ) {
    const negated = patterns.filter((given) => given[0] === '!').map((given) => patternOf(given.slice(1), base))
    this.wanted = wantedIn(patterns, base)
    this.unwanted = [...negated, ...[dataPath(), ...(options.ignored ?? [])].map(plainPath)]
    this.ready = this.wanted.length > 0 ? this.start(resolve(base)) : Promise.resolve()
  }

  close(): void {
    this.isClosed = true
    clearTimeout(this.timer)
    void this.watcher?.close()
  }

  private async start(base: string): Promise<void> {
    const startedAt = Date.now()
    const { watch } = await import('chokidar')
    if (this.isClosed) return
    // A build may remove a root with the folders above it, so the watch begins higher up.
    const tops = this.wanted.map(({ root }) => (partsBelow(base, dirname(root)) ? base : dirname(root)))
    const ignored = (path: string, stats?: Stats): boolean => this.isIgnored(resolve(path), stats)
    const watcher = watch([...new Set(tops)], { ignored, atomic: false, alwaysStat: true })
    this.watcher = watcher
    let isScanning = true
    watcher
      // The first scan adds every file. Only a file that was saved while the scan was starting has changed.
      .on('add', (path, stats) => (!isScanning || Math.floor(stats?.ctimeMs ?? 0) > startedAt) && this.changed(path))
      .on('change', (path) => this.changed(path))
      .on('unlink', (path) => this.changed(path))
      .on('unlinkDir', (path) => this.folders.delete(resolve(path)))
      .on('error', (error) => this.warn(`Some files cannot be watched: ${messageOf(error)}`))
    await new Promise<void>((done) => watcher.once('ready', done))
    isScanning = false
  }

  /** chokidar asks about each path twice, and gives its stats only the second time. */
  private isIgnored(path: string, stats: Stats | undefined): boolean {
    if (this.unwanted.some((pattern) => leavesOut(pattern, path))) return true
    if (!stats || this.wanted.some(({ root }) => partsBelow(path, root))) return false
    if (!this.wanted.some((pattern) => takes(pattern, path, stats.isDirectory()))) return true
    // A link to a folder is followed only where a pattern names it, so that a loop of links is not walked for ever.
    if (isLink(path)) return statSync(path, { throwIfNoEntry: false })?.isDirectory() !== false
    if (!stats.isDirectory()) return false
    if (this.folders.size < MOST_FOLDERS) this.folders.add(path)
    if (this.folders.has(path)) return false
    this.warn(`Only the first ${formatNumber(MOST_FOLDERS)} folders are watched. Narrow the patterns.`)
    return true
  }

  private changed(path: string): void {
    const isBuild = performance.now() - this.lastBurstAt < SETTLE_MS.build
    if (isBuild) this.lastBurstAt = performance.now()
    const report = (): void => {
      this.lastBurstAt = performance.now()
      this.options.onChange(isLink(path) ? realpathSync(path) : path)
    }
    clearTimeout(this.timer)
    this.timer = setTimeout(report, isBuild ? SETTLE_MS.build : SETTLE_MS.save)
  }

  private warn(message: string): void {
    if (!this.hasWarned) this.options.onProblem(message)
    this.hasWarned = true
  }
}
