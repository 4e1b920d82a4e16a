import type { Server } from './server'

export interface ImportedServer {
  /** Its name is made up from the command or address when the source gives none. */
  server: Server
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

export type ImportResult = { servers: ImportedServer[]; skipped: SkippedEntry[] } | { fault: ImportFault }
