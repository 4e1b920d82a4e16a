/** What a server asks for inside a result, from 2026-07-28: in a round of a call, or while a task waits. */
import { type JsonText, member, objectText, stringAt } from '@shared/json/text'
import type { Connection } from './connection'
import type { RequestResult } from './peer'

export function giveUp(
  connection: Connection,
  latest: RequestResult,
  message: string,
  signal?: AbortSignal,
): RequestResult {
  if (signal?.aborted) return connection.abandon(latest, 'cancelled', 'Cancelled.')
  return connection.abandon(latest, 'refused', message)
}

/** An input request cannot be refused, so a problem here means that the call must be given up. */
export async function answerAll(
  connection: Connection,
  requests: Array<[string, JsonText]>,
  { id }: RequestResult,
  signal: AbortSignal = new AbortController().signal,
): Promise<{ inputResponses?: JsonText; problem?: string }> {
  const responses: Array<[string, JsonText]> = []
  for (const [key, request] of requests) {
    const method = stringAt(request, 'method') ?? ''
    const reply = await connection.answer(method, member(request, 'params'), signal, id)
    if ('error' in reply)
      return { problem: `The server asked for ${method}, which got no answer: ${stringAt(reply.error, 'message')}` }
    responses.push([key, reply.result])
  }
  return responses.length > 0 ? { inputResponses: objectText(Object.fromEntries(responses)) } : {}
}
