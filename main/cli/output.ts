import { once } from 'node:events'
import { printable, unicodeEscape } from '@shared/format'
import { textIn } from '@shared/json/bytes'
import { presentVerdict, type Verdict } from '@shared/verdict'
import type { Context } from '../operations/context'
import { writeWholeFile } from '../util/write-file'

export const EXIT = { fine: 0, failed: 1, couldNotBegin: 2, interrupted: 130 } as const

/** A longer block is in memory for so long that only a full collection frees it. */
const BLOCK_LENGTH = 16 * 1024

export type ExitCode = (typeof EXIT)[keyof typeof EXIT]

const requiredSessions = new Set<{ shortfall: string | undefined; isClosed: boolean }>()

/** The command does not exit with 0 unless this session has been wholly written. */
export function requireRecorded(session: { shortfall: string | undefined; isClosed: boolean }): void {
  for (const other of requiredSessions) if (other.isClosed && !other.shortfall) requiredSessions.delete(other)
  requiredSessions.add(session)
}

export function finalCode(code: number): number {
  const shortfall = [...requiredSessions].find((session) => session.shortfall)?.shortfall
  if (shortfall) say(`The recording is not whole. ${shortfall.replace(/\. [^.]*, and recording catches up\.$/, '.')}`)
  return shortfall && code === EXIT.fine ? EXIT.couldNotBegin : code
}

/** What a terminal obeys. JSON may hold some of these as they are, and means the same with them escaped. */
const CONTROLS = /(?![\t\n\r])\p{Cc}/gu
const CONTROLS_ON_SCREEN = /(?![\t\n]|\r\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu

const inert = (text: string, controls = CONTROLS): string => text.replace(controls, unicodeEscape)

function* inertBlocks(pieces: string | Iterable<string>, controls?: RegExp): Generator<string> {
  let block = ''
  for (const piece of typeof pieces === 'string' ? [pieces] : pieces) {
    block += piece
    if (block.length < BLOCK_LENGTH) continue
    yield inert(block, controls)
    block = ''
  }
  yield inert(block, controls)
}

/** Data goes to stdout. Nothing in it can drive a terminal. Bytes stay exact, unless a terminal is where they go. */
export async function print(data: string | Uint8Array | Iterable<string>): Promise<void> {
  const { stdout } = process
  const text = data instanceof Uint8Array ? stdout.isTTY && textIn(data) : data
  const blocks =
    text === false || text === undefined
      ? [data as Uint8Array]
      : inertBlocks(text, stdout.isTTY ? CONTROLS_ON_SCREEN : CONTROLS)
  for (const block of blocks) if (!stdout.write(block)) await once(stdout, 'drain')
}

/** Messages go to stderr. They may quote a server, so nothing in them can drive the terminal. */
export function say(message: string): void {
  process.stderr.write(`${printable(message)}\n`)
}

let interrupter: AbortController | undefined

/** Aborts on Ctrl+C or SIGTERM, so that the command can end what it started. A second signal ends it at once. */
export function interruption(): AbortSignal {
  if (interrupter) return interrupter.signal
  const controller = new AbortController()
  interrupter = controller
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(name, function abort(): void {
      controller.abort()
      // Not at once: the lock library ends the process if it finds itself the signal's only listener.
      setImmediate(() => process.off(name, abort))
    })
  return controller.signal
}

export const wasInterrupted = (): boolean => interrupter?.signal.aborted === true

export function exitCodeOf(verdict: Verdict): ExitCode {
  return wasInterrupted() ? EXIT.interrupted : presentVerdict(verdict).exitCode
}

/** How an operation reaches the terminal. A command has done its job without its session, unless that was asked for. */
export const REPORTING: Context = {
  warn: (message) => say(`Warning: ${message}`),
  tell: say,
  onSession: (session, wasAskedFor) => {
    if (wasAskedFor) requireRecorded(session)
  },
}

export const writeReport = (path: string, text: string | Iterable<string>): Promise<void> =>
  writeWholeFile(path, inertBlocks(text), { folderMode: 0o777 })
