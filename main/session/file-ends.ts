/** A look at the start or the end of a file, for questions that must not cost a whole reading. */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import type { SessionHeader } from '@shared/frame'
import { decodeHeader, isBlank } from './decode'

const BYTES = 16 * 1024

function readPart(path: string, offsetOf: (size: number) => number): Buffer {
  const fd = openSync(path, 'r')
  try {
    const buffer = Buffer.allocUnsafe(BYTES)
    return buffer.subarray(0, readSync(fd, buffer, 0, BYTES, offsetOf(fstatSync(fd).size)))
  } finally {
    closeSync(fd)
  }
}

const linesIn = (bytes: Buffer): Buffer[] =>
  Array.from(bytes.toString('latin1').split('\n'), (line) => Buffer.from(line, 'latin1'))

export const startOfFile = (path: string): Buffer => readPart(path, () => 0)

/** Throws unless the file is a session of Wirescope's own. */
export const headerAtStart = (path: string): SessionHeader =>
  decodeHeader(linesIn(startOfFile(path)).find((line) => !isBlank(line)) ?? Buffer.alloc(0), path)

/** The first of these may be only the end of a line. */
export const linesAtEnd = (path: string): Buffer[] => linesIn(readPart(path, (size) => Math.max(0, size - BYTES)))
