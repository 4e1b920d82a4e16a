import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { createReadStream } from 'node:fs'
import { text } from 'node:stream/consumers'
import spawn from 'cross-spawn'
import { codeOf, messageOf } from '@shared/errors'
import type { StdioServer } from '@shared/server'
import { ownScript } from './launch'
import { cleanUp, endTree, GRACE_MS } from './process-tree'
import { type Launch, timeout, Unreachable, type Wire } from './transport'
import { createJob } from './windows-job'

/** How long output is awaited after the server's end, in case something outside its tree holds the pipes. */
const DRAIN_MS = 1000

export interface Spawned {
  child: ChildProcessWithoutNullStreams
  /** Ends the whole process tree, and resolves when its output has been read. It may be called many times. */
  end(isHurried?: boolean): Promise<void>
}

export async function spawnServer(launch: Launch, server: StdioServer, log: Wire['event']): Promise<Spawned> {
  const { file, args, cwd, env } = launch
  const job = createJob()
  let child: ChildProcessWithoutNullStreams & { pid: number }
  try {
    // Its own process group lets the whole tree be found, and keeps a terminal's Ctrl+C for us to handle.
    child = spawn(file, args, { cwd, env, detached: process.platform !== 'win32', windowsHide: true }) as typeof child
    // A process that could not start has no id, and its "error" event makes this wait throw.
    if (!child.pid) await once(child, 'spawn')
  } catch (error) {
    job?.end()
    const cause = codeOf(error) === 'ENOENT' ? await missingInterpreter(file) : messageOf(error)
    throw new Unreachable(`${file} could not be started: ${cause}.`, 'not runnable')
  }
  const { pid, stdin, stdout, stderr } = child
  job?.add(pid)
  log({ event: 'spawn', pid, command: file, args, cwd, env: server.env ?? {} })
  const exited = new Promise((resolve) => child.once('exit', resolve))
  const closed = new Promise((resolve) => child.once('close', () => resolve(true)))
  // A server that has stopped reading is reported by its exit, or by a timeout.
  stdin.on('error', () => {})

  let watchdog: ChildProcess | undefined
  let ended: Promise<void> | undefined
  const end = async (isHurried?: boolean): Promise<void> => {
    if (job) {
      // Windows has no signal that a server could handle, so the end of its input is its only warning.
      stdin.end()
      if (!isHurried) await Promise.race([exited, timeout(GRACE_MS, undefined)])
      job.end()
      await Promise.race([exited, timeout(GRACE_MS, undefined)])
    } else await endTree(pid, () => stdin.end(), exited, isHurried)
    if (child.exitCode !== 0 || job) await cleanUp(launch)
    watchdog?.kill('SIGKILL')
    // A stream that is paused has a slow reader, and more to give.
    const isSlow = (): boolean => [stdout, stderr].some((stream) => stream.isPaused() && !stream.readableEnded)
    let isDrained: unknown
    do isDrained = await Promise.race([closed, timeout(DRAIN_MS, false)])
    while (!isDrained && isSlow())
    for (const stream of [stdout, stderr]) stream.destroy()
  }
  try {
    if (!job || launch.cleanup) watchdog = startWatchdog(child, pid, launch)
  } catch (error) {
    const cause = messageOf(error).split('\n')[0]
    const message = `${file} was ended, because the process that would end it after a crash could not be started: ${cause}.`
    for (const stream of [stdout, stderr]) stream.resume()
    await end(true)
    throw new Unreachable(message, 'not runnable')
  }
  return { child, end: (isHurried) => (ended ??= end(isHurried)) }
}

/** The system says that a file is not there when it is the file's interpreter that is missing. */
async function missingInterpreter(file: string): Promise<string> {
  const start = await text(createReadStream(file, { end: 255 })).catch(() => '')
  const [, interpreter, carriageReturn] = /^#! *(\S+)(\r)?/.exec(start) ?? []
  if (carriageReturn) return 'its first line ends in a carriage return'
  if (interpreter) return `the interpreter on its first line, ${interpreter}, was not found`
  return 'the loader that it was built for was not found, as when a program for glibc is run on musl'
}

function startWatchdog(server: ChildProcessWithoutNullStreams, pid: number, launch: Launch): ChildProcess {
  const { file, args, env } = ownScript('watchdog.cjs', [String(pid), ...(launch.cleanup ?? [])])
  const isWindows = process.platform === 'win32'
  const serverInput = isWindows ? 'ignore' : server.stdin
  // A shell does the waiting, at a fraction of Node's memory and start-up time.
  const waiting = ['-c', 'read -r line; exec "$@"', 'wirescope-watchdog', file, ...args]
  return spawn(isWindows ? file : '/bin/sh', isWindows ? args : waiting, {
    env: { ...(launch.cleanup ? launch.env : process.env), NODE_OPTIONS: undefined, ...env },
    stdio: ['pipe', 'ignore', 'ignore', serverInput],
    detached: true,
    windowsHide: true,
  }).on('error', () => {})
}
