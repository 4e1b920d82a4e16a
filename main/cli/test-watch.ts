/** `wirescope test --watch`: runs again when a scenario, its rows or its server's files change. */
import { once } from 'node:events'
import { statSync } from 'node:fs'
import { relative, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '@shared/errors'
import type { Server } from '@shared/server'
import { withBuiltIns } from '../config/variables'
import { filesOfRecording } from '../session/earlier'
import { FileWatch } from '../util/file-watch'
import { EXIT, type ExitCode, interruption, say } from './output'
import type { TargetOptions } from './target'

export interface Uses {
  rows(paths: string[]): void
  server(server: Server): void
}

/** A file may be under two watches, and each tells of one change. */
const GATHER_MS = 100

const isKind = (path: string, kind: 'isFile' | 'isDirectory'): boolean => {
  try {
    return statSync(path)[kind]()
  } catch {
    return false // most arguments are no paths at all
  }
}

/** What its settings say to watch, or else the scripts on its command line. */
function filesOf(given: Server): string[] {
  if (given.transport !== 'stdio') return []
  const { watch, args = [], cwd = '.' } = withBuiltIns(given)
  const scripts = args.filter(
    (arg) => /\.(?:[cm]?[jt]s|py|rb|php|jar|dll|sh)$/.test(arg) && isKind(resolve(cwd, arg), 'isFile'),
  )
  return (watch ?? scripts).map((path) => (path[0] === '!' ? `!${resolve(cwd, path.slice(1))}` : resolve(cwd, path)))
}

export async function watchTests(
  paths: string[],
  options: TargetOptions & { junit?: string; html?: string },
  run: (uses: Uses) => Promise<ExitCode>,
): Promise<ExitCode> {
  const signal = interruption()
  const changes = new EventTarget()
  const recorded = options.record === undefined ? [] : filesOfRecording(options.record)
  const ignored = [...recorded, options.junit, options.html].flatMap((path) => (path ? resolve(path) : []))
  const watches = new Map<string, FileWatch>()
  let changed: string | undefined
  const watch = (patterns: string[]): void => {
    const onChange = (path: string): void => {
      changed = path
      changes.dispatchEvent(new Event('change'))
    }
    if (!watches.has(patterns.join()))
      watches.set(patterns.join(), new FileWatch(patterns, '.', { onChange, onProblem: say, ignored }))
  }
  watch(paths.map((path) => (isKind(path, 'isDirectory') ? `${path}/**/*.{yaml,yml}` : path)))

  while (!signal.aborted) {
    changed = undefined
    await run({ rows: watch, server: (server) => watch(filesOf(server)) }).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error
      say(error.message)
    })
    // A save must not fall between the word that it is waited for and the start of its watch.
    await Promise.all(Array.from(watches.values(), ({ ready }) => ready))
    if (changed === undefined && !signal.aborted) {
      say('\nWaiting for a change. Ctrl+C ends.')
      await once(changes, 'change', { signal }).catch(() => {})
    }
    await sleep(GATHER_MS)
    if (changed !== undefined) say(`\n${relative('.', changed)} changed.`)
  }
  for (const one of watches.values()) one.close()
  return EXIT.interrupted
}
