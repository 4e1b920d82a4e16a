import { randomUUID } from 'node:crypto'
import type { ServerResponse } from 'node:http'
import { bodyText, type Envelope, envelopesOf, idKey, kindOf, messageText } from '@shared/envelope'
import { elements, type JsonText, member, numberAt, quote, stringAt, withMembers } from '@shared/json/text'
import { META, withMeta } from '@shared/meta'
import type { BodyHeaders } from '../protocol/body-headers'
import { errorReply } from '../protocol/reply'
import { bufferOf } from '../util/bytes'
import { firstWait, roomIn } from '../util/pace'
import { answerText, cancellationText } from '../protocol/messages'
import { metaOf, unsupportedVersion, VERSION_KEY } from './modern-request'
import type { ClientLink, Service } from './service'
import { eventText } from './sse'

/** 2026-07-28 gives these errors an HTTP status of their own. */
export const MODERN_STATUS = new Map([
  [-32601, 404],
  [-32020, 400],
  [-32021, 400],
  [-32022, 400],
])
/** What is kept for a session that has no stream open. */
const MOST_QUEUED = { messages: 1000, bytes: 8 * 1024 * 1024 }
const SUBSCRIPTION = `${META}subscriptionId`

/** A request that waits for its answer. */
interface Posted {
  response: ServerResponse
  /** The id and the progress token as the service knows them. */
  id: JsonText
  token: JsonText | undefined
  /** The client's own id and token, if they were replaced because another client was using the same. */
  own: { id: JsonText; token: JsonText | undefined } | undefined
  method: string | undefined
  hearsLogs: boolean
}

interface ChannelOptions {
  /** The name of the client. */
  identity: string
  sessionId: string | undefined
  isModern: boolean
  /** Learns from the lists that pass which arguments each tool wants as headers. */
  bodyHeaders: BodyHeaders
  makeService(link: ClientLink): Service
  hangUp(): void
  /** Told when its last response has closed. */
  onIdle(): void
}

/** One service, and the open HTTP responses through which it can speak. Clients with no session share one. */
export class Channel {
  readonly service: Service
  private readonly requests = new Map<string, Posted>()
  private readonly responses = new Set<ServerResponse>()
  private stream: ServerResponse | undefined
  private readonly queued: Buffer[] = []
  /** The revisions that the service has listed. On stdio a server may look at the revision of its first request alone. */
  private versions: string[] | undefined

  constructor(readonly options: ChannelOptions) {
    this.service = options.makeService({
      send: (frame, about) => this.send(frame, about),
      pace: () => firstWait(this.responses, roomIn),
      hangUp: options.hangUp,
    })
  }

  isUsing({ id = '' }: Envelope): boolean {
    return this.requests.has(idKey(id))
  }

  post(body: Buffer, messages: Envelope[], response: ServerResponse): void {
    const requests = messages.filter((message) => kindOf(message) === 'request')
    const posted = requests.map((request) => this.expect(request, response, messages.length === 1))
    this.track(response)
    if (posted.length === 0) response.writeHead(202).end()
    const [request] = requests
    const [first] = posted
    const version = this.versions && request && stringAt(metaOf(request).get(VERSION_KEY))
    if (first && version && !this.versions?.includes(version))
      return this.send(answerText(first.id, unsupportedVersion(version, this.versions ?? [])))
    if (!request || !first?.own) return this.service.receive(body)
    const params = first.token && { params: withMeta(bodyText(request), { progressToken: first.token }) }
    this.service.receive(Buffer.from(withMembers(messageText(request), { id: first.id, ...params })))
  }

  listen(response: ServerResponse): void {
    this.stream?.end()
    this.stream = response
    this.track(response)
    openStream(response)
    for (const message of this.queued.splice(0)) writeEvent(response, message)
  }

  private send(frame: string | Uint8Array, about?: JsonText): void {
    const bytes = typeof frame === 'string' ? Buffer.from(frame) : bufferOf(frame)
    const messages = envelopesOf(bytes) ?? []
    if (this.options.isModern) this.options.bodyHeaders.overhear(bytes)
    for (const message of messages) {
      const text = messages.length === 1 && message.start === 0 ? bytes : messageText(message)
      if (kindOf(message) === 'answer') this.answer(message, text)
      else if (kindOf(message) !== 'other') this.tell(message, text, about)
    }
  }

  async close(): Promise<void> {
    for (const { id } of this.requests.values())
      this.send(answerText(id, errorReply(-32603, 'Wirescope: the session ended before the answer came.')))
    for (const response of this.responses) response.end()
    await this.service.close()
  }

  private expect(request: Envelope, response: ServerResponse, mayRename: boolean): Posted {
    const { id = '', links, method } = request
    const token = member(links?._meta, 'progressToken')
    const isTaken = this.isUsing(request) || this.withToken(token) !== undefined
    const alias = isTaken && mayRename && this.options.sessionId === undefined ? quote(randomUUID()) : undefined
    const posted: Posted = {
      response,
      method,
      id: alias ?? id,
      token: token && (alias ?? token),
      own: alias === undefined ? undefined : { id, token },
      hearsLogs: !this.options.isModern || (method !== 'subscriptions/listen' && !!links?._meta?.includes('logLevel')),
    }
    this.requests.set(idKey(posted.id), posted)
    return posted
  }

  private withToken(wanted: JsonText | undefined): Posted | undefined {
    if (wanted === undefined) return undefined
    return [...this.requests.values()].findLast(({ token }) => token && idKey(token) === idKey(wanted))
  }

  private awaitedBy(response: ServerResponse): Posted[] {
    return [...this.requests.values()].filter((posted) => posted.response === response)
  }

  private track(response: ServerResponse): void {
    this.responses.add(response)
    response.on('close', () => {
      this.responses.delete(response)
      if (this.stream === response) this.stream = undefined
      for (const { id } of this.awaitedBy(response)) {
        this.requests.delete(idKey(id))
        // Without a session, closing the response is how a request is cancelled.
        if (this.options.sessionId === undefined) this.service.receive(Buffer.from(cancellationText(id)))
      }
      if (this.responses.size === 0) this.options.onIdle()
    })
  }

  private answer(message: Envelope, given: string | Buffer): void {
    const posted = this.requests.get(idKey(message.id ?? 'null'))
    if (!posted) return
    this.requests.delete(idKey(posted.id))
    const { response } = posted
    const listed = posted.method === 'server/discover' && member(bodyText(message), 'supportedVersions')
    if (listed) this.versions = elements(listed).flatMap((version) => stringAt(version) ?? [])
    const text = posted.own ? asTheClientKnowsIt(message, posted) : given
    const isLast = this.awaitedBy(response).length === 0
    const isRefusal = this.options.isModern && message.error === 'present'
    const status = isRefusal ? MODERN_STATUS.get(numberAt(messageText(message), 'error', 'code') ?? 0) : undefined
    const wantsStream = !status && /^\s*text\/event-stream/i.test(response.req.headers.accept ?? '')
    const isPlainJson = !response.headersSent && isLast && !wantsStream
    if (isPlainJson) response.writeHead(status ?? 200, { 'Content-Type': 'application/json' }).end(text)
    else writeEvent(response, text)
    if (isLast) response.end()
  }

  /** On stdio nothing but a token or an id ties a message to a request. One with neither is taken for the latest's. */
  private tell(message: Envelope, text: string | Buffer, about: JsonText | undefined): void {
    const { method, links } = message
    const { isModern, sessionId } = this.options
    const isEnding = isModern && method === 'notifications/cancelled'
    const id = (isEnding ? links?.requestId : member(links?._meta, SUBSCRIPTION)) ?? about
    const token = method === 'notifications/progress' ? links?.progressToken : undefined
    const named = id ? this.requests.get(idKey(id)) : this.withToken(token)
    // The stream of a request that has ended, or of another client, is no place for it.
    const mayGuess = !isModern || (method === 'notifications/message' && id === undefined)
    const posted = named ?? (mayGuess ? [...this.requests.values()].findLast(({ hearsLogs }) => hearsLogs) : undefined)
    const response = posted?.response ?? this.stream
    if (isEnding && posted) {
      this.requests.delete(idKey(posted.id))
      openStream(posted.response)
      posted.response.end()
      return
    }
    if (response) return writeEvent(response, posted?.own ? asTheClientKnowsIt(message, posted) : text)
    if (sessionId === undefined || this.queued.length >= MOST_QUEUED.messages) return
    const size = this.queued.reduce((sum, { length }) => sum + length, text.length)
    if (size <= MOST_QUEUED.bytes) this.queued.push(Buffer.from(text))
  }
}

function asTheClientKnowsIt(message: Envelope, { own }: Posted): JsonText {
  let body = bodyText(message)
  if (member(body, '_meta', SUBSCRIPTION)) body = withMeta(body, { [SUBSCRIPTION]: own?.id })
  if (kindOf(message) === 'answer')
    return withMembers(messageText(message), { id: own?.id, ...(message.hasResult && { result: body }) })
  const params = body && message.links?.progressToken ? withMembers(body, { progressToken: own?.token }) : body
  return withMembers(messageText(message), { params })
}

function openStream(response: ServerResponse): void {
  const headers = { 'Content-Type': 'text/event-stream', 'Cache-Control': 'no-cache', 'X-Accel-Buffering': 'no' }
  if (!response.headersSent) response.writeHead(200, headers).flushHeaders()
}

function writeEvent(response: ServerResponse, message: string | Uint8Array): void {
  openStream(response)
  if (!response.writableEnded) response.write(eventText({ event: 'message' }, Buffer.from(message)))
}
