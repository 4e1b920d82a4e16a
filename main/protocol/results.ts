/** What a result says of its call: that it is the answer, or that more is to come. */
import type { Links } from '@shared/envelope'
import { elements, type JsonText, member, numberAt, stringAt, withMembers } from '@shared/json/text'
import type { Outcome } from '@shared/outcome'
import type { Reply } from './reply'

export const HEADER_MISMATCH = -32020

/** Whether this error is one of those with which servers turn down a request of the other generation. */
export const meansUnknownRequest = (error: JsonText): boolean =>
  [-32601, -32600, -32602, -32000, -32022].includes(numberAt(error, 'code') ?? 0)

/** Error codes that 2026-07-28 renumbered. */
export const MODERN_CODES = new Map([['-32002', '-32602']])

/** A member, unless it is null or empty text, which many servers write for one that is absent. */
export function givenMember(json: JsonText | undefined, ...path: string[]): JsonText | undefined {
  const value = member(json, ...path)
  return value === 'null' || value === '""' ? undefined : value
}

/** What a result that is not yet the answer leads to. */
export type Sequel = 'round' | 'task'

export function sequelOf(request: Links | undefined, result: Links | undefined): Sequel | undefined {
  const type = stringAt(result?.resultType)
  if (type === 'input_required') return 'round'
  return type === 'task' || (request?.task && givenMember(result?.task, 'taskId')) ? 'task' : undefined
}

/** The task in a result that announces one: 2025-11-25 has it as a member, and 2026-07-28 as the result itself. */
export const taskIn = (result: JsonText): JsonText =>
  (givenMember(result, 'taskId') === undefined && givenMember(result, 'task')) || result

/** The answer that a finished task of 2026-07-28 holds. */
export function taskReply(task: JsonText): Reply | undefined {
  const status = stringAt(task, 'status')
  if (status === 'working' || status === 'input_required') return undefined
  const key = status === 'completed' ? 'result' : 'error'
  const json = givenMember(task, key)
  if (json === undefined) return undefined
  return key === 'result' ? { result: json } : { error: json }
}

export function taskOutcome(task: JsonText): Outcome {
  if (stringAt(task, 'status') === 'cancelled') return 'cancelled'
  const reply = taskReply(task)
  if (!reply) return 'pending'
  if ('error' in reply) return 'error'
  return member(reply.result, 'isError') === 'true' ? 'tool-error' : 'ok'
}

/** The pages of a list as one result. One that repeats the first, as after an empty cursor, adds nothing. */
export function mergePages(pages: JsonText[], key: string): JsonText {
  if (pages.length === 1) return pages[0] ?? '{}'
  const lists = pages.map((page) => member(page, key))
  const items = lists.filter((list, at) => at === 0 || list !== lists[0]).flatMap((list) => elements(list))
  const ending = lists.at(-1) === lists[0] ? { nextCursor: undefined } : {}
  return withMembers(pages.at(-1) ?? '{}', { [key]: `[${items.join(',')}]`, ...ending })
}
