import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, openSync, readFileSync, rmSync } from 'node:fs'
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
  await runApp(electron, wait ? words : [...words, `--${ANNOUNCE_SWITCH}`], wait === true)
  return EXIT.fine
}

/**
 * Runs the app until its window is open, or with `wait` until it ends. What the app says goes to a file and not to a
 * pipe, since the app, or a browser that it opened, may outlive this command.
 */
async function runApp(electron: string, words: string[], wait: boolean): Promise<void> {
  const path = join(tmpdir(), `wirescope-start-${randomUUID()}.log`)
  const log = openSync(path, 'wx', 0o600)
  const reader = openSync(path, 'r')
  rmSync(path)
  const shared = wait ? 'inherit' : 'ignore'
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined }
  const child = spawn(electron, words, { env, stdio: [shared, shared, log], detached: !wait })
  await once(child, 'spawn')
  child.unref()

  const deadline = wait ? Infinity : Date.now() + START_WAIT_MS
  let stderr = ''
  while (Date.now() < deadline) {
    await sleep(POLL_MS)
    const news = readFileSync(reader)
    if (wait) process.stderr.write(news)
    stderr = stderr.slice(-KEPT_LENGTH) + news.toString()
    if (child.signalCode || child.exitCode) throw new UserError(explainDeath(child, stderr, wait))
    if (child.exitCode === 0 || stderr.includes(WINDOW_IS_OPEN)) return
  }
  throw new UserError(
    `No window has opened in ${START_WAIT_MS / 1000} s. The app still runs, as process ${child.pid}. To see what it says, end it and run wirescope open --wait.`,
  )
}
