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

type NotCompared = { status: 'translated' | 'no equivalent'; message: string }

/** An outcome to compare, or why there is none. */
export type Performed = (RequestResult & Pick<Call, 'problem' | 'isCutShort'>) | NotCompared

/** What is done for a method that the server's era lacks. `send` resolves with what went wrong, if anything. */
type Translation = NotCompared & { send?(): Promise<string | undefined> }

const ONLY_LEGACY = new Set(['ping', 'notifications/roots/list_changed', 'tasks/list', 'tasks/result'])
const ONLY_MODERN = new Set(['tasks/update'])
const ASIDE: CallOptions = { aside: 'Stands in for a recorded call of the other protocol era.' }

export class Performer {
  private readonly subscriptions = new Map<string, Subscription>()

  constructor(
    private readonly connection: Connection,
    private readonly recordedRevision: string | undefined,
    private readonly onProgress: (step: Step, params: JsonText) => void,
  ) {}

  async perform(step: Step, params: JsonText | undefined, signal: AbortSignal | undefined): Promise<Performed> {
    const { connection } = this
    const { method } = step
    const translation = this.translation(method, params, signal)
    if (translation) {
      const { status, message, send } = translation
      connection.session.event({ event: 'unsent', method, params: step.params, reason: message })
      const failure = await send?.()
      if (failure === undefined) return { status, message }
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

    const onProgress = (progress: JsonText): void => this.onProgress(step, progress)
    // A recording on 2026-07-28 does not say which calls must be tasks on an older revision, so the client decides.
    const task = this.recordedRevision === MODERN_REVISION ? undefined : (step.task ?? false)
    return sendCall(connection, step, params, { signal, task, onProgress: step.wantsProgress ? onProgress : undefined })
  }

  private translation(method: string, params: JsonText | undefined, signal?: AbortSignal): Translation | undefined {
    const { connection } = this
    const { isModern } = connection
    if ((isModern ? ONLY_LEGACY : ONLY_MODERN).has(method))
      return { status: 'no equivalent', message: `Revision ${connection.greeting?.revision} has nothing like it.` }
    const sendAs = (message: string, send: Translation['send']): Translation => ({
      status: 'translated',
      message,
      send,
    })
    const param = (name: string): string => stringAt(params, name) ?? ''
    if (isModern && method === 'logging/setLevel')
      return sendAs("The level goes in each request's _meta instead.", () => setLogLevel(connection, param('level')))
    if (isModern && method === 'resources/subscribe')
      return sendAs('Sent as subscriptions/listen.', () => this.subscribe([param('uri')]))
    if (isModern && method === 'resources/unsubscribe')
      return sendAs('Its subscriptions/listen stream is closed instead.', () => this.unsubscribe([param('uri')]))
    if (isModern || method !== 'subscriptions/listen') return undefined
    const uris = elements(member(params, 'notifications', 'resourceSubscriptions')).map((item) => stringAt(item) ?? '')
    signal?.addEventListener('abort', () => this.unsubscribe(uris))
    const message = uris.length > 0 ? 'Sent as resources/subscribe.' : 'This revision reports list changes unasked.'
    return sendAs(message, () => this.subscribe(uris))
  }

  private async subscribe(uris: string[]): Promise<string | undefined> {
    for (const uri of uris) {
      const subscription = await subscribe(this.connection, uri, ASIDE)
      if (subscription.outcome.status !== 'result') return describeOutcome(subscription.outcome)
      this.subscriptions.set(uri, subscription)
    }
    return undefined
  }

  private async unsubscribe(uris: string[]): Promise<undefined> {
    for (const uri of uris) await this.subscriptions.get(uri)?.end()
  }
}
