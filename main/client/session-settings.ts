import { type JsonText, stringAt } from '@shared/json/text'
import { logicalParams } from '../protocol/params'

type Request = [method: string, params: JsonText | undefined]

/** What the server keeps for a session, and so has to be told again in a new one: the log level and subscriptions. */
export class SessionSettings {
  private readonly requests = new Map<string, Request>()

  /** Takes note of a request that has succeeded. */
  learn(method: string, params: JsonText | undefined): void {
    if (method === 'logging/setLevel') this.requests.set(method, [method, logicalParams(method, params)])
    else if (method === 'resources/subscribe')
      this.requests.set(`uri ${stringAt(params, 'uri')}`, [method, logicalParams(method, params)])
    else if (method === 'resources/unsubscribe') this.requests.delete(`uri ${stringAt(params, 'uri')}`)
  }

  all(): Request[] {
    return [...this.requests.values()]
  }
}
