import { textIn } from '@shared/json/bytes'
import { compactJson } from '@shared/json/format'
import { type JsonText, objectText, quote } from '@shared/json/text'
import type { Reply } from '../protocol/reply'

export const notification = (method: string, params: JsonText | undefined): JsonText =>
  objectText({ jsonrpc: '"2.0"', method: quote(method), params })

export const answer = (id: JsonText, reply: Reply): JsonText =>
  'result' in reply
    ? `{"jsonrpc":"2.0","id":${id},"result":${reply.result}}`
    : `{"jsonrpc":"2.0","id":${id},"error":${reply.error}}`

export const cancellation = (requestId: JsonText): JsonText =>
  notification('notifications/cancelled', objectText({ requestId }))

/** HTTP allows line breaks inside a message, and stdio does not. */
export const onOneLine = (json: Buffer): Buffer => (json.includes(0x0a) ? Buffer.from(compactJson(textIn(json))) : json)
