/** Looks through the ways in which text is wrapped on the wire: backslashes, percent signs, entities, colours and base64. */
import { isUtf8 } from 'node:buffer'
import { bufferOf } from '../util/bytes'
import { runFinder } from '../util/runs'

/** A part of a text, and what was found there. */
export interface Span<Found> {
  start: number
  end: number
  found: Found
}

interface Escaping {
  /** The character that every such escape begins with. */
  sign: string
  pattern: RegExp
  /** Matches many escapes with the text between them, where `decode` can take all that in one call. */
  runs?: RegExp
  decode(escape: string): string
}

const JSON_ESCAPE = String.raw`\\(?:u[\dA-Fa-f]{4}|["\\/bfnrt])`
const ESC = '\u001b'
const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&apos;': "'" }

export const BACKSLASHES: Escaping = {
  sign: '\\',
  pattern: new RegExp(String.raw`${JSON_ESCAPE}|\\'`, 'g'),
  runs: new RegExp(String.raw`${JSON_ESCAPE}(?:[^"\\\0-\x1f]{0,64}${JSON_ESCAPE}){0,1000}|\\'`, 'g'),
  decode: (escape) => (escape === "\\'" ? "'" : (JSON.parse(`"${escape}"`) as string)),
}
const ESCAPINGS: Escaping[] = [
  BACKSLASHES,
  {
    sign: '%',
    pattern: /%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}/gi,
    decode: (escape) => Buffer.from(escape.replaceAll('%', ''), 'hex').toString(),
  },
  {
    sign: '&',
    pattern: /&(?:amp|lt|gt|quot|apos|#\d{2,4}|#x[\dA-Fa-f]{2,4});/g,
    decode: (escape) => ENTITIES[escape] ?? String.fromCharCode(Number(`0${escape.slice(2, -1)}`)),
  },
  // A terminal's colours.
  { sign: ESC, pattern: new RegExp(`${ESC}\\[[\\d;]{0,32}m`, 'g'), decode: () => '' },
]
/** How many wrappings, one inside another, are looked through. */
export const MOST_LAYERS = 6

/** Latin-1 has one character for each byte, so bytes that are not UTF-8 come back from it as they were. */
export const encodingOf = (bytes: Uint8Array): 'utf8' | 'latin1' => (isUtf8(bytes) ? 'utf8' : 'latin1')

export const textOfBytes = (bytes: Uint8Array): string => bufferOf(bytes).toString(encodingOf(bytes))

export const unescaped = (text: string, { sign, pattern, runs = pattern, decode }: Escaping): string =>
  text.includes(sign) ? text.replace(runs, decode) : text

function unescapeOnce(text: string): { plain: string; escaping: Escaping } | undefined {
  for (const escaping of ESCAPINGS) {
    const plain = unescaped(text, escaping)
    if (plain.length < text.length) return { plain, escaping }
  }
  return undefined
}

/** A text, and what it reads as with each layer of escapes taken off. */
export function readingsOf(text: string): string[] {
  const readings = [text]
  for (let next = unescapeOnce(text); next && readings.length <= MOST_LAYERS; next = unescapeOnce(next.plain))
    readings.push(next.plain)
  return readings
}

/** Moves spans that were found in the unescaped form of `raw` to where they are in `raw`. */
export function placeInRaw<Found>(spans: Array<Span<Found>>, raw: string, { pattern, decode }: Escaping): void {
  const edges = spans.flatMap((span) => (['start', 'end'] as const).map((edge) => ({ span, edge, at: span[edge] })))
  const escapes = raw.matchAll(pattern)
  let escape = escapes.next().value
  let shift = 0
  for (const { span, edge, at } of edges.sort((a, b) => a.at - b.at)) {
    for (; escape && escape.index - shift < at; escape = escapes.next().value)
      shift += escape[0].length - decode(escape[0]).length
    span[edge] = at + shift
  }
}

const eachBase64Run = runFinder(/[\w+/-]/, 10)

/** What a run of base64 holds, if that begins like text. Words, ids and pictures do not. */
function textInBase64(run: string): string | undefined {
  if (!/[A-Z]/.test(run)) return undefined
  const start = Buffer.from(run.slice(0, 32), 'base64')
  let printable = 0
  for (const byte of start) if ((byte >= 0x20 && byte < 0x7f) || byte === 0x0a) printable++
  const isText = printable >= start.length * 0.8 || (start.length > 12 && isUtf8(start))
  return isText ? textOfBytes(Buffer.from(run, 'base64')) : undefined
}

/** What `find` finds in a text, however it is escaped. A run of base64 in which it finds something is one span. */
export function findInAnyEncoding<Found>(
  text: string,
  find: (text: string) => Array<Span<Found>>,
  layer = 0,
): Array<Span<Found>> {
  const spans = find(text)
  if (layer === MOST_LAYERS) return spans
  const next = unescapeOnce(text)
  if (next) {
    const inner = findInAnyEncoding(next.plain, find, layer + 1)
    if (inner.length > 0) placeInRaw(inner, text, next.escaping)
    return spans.concat(inner)
  }
  eachBase64Run(text, (run, start) => {
    const plain = textInBase64(run)
    const first = plain && findInAnyEncoding(plain, find, layer + 1)[0]
    if (!first) return
    const end = start + run.length
    const padding = text.slice(end, end + 2).search(/[^=]|$/)
    spans.push({ start, end: end + padding, found: first.found })
  })
  return spans
}
