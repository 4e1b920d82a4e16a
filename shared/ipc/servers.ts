import type { ConfigHost, ImportSource, Keeping } from '../import'
import type { SavedServer, Server, Standing } from '../server'

export interface Incoming {
  server: Server
  /** A changed server takes its namesake's place. Otherwise nothing saved is overwritten: it is added beside it. */
  replace?: boolean
}

export interface Preview {
  standing: Standing
  /** As it would be saved: under its free name, and without its secrets. */
  server: Server
  hasSecrets: boolean
}

/** A secret or a remembered answer of a saved server, without its value. */
export interface KeptSecret {
  /** As it is written between `${` and `}`. */
  variable: string
  /** `locked` is encrypted under a key that cannot be had now, and `config` is the file that the server came from. */
  where: 'keychain' | 'file' | 'memory' | 'config' | 'locked' | 'nowhere'
}

/** By variable: its new value, or null to forget it. */
export type SecretChanges = Record<string, string | null>

/** What was typed for one tool or prompt, or in the raw console. Each `text` is as it was typed. */
export interface Memory {
  draft?: string
  earlier: Array<{ at: number; text: string }>
  saved: Array<{ name: string; text: string }>
}

export type MemoryChange = { draft: string } | { sent: string } | { save: string; text: string } | { forget: string }

export interface ServerCalls {
  'servers.list'(): SavedServer[]
  'servers.save'(server: Server, id: string | undefined): SavedServer
  'servers.duplicate'(id: string): SavedServer
  'servers.remove'(id: string): void
  'servers.export'(id: string, host: ConfigHost): { text: string; notes: string[] }
  'servers.preview'(incoming: Incoming[]): Preview[]
  'servers.add'(incoming: Incoming[]): SavedServer[]
  'import.text'(text: string): ImportSource[]
  'import.find'(): ImportSource[]
  /** Undefined when there is no keychain and the user has yet to choose. */
  'secrets.keeping'(): Keeping | undefined
  'secrets.choose'(fallback: 'file' | 'none'): void
  'secrets.list'(serverId: string): KeptSecret[]
  'secrets.change'(serverId: string, changes: SecretChanges): void
  /** The text with each `${secret:…}` that has a value replaced by it. */
  'secrets.reveal'(serverId: string, text: string): string
  'memory.read'(serverId: string, subject: string): Memory
  'memory.change'(serverId: string, subject: string, change: MemoryChange): Memory
}

export interface ServerEvents {
  'servers.changed': undefined
}
