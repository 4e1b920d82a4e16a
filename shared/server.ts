import type { Revision } from './revisions'

interface ServerOptions {
  name: string
  /** Switched off in the config that it came from. It can still be connected by hand. */
  disabled?: boolean
  /** Absent: detected. */
  protocol?: Revision
  /** How long a request may go with neither an answer nor progress. */
  timeoutSeconds?: number
  /** What `${workspaceFolder}` stands for. */
  workspaceFolder?: string
}

export interface StdioServer extends ServerOptions {
  transport: 'stdio'
  command: string
  args?: string[]
  env?: Record<string, string>
  cwd?: string
}

export interface RemoteServer extends ServerOptions {
  /** `http` is Streamable HTTP, `sse` the older HTTP+SSE, and `auto` tries them in that order. */
  transport: 'http' | 'sse' | 'auto'
  url: string
  headers?: Record<string, string>
}

/** How to reach a server. Its strings may hold variables such as `${env:X}`, which resolve at connect time. */
export type Server = StdioServer | RemoteServer

export type SavedServer = Server & { id: string }

export const DEFAULT_TIMEOUT_SECONDS = 60
export const MAX_TIMEOUT_SECONDS = 24 * 60 * 60

/** The bare command `wirescope` always means this installation, so the entry survives a move or an upgrade. */
export const EXAMPLE_SERVER: StdioServer = {
  name: 'repo-analyzer',
  transport: 'stdio',
  command: 'wirescope',
  args: ['example', 'repo-analyzer'],
}

/** How an imported server compares with the saved ones: `changed` has a saved one's name and other settings. */
export type Standing = 'new' | 'changed' | 'duplicate'
