/** Everything that passes between the window and the main process. Each feature declares its own part. */
import type { CheckCalls } from './checks'
import type { ConnectionCalls, ConnectionEvents } from './connections'
import type { FileCalls, FileEvents } from './files'
import type { HubCalls, HubEvents } from './hub'
import type { WorkCalls, WorkEvents } from './long-work'
import type { ReaderCalls, ReaderEvents } from './reader'
import type { ReplayCalls, ReplayEvents } from './replay'
import type { ServerCalls, ServerEvents } from './servers'
import type { SessionCalls, SessionEvents } from './sessions'
import type { TapCalls, TapEvents } from './taps'

export type Calls = CheckCalls &
  ConnectionCalls &
  FileCalls &
  HubCalls &
  ReaderCalls &
  ReplayCalls &
  ServerCalls &
  SessionCalls &
  TapCalls &
  WorkCalls

export type Events = ConnectionEvents &
  FileEvents &
  HubEvents &
  ReaderEvents &
  ReplayEvents &
  ServerEvents &
  SessionEvents &
  TapEvents &
  WorkEvents

export type Answer = { value: unknown } | { error: string }

/** What the preload script gives the page. */
export interface Bridge {
  invoke(name: keyof Calls, args: unknown[]): Promise<Answer>
  listen(listener: (name: keyof Events, payload: unknown) => void): void
  pathOf(file: object): string
}
