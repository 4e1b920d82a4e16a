/** Asking to be told of things: one way to do it for both eras. */
import { type JsonText, objectText, quote } from '@shared/json/text'
import type { CallOptions, Connection } from './connection'
import { describeOutcome, type Outcome } from './peer'

const problemOf = (outcome: Outcome): string | undefined =>
  outcome.status === 'result' ? undefined : describeOutcome(outcome)

/** Resolves with what went wrong, if anything did. */
export async function setLogLevel(
  connection: Connection,
  level: string,
  options?: CallOptions,
): Promise<string | undefined> {
  connection.logLevel = level
  if (connection.isModern) return undefined
  return problemOf(await connection.request('logging/setLevel', objectText({ level: quote(level) }), options))
}

export interface Subscription {
  /** The acknowledgement as a result, or how the request ended without one. */
  outcome: Outcome
  end(): Promise<void>
}

/** Opens a 2026-07-28 stream of notifications, and resolves when the server has agreed to it. */
export async function listen(
  connection: Connection,
  notifications: JsonText,
  options: CallOptions = {},
): Promise<Subscription> {
  const stop = new AbortController()
  const startedAt = performance.now()
  const timer = setTimeout(() => stop.abort(), connection.timeoutMs)
  const outcome = await new Promise<Outcome>((resolve) => {
    const onAcknowledged = (id: JsonText, json: JsonText): void =>
      resolve({ status: 'result', id, json, isError: false, tookMs: performance.now() - startedAt })
    const open = { ...options, signal: stop.signal, onAcknowledged }
    void connection.request('subscriptions/listen', objectText({ notifications }), open).then(resolve)
  })
  clearTimeout(timer)
  return { outcome, end: async () => stop.abort() }
}

export async function subscribe(connection: Connection, uri: string, options?: CallOptions): Promise<Subscription> {
  if (connection.isModern) return listen(connection, objectText({ resourceSubscriptions: `[${quote(uri)}]` }), options)
  const params = objectText({ uri: quote(uri) })
  return {
    outcome: await connection.request('resources/subscribe', params, options),
    end: async () => void (await connection.request('resources/unsubscribe', params, options)),
  }
}
