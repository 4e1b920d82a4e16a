/** Runs a command of the user's to its end. */
import { once } from 'node:events'
import spawn from 'cross-spawn'
import { Pieces } from '../util/bytes'
import type { Environment } from './launch'
import { endTree } from './process-tree'
import { timeout } from './transport'

const MOST_OUTPUT_BYTES = 1024 * 1024
/** A program that the command leaves running may hold its output open, so the rest of that is awaited only so long. */
const OUTPUT_WAIT_MS = 1000

export interface Command {
  /** Without `args`, a line for the shell. */
  command: string
  args?: string[]
  cwd: string | undefined
}

export interface Finished {
  /** Absent if it ended with 0. Otherwise its signal, or "code" and the number. */
  failure: string | undefined
  stdout: Buffer
  stderr: Buffer
}

/** Rejects if the command cannot be started, or when `signal` aborts, which ends it and all that it started. */
export async function runCommand(given: Command, env: Environment, signal: AbortSignal): Promise<Finished> {
  const { command, args, cwd } = given
  const child = spawn(command, args ?? [], {
    shell: args === undefined,
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
    windowsHide: true,
  })
  const stdout = new Pieces()
  const stderr = new Pieces()
  child.stdout?.on('data', (chunk: Buffer) => stdout.size < MOST_OUTPUT_BYTES && stdout.push(chunk))
  child.stderr?.on('data', (chunk: Buffer) => stderr.size < MOST_OUTPUT_BYTES && stderr.push(chunk))
  const exited = new Promise((resolve) => child.once('exit', resolve))
  const closed = new Promise((resolve) => child.once('close', resolve))
  try {
    await once(child, 'exit', { signal })
    await Promise.race([closed, timeout(OUTPUT_WAIT_MS, undefined)])
  } catch (error) {
    if (child.pid !== undefined) await endTree(child.pid, () => {}, exited, true)
    throw error
  } finally {
    child.stdout?.destroy()
    child.stderr?.destroy()
  }
  const failure = child.exitCode === 0 ? undefined : (child.signalCode ?? `code ${child.exitCode}`)
  return { failure, stdout: stdout.joined(), stderr: stderr.joined() }
}
