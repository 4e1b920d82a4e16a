/** The file to which a host logs one of its servers. */
export interface HostLog {
  host: string
  server: string
  path: string
  size: number
  /** Milliseconds since the epoch. */
  writtenAt: number
}

export interface LogCalls {
  'logs.find'(): HostLog[]
  /** The session that was made of a pasted log. Undefined when the text is no log. */
  'logs.paste'(text: string): string | undefined
}
