import type { Server } from './server'

/** One way to understand an entry. */
export interface Reading {
  label: string
  /** Its name is made up from the command or address when the source gives none. */
  server: Server
}

export interface ImportedServer {
  /** The first is the one taken. There are more where the format allows more. */
  readings: [Reading, ...Reading[]]
  isNamed: boolean
  /** Things that the user should know before adding it, each a sentence. */
  warnings: string[]
}

/** An entry that could not become a server. It does not block the others. */
export interface SkippedEntry {
  name: string
  reason: string
}

/** Why a whole file could not be read. Lines and columns count from 1. */
export interface ImportFault {
  message: string
  line?: number
  column?: number
  /** The lines around the fault, to show it in the file. */
  excerpt?: Array<{ line: number; text: string }>
}

export interface Imported {
  servers: ImportedServer[]
  skipped: SkippedEntry[]
  /** About the file as a whole. */
  warnings: string[]
}

export type ImportResult = Imported | { fault: ImportFault }

export interface ImportSource {
  /** A path, or a word for where the text came from. */
  name: string
  host?: string
  result: ImportResult
}

export function describeFault({ message, line, column }: ImportFault): string {
  return line === undefined ? message : `Line ${line}, column ${column}: ${message}`
}

/** Where secrets go: under a key in the OS keychain, in a private file, or nowhere on disk. */
export type Keeping = 'keychain' | 'file' | 'none'

export const CONFIG_HOSTS = ['Claude Desktop', 'Claude Code', 'Cursor', 'VS Code', 'Codex'] as const

export type ConfigHost = (typeof CONFIG_HOSTS)[number]
