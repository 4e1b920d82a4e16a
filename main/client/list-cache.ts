import { type JsonText, member } from '@shared/json/text'
import { LIST_NAMES, type ListName, LISTS } from '@shared/lists'
import type { Connection } from './connection'
import { listAll, type Listing } from './lists'
import { listenForListChanges } from './subscriptions'

/** A server that announces a change after every listing is listed no more often than this. */
const RELIST_MS = 250
/** A list that was read this recently, with no call since, is not read again for a client that asks. */
const FRESH_MS = 1000
const CHANGED = 'The server said that this list has changed.'
const NONE: JsonText[] = []

interface Held {
  items: JsonText[]
  staleAt: number
  readAt?: number
  firstPage?: JsonText
  problem?: string
  reading?: Promise<void>
  /** A change was announced during the reading, and may not be in it. */
  isOutdated?: boolean
}

/** A server's lists, read again when it announces a change or their `ttlMs` has passed. They outlast a connection. */
export class ListCache {
  private readonly held = new Map<ListName, Held>()
  private connection: Connection | undefined
  private doubtedAt = -Infinity

  constructor(private readonly onRead: (name: ListName, listing: Listing, hasChanged: boolean) => void) {}

  /** Reads every list that a newly opened connection declares, and listens for changes. */
  async attach(connection: Connection): Promise<void> {
    this.connection = connection
    const declared = LIST_NAMES.filter((name) => member(connection.greeting?.capabilities, LISTS[name].capability))
    const readings = declared.map((name) => this.refresh(name))
    listenForListChanges(connection)
    await Promise.all(readings)
  }

  /** The last list that was read: the same array until it changes. If it is stale, a new one is on its way. */
  items(name: ListName): JsonText[] {
    const held = this.held.get(name)
    if (held && held.staleAt < performance.now()) void this.refresh(name, 'The list has outlived its ttlMs.')
    return held?.items ?? NONE
  }

  firstPage(name: ListName): JsonText | undefined {
    return this.held.get(name)?.firstPage
  }

  /** Why a name that is not in the list may exist all the same. */
  problem(name: ListName): string | undefined {
    const held = this.held.get(name)
    return held && held.readAt === undefined ? 'It is still being asked.' : held?.problem
  }

  /** Resolves when the list is current, for one who must not rely on the server to announce its changes. */
  async current(name: ListName): Promise<void> {
    const held = this.held.get(name)
    await held?.reading
    const { readAt = -Infinity, isOutdated } = held ?? {}
    if (held && (isOutdated || readAt < this.doubtedAt || performance.now() - readAt > FRESH_MS))
      await (held.reading ?? this.refresh(name))
  }

  /** Something has happened that may have changed a list. */
  doubt(): void {
    this.doubtedAt = performance.now()
  }

  refresh(name: ListName, aside?: string): Promise<void> {
    const { connection } = this
    if (!connection?.isOpen) return Promise.resolve()
    const held = this.held.get(name) ?? { items: NONE, staleAt: Infinity }
    this.held.set(name, Object.assign(held, { staleAt: Infinity, isOutdated: held.reading !== undefined }))
    return (held.reading ??= listAll(connection, name, { aside }).then((listing) => {
      const { items, problem, ttlMs } = listing
      const hasChanged =
        !(problem && items.length === 0) &&
        (items.length !== held.items.length || items.some((item, at) => item !== held.items[at]))
      if (held.isOutdated) setTimeout(() => void this.refresh(name, CHANGED), RELIST_MS).unref()
      Object.assign(held, {
        reading: undefined,
        readAt: performance.now(),
        firstPage: listing.pages[0],
        problem,
        staleAt: performance.now() + ttlMs,
        items: hasChanged ? items : held.items,
      })
      this.onRead(name, listing, hasChanged)
    }))
  }

  /** Returns whether the notification was about a list. */
  takeNotification(method: string): boolean {
    const changed = method.endsWith('/list_changed')
      ? LIST_NAMES.filter((name) => method === `notifications/${LISTS[name].capability}/list_changed`)
      : []
    for (const name of changed) void this.refresh(name, CHANGED)
    return changed.length > 0
  }
}
