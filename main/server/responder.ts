/** The server's side of MCP in both eras, so that a mock or a gateway has only calls to handle. */
import { randomUUID } from 'node:crypto'
import { envelopesOf, idKey, kindOf, messageText } from '@shared/envelope'
import { messageOf } from '@shared/errors'
import {
  elements,
  isObjectText,
  type JsonText,
  member,
  objectText,
  quote,
  stringAt,
  withMembers,
} from '@shared/json/text'
import { listNameOf } from '@shared/lists'
import { META, withMeta } from '@shared/meta'
import { isRevision, MODERN_REVISION, NEWEST_LEGACY_REVISION, REVISIONS } from '@shared/revisions'
import { errorReply, type Reply, replyIn } from '../protocol/reply'
import type { ClientLink, Service } from './service'

export interface IncomingCall {
  id: JsonText
  method: string
  params: JsonText | undefined
  isModern: boolean
  /** What the client declared. */
  capabilities: JsonText
  signal: AbortSignal
  notify(method: string, params: JsonText | undefined): void
  /** Asks the client, by a request or by an `input_required` round as its era has it. */
  ask(method: string, params: JsonText | undefined): Promise<Reply>
}

export interface Behaviour {
  greeting(): Promise<{ info: JsonText; capabilities: JsonText; instructions?: JsonText }>
  handle(call: IncomingCall): Promise<Reply>
  /** A 2026-07-28 client has asked to hear of these resources. */
  onListen?(uris: string[], call: IncomingCall): void
  close?(): Promise<void>
}

/** A call, which may outlive the request that began it: `respond` answers whichever request carries it now. */
interface OpenCall {
  id: JsonText
  params: JsonText | undefined
  stop: AbortController
  respond(reply: Reply): void
  send(text: JsonText): void
}

const ROUND_WAIT_MS = 10 * 60_000
const LIST_FLAGS = new Map(
  ['tools', 'prompts', 'resources'].map((list) => [`notifications/${list}/list_changed`, `${list}ListChanged`]),
)

/** Calls that wait for their next round, by `requestState`. The round may come on another connection. */
const suspended = new Map<string | undefined, (carrier: Omit<OpenCall, 'stop'>) => AbortController>()

const message = (fields: Record<string, JsonText | undefined>): JsonText =>
  objectText({ jsonrpc: quote('2.0'), ...fields })

export class Responder implements Service {
  private capabilities = '{}'
  private hasHandshake = false
  private nextId = 1
  private readonly open = new Map<string, AbortController>()
  private readonly asked = new Map<string, (reply: Reply) => void>()
  private readonly streams = new Map<JsonText, JsonText>()
  private readonly working = new Set<Promise<unknown>>()

  constructor(
    private readonly link: ClientLink,
    private readonly behaviour: Behaviour,
  ) {}

  receive(frame: Buffer): void {
    const envelopes = envelopesOf(frame)
    if (!envelopes) return this.link.send(message({ id: 'null', ...errorReply(-32700, 'The frame is not JSON.') }))
    for (const envelope of envelopes) {
      const { method = '', id = 'null' } = envelope
      const text = messageText(envelope)
      const kind = kindOf(envelope)
      if (kind === 'request') this.begin(id, method, member(text, 'params'))
      else if (kind === 'answer') {
        this.asked.get(idKey(id))?.(replyIn(envelope))
        this.asked.delete(idKey(id))
      } else if (method === 'notifications/cancelled')
        this.open.get(idKey(member(text, 'params', 'requestId') ?? ''))?.abort()
    }
  }

  /** Tells the client of something outside any call, if its era lets it hear. */
  announce(method: string, params: JsonText | undefined): void {
    if (this.hasHandshake) this.link.send(message({ method: quote(method), params }))
    for (const [id, filter] of this.streams) {
      const isSubscribed =
        method === 'notifications/resources/updated' && urisIn(filter).includes(stringAt(params, 'uri') ?? '')
      if (!isSubscribed && member(filter, LIST_FLAGS.get(method) ?? '') !== 'true') continue
      this.link.send(
        message({ method: quote(method), params: withMeta(params, { [`${META}subscriptionId`]: id }) }),
        id,
      )
    }
  }

  /** Requests that came before the end of the input are still answered. */
  async close(): Promise<void> {
    for (const settle of this.asked.values()) settle(errorReply(-32603, 'The client has gone.'))
    for (const id of this.streams.keys()) this.open.get(idKey(id))?.abort()
    await Promise.race([Promise.all(this.working), new Promise((resolve) => setTimeout(resolve, 5000).unref())])
    for (const stop of this.open.values()) stop.abort()
    await this.behaviour.close?.()
  }

  private begin(id: JsonText, method: string, params: JsonText | undefined): void {
    const carrier = {
      id,
      params,
      send: (text: JsonText): void => this.link.send(text, id),
      respond: (reply: Reply): void => {
        if (this.open.delete(idKey(id))) this.link.send(message({ id, ...reply }))
      },
    }
    const resume = suspended.get(stringAt(params, 'requestState'))
    if (resume) return void this.open.set(idKey(id), resume(carrier))

    const current = { ...carrier, stop: new AbortController() }
    this.open.set(idKey(id), current.stop)
    const revision = stringAt(params, '_meta', `${META}protocolVersion`)
    const call = this.callOf(method, current, revision !== undefined && method !== 'initialize')
    const work = this.answer(call, id, revision)
      .then((reply) => (call.isModern ? this.withRequiredMembers(method, reply) : reply))
      .catch((error: unknown) => errorReply(-32603, messageOf(error)))
      .then((reply) => (call.signal.aborted ? void this.open.delete(idKey(current.id)) : current.respond(reply)))
      .finally(() => this.working.delete(work))
    this.working.add(work)
  }

  private callOf(method: string, current: OpenCall, isModern: boolean): IncomingCall {
    let turn: Promise<unknown> = Promise.resolve()
    return {
      id: current.id,
      method,
      params: current.params,
      isModern,
      capabilities:
        (isModern ? member(current.params, '_meta', `${META}clientCapabilities`) : undefined) ?? this.capabilities,
      signal: current.stop.signal,
      notify: (notice, params) => {
        const token = member(current.params, '_meta', 'progressToken')
        const wantsLogs = !isModern || member(current.params, '_meta', `${META}logLevel`) !== undefined
        if (notice === 'notifications/progress') {
          if (token)
            current.send(
              message({ method: quote(notice), params: withMembers(params ?? '{}', { progressToken: token }) }),
            )
        } else if (notice !== 'notifications/message') this.announce(notice, params)
        else if (wantsLogs) current.send(message({ method: quote(notice), params }))
      },
      ask: (asked, params) => {
        if (isModern)
          return (turn = turn.then(() =>
            askByRound(current, objectText({ method: quote(asked), params })),
          )) as Promise<Reply>
        const id = String(this.nextId++)
        current.send(message({ id, method: quote(asked), params }))
        return new Promise((resolve) => this.asked.set(id, resolve))
      },
    }
  }

  private async answer(call: IncomingCall, id: JsonText, revision: string | undefined): Promise<Reply> {
    const { method, params, isModern, signal } = call
    if (isModern && revision !== MODERN_REVISION) {
      const data = JSON.stringify({ supported: REVISIONS, requested: revision })
      return { error: objectText({ code: '-32022', message: quote('Unsupported protocol version'), data }) }
    }
    if (method === 'ping' && !isModern) return { result: '{}' }
    if (method === 'initialize' || method === 'server/discover') {
      if (method === 'initialize')
        [this.capabilities, this.hasHandshake] = [member(params, 'capabilities') ?? '{}', true]
      const { info, capabilities, instructions } = await this.behaviour.greeting()
      if (method === 'server/discover')
        return { result: objectText({ supportedVersions: JSON.stringify(REVISIONS), capabilities, instructions }) }
      const asked = stringAt(params, 'protocolVersion')
      const protocolVersion = quote(isRevision(asked) && asked !== MODERN_REVISION ? asked : NEWEST_LEGACY_REVISION)
      return { result: objectText({ protocolVersion, capabilities, serverInfo: info, instructions }) }
    }
    if (method !== 'subscriptions/listen' || !isModern) return this.behaviour.handle(call)

    const notifications = member(params, 'notifications') ?? '{}'
    const agreed = withMeta(objectText({ notifications }), { [`${META}subscriptionId`]: id })
    this.link.send(message({ method: quote('notifications/subscriptions/acknowledged'), params: agreed }), id)
    this.streams.set(id, notifications)
    this.behaviour.onListen?.(urisIn(notifications), call)
    await new Promise((resolve) => signal.addEventListener('abort', resolve))
    this.streams.delete(id)
    return { result: '{}' }
  }

  /** Adds what 2026-07-28 requires of a result, where it is missing. */
  private async withRequiredMembers(method: string, reply: Reply): Promise<Reply> {
    if ('error' in reply || !isObjectText(reply.result)) return reply
    const { result } = reply
    const isCacheable = listNameOf(method) !== undefined || method === 'resources/read' || method === 'server/discover'
    const hints = isCacheable && {
      ttlMs: member(result, 'ttlMs') ?? '0',
      cacheScope: member(result, 'cacheScope') ?? quote('private'),
    }
    const prepared = withMembers(result, { resultType: quote('complete'), ...hints })
    return { result: withMeta(prepared, { [`${META}serverInfo`]: (await this.behaviour.greeting()).info }) }
  }
}

const urisIn = (filter: JsonText): string[] =>
  elements(member(filter, 'resourceSubscriptions')).map((uri) => stringAt(uri) ?? '')

function askByRound(current: OpenCall, request: JsonText): Promise<Reply> {
  const state = randomUUID()
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      suspended.delete(state)
      current.stop.abort()
      resolve(errorReply(-32603, 'The client did not come back with an answer.'))
    }, ROUND_WAIT_MS).unref()
    suspended.set(state, (carrier) => {
      clearTimeout(timer)
      suspended.delete(state)
      Object.assign(current, carrier)
      const result = member(carrier.params, 'inputResponses', 'input')
      resolve(result === undefined ? errorReply(-32603, 'The client gave no answer.') : { result })
      return current.stop
    })
    const inputRequests = objectText({ input: request })
    current.respond({
      result: objectText({ resultType: quote('input_required'), inputRequests, requestState: quote(state) }),
    })
  })
}
