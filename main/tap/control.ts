/** The line between the app and its taps: JSON lines on a socket or pipe that only the user can find and open. */
import { readFileSync, statSync } from 'node:fs'
import type { Socket } from 'node:net'
import { createInterface } from 'node:readline'
import type { Breakpoint, Decision, HeldFrame } from '@shared/intercept'
import { dataPath } from '../util/paths'

export type FromTap = { sessions: string[] } | { held: number; frame: HeldFrame } | { released: number }

/** `rules` are the breakpoints. A host may keep a tap running through an upgrade of the app, so the name must stay. */
export type FromApp = { rules: Breakpoint[] } | { held: number; decision: Decision }

/** The app writes its address here, for the user's eyes alone. */
export const addressFile = (): string => dataPath('control')

/** Undefined when the app is not running. */
export function appAddress(): string | undefined {
  try {
    const address = readFileSync(addressFile(), 'utf8')
    // After a crash, someone else may have taken the name.
    return process.platform === 'win32' || statSync(address).uid === process.getuid?.() ? address : undefined
  } catch {
    return undefined
  }
}

/** Listens to the other end, and gives the way to speak to it. */
export function jsonLines<Heard, Said>(socket: Socket, hear: (message: Heard) => void): (message: Said) => void {
  const giveUp = (): Socket => socket.destroy()
  createInterface({ input: socket.on('error', giveUp) })
    .on('error', giveUp)
    .on('line', (line) => {
      try {
        hear(JSON.parse(line) as Heard)
      } catch {
        giveUp()
      }
    })
  return (message) => socket.write(`${JSON.stringify(message)}\n`)
}
