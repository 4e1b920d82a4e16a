/** Goes through the strings and numbers of JSON, also of JSON that is held in a string, without rebuilding it. */
import { skipValue } from '@shared/json/bytes'
import { endOfString, skipSpace } from '@shared/json/text'
import { BACKSLASHES, MOST_LAYERS, placeInRaw, type Span } from '../secrets/encodings'

export interface Scalar {
  kind: 'key' | 'string' | 'number'
  text: string
  /** The key that holds it, or that holds the list that it is in. */
  key: string
  /** The string that came before it in the same object or list, keys aside. */
  previous: string
  isInList: boolean
  /** How many objects and lists are around it. */
  depth: number
  /** How many strings are around the JSON that it is in. */
  layer: number
  /** It is a string that holds JSON, whose scalars come next. */
  holdsJson: boolean
}

/** `quoting` is set only for a number. It says how many strings are around that number. */
export type Finding<Found> = Span<Found> & { quoting?: number }

export function isJsonText(text: string): boolean {
  const first = text[skipSpace(text, 0)]
  if (first !== '{' && first !== '[') return false
  const bytes = Buffer.from(text.trim())
  return skipValue(bytes, 0) === bytes.length
}

const NUMBER = /[-+.\deE]+/y

/** `json` must be valid. The spans that `find` gives within a scalar come back as spans of `json`. */
export function findInJson<Found>(
  json: string,
  find: (scalar: Scalar) => Array<Span<Found>>,
  layer = 0,
): Array<Finding<Found>> {
  const all: Array<Finding<Found>> = []
  const outer: Array<Pick<Scalar, 'key' | 'isInList'>> = []
  let key = ''
  let previous = ''
  let isInList = false
  const findIn = (kind: Scalar['kind'], text: string, holdsJson = false): Array<Span<Found>> =>
    find({ kind, text, key, previous, isInList, depth: outer.length, layer, holdsJson })
  for (let at = 0; at < json.length;) {
    const char = json[at]!
    if (char === '"') {
      const end = endOfString(json, at)
      const raw = json.slice(at + 1, end - 1)
      const text = raw.includes('\\') ? (JSON.parse(json.slice(at, end)) as string) : raw
      const kind = json[skipSpace(json, end)] === ':' ? 'key' : 'string'
      const holdsJson = layer < MOST_LAYERS && isJsonText(text)
      let spans = findIn(kind, text, holdsJson)
      if (holdsJson) spans = spans.concat(findInJson(text, find, layer + 1))
      if (spans.length > 0 && text.length < raw.length) placeInRaw(spans, raw, BACKSLASHES)
      for (const span of spans) all.push({ ...span, start: span.start + at + 1, end: span.end + at + 1 })
      if (kind === 'key') key = text
      else previous = text
      at = end
    } else if (char === '-' || (char >= '0' && char <= '9')) {
      NUMBER.lastIndex = at
      const text = NUMBER.exec(json)![0]
      const [span] = findIn('number', text)
      if (span) all.push({ start: at, end: at + text.length, found: span.found, quoting: layer })
      at += text.length
    } else {
      if (char === '{' || char === '[') {
        outer.push({ key, isInList })
        isInList = char === '['
        previous = ''
      } else if (char === '}' || char === ']') {
        const parent = outer.pop()!
        key = parent.key
        isInList = parent.isInList
        previous = ''
      }
      at++
    }
  }
  return all
}
