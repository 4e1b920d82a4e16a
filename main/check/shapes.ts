/** The members that each revision requires of a result, and the types of those that it allows. */
import { elements, type JsonText, member, members, stringAt } from '@shared/json/text'
import { MAX_LIST_ITEMS } from '@shared/limits'

/** Says what is wrong with a value, if anything is. */
type Shape = (value: JsonText, path: string, revision: string) => string | undefined

const starting =
  (first: RegExp, noun: string): Shape =>
  (value, path) =>
    first.test(value) ? undefined : `${path} should be ${noun}, and is ${value.slice(0, 40)}`
const string = starting(/^"/, 'a string')
const boolean = starting(/^[tf]/, 'true or false')
const number = starting(/^[-\d]/, 'a number')
const anObject = starting(/^\{/, 'an object')
const anArray = starting(/^\[/, 'an array')
const among = (...choices: string[]): Shape =>
  starting(new RegExp(`^"(?:${choices.join('|')})"$`), choices.join(' or '))

/** A name that ends in ? may be left out. */
function object(wanted: Record<string, Shape> = {}): Shape {
  const fields = Object.entries(wanted).map(([name, shape]) => ({
    key: name.replace('?', ''),
    isOptional: name.endsWith('?'),
    shape,
  }))
  return (value, path, revision) => {
    if (value[0] !== '{') return anObject(value, path, revision)
    const given = new Map(members(value))
    for (const { key, isOptional, shape } of fields) {
      const found = given.get(key)
      const problem =
        found === undefined ? !isOptional && `${path}.${key} is missing` : shape(found, `${path}.${key}`, revision)
      if (problem) return problem
    }
    return undefined
  }
}

function list(item: Shape): Shape {
  return (value, path, revision) => {
    if (value[0] !== '[') return anArray(value, path, revision)
    for (const [at, element] of elements(value, MAX_LIST_ITEMS).entries()) {
      const problem = item(element, `${path}[${at}]`, revision)
      if (problem) return problem
    }
    return undefined
  }
}

const META = { '_meta?': object() }
const ANNOTATED = { ...META, 'annotations?': object({ 'audience?': list(string), 'priority?': number }) }
const NAMED = { name: string, 'title?': string, 'description?': string, 'icons?': list(object()), ...META }

const textContents = object({ uri: string, 'mimeType?': string, ...META, text: string })
const blobContents = object({ uri: string, 'mimeType?': string, ...META, blob: string })
const contents: Shape = (value, ...rest) => (member(value, 'blob') ? blobContents : textContents)(value, ...rest)

const RESOURCE = { uri: string, ...NAMED, ...ANNOTATED, 'mimeType?': string, 'size?': number }
const media = object({ data: string, mimeType: string, ...ANNOTATED })
const BLOCKS = new Map<string | undefined, [since: string, shape: Shape]>([
  ['text', ['2024-11-05', object({ text: string, ...ANNOTATED })]],
  ['image', ['2024-11-05', media]],
  ['resource', ['2024-11-05', object({ resource: contents, ...ANNOTATED })]],
  ['audio', ['2025-03-26', media]],
  ['resource_link', ['2025-06-18', object(RESOURCE)]],
])

const block: Shape = (value, path, revision) => {
  const type = stringAt(value, 'type')
  const [since, shape] = BLOCKS.get(type) ?? []
  if (!since || !shape) return object({ type: among(...[...BLOCKS.keys()].map(String)) })(value, path, revision)
  return revision < since ? `${path} has the type ${type}, which came with ${since}` : shape(value, path, revision)
}

const page = (key: string, item: Record<string, Shape>): Shape =>
  object({ [key]: list(object(item)), 'nextCursor?': string })
const structured: Shape = (value, path, revision) =>
  revision >= '2025-06-18' && revision < '2026-07-28' ? object()(value, path, revision) : undefined

const optional = (shape: Shape, ...keys: string[]): Record<string, Shape> =>
  Object.fromEntries(keys.map((key) => [`${key}?`, shape]))
/** A capability that is null has a check of its own. */
const orNull =
  (shape: Shape): Shape =>
  (value, ...rest) =>
    value === 'null' ? undefined : shape(value, ...rest)
const capabilities = object({
  ...optional(orNull(object(optional(boolean, 'listChanged', 'subscribe'))), 'tools', 'prompts', 'resources'),
  ...optional(orNull(object()), 'logging', 'completions', 'experimental', 'tasks', 'extensions'),
})
const TOOL = {
  ...NAMED,
  ...optional(object(), 'outputSchema', 'execution'),
  'annotations?': object({
    'title?': string,
    ...optional(boolean, 'readOnlyHint', 'destructiveHint', 'idempotentHint', 'openWorldHint'),
  }),
}
const RESOURCE_TEMPLATE = { uriTemplate: string, ...NAMED, ...ANNOTATED, 'mimeType?': string }
const serverInfo = object({ ...NAMED, version: string })
const promptMessage = object({ role: among('user', 'assistant'), content: block })
const completion = object({ values: list(string), 'total?': number, 'hasMore?': boolean })

const RESULTS = new Map<string, Shape>([
  ['initialize', object({ protocolVersion: string, capabilities, serverInfo, 'instructions?': string })],
  ['server/discover', object({ supportedVersions: list(string), capabilities })],
  ['tools/list', page('tools', TOOL)],
  ['tools/call', object({ content: list(block), 'isError?': boolean, 'structuredContent?': structured })],
  ['resources/list', page('resources', RESOURCE)],
  ['resources/templates/list', page('resourceTemplates', RESOURCE_TEMPLATE)],
  ['resources/read', object({ contents: list(contents) })],
  ['prompts/list', page('prompts', { ...NAMED, 'arguments?': list(object({ ...NAMED, 'required?': boolean })) })],
  ['prompts/get', object({ 'description?': string, messages: list(promptMessage) })],
  ['completion/complete', object({ completion })],
])

const modernResult = object({ resultType: string, ...META })
const legacyResult = object(META)
const CACHED = /\/list$|^resources\/read$|^server\/discover$/
const cacheHints = object({ ttlMs: number, cacheScope: among('public', 'private') })

export function shapeProblem(method: string, result: JsonText, revision: string, isFinal: boolean): string | undefined {
  const isModern = revision === '2026-07-28'
  const problemIn = (shape: Shape | undefined): string | undefined => shape?.(result, 'result', revision)
  const problem = problemIn(isModern ? modernResult : legacyResult)
  if (problem || !isFinal) return problem
  return problemIn(RESULTS.get(method)) ?? (isModern && CACHED.test(method) ? problemIn(cacheHints) : undefined)
}
