/** The members that each revision requires of a result. */
import { elements, type JsonText, members, stringAt } from '@shared/json/text'

/** Says what is wrong with a value, if anything is. */
type Shape = (value: JsonText, path: string, revision: string) => string | undefined

const starting =
  (first: RegExp, noun: string): Shape =>
  (value, path) =>
    first.test(value) ? undefined : `${path} should be ${noun}, and is ${value.slice(0, 40)}`
const string = starting(/^"/, 'a string')
const boolean = starting(/^[tf]/, 'true or false')
const number = starting(/^[-\d]/, 'a number')
const among = (...choices: string[]): Shape =>
  starting(new RegExp(`^"(?:${choices.join('|')})"$`), choices.join(' or '))

/** A name that ends in ? may be left out. */
const object =
  (wanted: Record<string, Shape> = {}): Shape =>
  (value, path, revision) => {
    if (value[0] !== '{') return starting(/^\{/, 'an object')(value, path, revision)
    const given = new Map(members(value))
    for (const [name, shape] of Object.entries(wanted)) {
      const key = name.replace('?', '')
      const found = given.get(key)
      const problem =
        found === undefined ? key === name && `${path}.${key} is missing` : shape(found, `${path}.${key}`, revision)
      if (problem) return problem
    }
    return undefined
  }

const list =
  (item: Shape): Shape =>
  (value, path, revision) =>
    starting(/^\[/, 'an array')(value, path, revision) ??
    elements(value).reduce<string | undefined>(
      (problem, element, at) => problem ?? item(element, `${path}[${at}]`, revision),
      undefined,
    )

const contents: Shape = (value, ...rest) =>
  object({
    uri: string,
    'mimeType?': string,
    [members(value).some(([key]) => key === 'blob') ? 'blob' : 'text']: string,
  })(value, ...rest)

const media = object({ data: string, mimeType: string })
const BLOCKS = new Map<string | undefined, [since: string, shape: Shape]>([
  ['text', ['2024-11-05', object({ text: string })]],
  ['image', ['2024-11-05', media]],
  ['resource', ['2024-11-05', object({ resource: contents })]],
  ['audio', ['2025-03-26', media]],
  ['resource_link', ['2025-06-18', object({ uri: string, name: string })]],
])

const block: Shape = (value, path, revision) => {
  const type = stringAt(value, 'type')
  const [since, shape] = BLOCKS.get(type) ?? []
  if (!since || !shape) return object({ type: among(...[...BLOCKS.keys()].map(String)) })(value, path, revision)
  return revision < since ? `${path} has the type ${type}, which came with ${since}` : shape(value, path, revision)
}

const page = (key: string, item: Record<string, Shape>): Shape =>
  object({ [key]: list(object({ ...item, 'description?': string })), 'nextCursor?': string })
const structured: Shape = (value, path, revision) =>
  revision >= '2025-06-18' && revision < '2026-07-28' ? object()(value, path, revision) : undefined

const RESULTS = new Map<string, Shape>([
  [
    'initialize',
    object({
      protocolVersion: string,
      capabilities: object(),
      serverInfo: object({ name: string, version: string }),
      'instructions?': string,
    }),
  ],
  ['server/discover', object({ supportedVersions: list(string), capabilities: object() })],
  ['tools/list', page('tools', { name: string })],
  ['tools/call', object({ content: list(block), 'isError?': boolean, 'structuredContent?': structured })],
  ['resources/list', page('resources', { uri: string, name: string })],
  ['resources/templates/list', page('resourceTemplates', { uriTemplate: string, name: string })],
  ['resources/read', object({ contents: list(contents) })],
  ['prompts/list', page('prompts', { name: string, 'arguments?': list(object({ name: string })) })],
  ['prompts/get', object({ messages: list(object({ role: among('user', 'assistant'), content: block })) })],
  ['completion/complete', object({ completion: object({ values: list(string) }) })],
])

const CACHED = /\/list$|^resources\/read$|^server\/discover$/
const cacheHints = object({ ttlMs: number, cacheScope: among('public', 'private') })

export function shapeProblem(method: string, result: JsonText, revision: string, isFinal: boolean): string | undefined {
  const isModern = revision === '2026-07-28'
  const shapes = [
    object(isModern ? { resultType: string } : {}),
    isFinal && RESULTS.get(method),
    isFinal && isModern && CACHED.test(method) && cacheHints,
  ]
  return shapes.reduce<string | undefined>(
    (problem, shape) => problem ?? (shape ? shape(result, 'result', revision) : undefined),
    undefined,
  )
}
