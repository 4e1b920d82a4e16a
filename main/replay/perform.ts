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
export type Performed =
  (RequestResult & Pick<Call, 'problem' | 'isCutShort'>) | { status: 'translated' | 'no equivalent'; message: string }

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
      return failure === undefined
        ? { status, message }
        : { status: 'failed', id: 'null', reason: 'undelivered', message: failure }
    }

    if (step.isNotification) {
      await connection.notify(method, params)
      return { status: 'translated', message: 'A notification has no answer.' }
    }
    if (method === 'subscriptions/listen') {
      const stream = await listen(connection, member(params, 'notifications') ?? '{}')
      signal?.addEventListener('abort', () => void stream.end())
      return stream.outcome
    }

    const onProgress = (progress: JsonText): void => this.onProgress(step, progress)
    // A recording on 2026-07-28 does not say which calls must be tasks on an older revision, so the client decides.
    const task = this.recordedRevision === MODERN_REVISION ? undefined : (step.task ?? false)
    return sendCall(connection, step, params, { signal, task, onProgress: step.wantsProgress ? onProgress : undefined })
  }

  /** What is done for a method that this server's era lacks. `send` resolves with what went wrong, if anything. */
  private translation(
    method: string,
    params: JsonText | undefined,
    signal: AbortSignal | undefined,
  ): { status: 'translated' | 'no equivalent'; message: string; send?: () => Promise<string | undefined> } | undefined {
    const { connection } = this
    const { isModern } = connection
    if ((isModern ? ONLY_LEGACY : ONLY_MODERN).has(method)) {
      return { status: 'no equivalent', message: `Revision ${connection.greeting?.revision} has nothing like it.` }
    }
    const as = (message: string, send: () => Promise<string | undefined>): ReturnType<Performer['translation']> => ({
      status: 'translated',
      message,
      send,
    })
    const uri = (): string => stringAt(params, 'uri') ?? ''
    if (isModern && method === 'logging/setLevel') {
      return as("The level goes in each request's _meta instead.", () =>
        setLogLevel(connection, stringAt(params, 'level') ?? ''),
      )
    }
    if (isModern && method === 'resources/subscribe')
      return as('Sent as subscriptions/listen.', () => this.subscribe([uri()]))
    if (isModern && method === 'resources/unsubscribe')
      return as('Its subscriptions/listen stream is closed instead.', () => this.unsubscribe([uri()]))
    if (isModern || method !== 'subscriptions/listen') return undefined
    const uris = elements(member(params, 'notifications', 'resourceSubscriptions')).map((item) => stringAt(item) ?? '')
    signal?.addEventListener('abort', () => void this.unsubscribe(uris))
    return as(uris.length > 0 ? 'Sent as resources/subscribe.' : 'This revision reports list changes unasked.', () =>
      this.subscribe(uris),
    )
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
