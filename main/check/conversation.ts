/** What the rules need to remember of a session. It stays small however long the session is. */
import { type Envelope, idKey, kindOf, messageText } from '@shared/envelope'
import type { SessionEvent, SessionHeader } from '@shared/frame'
import { type JsonText, member, members, numberAt, stringAt } from '@shared/json/text'
import { META } from '@shared/meta'
import { MODERN_REVISION } from '@shared/revisions'
import type { FrameLine } from '../log/decode'

const MOST_REMEMBERED = 10_000
export const LONGEST_STUDIED = 4 * 1024 * 1024

export interface Request {
  row: number
  t: number
  method: string
  params: JsonText | undefined
  /** The tool or the prompt. */
  name: string | undefined
  token?: string
  isModern: boolean
  isCancelled?: boolean
}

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

export class Conversation {
  t = 0
  revision: string | undefined
  /** Undefined until declared: a recording may begin in the middle. */
  serverCapabilities: Map<string, JsonText> | undefined
  clientCapabilities: JsonText | undefined
  phase: 'unknown' | 'initializing' | 'answered' | 'ready' = 'unknown'
  readonly pending = new Map<string, Request>()
  /** By token: the last value. It is there from the request until its answer. */
  readonly progress = new Map<string, number>()
  readonly serverIds = new Map<string, true>()
  /** What each POST carried. */
  readonly posts = new Map<number, { row: number; isRequest: boolean }>()
  hasSentCredentials = false
  /** HTTP+SSE, whose POSTs are not answered in their responses. */
  isLegacySse = false
  /** A rule or a breakpoint has had a hand in it, so what is missing may be no fault of the server's. */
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
  private aside: string | undefined

  constructor(readonly header: SessionHeader) {}

  get isModern(): boolean {
    return this.revision === MODERN_REVISION
  }

  /** The row of one of Wirescope's own requests. */
  rowOfAside(id: JsonText): number | undefined {
    return this.probed.get(idKey(id))
  }

  fromClient(frame: FrameLine, envelope: Envelope, row: number): void {
    const { method = '', id, name } = envelope
    const isRequest = kindOf(envelope) === 'request'
    if (frame.http !== undefined)
      remember(this.posts, frame.http, { row, isRequest: isRequest || this.posts.get(frame.http)?.isRequest === true })
    const params = frame.bytes.length > LONGEST_STUDIED ? undefined : member(messageText(envelope), 'params')
    if (method === 'notifications/initialized') this.phase = 'ready'
    if (method === 'notifications/cancelled') this.cancel(member(params, 'requestId'))
    if (!isRequest) return

    const meta = new Map(params?.includes('"_meta"') ? members(member(params, '_meta')) : [])
    const token = meta.has('progressToken') ? idKey(meta.get('progressToken')!) : undefined
    if (token !== undefined) remember(this.progress, token, -Infinity)
    if (frame.bytes.length > LONGEST_STUDIED) this.isTamperedWith = true
    if (method === 'initialize') {
      this.phase = 'initializing'
      this.clientCapabilities = member(params, 'capabilities')
      this.serverIds.clear()
    }
    if (method.endsWith('/list') && member(params, 'cursor') === undefined) {
      this.cursors.set(method, new Set())
      if (method === 'tools/list') [this.listing, this.isListingWhole] = [new Map(), true]
    }
    const key = idKey(id ?? '')
    if (key === this.aside) remember(this.probed, key, row)
    remember(this.pending, key, {
      row,
      t: frame.t,
      method,
      params,
      name,
      token,
      isModern: meta.has(`${META}protocolVersion`),
    })
  }

  fromServer(envelope: Envelope): void {
    const { method, id } = envelope
    if (method === 'notifications/message') return
    if (method === 'notifications/tools/list_changed') this.knowsAllTools = this.isListingWhole = false
    else if (method === 'notifications/progress') {
      const { token, value } = progressIn(envelope)
      if (value !== undefined && this.progress.has(token)) this.progress.set(token, value)
    } else if (id !== undefined) remember(this.serverIds, idKey(id), true)
  }

  /** Takes note of an answer before the rules see it, as far as they need it to judge it. */
  greet({ method, isModern }: Request, result: JsonText): void {
    if (method === 'initialize') [this.revision, this.phase] = [stringAt(result, 'protocolVersion'), 'answered']
    else if (
      isModern &&
      (method !== 'server/discover' || member(result, 'supportedVersions')?.includes(MODERN_REVISION))
    )
      this.revision ??= MODERN_REVISION
    if (method === 'initialize' || (method === 'server/discover' && this.isModern))
      this.serverCapabilities = new Map(members(member(result, 'capabilities')))
  }

  answered(id: JsonText, { method, token }: Request, result: JsonText | undefined, isTask: boolean): void {
    this.pending.delete(idKey(id))
    // A task goes on reporting under its request's token.
    if (token !== undefined && !isTask) this.progress.delete(token)
    if (result === undefined || !method.endsWith('/list')) return
    const cursor = stringAt(result, 'nextCursor')
    if (cursor !== undefined) this.cursors.get(method)?.add(cursor)
    if (method !== 'tools/list') return
    this.tools = cursor === undefined && this.isListingWhole ? this.listing : new Map([...this.tools, ...this.listing])
    this.knowsAllTools = cursor === undefined && this.isListingWhole
  }

  happen(event: SessionEvent): void {
    if (event.event === 'aside') this.aside = idKey(event.id)
    else if (event.event === 'sse') this.isLegacySse ||= event.name === 'endpoint'
    else if (event.event === 'abandoned') this.cancel(event.id)
    else if (event.event === 'withheld' || event.event === 'gap' || event.event === 'oversize')
      this.isTamperedWith = true
    else if (event.event === 'http-request')
      this.hasSentCredentials ||= event.url.includes('***') || event.headers.some(([, value]) => value.includes('***'))
  }

  private cancel(id: JsonText | undefined): void {
    const request = this.pending.get(idKey(id ?? 'null'))
    if (request) request.isCancelled = true
  }
}

export function progressIn(envelope: Envelope): { token: string; value: number | undefined } {
  const params = member(messageText(envelope), 'params')
  return { token: idKey(member(params, 'progressToken') ?? 'null'), value: numberAt(params, 'progress') }
}
