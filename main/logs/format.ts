import type { JsonText } from '@shared/json/text'
import type { LogSink } from './sink'

interface Named {
  /** As a message names it: "a HAR file". */
  title: string
  /** `replay --update` may put a session in its place. Any other file still belongs to the program that wrote it. */
  isReplaceable?: boolean
}

export interface LineReader {
  line(text: string): void
  /**
   * The file has no more for now, so what was held back for its continuation lines is due. `isQuiet` says that its
   * writer is not in the middle of a burst of lines.
   */
  pause?(isQuiet: boolean): void
}

export interface LogFile {
  path: string
  /** All the servers that its lines name, and the one whose lines are wanted. */
  servers: string[]
  server: string | undefined
}

/** A file that its writer appends lines to. It can be followed. */
export interface LineFormat extends Named {
  /** `start` is the first 16 KiB of the file. */
  recognises(start: string, fileName: string): boolean
  reader(session: LogSink, file: LogFile): LineReader
  /** Set for a host's own log. */
  host?: string
  /** The server that a line is about, in a file that several may share. */
  serverIn?(line: string): string | undefined
  /** What to tell the user when the file holds no message. */
  ifSilent?: string
}

/** A file that is one JSON or YAML document. YAML comes to `read` as JSON. */
export interface DocumentFormat extends Named {
  recognises(start: string): boolean
  read(text: JsonText, session: LogSink, lineOf: (piece: JsonText) => number): void
}

export type LogFormat = LineFormat | DocumentFormat

/** Finds the line of the file on which a piece of a document begins. Pieces must be asked for in the file's order. */
export function lineFinder(text: JsonText): (piece: JsonText) => number {
  let at = 0
  let line = 1
  let nextFeed = text.indexOf('\n')
  return (piece) => {
    const found = text.indexOf(piece, at)
    if (found !== -1) at = found + 1
    for (; nextFeed !== -1 && nextFeed < found; line++) nextFeed = text.indexOf('\n', nextFeed + 1)
    return line
  }
}
