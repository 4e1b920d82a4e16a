/** Sends one recorded step to a server, which may speak the other era. */
import { elements, type JsonText, member, stringAt } from '@shared/json/text'
import { MODERN_REVISION } from '@shared/revisions'
import type { Call } from '../client/call-result'
import type { Connection } from '../client/connection'
import type { CallOptions } from '../client/options'
import { describeOutcome, type RequestResult } from '../client/peer'
import { listen, setLogLevel, subscribe, type Subscription } from '../client/subscriptions'
import { sendCall } from '../run/send-call'
import type { Step } from '../session/step'

/** An outcome to compare, or why there is none. */
type Performed =
  | (RequestResult & Pick<Call, 'problem' | 'isCutShort'>)
  | { status: 'translated' | 'no equivalent'; message: string; diagnosis?: undefined }

/** What is done for a method that the server's era lacks. `send` resolves with what went wrong, if anything. */
type Translation = { message: string; send?(): Promise<string | undefined> }

const ONLY_LEGACY = new Set(['ping', 'notifications/roots/list_changed', 'tasks/list', 'tasks/result'])
const ONLY_MODERN = new Set(['tasks/update'])
const ASIDE: CallOptions = { aside: 'Stands in for a recorded call of the other protocol era.' }

export type Sender = (step: Step, params: JsonText | undefined, signal: AbortSignal | undefined) => Promise<Performed>

export function sender(
  connection: Connection,
  recordedRevision: string | undefined,
  noteProgress: (step: Step, params: JsonText) => void,
): Sender {
  const subscriptions = new Map<string, Subscription>()

  function translate(method: string, params: JsonText | undefined, signal?: AbortSignal): Translation | undefined {
    const { isModern } = connection
    if ((isModern ? ONLY_LEGACY : ONLY_MODERN).has(method))
      return { message: `Revision ${connection.greeting?.revision} has nothing like it.` }
    const param = (name: string): string => stringAt(params, name) ?? ''
    const setLevel = (): Promise<string | undefined> => setLogLevel(connection, param('level'))
    if (isModern && method === 'logging/setLevel')
      return { message: "The level goes in each request's _meta instead.", send: setLevel }
    if (isModern && method === 'resources/subscribe')
      return { message: 'Sent as subscriptions/listen.', send: () => subscribeAll([param('uri')]) }
    if (isModern && method === 'resources/unsubscribe')
      return { message: 'Its subscriptions/listen stream is closed instead.', send: () => unsubscribe([param('uri')]) }
    if (isModern || method !== 'subscriptions/listen') return undefined
    const uris = elements(member(params, 'notifications', 'resourceSubscriptions')).map((item) => stringAt(item) ?? '')
    signal?.addEventListener('abort', () => unsubscribe(uris))
    const message = uris.length > 0 ? 'Sent as resources/subscribe.' : 'This revision reports list changes unasked.'
    return { message, send: () => subscribeAll(uris) }
  }

  async function subscribeAll(uris: string[]): Promise<string | undefined> {
    for (const uri of uris) {
      const subscription = await subscribe(connection, uri, ASIDE)
      if (subscription.outcome.status !== 'result') return describeOutcome(subscription.outcome)
      subscriptions.set(uri, subscription)
    }
    return undefined
  }

  async function unsubscribe(uris: string[]): Promise<undefined> {
    for (const uri of uris) await subscriptions.get(uri)?.end()
  }

  return async (step, params, signal) => {
    const { method } = step
    const translation = translate(method, params, signal)
    if (translation) {
      const { message, send } = translation
      connection.session.event({ event: 'unsent', method, params: step.params, reason: message })
      const failure = await send?.()
      if (failure === undefined) return { status: send ? 'translated' : 'no equivalent', message }
      return { status: 'failed', id: 'null', reason: 'undelivered', message: failure }
    }

    if (step.isNotification) {
      await connection.notify(method, params)
      return { status: 'translated', message: 'A notification has no answer.' }
    }
    if (method === 'subscriptions/listen') {
      const stream = await listen(connection, member(params, 'notifications') ?? '{}')
      signal?.addEventListener('abort', () => stream.end())
      return stream.outcome
    }

    const onProgress = (progress: JsonText): void => noteProgress(step, progress)
    // A recording on 2026-07-28 does not say which calls must be tasks on an older revision, so the client decides.
    const task = recordedRevision === MODERN_REVISION ? undefined : (step.task ?? false)
    return sendCall(connection, step, params, { signal, task, onProgress: step.wantsProgress ? onProgress : undefined })
  }
}
