/** Asking to be told of things: one way to do it for both eras. */
import { type JsonText, member, objectText, quote } from '@shared/json/text'
import { timeout } from '../transport/transport'
import { backOffMs } from '../util/back-off'
import type { Connection } from './connection'
import type { CallOptions } from './options'
import { describeOutcome, type RequestResult } from './peer'

const RELISTEN_MS = { least: 1000, most: 30_000 }

const problemOf = (outcome: RequestResult): string | undefined =>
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
  outcome: RequestResult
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
  const outcome = await new Promise<RequestResult>((resolve) => {
    const onAcknowledged = (id: JsonText, json: JsonText): void =>
      resolve({ status: 'result', id, json, isError: false, tookMs: performance.now() - startedAt })
    const open = { ...options, signal: stop.signal, onAcknowledged }
    void keepListening(connection, objectText({ notifications }), open, resolve)
  })
  clearTimeout(timer)
  return { outcome, end: async () => stop.abort() }
}

/** A stream that breaks off after the server has agreed to it is asked for again, at growing intervals. */
async function keepListening(
  connection: Connection,
  params: JsonText,
  options: Required<Pick<CallOptions, 'signal' | 'onAcknowledged'>>,
  onEnd: (outcome: RequestResult) => void,
): Promise<void> {
  let failures: number | undefined
  const onAcknowledged: CallOptions['onAcknowledged'] = (id, json) => ((failures = 0), options.onAcknowledged(id, json))
  for (let again = {}; ; again = { aside: 'The stream of notifications broke off.' }) {
    const outcome = await connection.request('subscriptions/listen', params, { ...options, onAcknowledged, ...again })
    onEnd(outcome)
    if (failures === undefined || outcome.status !== 'failed' || outcome.reason !== 'undelivered') return
    await timeout(backOffMs(failures++, RELISTEN_MS), undefined)
  }
}

/** Before 2026-07-28 a server reports these unasked. */
export function listenForListChanges(connection: Connection): void {
  const changing = ['tools', 'resources', 'prompts'].filter(
    (name) => member(connection.greeting?.capabilities, name, 'listChanged') === 'true',
  )
  if (!connection.isModern || changing.length === 0) return
  const wanted = JSON.stringify(Object.fromEntries(changing.map((name) => [`${name}ListChanged`, true])))
  void listen(connection, wanted, { aside: 'To be told when a list changes.' })
}

export async function subscribe(connection: Connection, uri: string, options?: CallOptions): Promise<Subscription> {
  if (connection.isModern) return listen(connection, objectText({ resourceSubscriptions: `[${quote(uri)}]` }), options)
  const params = objectText({ uri: quote(uri) })
  return {
    outcome: await connection.request('resources/subscribe', params, options),
    end: async () => void (await connection.request('resources/unsubscribe', params, options)),
  }
}
