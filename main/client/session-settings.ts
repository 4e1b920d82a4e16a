import { type JsonText, objectText, quote, stringAt } from '@shared/json/text'
import { describeOutcome, type RequestResult } from './peer'

/** A new session or process of a server. */
interface Successor {
  request(method: string, params: JsonText): Promise<RequestResult>
  /** Given on 2026-07-28, where a subscription is a stream and each request carries the log level. */
  listenTo?(uri: string): Promise<RequestResult>
  warn(message: string): void
}

/**
 * What a server has been told and would forget in a restart or with its session: the log level and the subscriptions.
 * Whoever restarts a server hands these on. Roots are not among them, because a server asks for those itself.
 */
export class SessionSettings {
  logLevel: string | undefined
  /** Told of each setting that the server accepts, also after a restart, and of each subscription that ends. */
  listener: { onLogLevel(level: string): void; onSubscription(uri: string, isOn: boolean): void } | undefined
  /** By URI. On 2026-07-28, each has the function that closes its stream. */
  private readonly subscriptions = new Map<string, (() => unknown) | undefined>()

  /** With `isPersistent`, a stream is asked for again even when the server has ended it on purpose. */
  constructor(readonly isPersistent = false) {}

  /** Takes note of a request that has succeeded. */
  learn(method: string, params: JsonText | undefined): void {
    if (method === 'logging/setLevel') this.keepLogLevel(stringAt(params, 'level'))
    else if (method === 'resources/subscribe') this.keepSubscription(stringAt(params, 'uri') ?? '')
    else if (method === 'resources/unsubscribe') this.dropSubscription(stringAt(params, 'uri') ?? '')
  }

  keepLogLevel(level: string | undefined): void {
    this.logLevel = level
    if (level) this.listener?.onLogLevel(level)
  }

  keepSubscription(uri: string, closeStream?: () => unknown): void {
    this.subscriptions.set(uri, closeStream)
    this.listener?.onSubscription(uri, true)
  }

  dropSubscription(uri: string): void {
    this.subscriptions.get(uri)?.()
    this.subscriptions.delete(uri)
    this.listener?.onSubscription(uri, false)
  }

  /** A setting that the server now refuses is still kept, since the next restart may mend that. */
  async restore({ request, listenTo, warn }: Successor): Promise<void> {
    const check = (what: string, outcome: RequestResult): void => {
      if (outcome.status !== 'result') warn(`${what} could not be restored. ${describeOutcome(outcome)}`)
    }
    const level = this.logLevel
    if (listenTo) this.keepLogLevel(level)
    else if (level) check('The log level', await request('logging/setLevel', objectText({ level: quote(level) })))
    const subscribe = listenTo ?? ((uri: string) => request('resources/subscribe', objectText({ uri: quote(uri) })))
    const uris = [...this.subscriptions.keys()]
    await Promise.all(uris.map(async (uri) => check(`The subscription to ${uri}`, await subscribe(uri))))
  }
}
