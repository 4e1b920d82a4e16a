/** What is compared of a call: its answer and the server's requests, without the protocol's bookkeeping. */
import type { Address } from '@shared/diff/path'
import type { Period } from '@shared/diff/times'
import { type JsonText, member, stringAt } from '@shared/json/text'
import {
  asArray,
  asObject,
  isJsonNumber,
  isJsonObject,
  type Json,
  type JsonObject,
  parseJson,
  tryParseJson,
} from '@shared/json/value'
import { listNameOf } from '@shared/lists'
import { withoutBookkeeping } from '@shared/meta'
import { MODERN_CODES } from '../protocol/results'
import type { Observation } from '../session/step'

/** What came of a call, in a run or in a session. */
export interface Seen extends Observation {
  /** Whole messages. */
  notifications?: Array<{ text: JsonText }>
  /** What a time in it is held against. */
  period?: Period
  /** What was sent. With the secrets that the run knew of, it tells what an export's marks stand for. */
  params?: JsonText
  secrets?: string[]
  /** The fresh texts that were sent, each for a recorded one. */
  fresh?: Array<{ address: Address; from: string; to: string }>
}

export interface View {
  /** The two sides speak different eras, so what only one era has is left out. */
  acrossEras?: boolean
  withNotifications?: boolean
}

const RESULT_BOOKKEEPING = ['nextCursor', 'requestState', 'resultType']

/** Such a notification is about a request or a task, by an id that is new on every run. */
export const isBookkeeping = (method = ''): boolean =>
  /^notifications\/(?:cancelled|subscriptions\/|tasks)/.test(method)

export const comparedNotifications = ({ notifications = [] }: Seen): JsonText[] =>
  notifications.map(({ text }) => text).filter((text) => !isBookkeeping(stringAt(text, 'method')))

/** What paths are taken in: `result` or `error`, and if there were any, `asked` and `notifications`. */
export function documentOf(method: string, seen: Seen, { acrossEras, withNotifications }: View = {}): JsonObject {
  const { answer, asks } = seen
  const document: JsonObject = new Map()
  if (answer && 'result' in answer) {
    const more = [...(method.startsWith('tasks/') ? ['taskId'] : []), ...(acrossEras ? ['ttlMs', 'cacheScope'] : [])]
    const result = parseJson(withoutBookkeeping(answer.result, [...RESULT_BOOKKEEPING, ...more]))
    document.set('result', result)
    // A cursor may be new on every run, but that there is one says that the list goes on.
    if (listNameOf(method) && stringAt(answer.result, 'nextCursor')) asObject(result).set('nextCursor', '…')
    for (const key of ['content', 'contents', 'messages']) openJsonTexts(asObject(result).get(key))
    if (method === 'tasks/list')
      for (const task of asArray(asObject(result).get('tasks'))) asObject(task).delete('taskId')
    if (method === 'tools/list' && acrossEras)
      for (const tool of asArray(asObject(result).get('tools'))) asObject(tool).delete('execution')
  } else if (answer) {
    const error = parseJson(answer.error)
    const code = asObject(error).get('code')
    if (acrossEras && isJsonNumber(code))
      asObject(error).set('code', { number: MODERN_CODES.get(code.number) ?? code.number })
    document.set('error', error)
  }
  const asked = asks.map((ask) => messageOf(ask.method, askedParams(ask.params)))
  if (asked.length > 0) document.set('asked', asked)
  const notifications = (withNotifications ? comparedNotifications(seen) : []).map((text) => {
    const params = withoutBookkeeping(member(text, 'params') ?? '{}', ['progressToken'])
    return messageOf(stringAt(text, 'method') ?? '', parseJson(params))
  })
  if (notifications.length > 0) document.set('notifications', notifications)
  return document
}

const messageOf = (method: string, params: Json): JsonObject =>
  new Map([
    ['method', method],
    ['params', params],
  ])

/** What the paths of a request's places are taken in. */
export const requestOf = (params: JsonText | undefined): JsonObject => new Map([['params', parseJson(params ?? '{}')]])

export function askedParams(params: JsonText = '{}'): Json {
  const bare = parseJson(withoutBookkeeping(params, ['elicitationId', 'task']))
  if (asObject(bare).get('mode') === 'form') asObject(bare).delete('mode')
  return bare
}

/** Servers put JSON in text content, and a difference inside it deserves a path of its own. */
function openJsonTexts(content: Json | undefined): void {
  if (Array.isArray(content)) for (const item of content) openJsonTexts(item)
  if (!isJsonObject(content)) return
  const text = content.get('text')
  if (typeof text === 'string' && /^\s*[{[]/.test(text)) content.set('text', tryParseJson(text) ?? text)
  // Or it would pass for the same JSON in a string.
  else if (isJsonObject(text) || Array.isArray(text)) content.set('text', new Map([['(not a string)', text]]))
  for (const key of ['content', 'resource']) openJsonTexts(content.get(key))
}
