/** Serves a session as if it were the server. */
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { diff } from '@shared/diff/diff'
import { bodyText, envelopesOf, idKey } from '@shared/envelope'
import { UserError } from '@shared/errors'
import { type JsonText, member, numberAt, objectText, stringAt, withMembers } from '@shared/json/text'
import { type Json, tryParseJson } from '@shared/json/value'
import { listNameOf } from '@shared/lists'
import { META, withoutMeta } from '@shared/meta'
import { stepTitle } from '@shared/replay-words'
import { NEWEST_LEGACY_REVISION } from '@shared/revisions'
import { REDACTED } from '@shared/secrets'
import { callKey } from '../protocol/call-key'
import { logicalParams, nameOf } from '../protocol/params'
import { errorReply, type Reply } from '../protocol/reply'
import { capabilitiesFor, missingCapability } from '../protocol/translate/asks'
import { replyFor } from '../protocol/translate/replies'
import type { IncomingCall } from '../server/behaviour'
import type { HttpServing } from '../server/http'
import { Responder } from '../server/responder'
import type { ClientLink, Service } from '../server/service'
import { type Ask, listedIn, type SessionSteps, type Step, withToolList } from '../session/step'
import { append } from '../util/append'
import { greetingOf } from './greeting'
import { fitsRecorded, withBlanks } from './marks'
import { type Place, Places } from './places'

export interface MockOptions {
  /** Waits as long as the server did. */
  withDelays?: boolean
  onMiss?(message: string): void
}

const NO_HANDSHAKE =
  'The session has no handshake, so the mock gives no instructions, and declares only what the server was seen to do.'
/** These need no recording: they change nothing that a mock could show. */
const ALWAYS_FINE = new Set(['logging/setLevel', 'resources/subscribe', 'resources/unsubscribe'])
/** How many calls of the same name are looked at to find the nearest. */
const MOST_CANDIDATES = 500

/** Such a refusal was for how the recorded client sent its request, and not for what it asked. */
const isAboutHeaders = (answer: Reply | undefined): boolean =>
  answer !== undefined && 'error' in answer && [-32020, -32022].includes(numberAt(answer.error, 'code') ?? 0)

export interface MockServing extends HttpServing {
  makeService(link: ClientLink, identity?: string): Service
  /** Says what the mock cannot serve as the server did. */
  warning: string | undefined
}

interface Index {
  /** The recorded answers to each call, in their order. */
  byKey: Map<string, Array<{ step: Step; answer: Reply }>>
  /** The params of the calls that an export took secrets out of. */
  redacted: Map<string, { method: string; params: Json | undefined }>
  /** Calls whose client never answered the server's questions. The questions can be served, and nothing after them. */
  unfinished: Map<string, Step>
}

function indexOf(steps: Step[]): Index {
  const index: Index = { byKey: new Map(), redacted: new Map(), unfinished: new Map() }
  for (const step of steps.filter(({ answer }) => !isAboutHeaders(answer))) {
    if (!step.answer && step.asks.length > 0) index.unfinished.set(callKey(step.method, step.params), step)
    const pages = step.pages?.map(({ cursor, result }) => ({
      params: withMembers(step.params ?? '{}', { cursor }),
      answer: { result },
    }))
    for (const { params, answer } of pages ?? [{ params: step.params, answer: step.madeAnswer ?? step.answer }]) {
      if (!answer) continue
      const key = callKey(step.method, params)
      append(index.byKey, key, { step, answer: step.isRedacted ? withBlanks(answer) : answer })
      if (step.isRedacted && REDACTED.test(key))
        index.redacted.set(key, { method: step.method, params: tryParseJson(params ?? '{}') })
    }
  }
  return index
}

/** Each client starts from the top of the session. `identity` is given over HTTP, where clients may share a service. */
export function mockOf(recording: SessionSteps, options: MockOptions): MockServing {
  const steps = withToolList(recording)
  const { byKey, redacted, unfinished } = indexOf(steps)
  if (byKey.size === 0) throw new UserError(`${recording.path} has no answered calls, so there is nothing to serve.`)
  const { info, capabilities, instructions } = greetingOf(recording)
  const from = recording.revision ?? NEWEST_LEGACY_REVISION
  const listed = listedIn(steps, 'tools')
  const tools = new Map(listed.map((tool) => [stringAt(tool, 'name'), tool]))

  const places = new Places()
  const keyAmongRedacted = (method: string, params: JsonText = '{}'): string => {
    const asked = tryParseJson(withMembers(params, { _meta: undefined }))
    return [...redacted].find(([, call]) => call.method === method && fitsRecorded(call.params, asked))?.[0] ?? ''
  }

  const makeService: MockServing['makeService'] = (link, identity) => {
    const ownPlace: Place = new Map()
    /** The place of the request that is being received, when it has no session. */
    const placed = new Map<string, Place>()
    const tasks = new Map<string | undefined, { task: JsonText; reply: Reply }>()

    async function handle(call: IncomingCall): Promise<Reply> {
      const { method, isModern } = call
      const served = placed.get(idKey(call.id)) ?? ownPlace
      const known = tasks.get(stringAt(call.params, 'taskId'))
      if (known) return method === 'tasks/result' ? known.reply : { result: known.task }
      // The caller's own _meta is no part of what it asks.
      const params = logicalParams(method, call.params)
      const key =
        [params, withMembers(params ?? '{}', { _meta: undefined })]
          .map((text) => callKey(method, text))
          .find((text) => byKey.has(text)) ?? keyAmongRedacted(method, params)
      const count = served.get(key) ?? 0
      // Repeats are answered in their recorded order, and then with the last answer.
      const match = byKey.get(key)?.[count] ?? byKey.get(key)?.at(-1)
      const asking = match ? undefined : unfinished.get(callKey(method, params))
      if (asking) await playAlong(asking, call, from, options)
      if (!match) return ALWAYS_FINE.has(method) ? { result: '{}' } : miss(recording, method, params, options)
      served.set(key, count + 1)

      await playAlong(match.step, call, from, options)
      const reply = replyFor(method, match.answer, { from, to: call.revision }, tools.get(call.name))
      if (isModern || method !== 'tools/call' || !member(call.params, 'task')) return reply
      const now = new Date().toISOString()
      const taskId = randomUUID()
      const task = JSON.stringify({ taskId, status: 'completed', createdAt: now, lastUpdatedAt: now, ttl: null })
      tasks.set(taskId, { task, reply })
      return { result: objectText({ task }) }
    }

    const responder = new Responder((message, about) => link.send(message, about), {
      info: () => info,
      greeting: async ({ revision: to }) => ({
        capabilities: capabilitiesFor(capabilities, { from, to }),
        instructions,
      }),
      handle,
    })
    if (identity === undefined) return responder
    const receive = (frame: Buffer): void => {
      for (const envelope of envelopesOf(frame) ?? []) {
        const { id, method } = envelope
        const meta = member(bodyText(envelope), '_meta')
        if (id === undefined || method === undefined || !member(meta, `${META}protocolVersion`)) continue
        placed.set(idKey(id), places.of(member(meta, `${META}clientInfo`) ?? '', method, id))
      }
      responder.receive(frame)
      placed.clear()
    }
    return { receive, close: (patience) => responder.close(patience) }
  }
  return {
    makeService,
    warning: recording.greeting === undefined ? NO_HANDSHAKE : undefined,
    isMock: true,
    tools: objectText({ tools: `[${[...tools.values()].join(',')}]` }),
  }
}

/** Says and asks what the server did during a step. What it said after its answer follows ours. */
async function playAlong(step: Step, call: IncomingCall, revision: string, { withDelays }: MockOptions): Promise<void> {
  const origin = performance.now() - step.sent.t
  const until = async (t: number): Promise<void> => {
    if (withDelays)
      await sleep(Math.max(0, origin + t - performance.now()), undefined, { ref: t <= (step.ended?.t ?? 0) })
  }
  const say = async (notifications: NonNullable<Step['notifications']>): Promise<void> => {
    for (const { t, text } of notifications) {
      await until(t)
      const params = member(text, 'params')
      if (!call.signal.aborted)
        call.notify(stringAt(text, 'method') ?? '', params && withoutMeta(params, [`${META}subscriptionId`]))
    }
  }
  const unsaid = [...(step.notifications ?? [])]
  const upTo = (order: number): typeof unsaid =>
    unsaid.splice(0, unsaid.findLastIndex((said) => said.order < order) + 1)
  const asks = [...step.asks, ...(step.rootAsks ?? [])].filter(
    ({ method, params }) => call.canAsk && !missingCapability(method, params, call.capabilities),
  )
  // The questions of one round share their place in the session.
  const put = ({ method, params, key }: Ask): Promise<unknown> => call.ask({ method, params, key, revision })
  for (const order of new Set(asks.map((ask) => ask.order).sort((a, b) => a - b))) {
    await say(upTo(order))
    await Promise.all(asks.filter((ask) => ask.order === order).map(put))
  }
  await say(upTo(step.ended?.order ?? Infinity))
  await until(step.ended?.t ?? 0)
  // A list change would make the client list again, and hear of the change again, for ever.
  const later = upTo(Infinity).filter(({ text }) => !listNameOf(step.method) || !text.includes('list_changed'))
  setImmediate(() => say(later))
}

function miss({ steps }: SessionSteps, method: string, params: JsonText | undefined, { onMiss }: MockOptions): Reply {
  const name = nameOf(method, params)
  const answered = steps.filter(({ answer }) => answer)
  const sameMethod = answered.filter((step) => step.method === method)
  const pool =
    [sameMethod.filter((step) => step.name === name), sameMethod, answered].find((some) => some.length > 0) ?? []
  const asked = tryParseJson(params ?? '{}') ?? null
  const [nearest] = pool
    .slice(0, MOST_CANDIDATES)
    .map((step) => ({ step, distance: diff(tryParseJson(step.params ?? '{}') ?? null, asked).length }))
    .sort((a, b) => a.distance - b.distance)
  const shown = (text: JsonText | undefined): string => (member(text, 'arguments') ?? '').slice(0, 500)
  const hint = nearest
    ? ` The nearest is step ${nearest.step.number}: ${stepTitle(nearest.step)} ${shown(nearest.step.params)}`
    : ''
  const title = `${stepTitle({ method, name })} ${shown(params)}`.trim()
  const key = callKey(method, params)
  const same = steps.find((step) => callKey(step.method, step.params) === key)
  let message = `The session has no ${title}.${hint}`.trim()
  if (same?.isAnswerCut) message = `The log holds only a part of the answer to ${title}, so it cannot be served.`
  else if (same && !same.answer)
    message = `Step ${same.number} of the session, ${title}, has no answer to serve. Its outcome was ${same.outcome ?? 'not recorded'}.`
  onMiss?.(message)
  return errorReply(sameMethod.length > 0 ? -32602 : -32601, message)
}
