/**
 * Reads and builds JSON as text, so that numbers, escapes and key order stay as they were written.
 * The readers expect valid JSON, and give what they can of a text that was cut short.
 */
import { CLOSE_ARRAY, CLOSE_OBJECT, COMMA, isSpace, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from './bytes'

export type JsonText = string

type MemberVisitor = (key: string, start: number, end: number, keyStart: number) => void

export function skipSpace(text: string, from: number): number {
  let at = from
  while (at < text.length && isSpace(text.charCodeAt(at))) at++
  return at
}

/** The position after the string that opens at `start`. */
export function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let before = quote - 1
    while (text[before] === '\\') before--
    if ((quote - before) % 2 === 1) return quote + 1
  }
  return text.length
}

/** The position after the value that begins at `start`. */
export function endOfValue(text: string, start: number): number {
  let depth = 0
  let at = start
  while (at < text.length) {
    const code = text.charCodeAt(at)
    if (code === QUOTE) {
      at = endOfString(text, at)
      if (depth === 0) return at
      continue
    }
    if (code === OPEN_OBJECT || code === OPEN_ARRAY) depth++
    else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) {
      if (depth <= 1) return at + depth
      depth--
    } else if (depth === 0 && (code === COMMA || isSpace(code))) return at
    at++
  }
  return at
}

function eachMember(text: JsonText, visit: MemberVisitor): void {
  let at = skipSpace(text, 0)
  if (text[at] !== '{') return
  do {
    const keyStart = skipSpace(text, at + 1)
    if (text[keyStart] !== '"') return
    const keyEnd = endOfString(text, keyStart)
    const start = skipSpace(text, skipSpace(text, keyEnd) + 1)
    if (start >= text.length) return
    const end = endOfValue(text, start)
    const key = text.slice(keyStart + 1, keyEnd - 1)
    visit(key.includes('\\') ? (stringOf(`"${key}"`) ?? '') : key, start, end, keyStart)
    at = skipSpace(text, end)
  } while (text[at] === ',')
}

/** An object's members in written order; none for any other value. */
export function members(text: JsonText | undefined = ''): Array<[string, JsonText]> {
  const found: Array<[string, JsonText]> = []
  eachMember(text, (key, start, end) => found.push([key, text.slice(start, end)]))
  return found
}

/** An array's elements, or its first few; none for any other value. */
export function elements(text: JsonText | undefined = '', most = Infinity): JsonText[] {
  const found: JsonText[] = []
  let at = skipSpace(text, 0)
  if (text[at] !== '[') return found
  do {
    const start = skipSpace(text, at + 1)
    const end = endOfValue(text, start)
    if (end === start) break
    found.push(text.slice(start, end))
    at = skipSpace(text, end)
  } while (text[at] === ',' && found.length < most)
  return found
}

/** The value at a path of keys. Of a repeated key the last counts, as it does for `JSON.parse`. */
export function member(text: JsonText | undefined, ...path: string[]): JsonText | undefined {
  let found = text
  for (let at = 0; at < path.length && found !== undefined; at++) found = ownMember(found, path[at]!)
  return found
}

function ownMember(object: JsonText, wanted: string): JsonText | undefined {
  let found: JsonText | undefined
  eachMember(object, (key, start, end) => {
    if (key === wanted) found = object.slice(start, end)
  })
  return found
}

/** False when no object in the text has this key, which is a plain word. It is much quicker than looking for the member. */
export const mayHaveKey = (text: JsonText, word: string): boolean => text.includes(word) || text.includes('\\u')

function stringOf(text: JsonText | undefined): string | undefined {
  if (text?.[0] !== '"') return undefined
  try {
    return JSON.parse(text) as string
  } catch {
    // The string was cut short.
    return text.slice(1)
  }
}

export function stringAt(text: JsonText | undefined, ...path: string[]): string | undefined {
  return stringOf(member(text, ...path))
}

/** For counts and codes that are computed with. A value that is shown or sent on stays text. */
export function numberAt(text: JsonText | undefined, ...path: string[]): number | undefined {
  const found = member(text, ...path)
  return found !== undefined && /^[-\d]/.test(found) ? Number(found) : undefined
}

export function isObjectText(text: JsonText | undefined): text is JsonText {
  return text?.[skipSpace(text, 0)] === '{'
}

export const quote = (value: string): JsonText => JSON.stringify(value)

/** Builds an object from members that are already JSON text, leaving out the undefined ones. */
export function objectText(fields: Record<string, JsonText | undefined>): JsonText {
  let text = ''
  for (const key of Object.keys(fields))
    if (fields[key] !== undefined) text += `${text && ','}${quote(key)}:${fields[key]}`
  return `{${text}}`
}

/** Sets members, or removes those given as undefined. The others keep their place and spelling. */
export function withMembers(text: JsonText, changes: Record<string, JsonText | undefined>): JsonText {
  const unplaced = new Map(Object.entries(changes))
  const parts: string[] = []
  eachMember(text, (key, start, end, keyStart) => {
    const value = Object.hasOwn(changes, key) ? unplaced.get(key) : text.slice(start, end)
    if (value !== undefined) parts.push(text.slice(keyStart, start) + value)
    unplaced.delete(key)
  })
  for (const [key, value] of unplaced) if (value !== undefined) parts.push(`${quote(key)}:${value}`)
  return `{${parts.join(',')}}`
}
