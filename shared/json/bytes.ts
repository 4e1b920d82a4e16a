/**
 * Checks and walks JSON in bytes without building values, so the cost of a frame is one pass, whatever its size or
 * depth. Each function returns the position after what it read, or INVALID. None checks that the bytes are UTF-8.
 */
export const INVALID = -1

export const QUOTE = 0x22
export const OPEN_OBJECT = 0x7b
export const OPEN_ARRAY = 0x5b
export const CLOSE_OBJECT = 0x7d
export const CLOSE_ARRAY = 0x5d
export const COMMA = 0x2c
const COLON = 0x3a
const BACKSLASH = 0x5c

export const isSpace = (code: number): boolean => code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09

export function skipSpace(bytes: Uint8Array, from: number): number {
  let at = from
  while (at < bytes.length && isSpace(bytes[at]!)) at++
  return at
}

const codesOf = (text: string): number[] => Array.from(text, (char) => char.charCodeAt(0))
const SIMPLE_ESCAPES = new Set(codesOf('"\\/bfnrt'))
const HEX_DIGITS = new Set(codesOf('0123456789abcdefABCDEF'))
const WORDS = new Map(['true', 'false', 'null'].map((word) => [word.charCodeAt(0), codesOf(word)]))

function skipString(bytes: Uint8Array, start: number): number {
  if (bytes[start] !== QUOTE) return INVALID
  const { length } = bytes
  for (let at = start + 1; at < length; at++) {
    const byte = bytes[at]!
    if (byte > BACKSLASH) continue
    if (byte === QUOTE) return at + 1
    if (byte < 0x20) return INVALID
    if (byte !== BACKSLASH) continue
    if (bytes[++at] === 0x75) {
      for (let digit = 0; digit < 4; digit++) if (!HEX_DIGITS.has(bytes[++at] ?? 0)) return INVALID
    } else if (!SIMPLE_ESCAPES.has(bytes[at] ?? 0)) return INVALID
  }
  return INVALID
}

function skipDigits(bytes: Uint8Array, start: number): number {
  let at = start
  while (at < bytes.length && bytes[at]! >= 0x30 && bytes[at]! <= 0x39) at++
  return at === start ? INVALID : at
}

function skipNumber(bytes: Uint8Array, start: number): number {
  let at = bytes[start] === 0x2d ? start + 1 : start
  at = bytes[at] === 0x30 ? at + 1 : skipDigits(bytes, at)
  if (at !== INVALID && bytes[at] === 0x2e) at = skipDigits(bytes, at + 1)
  if (at !== INVALID && (bytes[at] === 0x65 || bytes[at] === 0x45)) {
    at = skipDigits(bytes, bytes[at + 1] === 0x2b || bytes[at + 1] === 0x2d ? at + 2 : at + 1)
  }
  return at
}

function skipScalar(bytes: Uint8Array, start: number): number {
  const first = bytes[start] ?? 0
  if (first === QUOTE) return skipString(bytes, start)
  if (first < 0x66) return skipNumber(bytes, start)
  const word = WORDS.get(first)
  return word?.every((code, index) => bytes[start + index] === code) ? start + word.length : INVALID
}

function skipColon(bytes: Uint8Array, keyEnd: number): number {
  if (keyEnd === INVALID) return INVALID
  const at = skipSpace(bytes, keyEnd)
  return bytes[at] === COLON ? skipSpace(bytes, at + 1) : INVALID
}

/** The closing byte awaited at each depth. `skipValue` never re-enters itself, so one stack serves every call. */
let closers = new Uint8Array(64)

export function skipValue(bytes: Uint8Array, start: number): number {
  let depth = 0
  let at = start
  for (;;) {
    const opener = bytes[at]
    let isOpen = opener === OPEN_OBJECT || opener === OPEN_ARRAY
    if (isOpen) {
      if (depth === closers.length) {
        const grown = new Uint8Array(depth * 2)
        grown.set(closers)
        closers = grown
      }
      const closer = opener === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_ARRAY
      closers[depth++] = closer
      at = skipSpace(bytes, at + 1)
      isOpen = bytes[at] !== closer
    } else at = skipScalar(bytes, at)

    while (!isOpen) {
      if (at === INVALID || depth === 0) return at
      at = skipSpace(bytes, at)
      isOpen = bytes[at] === COMMA
      if (isOpen) at = skipSpace(bytes, at + 1)
      else at = bytes[at] === closers[--depth] ? at + 1 : INVALID
    }
    if (closers[depth - 1] === CLOSE_OBJECT) at = skipColon(bytes, skipString(bytes, at))
    if (at === INVALID) return INVALID
  }
}

/** Walks the object at `start`. `readValue` is given each key and where its value starts, and returns where it ends. */
export function walkObject(bytes: Uint8Array, start: number, readValue: (key: string, at: number) => number): number {
  if (bytes[start] !== OPEN_OBJECT) return INVALID
  let at = skipSpace(bytes, start + 1)
  if (bytes[at] === CLOSE_OBJECT) return at + 1
  for (;;) {
    const keyEnd = skipString(bytes, at)
    const valueStart = skipColon(bytes, keyEnd)
    const valueEnd = valueStart === INVALID ? INVALID : readValue(stringIn(bytes, at, keyEnd), valueStart)
    if (valueEnd === INVALID) return INVALID
    at = skipSpace(bytes, valueEnd)
    if (bytes[at] !== COMMA) return bytes[at] === CLOSE_OBJECT ? at + 1 : INVALID
    at = skipSpace(bytes, at + 1)
  }
}

/** Walks the array at `start`, as `walkObject` does an object. */
export function walkArray(bytes: Uint8Array, start: number, readValue: (at: number) => number): number {
  let at = skipSpace(bytes, start + 1)
  if (bytes[at] === CLOSE_ARRAY) return at + 1
  for (;;) {
    const valueEnd = readValue(at)
    if (valueEnd === INVALID) return INVALID
    at = skipSpace(bytes, valueEnd)
    if (bytes[at] !== COMMA) return bytes[at] === CLOSE_ARRAY ? at + 1 : INVALID
    at = skipSpace(bytes, at + 1)
  }
}

const decoder = new TextDecoder('utf-8', { ignoreBOM: true })

export function textIn(bytes: Uint8Array, start = 0, end = bytes.length): string {
  return decoder.decode(bytes.subarray(start, end))
}

const LONGEST_REMEMBERED = 48
const remembered: Array<{ bytes: Uint8Array; value: string } | undefined> = Array.from({ length: 4096 })

/** The value of a checked JSON string. Keys and method names recur in every frame, so short ones are remembered. */
export function stringIn(bytes: Uint8Array, start: number, end: number): string {
  const length = end - start
  if (length > LONGEST_REMEMBERED) return JSON.parse(textIn(bytes, start, end)) as string
  const slot = (((length * 31 + bytes[start + 1]!) * 31 + bytes[start + (length >> 1)]!) * 31 + bytes[end - 2]!) & 4095
  const known = remembered[slot]
  if (known?.bytes.length === length) {
    let at = 1
    while (at < length && known.bytes[at] === bytes[start + at]) at++
    if (at === length) return known.value
  }
  const value = JSON.parse(textIn(bytes, start, end)) as string
  remembered[slot] = { bytes: new Uint8Array(bytes.subarray(start, end)), value }
  return value
}
