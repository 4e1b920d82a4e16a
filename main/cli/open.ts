import { type ChildProcess, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { closeSync, existsSync, openSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '@shared/errors'
import { ANNOUNCE_SWITCH, WINDOW_IS_OPEN } from '@shared/start'
import { sessionNamed } from '../session/last'
import { installedPath } from '../util/paths'
import { explainDeath } from './app-death'
import { ensureElectron, hasDisplay } from './electron-binary'
import { EXIT, type ExitCode, say } from './output'

const START_WAIT_MS = 60_000
const POLL_MS = 50
const DRAIN_MS = 500
const KEPT_LENGTH = 16 * 1024

export async function open(
  given: string[],
  { wait, serverCommand: switches = [] }: { wait?: boolean; serverCommand?: string[] },
): Promise<ExitCode> {
  const files = await Promise.all(given.map(sessionNamed))
  const missing = files.find((file) => !existsSync(file))
  if (missing !== undefined) throw new UserError(`"${missing}" is neither a file nor a command. See wirescope --help.`)
  if (!hasDisplay())
    throw new UserError(
      'There is no display, so no window can open. The other commands need none: see wirescope --help.',
    )

  const electron = ensureElectron()
  const app = installedPath().endsWith('.asar') ? [] : [installedPath()]
  const words = [...app, ...switches, ...files.map((file) => resolve(file))]
  if (process.getuid?.() === 0 && !switches.includes('--no-sandbox')) {
    say(
      'Chromium has no sandbox for root, so this window runs without one. Start Wirescope as another user to have it.',
    )
    words.push('--no-sandbox')
  }
  const { child, stderr } = await (wait ? runToEnd(electron, words) : runUntilOpen(electron, words))
  if (child.signalCode || child.exitCode) throw new UserError(explainDeath(child, stderr, Boolean(wait)))
  return EXIT.fine
}

interface Run {
  child: ChildProcess
  stderr: string
}

const appEnvironment = (): NodeJS.ProcessEnv => ({ ...process.env, ELECTRON_RUN_AS_NODE: undefined })

async function runToEnd(electron: string, words: string[]): Promise<Run> {
  const child = spawn(electron, words, { env: appEnvironment(), stdio: ['inherit', 'inherit', 'pipe'] })
  let stderr = ''
  child.stderr.on('data', (chunk) => (stderr = (stderr + String(chunk)).slice(-KEPT_LENGTH))).pipe(process.stderr)
  const drained = once(child.stderr, 'end')
  await once(child, 'exit')
  // A browser that the app opened may hold the pipe for long.
  await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })])
  child.stderr.destroy()
  return { child, stderr }
}

/** The app outlives this command, so what it says goes to a file and not to a pipe. */
async function runUntilOpen(electron: string, words: string[]): Promise<Run> {
  const path = join(tmpdir(), `wirescope-start-${randomUUID()}.log`)
  const log = openSync(path, 'wx', 0o600)
  try {
    const child = spawn(electron, [...words, `--${ANNOUNCE_SWITCH}`], {
      env: appEnvironment(),
      stdio: ['ignore', 'ignore', log],
      detached: true,
    })
    await once(child, 'spawn')
    child.unref()
    for (const deadline = Date.now() + START_WAIT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const stderr = readFileSync(path, 'utf8')
      if (child.exitCode !== null || child.signalCode || stderr.includes(WINDOW_IS_OPEN)) return { child, stderr }
    }
    throw new UserError(
      `No window has opened in ${START_WAIT_MS / 1000} s. The app still runs, as process ${child.pid}. To see what it says, end it and run wirescope open --wait.`,
    )
  } finally {
    closeSync(log)
    rmSync(path, { force: true })
  }
}
