/** What the checks need to remember of a session. It stays small however long the session is. */
import { bodyText, type Envelope, idKey } from '@shared/envelope'
import type { SessionEvent, SessionHeader } from '@shared/frame'
import { type JsonText, member, members, numberAt, stringAt } from '@shared/json/text'
import { META } from '@shared/meta'
import { MODERN_REVISION } from '@shared/revisions'
import type { Exchange, Placement } from '../protocol/call'
import type { CallTracker } from '../protocol/call-tracker'
import type { FrameLine } from '../session/decode'

const MOST_REMEMBERED = 10_000
export const LONGEST_STUDIED = 4 * 1024 * 1024

export interface Tool {
  name: string
  json: JsonText
  fields: Map<string, JsonText>
  description: string
  /** The row of the list that it came in. */
  row: number
}

/** Forgets the oldest entry when it is full. */
export function remember<Key, Value>(map: Map<Key, Value>, key: Key, value: Value): void {
  if (map.set(key, value).size > MOST_REMEMBERED) map.delete(map.keys().next().value!)
}

export class SessionState {
  revision: string | undefined
  /** Undefined until declared: a session may begin in the middle. */
  serverCapabilities: Map<string, JsonText> | undefined
  clientCapabilities: JsonText | undefined
  phase: 'unknown' | 'initializing' | 'answered' | 'ready' = 'unknown'
  /** The last value that was reported under each request's token. */
  readonly progress = new WeakMap<Exchange, number>()
  hasRequests = false
  readonly serverIds = new Map<string, true>()
  /** What each POST carried. */
  readonly posts = new Map<number, { row: number; isRequest: boolean }>()
  hasSentCredentials = false

  /** A breakpoint has had a hand in it, so what is missing may be no fault of the server's. */
  isTamperedWith = false
  tools = new Map<string, Tool>()
  /** The tools of the listing that is under way. */
  listing = new Map<string, Tool>()
  /** False until a list has been read to its end, and again once it is said to have changed. */
  knowsAllTools = false
  private isListingWhole = false
  /** By method: the cursors of the listing that is under way. */
  readonly cursors = new Map<string, Set<string>>()
  private readonly probed = new Map<string, number>()

  constructor(
    readonly header: SessionHeader,
    readonly calls: CallTracker,
  ) {}

  get isModern(): boolean {
    return this.revision === MODERN_REVISION
  }

  /** The row of one of Wirescope's own requests. */
  rowOfAside(id: JsonText): number | undefined {
    return this.probed.get(idKey(id))
  }

  fromClient({ http }: FrameLine, envelope: Envelope, placement: Placement, row: number): void {
    const { method = '', links } = envelope
    const isRequest = placement.role === 'request'
    if (http !== undefined)
      remember(this.posts, http, { row, isRequest: isRequest || this.posts.get(http)?.isRequest === true })
    if (method === 'notifications/initialized') this.phase = 'ready'
    if (!isRequest) return
    this.hasRequests = true
    if (method === 'initialize') {
      this.phase = 'initializing'
      this.clientCapabilities = member(bodyText(envelope), 'capabilities')
      this.serverIds.clear()
    }
    if (method.endsWith('/list') && links?.cursor === undefined) {
      this.cursors.set(method, new Set())
      if (method === 'tools/list') [this.listing, this.isListingWhole] = [new Map(), true]
    }
    if (placement.exchange.call.isAside) remember(this.probed, placement.exchange.id, row)
  }

  fromServer(envelope: Envelope, exchange: Exchange | undefined): void {
    const { method, id } = envelope
    if (method === 'notifications/message') return
    if (method === 'notifications/tools/list_changed') this.knowsAllTools = this.isListingWhole = false
    else if (method === 'notifications/progress') {
      const value = numberAt(envelope.links?.progress)
      if (exchange && value !== undefined) this.progress.set(exchange, value)
    } else if (id !== undefined) remember(this.serverIds, idKey(id), true)
  }

  /** Takes note of an answer before the checks see it, as far as they need it to judge it. */
  takeHandshake(request: Exchange, result: JsonText): void {
    const { method } = request
    if (method === 'initialize') [this.revision, this.phase] = [stringAt(result, 'protocolVersion'), 'answered']
    else if (
      isModernRequest(request) &&
      (method !== 'server/discover' || member(result, 'supportedVersions')?.includes(MODERN_REVISION))
    )
      this.revision ??= MODERN_REVISION
    if (method === 'initialize' || (method === 'server/discover' && this.isModern))
      this.serverCapabilities = new Map(members(member(result, 'capabilities')))
  }

  answered({ method }: Exchange, result: JsonText | undefined): void {
    if (result === undefined || !method.endsWith('/list')) return
    const cursor = stringAt(result, 'nextCursor')
    if (cursor !== undefined) this.cursors.get(method)?.add(cursor)
    if (method !== 'tools/list') return
    this.tools = cursor === undefined && this.isListingWhole ? this.listing : new Map([...this.tools, ...this.listing])
    this.knowsAllTools = cursor === undefined && this.isListingWhole
  }

  takeEvent(event: SessionEvent): void {
    if (event.event === 'withheld' || event.event === 'gap' || event.event === 'oversize') this.isTamperedWith = true
    else if (event.event === 'http-request')
      this.hasSentCredentials ||= event.url.includes('***') || event.headers.some(([, value]) => value.includes('***'))
  }
}

export const isModernRequest = ({ meta }: Exchange): boolean => meta?.has(`${META}protocolVersion`) === true
