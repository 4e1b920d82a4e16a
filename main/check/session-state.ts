/** What the checks need to remember of a session. It stays small however long the session is. */
import { bodyText, type Envelope, idKey } from '@shared/envelope'
import type { HeaderList, SessionEvent, SessionHeader } from '@shared/frame'
import { OPEN_ARRAY, OPEN_OBJECT } from '@shared/json/bytes'
import { type JsonText, member, members, numberAt, stringAt } from '@shared/json/text'
import { META } from '@shared/meta'
import type { Validation } from '@shared/presented'
import { MODERN_REVISION } from '@shared/revisions'
import type { Call, Exchange, Placement } from '../protocol/call'
import type { CallTracker } from '../protocol/call-tracker'
import type { FrameLine } from '../session/decode'
import { headerIn } from '../logs/http-exchange'
import { Pages } from '../protocol/pages'

const MOST_REMEMBERED = 10_000
export const LONGEST_STUDIED = 4 * 1024 * 1024

export type Validate = (schema: JsonText, value: JsonText) => Validation | Promise<Validation>

export interface Tool {
  name: string
  json: JsonText
  fields: Map<string, JsonText>
  description: string
  /** The row of the list that it came in. */
  row: number
}

/** One reading of a list, over all its pages. A host may have several under way at once. */
interface Listing {
  tools: Map<string, Tool>
  pages: Pages
}

/** Forgets the oldest entry when it is full. */
function remember<Key, Value>(map: Map<Key, Value>, key: Key, value: Value): void {
  if (map.set(key, value).size > MOST_REMEMBERED) map.delete(map.keys().next().value!)
}

export class SessionState {
  revision: string | undefined
  /** The revision that the client's initialize named. */
  askedRevision: string | undefined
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
  /** Each GET that asks for the server's stream of events. */
  readonly gets = new Map<number, { row: number | undefined; hasSession: boolean }>()
  /** Where each HTTP exchange went last. */
  readonly urls = new Map<number, string>()
  readonly statuses = new Map<number | undefined, number>()
  /** The responses that are streams of events. */
  readonly streams = new Map<number | undefined, true>()
  hasSentCredentials = false
  hasSentBatch = false
  hasListedTools = false

  /** A breakpoint has had a hand in it, or frames are missing, so what is amiss may be no fault of the server's. */
  isTamperedWith = false
  /** A frame has been made to wait, or a request's progress token was not logged. */
  isProgressUnsure = false
  private readonly delayed = { order: 0, ids: new Map<string, true>() }
  tools = new Map<string, Tool>()
  /** The tools of the listing whose page is being read. */
  listing = new Map<string, Tool>()
  /** False until a list has been read to its end, and again once it is said to have changed. */
  knowsAllTools = false
  /** When the tools were last said to have changed. */
  private toolsChangedAt = 0
  private readonly listings = new WeakMap<Call, Listing>()
  private readonly probed = new Map<string, number>()

  constructor(
    readonly header: SessionHeader,
    readonly calls: CallTracker,
    /** It may answer later, where rows are not to wait for it. */
    readonly validate: Validate,
  ) {}

  get isModern(): boolean {
    return this.revision === MODERN_REVISION
  }

  /** Two processes may be writing to this log, each with its own ids and its own handshake. */
  private get hasTwoStarts(): boolean {
    return this.header.kind === 'imported' && this.calls.mayOverlap
  }

  listingOf({ call }: Exchange): Listing {
    const listing = this.listings.get(call) ?? { tools: new Map(), pages: new Pages() }
    this.listings.set(call, listing)
    return listing
  }

  /** Whether a breakpoint made this request wait, or any frame while it was open. */
  wasDelayed({ id, call }: Exchange): boolean {
    return this.delayed.ids.has(id) || this.delayed.order > call.first.sent.order
  }

  /** Whether a frame is the body of an HTTP refusal, which need not be JSON-RPC and answers no id. */
  isRefusal({ http }: FrameLine): boolean {
    return (this.statuses.get(http) ?? 0) >= 400
  }

  /** Takes note of what can no longer be known, once a log has cut a frame short. */
  takeCut({ from, bytes }: FrameLine, { role, exchange }: Placement): void {
    if (role === 'request' && from === 'client') this.isProgressUnsure = true
    else if (role === 'answer' && exchange.method === 'tools/list') this.toolsChanged()
    else if (role === 'other' && !exchange && bytes[0] === OPEN_OBJECT) this.isTamperedWith = true
  }

  /** The row of one of Wirescope's own requests. */
  rowOfAside(id: JsonText): number | undefined {
    return this.probed.get(idKey(id))
  }

  fromClient({ http, bytes }: FrameLine, envelope: Envelope, placement: Placement, row: number): void {
    const { method = '' } = envelope
    const isRequest = placement.role === 'request'
    if (http !== undefined)
      remember(this.posts, http, { row, isRequest: isRequest || this.posts.get(http)?.isRequest === true })
    this.hasSentBatch ||= bytes[0] === OPEN_ARRAY
    if (method === 'notifications/initialized') this.phase = 'ready'
    if (!isRequest) return
    this.hasRequests = true
    if (method === 'initialize') {
      this.phase = this.hasTwoStarts ? 'unknown' : 'initializing'
      this.askedRevision = stringAt(bodyText(envelope), 'protocolVersion')
      this.clientCapabilities = member(bodyText(envelope), 'capabilities')
      this.serverCapabilities = undefined
      this.serverIds.clear()
    }
    if (placement.exchange.call.isAside) remember(this.probed, placement.exchange.id, row)
  }

  fromServer(envelope: Envelope, exchange: Exchange | undefined): void {
    const { method, id } = envelope
    if (method === 'notifications/message') return
    if (method === 'notifications/tools/list_changed') this.toolsChanged()
    else if (method === 'notifications/progress') {
      const value = numberAt(envelope.links?.progress)
      if (exchange && value !== undefined) this.progress.set(exchange, value)
    } else if (id !== undefined && !this.hasTwoStarts) remember(this.serverIds, idKey(id), true)
  }

  /** Takes note of an answer before the checks see it, as far as they need it to judge it. */
  takeHandshake(request: Exchange, result: JsonText): void {
    const { method } = request
    if (method === 'initialize') {
      this.revision = stringAt(result, 'protocolVersion')
      if (!this.hasTwoStarts) this.phase = 'answered'
    } else if (
      isModernRequest(request) &&
      (method !== 'server/discover' || member(result, 'supportedVersions')?.includes(MODERN_REVISION))
    )
      this.revision ??= MODERN_REVISION
    if (method === 'initialize' || (method === 'server/discover' && this.isModern))
      this.serverCapabilities = new Map(members(member(result, 'capabilities')))
  }

  takeToolsPage(request: Exchange, result: JsonText): void {
    const { call } = request
    const cursor = stringAt(result, 'nextCursor') || undefined
    const { tools } = this.listingOf(request)
    const isFromTop = !stringAt(call.first.links?.cursor) && call.first.sent.order > this.toolsChangedAt
    this.knowsAllTools = cursor === undefined && isFromTop
    this.hasListedTools ||= cursor === undefined && !stringAt(call.first.links?.cursor)
    this.tools = this.knowsAllTools ? tools : new Map([...this.tools, ...tools])
  }

  takeEvent(event: SessionEvent, row: number | undefined): void {
    if (event.event === 'withheld' || event.event === 'gap' || event.event === 'oversize') this.isTamperedWith = true
    else if (event.event === 'spawn') {
      // A server that is started once more may have changed its revision.
      this.revision = undefined
      this.phase = 'unknown'
    } else if (event.event === 'delayed') {
      this.isProgressUnsure = true
      this.delayed.order = this.calls.now.order
      if (event.id !== undefined) remember(this.delayed.ids, idKey(event.id), true)
    } else if (event.event === 'http-response') {
      remember(this.statuses, event.http, event.status)
      if (isEventStream(event.headers)) remember(this.streams, event.http, true)
    } else if (event.event === 'http-request') {
      const { http, method, url, headers } = event
      remember(this.urls, http, url)
      this.hasSentCredentials ||= url.includes('***') || headers.some(([, value]) => value.includes('***'))
      if (method === 'GET' && headerIn(headers, 'accept')?.includes('text/event-stream'))
        remember(this.gets, http, {
          row: row ?? this.gets.get(http)?.row,
          hasSession: headerIn(headers, 'mcp-session-id') !== undefined,
        })
    }
  }

  private toolsChanged(): void {
    this.knowsAllTools = false
    this.toolsChangedAt = this.calls.now.order
  }
}

export const isEventStream = (headers: HeaderList): boolean =>
  /^text\/event-stream\s*(?:;|$)/i.test(headerIn(headers, 'content-type') ?? '')

export const isModernRequest = ({ meta }: Exchange): boolean => meta?.has(`${META}protocolVersion`) === true
