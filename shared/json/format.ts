import { endOfString, endOfValue, type JsonText, skipSpace } from './text'

/** What is deeper stays on one line, or the output would grow with the square of the depth. */
const DEEPEST_INDENT = 40
/** With more whitespace than this, it all stays on one line, or it might pass the longest string that there can be. */
const MOST_ADDED = 64 * 1024 * 1024
const PARTS_PER_BLOCK = 4096
const LINE_STARTS = Array.from({ length: DEEPEST_INDENT + 1 }, (_, depth) => `\n${'  '.repeat(depth)}`)

/** Lays valid JSON out over lines. Only the whitespace between tokens changes. */
export function prettyJson(text: JsonText): JsonText {
  return layOut(text, ': ', (depth) => LINE_STARTS[depth] ?? '')
}

/** Puts valid JSON on one line. Only the whitespace between tokens changes. */
export function compactJson(text: JsonText): JsonText {
  return layOut(text, ':', () => '')
}

function layOut(text: JsonText, colon: string, lineStart: (depth: number) => string): JsonText {
  let done = ''
  const parts: string[] = []
  let depth = 0
  for (let at = skipSpace(text, 0); at < text.length;) {
    const char = text.charAt(at)
    let end = at + 1
    if (char === '{' || char === '[') {
      const next = skipSpace(text, end)
      const isEmpty = text[next] === '}' || text[next] === ']'
      parts.push(char + (isEmpty ? text[next] : lineStart(++depth)))
      if (isEmpty) end = next + 1
    } else if (char === '}' || char === ']') parts.push(lineStart(--depth) + char)
    else if (char === ',') parts.push(char + lineStart(depth))
    else if (char === ':') parts.push(colon)
    else {
      end = char === '"' ? endOfString(text, at) : endOfValue(text, at)
      parts.push(text.slice(at, end))
    }
    at = skipSpace(text, end)
    if (parts.length < PARTS_PER_BLOCK) continue
    done += parts.splice(0).join('')
    if (done.length - at > MOST_ADDED) return compactJson(text)
  }
  return done + parts.join('')
}
