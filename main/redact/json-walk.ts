/** Goes through the strings and numbers of JSON, also of JSON that is held in a string, without rebuilding it. */
import { skipValue } from '@shared/json/bytes'
import { endOfString, skipSpace } from '@shared/json/text'
import type { Label } from '@shared/secret-names'
import { BACKSLASHES, MOST_LAYERS, placeInRaw, type Span } from '../secrets/encodings'
import { eachLabelled, LABEL_HINT, TreeBuilder } from './detect/labels'

export interface Scalar {
  kind: 'key' | 'string' | 'number'
  text: string
  /** The key that holds it, or that holds the list that it is in. */
  key: string
  /** The string that came before it in the same object or list, keys aside. */
  previous: string
  /** How many objects and lists are around it. */
  depth: number
  /** How many strings are around the JSON that it is in. */
  layer: number
  /** It is a string that holds JSON, whose scalars come next. */
  holdsJson: boolean
  /** The secrets' names that label it. Ask for these and for the path only while the scalar is visited. */
  labels(): Label[]
  /** The keys that lead to it, with undefined for an item of a list. */
  path(): Path
}

type Path = Array<string | undefined>

/** `quoting` is set only for a number. It says how many strings are around that number. */
export type Finding<Found> = Span<Found> & { quoting?: number }

export function isJsonText(text: string): boolean {
  const first = text[skipSpace(text, 0)]
  if (first !== '{' && first !== '[') return false
  const bytes = Buffer.from(text.trim())
  return skipValue(bytes, 0) === bytes.length
}

const NUMBER = /[-+.\deE]+/y

const LONGEST_PATH = 16
const NO_LABELS: Label[] = []
const NONE_LABELLED = new Map<number, Label[]>()

function textAt(json: string, start: number, end: number): string {
  const raw = json.slice(start + 1, end - 1)
  return raw.includes('\\') ? (JSON.parse(json.slice(start, end)) as string) : raw
}

/** The labels of the values in valid JSON, by where each value begins. A label may come after its value. */
function labelsIn(json: string): Map<number, Label[]> {
  if (!LABEL_HINT.test(json) && !json.includes('\\u')) return NONE_LABELLED
  const labelsByStart = new Map<number, Label[]>()
  const tree = new TreeBuilder()
  const token = /["{}[\]]|[-+.\w]+/g
  let key: string | undefined
  for (let match = token.exec(json); match; match = token.exec(json)) {
    const { 0: text, index: start } = match
    if (text === '"') {
      token.lastIndex = endOfString(json, start)
      const string = textAt(json, start, token.lastIndex)
      if (json[skipSpace(json, token.lastIndex)] === ':') {
        key = string
        continue
      }
      tree.add({ key, text: string, start })
    } else if (text === '{' || text === '[') tree.enter(key, start)
    else if (text === '}' || text === ']') tree.leave()
    else tree.add({ key, text, start })
    key = undefined
  }
  eachLabelled(tree.root.children?.[0] ?? tree.root, ({ start }, label) => {
    labelsByStart.set(start, [...(labelsByStart.get(start) ?? []), label])
  })
  return labelsByStart
}

/** `json` must be valid. The spans that `find` gives within a scalar come back as spans of `json`. */
export function findInJson<Found>(
  json: string,
  find: (scalar: Scalar) => Array<Span<Found>>,
  layer = 0,
  pathOutside: () => Path = () => [],
): Array<Finding<Found>> {
  const all: Array<Finding<Found>> = []
  const outer: Array<{ key: string; isInList: boolean }> = []
  let key = ''
  let previous = ''
  let isInList = false
  let at = 0
  let labelsByStart: Map<number, Label[]> | undefined
  const labels = (): Label[] => (labelsByStart ??= labelsIn(json)).get(at) ?? NO_LABELS
  const path = (): Path => {
    const levels = [...outer.slice(1, LONGEST_PATH), { key, isInList }]
    return [...pathOutside(), ...levels.map((level) => (level.isInList ? undefined : level.key))]
  }
  const findIn = (kind: Scalar['kind'], text: string, holdsJson = false): Array<Span<Found>> =>
    find({ kind, text, key, previous, depth: outer.length, layer, holdsJson, labels, path })
  while (at < json.length) {
    const char = json[at]!
    if (char === '"') {
      const end = endOfString(json, at)
      const raw = json.slice(at + 1, end - 1)
      const text = textAt(json, at, end)
      const kind = json[skipSpace(json, end)] === ':' ? 'key' : 'string'
      const holdsJson = layer < MOST_LAYERS && isJsonText(text)
      let spans = findIn(kind, text, holdsJson)
      if (holdsJson) spans = spans.concat(findInJson(text, find, layer + 1, path))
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
