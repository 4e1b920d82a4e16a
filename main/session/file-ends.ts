/** A look at the start or the end of a file, for questions that must not cost a whole reading. */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs'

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

export const startOfFile = (path: string): Buffer => readPart(path, () => 0)
export const endOfFile = (path: string): Buffer => readPart(path, (size) => Math.max(0, size - BYTES))
