import type { RequestResult } from '../client/peer'
import { subscribe, unsubscribe } from '../client/subscriptions'
import { isWithin } from '../server/streams'
import type { Upstream } from './upstream'

/** One subscription to each of a server's resources, for as long as any of a client's sessions or streams wants it. */
export class Subscriptions {
  private readonly byUri = new Map<string, { holders: Set<object>; made: Promise<{ outcome: RequestResult }> }>()

  constructor(private readonly upstream: Upstream) {}

  async add(holder: object, uri: string): Promise<RequestResult> {
    const shared = this.byUri.get(uri) ?? { holders: new Set(), made: subscribe(this.upstream.connection, uri) }
    this.byUri.set(uri, shared)
    shared.holders.add(holder)
    const { outcome } = await shared.made
    if (outcome.status !== 'result' && this.byUri.get(uri) === shared) this.byUri.delete(uri)
    return outcome
  }

  async remove(holder: object, uri: string): Promise<void> {
    const shared = this.byUri.get(uri)
    if (!shared?.holders.delete(holder) || shared.holders.size > 0) return
    this.byUri.delete(uri)
    await shared.made
    await unsubscribe(this.upstream.connection, uri)
  }

  removeAll(holder: object): void {
    for (const uri of this.byUri.keys()) void this.remove(holder, uri)
  }

  holds(holder: object, uri: string): boolean {
    return [...this.byUri].some(([subscribed, { holders }]) => holders.has(holder) && isWithin(uri, subscribed))
  }
}
