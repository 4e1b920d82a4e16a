/** Asking to be told of things: one way to do it for both generations of the protocol. */
import type { Quirk } from '@shared/frame'
import { elements, type JsonText, member, objectText, quote, stringAt } from '@shared/json/text'
import type { ServerInfo } from '../protocol/era'
import { announcedLists, listenFlags } from '../protocol/list-changes'
import { timeout } from '../transport/transport'
import { backOffMs } from '../util/back-off'
import type { ListCache } from './list-cache'
import type { Requester } from './lists'
import type { CallOptions } from './options'
import { describeOutcome, type RequestResult } from './peer'
import type { SessionSettings } from './session-settings'

/** The pause before a stream is opened again. One that has stayed open for `most` starts again from `least`. */
const RELISTEN_MS = { least: 1000, most: 30_000 }

/** The part of a connection that this file uses. */
interface Connection extends Requester {
  logLevel: string | undefined
  readonly settings: SessionSettings
  readonly isModern: boolean
  readonly isOpen: boolean
  readonly timeoutMs: number
  note(message: string, quirk?: Quirk): void
  warn(message: string): void
}

/** Resolves with what went wrong, if anything did. */
export async function setLogLevel(
  connection: Connection,
  level: string,
  options?: CallOptions,
): Promise<string | undefined> {
  connection.logLevel = level
  if (connection.isModern) {
    connection.settings.keepLogLevel(level)
    return undefined
  }
  const outcome = await connection.request('logging/setLevel', objectText({ level: quote(level) }), options)
  return outcome.status === 'result' ? undefined : describeOutcome(outcome)
}

export interface Subscription {
  /** The acknowledgement as a result, or how the request ended without one. */
  outcome: RequestResult
  end(): Promise<void>
}

export interface ListenOptions extends CallOptions {
  /** Asks again also when the server has ended the subscription on purpose, as it does when it shuts down. */
  isPersistent?: boolean
  /** The server has ended the subscription, or would not renew it. */
  onEnded?(): void
}

/** Opens a 2026-07-28 stream of notifications, and resolves when the server has agreed to it. */
export async function listen(
  connection: Connection,
  notifications: JsonText,
  options: ListenOptions = {},
): Promise<Subscription> {
  const stop = new AbortController()
  const startedAt = performance.now()
  const timer = setTimeout(() => stop.abort(), connection.timeoutMs)
  const outcome = await new Promise<RequestResult>((resolve) => {
    const onAcknowledged = (id: JsonText, json: JsonText): void =>
      resolve({ status: 'result', id, json, isError: false, tookMs: performance.now() - startedAt })
    void keepListening(connection, notifications, { ...options, signal: stop.signal, onAcknowledged }).then((last) => {
      const message = 'The server ended the subscription without having acknowledged it.'
      resolve(last.status === 'result' ? { ...last, status: 'failed', reason: 'refused', message } : last)
    })
  })
  clearTimeout(timer)
  return { outcome, end: async () => stop.abort() }
}

/** A stream that breaks off after the server has agreed to it is asked for again, at growing intervals. */
async function keepListening(
  connection: Connection,
  notifications: JsonText,
  options: ListenOptions & Required<Pick<CallOptions, 'signal' | 'onAcknowledged'>>,
): Promise<RequestResult> {
  let wasAgreed = false
  let failures = 0
  while (true) {
    let openedAt: number | undefined
    const outcome = await connection.request('subscriptions/listen', objectText({ notifications }), {
      ...options,
      aside: wasAgreed ? 'The stream of notifications ended.' : options.aside,
      onAcknowledged: (id, json) => {
        wasAgreed = true
        openedAt = performance.now()
        options.onAcknowledged(id, json)
      },
    })
    if (!wasAgreed || options.signal.aborted || !connection.isOpen) return outcome
    const isClosedByServer =
      outcome.status === 'result' || (outcome.status === 'failed' && outcome.reason === 'cancelled')
    const isBroken = outcome.status === 'failed' && outcome.reason === 'undelivered'
    if (!isBroken && !(isClosedByServer && options.isPersistent)) {
      const cause = isClosedByServer ? '' : ` ${describeOutcome(outcome)}`
      connection.warn(`The server has ended the subscription to ${notifications}.${cause}`)
      options.onEnded?.()
      return outcome
    }
    if (openedAt !== undefined) {
      const how = isBroken ? 'broke off with no closing result' : 'was closed by the server'
      connection.note(
        `The subscription to ${notifications} ${how}. Asking for it again.`,
        isBroken ? 'dropped-subscription' : undefined,
      )
      if (performance.now() - openedAt > RELISTEN_MS.most) failures = 0
    }
    await timeout(backOffMs(failures++, RELISTEN_MS), undefined)
  }
}

/** Reads the server's lists, and keeps them current for as long as the connection lasts. */
export async function followLists(connection: Connection & { lists: ListCache; greeting?: ServerInfo }): Promise<void> {
  const reading = connection.lists.follow()
  const changing = announcedLists(connection.greeting?.capabilities)
  // Before 2026-07-28 a server reports these changes unasked.
  if (connection.isModern && changing.length > 0) {
    const wanted = objectText(listenFlags(changing))
    void listen(connection, wanted, { aside: 'To be told when a list changes.', isPersistent: true })
  }
  await reading
}

export async function subscribe(connection: Connection, uri: string, options?: ListenOptions): Promise<Subscription> {
  const end = (): Promise<void> => unsubscribe(connection, uri, options)
  if (!connection.isModern)
    return { outcome: await connection.request('resources/subscribe', objectText({ uri: quote(uri) }), options), end }

  const { settings } = connection
  const stream = await listen(connection, JSON.stringify({ resourceSubscriptions: [uri] }), {
    ...options,
    isPersistent: settings.isPersistent,
    onEnded: () => {
      settings.dropSubscription(uri)
      options?.onEnded?.()
    },
  })
  const { outcome } = stream
  if (outcome.status !== 'result') return stream
  settings.keepSubscription(uri, stream.end)
  const agreed = elements(member(outcome.json, 'notifications', 'resourceSubscriptions'))
  if (!agreed.some((other) => stringAt(other) === uri))
    connection.warn(`The server's acknowledgement leaves out ${uri}, so it will send no updates of it.`)
  return { outcome, end }
}

/** The subscription may have been made on an earlier connection that had the same settings. */
export async function unsubscribe(connection: Connection, uri: string, options?: CallOptions): Promise<void> {
  connection.settings.dropSubscription(uri)
  if (!connection.isModern) await connection.request('resources/unsubscribe', objectText({ uri: quote(uri) }), options)
}
