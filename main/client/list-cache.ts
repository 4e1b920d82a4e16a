import { type JsonText, member, stringAt } from '@shared/json/text'
import { LIST_NAMES, type ListName, LISTS } from '@shared/lists'
import type { ServerInfo } from '../protocol/era'
import { gapIn, type Listing, type ListOptions, readPages, type Requester } from './lists'

/** A server that announces a change after every listing is listed no more often than this. */
const RELIST_MS = 250
/** A list that was read this recently, with no call since, is not read again for a client that asks. */
const FRESH_MS = 1000
const CHANGED = 'The server said that this list has changed.'
const NONE: JsonText[] = []

interface ListSource extends Requester {
  readonly isOpen: boolean
  readonly greeting: ServerInfo | undefined
}

interface Held {
  /** A reading that fails leaves these as they were. */
  items: JsonText[]
  byName?: Map<string | undefined, JsonText>
  listing?: Listing
  readAt: number
  staleAt: number
  reading?: Promise<Listing>
  /** The server has announced a change since the last reading began. */
  isOutdated: boolean
}

/** What a server offers. Each connection has one of these, and whoever restarts a server can hand it on to the next. */
export class ListCache {
  private readonly held = new Map<ListName, Held>()
  private source!: ListSource
  private isFollowing = false
  private doubtedAt = -Infinity

  constructor(private readonly onRead?: (name: ListName, listing: Listing, hasChanged: boolean) => void) {}

  attach(source: ListSource): void {
    this.source = source
  }

  /** The lists that the server's capabilities promise. */
  get declared(): ListName[] {
    return LIST_NAMES.filter((name) => member(this.source.greeting?.capabilities, LISTS[name].capability))
  }

  /** Asks the server for all the pages of a list. */
  async read(name: ListName, options: ListOptions = {}): Promise<Listing> {
    const held = this.heldFor(name)
    held.isOutdated = false
    held.staleAt = Infinity
    const reading = readPages(this.source, LISTS[name], options)
    // One caller's own limits do not bind the others.
    const hasOwnLimits = options.timeoutMs !== undefined || options.mostPages !== undefined
    if (!hasOwnLimits) held.reading = reading
    const listing = await reading
    if (held.reading === reading) held.reading = undefined
    const wasLimited = listing.status === 'failed' && (hasOwnLimits || options.signal?.aborted)
    if (wasLimited || options.mostPages !== undefined) held.isOutdated = true
    else this.keep(name, held, listing)
    if (this.isFollowing && held.isOutdated) setTimeout(() => this.refresh(name, CHANGED), RELIST_MS).unref()
    return listing
  }

  /** The list as it was last read. The server is asked only if it has not been, or has announced a change since. */
  async latest(name: ListName, options: ListOptions): Promise<Listing> {
    const held = this.heldFor(name)
    await held.reading
    if (held.listing && !held.isOutdated) return held.listing
    return held.reading ?? this.read(name, options)
  }

  /** Reads every declared list now, and again whenever it changes or its `ttlMs` has passed. */
  async follow(): Promise<void> {
    this.isFollowing = true
    await Promise.all(this.declared.map((name) => this.refresh(name)))
  }

  /** Gives the same array until the list changes. */
  items(name: ListName): JsonText[] {
    const held = this.held.get(name)
    if (this.isFollowing && held && held.staleAt < performance.now())
      void this.refresh(name, 'The list has outlived its ttlMs.')
    return held?.items ?? NONE
  }

  tool(name: string | undefined): JsonText | undefined {
    const held = this.held.get('tools')
    if (!held) return undefined
    held.byName ??= new Map(held.items.map((tool) => [stringAt(tool, 'name'), tool]))
    return held.byName.get(name)
  }

  firstPage(name: ListName): JsonText | undefined {
    return this.held.get(name)?.listing?.firstPage
  }

  /** Why a name that is not in the list may exist all the same. */
  problem(name: ListName): string | undefined {
    const held = this.held.get(name)
    if (!held) return undefined
    return held.listing ? gapIn(held.listing) : 'It is still being asked.'
  }

  /** Resolves when the list is current, for a caller who must not rely on the server to announce its changes. */
  async current(name: ListName): Promise<void> {
    const held = this.held.get(name)
    if (!held) return
    await held.reading
    if (held.isOutdated || held.readAt < this.doubtedAt || performance.now() - held.readAt > FRESH_MS)
      await (held.reading ?? this.refresh(name))
  }

  /** Something has happened that may have changed a list. */
  doubt(): void {
    this.doubtedAt = performance.now()
  }

  /** Reads a list again. A reading that is under way may be too early, so another follows it. */
  async refresh(name: ListName, aside?: string): Promise<void> {
    if (!this.source.isOpen) return
    const held = this.heldFor(name)
    held.isOutdated = true
    await (held.reading ?? this.read(name, { aside }))
  }

  takeNotification(method: string): void {
    if (!method.endsWith('/list_changed')) return
    for (const name of LIST_NAMES) {
      if (method !== `notifications/${LISTS[name].capability}/list_changed`) continue
      if (this.isFollowing) void this.refresh(name, CHANGED)
      else if (this.held.has(name)) this.heldFor(name).isOutdated = true
    }
  }

  private heldFor(name: ListName): Held {
    const held = this.held.get(name) ?? { items: NONE, readAt: -Infinity, staleAt: Infinity, isOutdated: false }
    this.held.set(name, held)
    return held
  }

  private keep(name: ListName, held: Held, listing: Listing): void {
    const { items, problem } = listing
    const isSame = items.length === held.items.length && items.every((item, at) => item === held.items[at])
    const hasChanged = !isSame && (problem === undefined || items.length > 0)
    if (hasChanged) {
      held.items = items
      held.byName = undefined
    }
    held.listing = listing
    held.readAt = performance.now()
    held.staleAt = held.readAt + listing.ttlMs
    this.onRead?.(name, listing, hasChanged)
  }
}
