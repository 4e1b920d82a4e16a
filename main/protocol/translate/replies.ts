/** A server's answer, for a client of another revision. */
import { isObjectText, type JsonText, member, numberAt, stringAt, withMembers } from '@shared/json/text'
import { listNameOf } from '@shared/lists'
import { META, withoutMeta } from '@shared/meta'
import { isModern } from '@shared/revisions'
import type { Reply } from '../reply'
import { blockFor, withEach } from './content'
import { olderOutput, olderTool } from './output'

/** The revision that a message was written in, and the one that its reader speaks. */
export interface Revisions {
  from: string
  to: string
}

const INVALID_PARAMS = -32602
export const URL_ELICITATION_REQUIRED = -32042
const RESOURCE_NOT_FOUND = -32002

export const notFoundCode = (revision: string): number => (isModern(revision) ? INVALID_PARAMS : RESOURCE_NOT_FOUND)

/** One tool that does not fit makes a client refuse the whole list, so this holds whatever the server's revision. */
export function toolFor(tool: JsonText, { from, to }: Revisions): JsonText {
  // The tasks of the two eras are not the same thing, so across them a client is offered none.
  const offered = isModern(from) === isModern(to) ? tool : withMembers(tool, { execution: undefined })
  return isModern(to) ? offered : olderTool(offered)
}

/** `tool` is the definition of the tool that was called, as the server wrote it. */
export function replyFor(method: string, reply: Reply, revisions: Revisions, tool?: JsonText): Reply {
  if ('error' in reply) return { error: errorFor(method, reply.error, revisions) }
  const { from, to } = revisions
  let { result } = reply
  if (method === 'tools/list') result = withEach(result, 'tools', (one) => toolFor(one, revisions))
  if (!isObjectText(result) || isModern(to)) return { result }
  if (isModern(from)) {
    const hints = (listNameOf(method) || method === 'resources/read') && { ttlMs: undefined, cacheScope: undefined }
    result = withoutMeta(withMembers(result, { resultType: undefined, ...hints }), [`${META}serverInfo`])
  }
  if (method === 'tools/call' || method === 'tasks/result') {
    result = olderOutput(result, tool)
    if (from > to) result = withEach(result, 'content', (block) => blockFor(block, to))
  } else if (method === 'prompts/get' && from > to)
    result = withEach(result, 'messages', (message) =>
      withMembers(message, { content: blockFor(member(message, 'content') ?? 'null', to) }),
    )
  return { result }
}

function errorFor(method: string, error: JsonText, { from, to }: Revisions): JsonText {
  if (isModern(from) === isModern(to)) return error
  const code = numberAt(error, 'code')
  const isNotFound = isModern(from)
    ? code === INVALID_PARAMS && method === 'resources/read' && stringAt(error, 'data', 'uri') !== undefined
    : code === RESOURCE_NOT_FOUND
  return isNotFound ? withMembers(error, { code: String(notFoundCode(to)) }) : error
}
