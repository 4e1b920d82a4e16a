/** The server's side of MCP in both eras, so that a mock or a gateway has only calls to handle. */
import { once } from 'node:events'
import { bodyText, type Envelope, envelopesOf, idKey, kindOf } from '@shared/envelope'
import { messageOf } from '@shared/errors'
import {
  isObjectText,
  type JsonText,
  member,
  members,
  objectText,
  quote,
  stringAt,
  withMembers,
} from '@shared/json/text'
import { listNameOf } from '@shared/lists'
import { LOG_LEVELS, META, withMeta } from '@shared/meta'
import { isModern, isRevision, MODERN_REVISION, NEWEST_LEGACY_REVISION, REVISIONS } from '@shared/revisions'
import { errorReply, type Reply, replyIn } from '../protocol/reply'
import { answerFor, askFor } from '../protocol/translate/asks'
import { timeout } from '../transport/transport'
import { Pending } from '../util/pending'
import type { Behaviour, Caller, IncomingCall, Question } from './behaviour'
import { answerText, cancellationText, notificationText, onOneLine, requestText } from '../protocol/messages'
import { CAPABILITIES_KEY, metaOf, modernRefusal, VERSION_KEY } from './modern-request'
import { type Carrier, Rounds, roundsOf } from './rounds'
import type { Service } from './service'
import { Streams } from './streams'

const MAY_ASK = new Set(['tools/call', 'prompts/get', 'resources/read'])
/** How long requests that came before the end of the input may still take. */
const LAST_ANSWERS_MS = 60_000
const MOST_OPEN = { calls: 20_000, bytes: 512 * 1024 * 1024 }
const MOST_EARLY = 100
const GONE = errorReply(-32603, 'The client has gone.')

export const isAtLeast = (level: string | undefined, least: string | undefined): boolean =>
  LOG_LEVELS.findIndex((known) => known === level) >= LOG_LEVELS.findIndex((known) => known === least)

export class Responder implements Service {
  /** A client that skips the handshake is served as this one. */
  private caller: Caller = { revision: NEWEST_LEGACY_REVISION, capabilities: '{}', info: undefined }
  private phase: 'new' | 'greeting' | 'greeted' | 'ready' | 'closed' = 'new'
  /** What is to be said once the handshake is over. */
  private readonly early: JsonText[] = []
  private nextId = 1
  private openBytes = 0
  private readonly open = new Map<string, AbortController>()
  private readonly asked = new Pending<JsonText, undefined, Reply>()
  private readonly streams: Streams
  private readonly working = new Set<Promise<unknown>>()

  constructor(
    private readonly write: (message: Buffer, about?: JsonText) => void,
    private readonly behaviour: Behaviour,
  ) {
    this.streams = new Streams((message, about) => this.send(message, about), behaviour)
  }

  receive(frame: Buffer): void {
    const messages = envelopesOf(frame)
    if (!messages) return this.send(answerText('null', errorReply(-32700, 'The frame is not JSON.')))
    for (const message of messages) {
      const { method = '', id = 'null', links } = message
      const kind = kindOf(message)
      if (this.phase === 'greeted' || (this.phase === 'greeting' && method === 'notifications/initialized'))
        this.becomeReady()
      if (kind === 'request') this.begin(id, message)
      else if (kind === 'answer') this.asked.answer(idKey(id), replyIn(message))
      else if (kind === 'other') this.send(answerText(id, errorReply(-32600, 'The frame is no JSON-RPC message.')))
      else if (method === 'notifications/cancelled') this.open.get(idKey(links?.requestId ?? ''))?.abort()
      else if (method !== 'notifications/initialized') this.behaviour.onNotification?.(method, bodyText(message))
    }
  }

  /** Tells the client of something outside any call, if its era lets it hear. */
  announce(method: string, params: JsonText | undefined): void {
    if (this.phase === 'new') this.streams.announce(method, params)
    else this.say(notificationText(method, params))
  }

  /** Asks outside any call, which only a client that has made a handshake allows. */
  ask(question: Question): Promise<Reply> | undefined {
    if (this.phase === 'new') return undefined
    return translated(question, this.caller, (params) =>
      this.request({ ...question, params }, (text) => this.say(text)),
    )
  }

  async close(patience?: AbortSignal): Promise<void> {
    this.phase = 'closed'
    this.asked.answerAll(GONE)
    this.streams.close()
    if (patience && !patience.aborted)
      await Promise.race([Promise.all(this.working), once(patience, 'abort'), timeout(LAST_ANSWERS_MS, undefined)])
    for (const stop of this.open.values()) stop.abort()
  }

  private send(message: JsonText, about?: JsonText): void {
    this.write(onOneLine(Buffer.from(message)), about)
  }

  private say(text: JsonText): void {
    if (this.phase === 'ready') this.send(text)
    else if (this.early.length < MOST_EARLY) this.early.push(text)
  }

  /** A script may send all its lines at once, and must still get the handshake's answer first. */
  private becomeReady(): void {
    if (this.phase === 'greeting') {
      void Promise.all(this.working).then(() => this.phase === 'greeted' && this.becomeReady())
      return
    }
    this.phase = 'ready'
    for (const text of this.early.splice(0)) this.send(text)
  }

  private request({ method, params, signal }: Question, send: (text: JsonText) => void): Promise<Reply> {
    if (this.phase === 'closed') return Promise.resolve(GONE)
    const id = String(this.nextId++)
    const answered = this.asked.wait(id, undefined, signal, () => {
      send(cancellationText(id))
      return GONE
    })
    send(requestText(id, method, params))
    return answered
  }

  private begin(id: JsonText, request: Envelope): void {
    const key = idKey(id)
    const carrier: Carrier = {
      id,
      params: bodyText(request),
      send: (text) => this.send(text, id),
      respond: (reply) => {
        if (this.open.delete(key)) this.send(answerText(id, reply), id)
      },
    }
    const earlier = roundsOf(request.links?.requestState)
    const rounds = earlier instanceof Rounds ? earlier : new Rounds(carrier)
    const size = request.end - request.start
    this.open.set(key, rounds.stop)
    if (earlier === 'expired')
      return carrier.respond(errorReply(-32602, 'The requestState is unknown, or has expired.'))
    if (earlier) return rounds.resume(carrier)
    if (this.working.size >= MOST_OPEN.calls || this.openBytes + size > MOST_OPEN.bytes)
      return carrier.respond(errorReply(-32603, 'Too many calls are under way. Wait for some answers.'))

    const call = this.callOf(request, rounds)
    this.openBytes += size
    const work = this.answer(call)
      .catch((error: unknown) => errorReply(-32603, messageOf(error)))
      .then((reply) => {
        this.openBytes -= size
        this.working.delete(work)
        if (call.signal.aborted) this.open.delete(idKey(rounds.carrier.id))
        else rounds.finish(reply)
      })
    this.working.add(work)
  }

  private callOf(request: Envelope, rounds: Rounds): IncomingCall {
    const { method = '', name } = request
    const { id, params } = rounds.carrier
    const meta = metaOf(request)
    const isModernCall = method === 'server/discover' || (meta.has(VERSION_KEY) && method !== 'initialize')
    if (method === 'initialize') {
      this.caller = callerIn(params)
      this.phase = 'greeting'
    }
    const caller = isModernCall ? modernCallerIn(meta) : this.caller
    return {
      ...caller,
      id,
      method,
      params,
      name,
      meta,
      isModern: isModernCall,
      canAsk: !isModernCall || MAY_ASK.has(method),
      signal: rounds.stop.signal,
      notify: (notice, said) => {
        if (notice === 'notifications/progress') {
          const progressToken = member(rounds.carrier.params, '_meta', 'progressToken')
          if (progressToken) rounds.send(notificationText(notice, withMembers(said ?? '{}', { progressToken })))
        } else if (notice === 'notifications/message') {
          const least = stringAt(meta.get(`${META}logLevel`))
          const isWanted = !isModernCall || (least && isAtLeast(stringAt(said, 'level'), least))
          if (isWanted) rounds.send(notificationText(notice, said))
        } else this.announce(notice, said)
      },
      ask: (question) =>
        translated(question, caller, (fitting) =>
          isModernCall
            ? rounds.ask(question.method, fitting, question.key, question.signal)
            : this.request({ ...question, params: fitting }, (text) => rounds.send(text)),
        ),
    }
  }

  private async answer(call: IncomingCall): Promise<Reply> {
    const { method, revision } = call
    if (call.isModern) return modernRefusal(method, call.meta) ?? this.answerModern(call)
    if (method === 'ping') return { result: '{}' }
    if (method !== 'initialize') return this.behaviour.handle(call)
    const { capabilities, instructions } = await this.behaviour.greeting(call)
    const serverInfo = this.behaviour.info()
    if (this.phase === 'greeting') this.phase = 'greeted'
    return { result: objectText({ protocolVersion: quote(revision), capabilities, serverInfo, instructions }) }
  }

  /** Adds what 2026-07-28 requires of a result, where it is missing. */
  private async answerModern(call: IncomingCall): Promise<Reply> {
    const { method } = call
    let reply: Reply
    if (method === 'server/discover') {
      const { capabilities, instructions } = await this.behaviour.greeting(call)
      reply = { result: objectText({ supportedVersions: JSON.stringify(REVISIONS), capabilities, instructions }) }
    } else reply = await (method === 'subscriptions/listen' ? this.streams.listen(call) : this.behaviour.handle(call))
    if ('error' in reply || !isObjectText(reply.result)) return reply
    const given = new Map(members(reply.result))
    const resultType = given.get('resultType') ?? '"complete"'
    const isCacheable = listNameOf(method) !== undefined || method === 'resources/read' || method === 'server/discover'
    const ttlMs = given.get('ttlMs') ?? '0'
    const cacheScope = given.get('cacheScope') ?? '"private"'
    const hints = isCacheable && resultType === '"complete"' && { ttlMs, cacheScope }
    const serverInfo = { [`${META}serverInfo`]: this.behaviour.info() }
    return { result: withMeta(withMembers(reply.result, { resultType, ...hints }), serverInfo) }
  }
}

function callerIn(params: JsonText | undefined): Caller {
  const asked = stringAt(params, 'protocolVersion')
  return {
    revision: isRevision(asked) && !isModern(asked) ? asked : NEWEST_LEGACY_REVISION,
    capabilities: member(params, 'capabilities') ?? '{}',
    info: member(params, 'clientInfo'),
  }
}

function modernCallerIn(meta: Map<string, JsonText>): Caller {
  const capabilities = meta.get(CAPABILITIES_KEY) ?? '{}'
  return { revision: MODERN_REVISION, capabilities, info: meta.get(`${META}clientInfo`) }
}

async function translated(
  { method, params, revision: from }: Question,
  { revision: to }: Caller,
  ask: (params: JsonText | undefined) => Promise<Reply>,
): Promise<Reply> {
  const fitting = askFor(method, params, { from, to })
  if ('unfit' in fitting) return errorReply(-32602, `The client speaks MCP ${to}, which has no ${fitting.unfit}.`)
  return answerFor(method, await ask(fitting.params), { from: to, to: from })
}
