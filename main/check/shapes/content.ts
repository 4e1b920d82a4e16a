/** The shapes that several kinds of message share: content, resources, tools and tasks. */
import { z } from 'zod'
import { member, stringAt } from '@shared/json/text'
import {
  among,
  anObject,
  anything,
  boolean,
  byEra,
  bySpecification,
  either,
  except,
  type Fields,
  fitting,
  integer,
  list,
  number,
  object,
  optional,
  orNull,
  record,
  type Shape,
  string,
  stringThat,
  tagged,
} from './shape'

export const id = fitting(
  'a string or a whole number',
  (value) => value[0] === '"' || Number.isSafeInteger(Number(value)),
)
const objectOrArray = fitting('an object', (value) => value[0] === '{' || value[0] === '[')
/** The 1.x client takes an array wherever it asks for an object of which it knows no member. */
export const anyObject = except('sdk', anObject, objectOrArray)
export const role = among('user', 'assistant')
export const fraction = fitting('a number from 0 to 1', (value) => Number(value) >= 0 && Number(value) <= 1)

// The clients judge a time and an address with these same parsers.
const isoTime = z.iso.datetime({ offset: true })
const anyUrl = z.url()
const time = stringThat('a time with its zone, such as 2026-03-04T05:06:07Z', (text) => isoTime.safeParse(text).success)
export const isUrl = (text: string): boolean => anyUrl.safeParse(text).success

/** The clients take what `atob` takes, which allows white space and missing padding. */
const base64: Shape = (value, reading) => {
  const text = stringAt(value)
  if (text === undefined) return string(value, reading)
  try {
    atob(text)
    return undefined
  } catch {
    if (text.startsWith('data:')) return ' is a data: URL, and should be only the base64 after its comma'
    if (!/[^\w=\s-]/.test(text) && /[-_]/.test(text)) return ' is URL-safe base64, and should have + and / for - and _'
    return ` should be base64, and is ${value.slice(0, 40)}`
  }
}

export const META: Fields = { '_meta?': anObject }
/** The clients know two members of a message's own `_meta`. */
export const messageMeta = object({
  'progressToken?': id,
  'io.modelcontextprotocol/related-task?': object({ taskId: string }),
})

const icon = object({ src: string, 'mimeType?': string, 'sizes?': list(string), 'theme?': among('light', 'dark') })
export const DESCRIBED: Fields = { name: string, ...optional(string, 'title', 'description'), 'icons?': list(icon) }
export const ANNOTATED: Fields = {
  ...META,
  'annotations?': object({ 'audience?': list(role), 'priority?': fraction, 'lastModified?': time }),
}

const textContents = object({ uri: string, 'mimeType?': string, ...META, text: string })
const blobContents = object({ uri: string, 'mimeType?': string, ...META, blob: base64 })
const textFirst = either(textContents, blobContents)
const blobFirst = either(blobContents, textContents)
export const contents: Shape = (value, reading) =>
  (member(value, 'blob')?.[0] === '"' ? blobFirst : textFirst)(value, reading)

export const resource = object({ uri: string, ...DESCRIBED, ...ANNOTATED, 'mimeType?': string, 'size?': number })

/** The clients take every kind of content on every revision. */
const since =
  (first: string, shape: Shape): Shape =>
  (value, reading) =>
    reading.client === undefined && reading.revision < first
      ? ` has the type ${stringAt(value, 'type')}, which came with ${first}`
      : shape(value, reading)

const media = object({ data: base64, mimeType: string, ...ANNOTATED })
export const PLAIN_BLOCKS: Fields = {
  text: object({ text: string, ...ANNOTATED }),
  image: media,
  audio: since('2025-03-26', media),
}
export const block = tagged('type', {
  ...PLAIN_BLOCKS,
  resource: object({ resource: contents, ...ANNOTATED }),
  resource_link: since('2025-06-18', resource),
})

export const TOOL_RESULT: Fields = { 'isError?': boolean, 'structuredContent?': byEra(anObject, anything) }

/** What the clients ask of the top of a tool's schemas. They look no deeper when they read a list. */
export function schemaRoots(property: Shape): Record<'inputSchema' | 'outputSchema', Shape> {
  const type = among('object')
  const legacy = object({ type, 'properties?': record(except('client', property)), 'required?': list(string) })
  return {
    inputSchema: byEra(legacy, object({ '$schema?': string, type })),
    outputSchema: byEra(legacy, object({ '$schema?': string })),
  }
}

/** A tool, apart from its schemas. */
export const TOOL: Fields = {
  ...DESCRIBED,
  ...META,
  'execution?': byEra(object({ 'taskSupport?': among('required', 'optional', 'forbidden') }), anything),
  'annotations?': object({
    'title?': string,
    ...optional(boolean, 'readOnlyHint', 'destructiveHint', 'idempotentHint', 'openWorldHint'),
  }),
}

const TASK: Fields = {
  taskId: string,
  status: among('working', 'input_required', 'completed', 'failed', 'cancelled'),
  createdAt: string,
  lastUpdatedAt: string,
  'statusMessage?': string,
}
export const task = byEra(
  object({ ...TASK, ttl: orNull(number), 'pollInterval?': number }),
  object({ ...TASK, ttlMs: orNull(integer), 'pollIntervalMs?': integer }),
)

export const promptArgument = object({
  name: string,
  'title?': bySpecification(string),
  'description?': string,
  'required?': boolean,
})
