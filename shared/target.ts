/** How a program names a server, and gives arguments. These types are published with the library. */
import type { Revision } from './revisions'

export interface TargetOptions {
  /** Pins the revision. By default, the newest that both sides speak. */
  protocol?: Revision
  /** How long a request may go with neither an answer nor progress. By default, 60. */
  timeoutSeconds?: number
  /** A file for the session. By default it goes to the data folder. */
  record?: string
  /** The values of the `${…}` in a config, by name. */
  inputs?: Record<string, string>
}

/** A command, an address, or a server that is saved or in a host's config. */
export type Target = TargetOptions &
  (
    | { command: string; args?: string[]; env?: Record<string, string | undefined>; cwd?: string }
    | { url: string; headers?: Record<string, string>; transport?: 'auto' | 'http' | 'sse' }
    | { server: string; config?: string; environment?: string }
  )

/** An object, in which a bigint is sent with all its digits, or JSON text, which is sent as it is. */
export type Arguments = object | string
