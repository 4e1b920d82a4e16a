/** The signs of a notification that was answered or refused. Wirescope's own client goes past both. */
import { numberAt } from '@shared/json/text'
import type { HttpHop, Signs, StrayOutput } from './signs'

const PARSE_ERROR = -32700

/** A 401 is about the sign-in, and the client sends the notification again. */
export function refusedNotification({ hops }: Signs): HttpHop | undefined {
  const last = hops.findLast(({ rpcMethod }) => rpcMethod === 'notifications/initialized')
  const status = last?.status ?? 0
  return status >= 400 && status !== 401 ? last : undefined
}

/** Over Streamable HTTP, a client does not read the body that comes back for a notification. */
export function answerToNotification(signs: Signs): StrayOutput | undefined {
  const isWaitedOn = (t: number): boolean =>
    signs.failedRequests.some(({ ending, sentAt, endedAt }) => ending === 'timeout' && sentAt <= t && t <= endedAt)
  return signs.strays.find(
    ({ kind, id = 'null', afterNotification, http, t, text }) =>
      kind === 'answer' &&
      id === 'null' &&
      afterNotification !== undefined &&
      (http === undefined || signs.endpoint !== undefined) &&
      (text.includes(afterNotification) || !(isWaitedOn(t) || numberAt(text, 'error', 'code') === PARSE_ERROR)),
  )
}
