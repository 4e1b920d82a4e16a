/** Changes a message in one place. The values are those that servers get wrong, and know nothing of the checks. */
import type { Message } from './conversations'

export interface Change {
  /** The change in words, for a failure's report. */
  words: string
  apply(message: Message): Message
}

type Path = string[]

const VALUES = [null, true, false, 0, 1, -1, 1.5, 7, 2 ** 31, 1e21, '', 'x', '1', [], ['x'], [1], [{}], {}, { x: 1 }]

const TEXT_CHANGES: Array<(text: string) => string> = [
  (text) => `data:image/png;base64,${text}`,
  (text) => text.replaceAll('+', '-').replaceAll('/', '_'),
  (text) => text.replace(/=+$|Z$|^\w+:\/\//, ''),
  (text) => text.replace('T', ' '),
  (text) => text.replace('Z', '+0100'),
  (text) => text.replace('https:', 'http:'),
  (text) => text.slice(0, -1),
  (text) => `${text}/`,
  (text) => text.toUpperCase(),
  (text) => `${text.slice(0, 4)}\n${text.slice(4)}`,
  (text) => `${text} é`,
]

const MEMBERS: Array<[key: string, value: unknown]> = [
  ['tookMs', 3],
  ['params', {}],
  ['method', null],
  ['error', null],
  ['result', {}],
  ['id', null],
  ['_meta', null],
  ['_meta', { progressToken: null }],
  ['_meta', { 'io.modelcontextprotocol/related-task': {} }],
  ['nextCursor', null],
  ['resultType', 'complete'],
  ['structuredContent', []],
  ['text', null],
  ['blob', null],
  ['task', true],
]

const KEYWORDS: typeof MEMBERS = [
  ['$schema', 'http://json-schema.org/draft-04/schema#'],
  ['$schema', 'https://json-schema.org/draft/2019-09/schema'],
  ['$ref', 'https://example.com/a.json'],
  ['$ref', '#/$defs/day'],
  ['$ref', '#day'],
  ['$id', 'https://example.com/tide'],
  ['$anchor', '1 a'],
  ['id', 'tide'],
  ['nullable', true],
  ['enum', []],
  ['pattern', String.raw`^[\w\_]+$`],
  ['pattern', '(?P<year>.)'],
  ['patternProperties', { '^\\-': {} }],
  ['patternProperties', { '^\\-': { type: 'string' } }],
  ['exclusiveMinimum', true],
  ['multipleOf', 0.01],
  ['maxLength', 2],
  ['items', [{ type: 'string' }]],
  ['prefixItems', [{}]],
  ['additionalProperties', false],
  ['format', 'time'],
  ['format', 'int64'],
  ['format', 'uint8'],
  ['x-mcp-header', 'Port'],
]

const isHolder = (value: unknown): value is Message => typeof value === 'object' && value !== null
const valueAt = (root: unknown, path: Path): unknown => path.reduce((value, key) => (value as Message)[key], root)

function pathsIn(value: unknown, path: Path = []): Path[] {
  const inner = isHolder(value) ? Object.keys(value).flatMap((key) => pathsIn(value[key], [...path, key])) : []
  return [path, ...inner]
}

function change(path: Path, words: string, next: (old: unknown) => unknown): Change {
  return {
    words: `/${path.join('/')} ${words}`,
    apply(message) {
      const copy = structuredClone(message)
      const holder = valueAt(copy, path.slice(0, -1)) as Message
      const key = path.at(-1)!
      const value = next(holder[key])
      if (value === undefined && Array.isArray(holder)) holder.splice(Number(key), 1)
      else holder[key] = value
      return copy
    },
  }
}

const setting = (path: Path, value: unknown): Change => change(path, `= ${JSON.stringify(value)}`, () => value)

/** Every change that can be made to a message. */
export function changesOf(message: Message): Change[] {
  return pathsIn(message).flatMap((path) => {
    const old = valueAt(message, path)
    const changes: Change[] = []
    if (isHolder(old) && !Array.isArray(old)) {
      const isSchema = path.some((key) => key.endsWith('Schema'))
      for (const [key, value] of isSchema ? KEYWORDS : MEMBERS) changes.push(setting([...path, key], value))
    }
    if (path.length === 0) return changes
    changes.push(change(path, 'is left out', () => undefined))
    for (const value of VALUES) if (JSON.stringify(value) !== JSON.stringify(old)) changes.push(setting(path, value))
    if (typeof old === 'number') changes.push(change(path, 'is quoted', String))
    if (Array.isArray(old) && typeof old[0] === 'string')
      changes.push(change(path, 'has 101 items', () => Array(101).fill(old[0])))
    if (typeof old === 'string')
      for (const text of new Set(TEXT_CHANGES.map((next) => next(old))))
        if (text !== old) changes.push(setting(path, text))
    return changes
  })
}
