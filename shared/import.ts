import { redirectUriOf } from './oauth'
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
interface SkippedEntry {
  name: string
  reason: string
}

/** Why a whole file could not be read. Lines and columns count from 1. */
export interface ImportFault {
  message: string
  /** The file could not be read, and the message names it. */
  isUnread?: true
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

/** A headers helper is a command, so it runs only once the user has said that it may. */
export const withHelperAllowed = <Kind extends Server>(server: Kind): Kind =>
  server.transport !== 'stdio' && server.headersHelper
    ? { ...server, headersHelper: { ...server.headersHelper, isAllowed: true } }
    : server

/** What a server brings from its host beside the command or address, a line for each thing. */
export function describeLimits(server: Server): string[] {
  const { includeTools, excludeTools, timeoutSeconds } = server
  const { oauth = {}, headersHelper = undefined } = server.transport === 'stdio' ? {} : server
  const offered = includeTools?.length ? `only ${includeTools.join(', ')}` : 'none of its tools'
  return [
    includeTools && `the gateway offers ${offered}`,
    excludeTools && `the gateway withholds ${excludeTools.join(', ')}`,
    timeoutSeconds && `a request times out after ${timeoutSeconds} s`,
    oauth.clientId && `signs in as the client ${oauth.clientId}, and comes back to ${redirectUriOf(oauth)}`,
    oauth.resource && `signs in with the resource ${oauth.resource}`,
    oauth.issuer && `accepts the issuer ${oauth.issuer}`,
    headersHelper && `gets headers from the command ${headersHelper.command}`,
  ].filter((line) => typeof line === 'string' && line !== '') as string[]
}

/** Where secrets go: under a key in the OS keychain, in a private file, or nowhere on disk. */
export type Keeping = 'keychain' | 'file' | 'none'

export const CONFIG_HOSTS = ['Claude Desktop', 'Claude Code', 'Cursor', 'VS Code', 'Codex'] as const

export type ConfigHost = (typeof CONFIG_HOSTS)[number]

/** How the warning about a key that is written twice begins. */
export const givenAgain = (key: string): string => `"${key}" is given again`
