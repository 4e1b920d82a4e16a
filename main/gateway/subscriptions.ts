import type { Connection } from '../client/connection'
import type { RequestResult } from '../client/peer'
import { subscribe, type Subscription } from '../client/subscriptions'
import { isWithin } from '../server/streams'
import type { Route } from './route'

/** The host stays subscribed to us, and cannot be told that a server has ended its part. */
const PERSISTENT = { isPersistent: true }

interface Kept {
  route: Route
  uri: string
  /** The sessions and the streams that want it. */
  holders: Set<object>
  made: Promise<Subscription>
}

/** One subscription to each resource, for as long as any of a client's sessions wants it. */
export class Subscriptions {
  private readonly kept = new Map<string, Kept>()

  async add(holder: object, uri: string, route: Route, connection: Connection): Promise<RequestResult> {
    const key = JSON.stringify([route.server.name, uri])
    const kept = this.kept.get(key) ?? { route, uri, holders: new Set(), made: subscribe(connection, uri, PERSISTENT) }
    this.kept.set(key, kept)
    kept.holders.add(holder)
    const { outcome } = await kept.made
    if (outcome.status !== 'result' && this.kept.get(key) === kept) this.kept.delete(key)
    return outcome
  }

  /** With no address, it ends all that the holder has. */
  async remove(holder: object, only?: string): Promise<void> {
    const ended = [...this.kept].filter(
      ([key, { uri, holders }]) =>
        (only ?? uri) === uri && holders.delete(holder) && holders.size === 0 && this.kept.delete(key),
    )
    await Promise.all(ended.map(async ([, { made }]) => (await made).end()))
  }

  holds(holder: object, uri: string): boolean {
    return [...this.kept.values()].some(
      ({ uri: subscribed, holders }) => holders.has(holder) && isWithin(uri, subscribed),
    )
  }

  /** For a server that was started again. */
  restore(route: Route, connection: Connection): void {
    for (const kept of this.kept.values())
      if (kept.route === route) kept.made = subscribe(connection, kept.uri, PERSISTENT)
  }
}
