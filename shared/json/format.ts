import { endOfString, endOfValue, type JsonText, skipSpace } from './text'

/** What is deeper stays on one line, or the output would grow with the square of the depth. */
const DEEPEST_INDENT = 40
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
  }
  return parts.join('')
}
