/** Breakpoints: what is done to a frame on its way. */
import { formatDuration } from './format'
import type { JsonText } from './json/text'

export type Side = 'client' | 'server'

export const otherSide = (side: Side): Side => (side === 'client' ? 'server' : 'client')

export type Action =
  | { action: 'hold' | 'drop' | 'cut' }
  | { action: 'delay'; ms: number }
  | { action: 'error'; code: number; message: string }
  | { action: 'replace'; path: string; value: JsonText }

export type Breakpoint = Action & {
  isOn: boolean
  /** An answer has the method and the tool of its request. */
  filter: string
  from: Side | 'either'
  /** The name of the one server that it is for. */
  server?: string
  /** That server, when it is a saved one: a name may change, and its taps go by the name in the host's config. */
  saved?: { id: string; tap?: { name: string; host?: string } }
}

/** The connection that breakpoints are tried on. */
export interface Target {
  name: string
  /** Of a saved server. */
  id?: string
  /** Set for a tap, with its host where that is known. */
  tap?: { host?: string }
}

export function isFor({ server, saved }: Breakpoint, { name, id, tap }: Target): boolean {
  if (saved && id !== undefined) return saved.id === id
  if (!saved?.tap || !tap) return (server ?? name) === name
  const hosts = [saved.tap.host, tap.host]
  return saved.tap.name === name && (hosts.includes(undefined) || hosts[0] === hosts[1])
}

export interface HeldFrame {
  server: string
  from: Side
  method: string
  text: string
  /** Of a request, which can be answered in the other side's place. */
  requestId?: JsonText
}

/** `continue` with no text sends the frame's own bytes. */
export type Decision = { verb: 'continue'; text?: string } | { verb: 'drop' } | { verb: 'answer'; text: string }

export const MAX_DELAY_MS = 600_000

export function describeAction(breakpoint: Action): string {
  switch (breakpoint.action) {
    case 'hold':
      return 'Hold'
    case 'drop':
      return 'Drop'
    case 'cut':
      return 'Cut the connection at'
    case 'delay':
      return `Delay by ${formatDuration(breakpoint.ms)}`
    case 'error':
      return `Return error ${breakpoint.code} for`
    case 'replace':
      return `Set ${breakpoint.path} to ${breakpoint.value} in`
  }
}
