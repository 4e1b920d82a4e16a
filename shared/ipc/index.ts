/** Everything that passes between the page and the engine or the main process. Each feature declares its own part. */
import type { AppCalls, AppEvents } from './apps'
import type { CheckCalls } from './checks'
import type { ConnectionCalls, ConnectionEvents } from './connections'
import type { DesktopCalls, DesktopEvents } from './desktop'
import type { ExtensionCalls } from './extensions'
import type { FileCalls } from './files'
import type { HubCalls, HubEvents } from './hub'
import type { JobCalls, JobEvents } from './jobs'
import type { LogCalls } from './logs'
import type { ReplayCalls, ReplayEvents } from './replay'
import type { Answer } from './rpc'
import type { ScenarioCalls, ScenarioEvents } from './scenarios'
import type { ServerCalls, ServerEvents } from './servers'
import type { SessionCalls, SessionEvents } from './sessions'
import type { TapCalls, TapEvents } from './taps'
import type { ViewerCalls, ViewerEvents } from './viewer'

export type Calls = AppCalls &
  CheckCalls &
  ConnectionCalls &
  DesktopCalls &
  ExtensionCalls &
  FileCalls &
  HubCalls &
  LogCalls &
  ViewerCalls &
  ReplayCalls &
  ScenarioCalls &
  ServerCalls &
  SessionCalls &
  TapCalls &
  JobCalls

export type Events = AppEvents &
  ConnectionEvents &
  DesktopEvents &
  HubEvents &
  ViewerEvents &
  ReplayEvents &
  ScenarioEvents &
  ServerEvents &
  SessionEvents &
  TapEvents &
  JobEvents

export type Emit = <Name extends keyof Events>(name: Name, payload: Events[Name]) => void

/** What the preload script gives the page. */
export interface Bridge {
  invoke(name: keyof Calls, args: unknown[]): Promise<Answer>
  listen(listener: (name: keyof Events, payload: unknown) => void): void
  pathOf(file: object): string
}
