/** What a server asks of a client of another revision, and that client's answer. */
import { randomUUID } from 'node:crypto'
import { contentBlocks } from '@shared/content'
import { elements, type JsonText, member, members, objectText, quote, stringAt, withMembers } from '@shared/json/text'
import { isModern } from '@shared/revisions'
import { errorReply, type Reply } from '../reply'
import { blockFor, withEach } from './content'
import type { Revisions } from './replies'

const FORMS_SINCE = '2025-06-18'
/** This revision brought addresses and multiple choice to elicitation, and tools and lists of blocks to sampling. */
const RICHER_SINCE = '2025-11-25'
const TASKS = 'io.modelcontextprotocol/tasks'

/** The question in the client's revision, or what it holds that the revision has no way to say. */
export function askFor(
  method: string,
  given: JsonText | undefined,
  { from, to }: Revisions,
): { params: JsonText | undefined } | { unfit: string } {
  if (given === undefined || from === to) return { params: given }
  const params = isModern(to) ? withMembers(given, { task: undefined }) : given
  if (from < to) return { params }
  if (method === 'elicitation/create') {
    if (to < FORMS_SINCE) return { unfit: 'elicitation' }
    if (stringAt(params, 'mode') === 'url') {
      const elicitationId = member(params, 'elicitationId') ?? quote(randomUUID())
      return to < RICHER_SINCE ? { unfit: 'elicitation by URL' } : { params: withMembers(params, { elicitationId }) }
    }
    return to < RICHER_SINCE ? olderForm(params) : { params }
  }
  if (method !== 'sampling/createMessage' || to >= RICHER_SINCE) return { params }
  if (member(params, 'tools') !== undefined) return { unfit: 'sampling with tools' }
  const oneMessagePerBlock = (message: JsonText): JsonText =>
    blocksOf(message)
      .map((block) => withMembers(message, { content: blockFor(block, to) }))
      .join(',')
  return { params: withEach(params, 'messages', oneMessagePerBlock) }
}

/** An empty list stays as it is, since an older revision has no way to say that there is no content. */
const blocksOf = (message: JsonText): JsonText[] =>
  member(message, 'content') === '[]' ? ['[]'] : contentBlocks(message)

function olderForm(params: JsonText): { params: JsonText } | { unfit: string } {
  const schema = member(params, 'requestedSchema') ?? '{}'
  const fields = members(member(schema, 'properties'))
  if (fields.some(([, field]) => stringAt(field, 'type') === 'array')) return { unfit: 'fields of multiple choice' }
  const enums = new Map<string, JsonText>()
  for (const [name, field] of fields) {
    const options = elements(member(field, 'oneOf'))
    const column = (key: string): JsonText => `[${options.map((option) => member(option, key) ?? '""').join(',')}]`
    const asEnum = { oneOf: undefined, enum: column('const'), enumNames: column('title') }
    if (options.length > 0) enums.set(name, withMembers(field, asEnum))
  }
  const properties = withMembers(member(schema, 'properties') ?? '{}', Object.fromEntries(enums))
  return { params: withMembers(params, { requestedSchema: withMembers(schema, { properties }) }) }
}

/** Here `from` is the client's revision. */
export function answerFor(method: string, reply: Reply, { from, to }: Revisions): Reply {
  if ('error' in reply || method !== 'sampling/createMessage' || from <= to || to >= RICHER_SINCE) return reply
  const blocks = blocksOf(reply.result).map((block) => blockFor(block, to))
  const texts = blocks.map((block) => stringAt(block, 'text'))
  if (blocks.length > 1 && texts.includes(undefined))
    return errorReply(-32603, `MCP ${to} cannot carry several kinds of content.`)
  const [first = 'null'] = blocks
  const content = blocks.length > 1 ? withMembers(first, { text: quote(texts.join('\n')) }) : first
  return { result: withMembers(reply.result, { content }) }
}

/** Either side's capabilities for the other. Across the eras a task is seen through, so neither is told of tasks. */
export function capabilitiesFor(capabilities: JsonText, { from, to }: Revisions): JsonText {
  if (isModern(from) === isModern(to)) return capabilities
  const extensions = withMembers(member(capabilities, 'extensions') ?? '{}', { [TASKS]: undefined })
  return withMembers(capabilities, { tasks: undefined, extensions: extensions === '{}' ? undefined : extensions })
}

/** What a client would have to declare to be asked this, if it has not. */
export function missingCapability(
  method: string,
  params: JsonText | undefined,
  declared: JsonText,
): JsonText | undefined {
  const [name = ''] = method.split('/')
  if (!['sampling', 'elicitation', 'roots'].includes(name)) return undefined
  if (name === 'elicitation' && stringAt(params, 'mode') === 'url')
    return member(declared, name, 'url') === undefined ? '{"elicitation":{"url":{}}}' : undefined
  return member(declared, name) === undefined ? objectText({ [name]: '{}' }) : undefined
}
