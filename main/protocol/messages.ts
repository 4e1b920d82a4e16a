/** Writes JSON-RPC messages. Ids, params and results go in exactly as they are given. */
import { textIn } from '@shared/json/bytes'
import { compactJson } from '@shared/json/format'
import { type JsonText, objectText, quote } from '@shared/json/text'
import type { Reply } from './reply'

const VERSION = quote('2.0')

/** With no id, the message is a notification. */
export const requestText = (id: JsonText | undefined, method: string, params?: JsonText): JsonText =>
  objectText({ jsonrpc: VERSION, id, method: quote(method), params })

export const notificationText = (method: string, params?: JsonText): JsonText => requestText(undefined, method, params)

export const answerText = (id: JsonText, reply: Reply): JsonText => objectText({ jsonrpc: VERSION, id, ...reply })

export const cancellationText = (requestId: JsonText, reason?: string): JsonText =>
  notificationText('notifications/cancelled', objectText({ requestId, reason: reason && quote(reason) }))

/** HTTP allows line breaks inside a message, and stdio does not. */
export const onOneLine = (json: Buffer): Buffer => (json.includes(0x0a) ? Buffer.from(compactJson(textIn(json))) : json)
