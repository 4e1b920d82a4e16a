/**
 * Tells apart the 2026-07-28 clients of an HTTP mock. They have no sessions, so each is known by what it calls itself
 * and by its ids: a client that begins with `server/discover`, or uses an id again, is a new one.
 */
import { idKey } from '@shared/envelope'
import type { JsonText } from '@shared/json/text'
import type { Sent } from './marks'

/** How far one client has come. */
export interface Place {
  /** By call, how often it has been answered. */
  served: Map<string, number>
  /** The number of the latest step that it has been answered from. */
  lastStep: number
  /** What it has sent in the place of an export's marks. */
  secrets: Sent
}

export const newPlace = (): Place => ({ served: new Map(), lastStep: 0, secrets: new Map() })

interface Client {
  info: JsonText
  place: Place
  ids: Set<string>
  lastId: JsonText
}

const MOST_CLIENTS = 100
/** A new client gives itself away by its first ids. */
const MOST_IDS = 10_000

export class Places {
  /** The one that spoke last comes last. */
  private clients: Client[] = []

  /** The place of the client that sent this request. */
  of(info: JsonText, method: string, id: JsonText): Place {
    const key = idKey(id)
    const isSender = ({ info: own, ids, lastId }: Client): boolean => {
      if (own !== info) return false
      if (method === 'server/discover') return ids.size > 1 && Number(id) === Number(lastId) + 1
      // A script may give every request the same id.
      return !ids.has(key) || ids.size === 1
    }
    // Of clients that run at once, it is the one whose ids lead up to this one.
    const previousId = idKey(String(Number(id) - 1))
    const senders = this.clients.filter(isSender)
    const known = senders.findLast(({ ids }) => ids.has(previousId)) ?? senders.at(-1)
    const client = known ?? { info, place: newPlace(), ids: new Set<string>(), lastId: id }
    if (client.ids.size < MOST_IDS) client.ids.add(key)
    client.lastId = id
    this.clients = [...this.clients.filter((other) => other !== client), client].slice(-MOST_CLIENTS)
    return client.place
  }
}
