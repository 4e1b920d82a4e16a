/** Serves a session as if it were the server. */
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { bodyText, envelopesOf, idKey } from '@shared/envelope'
import { UserError } from '@shared/errors'
import { type JsonText, member, numberAt, objectText, stringAt, withMembers } from '@shared/json/text'
import { type Json, tryParseJson } from '@shared/json/value'
import { listNameOf } from '@shared/lists'
import { META, withoutMeta } from '@shared/meta'
import type { MarkShapes } from '@shared/replay'
import { NEWEST_LEGACY_REVISION } from '@shared/revisions'
import { REDACTED } from '@shared/secrets'
import { callKey } from '../protocol/call-key'
import { logicalParams } from '../protocol/params'
import { errorReply, type Reply } from '../protocol/reply'
import { capabilitiesFor, missingCapability } from '../protocol/translate/asks'
import { replyFor } from '../protocol/translate/replies'
import type { IncomingCall } from '../server/behaviour'
import type { HttpServing } from '../server/http'
import { Responder } from '../server/responder'
import type { ClientLink, Service } from '../server/service'
import { asideSteps, type Ask, listedIn, type SessionSteps, type Step } from '../session/step'
import { append } from '../util/append'
import { greetingOf } from './greeting'
import { conflictsOf, type Sent, sentFor, withValues } from './marks'
import { Misses } from './miss'
import { newPlace, type Place, Places } from './places'
import { standInsFor } from './stand-ins'

export interface MockOptions {
  /** Waits as long as the server did. */
  withDelays?: boolean
  onMiss?(message: string): void
  /** The shapes of an export's marks, from its rules file. */
  shapes?: MarkShapes
}

const NO_HANDSHAKE =
  'The session has no handshake, so the mock gives no instructions, and declares only what the server was seen to do.'
/** These need no recording: they change nothing that a mock could show. */
const ALWAYS_FINE = new Set(['logging/setLevel', 'resources/subscribe', 'resources/unsubscribe'])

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

/** The caller's own _meta is no part of what it asks. */
const askedIn = (params: JsonText = '{}'): Json | undefined => tryParseJson(withMembers(params, { _meta: undefined }))

function indexOf(steps: Step[]): Index {
  const index: Index = { byKey: new Map(), redacted: new Map(), unfinished: new Map() }
  const keyOf = ({ method, isRedacted }: Step, params: JsonText | undefined): string => {
    const key = callKey(method, params)
    if (isRedacted && REDACTED.test(key)) index.redacted.set(key, { method, params: askedIn(params) })
    return key
  }
  for (const step of steps.filter(({ answer }) => !isAboutHeaders(answer))) {
    if (!step.answer && step.asks.length > 0) index.unfinished.set(keyOf(step, step.params), step)
    const pages = step.pages?.map(({ cursor, result }) => ({
      params: withMembers(step.params ?? '{}', { cursor }),
      answer: { result },
    }))
    for (const { params, answer } of pages ?? [{ params: step.params, answer: step.madeAnswer ?? step.answer }]) {
      if (!answer) continue
      append(index.byKey, keyOf(step, params), { step, answer })
    }
  }
  return index
}

async function filledReply(reply: Reply, sent: Sent, tool: JsonText | undefined): Promise<Reply> {
  if ('error' in reply) return { error: withValues(reply.error, sent) }
  const schema = member(tool, 'outputSchema')
  const values = schema ? (await import('./fit-schema')).withSamples(reply.result, schema, sent) : sent
  return { result: withValues(reply.result, values) }
}

/** Each client starts from the top of the session. `identity` is given over HTTP, where clients may share a service. */
export function mockOf(recording: SessionSteps, options: MockOptions): MockServing {
  const asides = asideSteps(recording)
  const asideMethods = new Set(asides.map(({ method }) => method))
  const steps = [...asides, ...recording.steps.filter(({ method }) => !asideMethods.has(method))]
  const { byKey, redacted, unfinished } = indexOf(steps)
  if (byKey.size === 0) throw new UserError(`${recording.path} has no answered calls, so there is nothing to serve.`)
  const { info, capabilities, instructions } = greetingOf({ ...recording, steps })
  const from = recording.revision ?? NEWEST_LEGACY_REVISION
  const listed = listedIn(steps, 'tools')
  const tools = new Map(listed.map((tool) => [stringAt(tool, 'name'), tool]))

  const standIns = standInsFor(options.shapes ?? {}, [...redacted.keys()])
  const places = new Places()
  const misses = new Misses(recording)
  /** The call of an export that this is, but for its secrets. They are added to `before`, the client's so far. */
  const keyAmongRedacted = (method: string, params: JsonText | undefined, before: Sent): [key: string, Sent] => {
    const asked = askedIn(params)
    let best: { key: string; sent: Sent; conflicts: number } | undefined
    for (const [key, call] of redacted) {
      const sent = call.method === method ? sentFor(call.params, asked) : undefined
      const conflicts = sent ? conflictsOf(sent, before, standIns) : Infinity
      if (sent && conflicts < (best?.conflicts ?? Infinity)) best = { key, sent, conflicts }
    }
    for (const [mark, value] of best?.sent ?? []) if (!before.has(mark)) before.set(mark, value)
    return [best?.key ?? '', new Map([...before, ...(best?.sent ?? [])])]
  }

  const makeService: MockServing['makeService'] = (link, identity) => {
    const ownPlace = newPlace()
    /** The place of the request that is being received, when it has no session. */
    const placed = new Map<string, Place>()
    const tasks = new Map<string | undefined, { task: JsonText; reply: Reply }>()

    async function handle(call: IncomingCall): Promise<Reply> {
      const { method, isModern } = call
      const place = placed.get(idKey(call.id)) ?? ownPlace
      const { served, secrets } = place
      const known = tasks.get(stringAt(call.params, 'taskId'))
      if (known) return method === 'tasks/result' ? known.reply : { result: known.task }
      const params = logicalParams(method, call.params)
      const exact = [params, withMembers(params ?? '{}', { _meta: undefined })]
        .map((text) => callKey(method, text))
        .find((text) => byKey.has(text) || unfinished.has(text))
      const [key, own] = exact === undefined ? keyAmongRedacted(method, params, secrets) : [exact, secrets]
      const sent = standIns.size > 0 ? new Map([...standIns, ...own]) : own
      const count = served.get(key) ?? 0
      // Repeats are answered in their recorded order, and then with the last answer.
      const answers = byKey.get(key) ?? []
      // Nobody knows how often a client lists, so a list that was read aside is served as it was at the client's step.
      const match = asideMethods.has(method)
        ? (answers.findLast(({ step }) => step.number <= place.lastStep) ?? answers[0])
        : (answers[count] ?? answers.at(-1))
      const asking = match ? undefined : unfinished.get(key)
      if (asking) await playAlong(asking, call, from, sent, options)
      if (!match && ALWAYS_FINE.has(method)) return { result: '{}' }
      if (!match) {
        const { code, message } = await misses.describe(method, params)
        options.onMiss?.(message)
        return errorReply(code, message)
      }
      served.set(key, count + 1)
      if (!asideMethods.has(method)) place.lastStep = Math.max(place.lastStep, match.step.number)

      await playAlong(match.step, call, from, sent, options)
      const tool = tools.get(call.name)
      const answer = match.step.isRedacted ? await filledReply(match.answer, sent, tool) : match.answer
      const reply = replyFor(method, answer, { from, to: call.revision }, tool)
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
        instructions: instructions && withValues(instructions, standIns),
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
async function playAlong(
  step: Step,
  call: IncomingCall,
  revision: string,
  sent: Sent,
  { withDelays }: MockOptions,
): Promise<void> {
  const filled = (params: JsonText | undefined): JsonText | undefined =>
    params && step.isRedacted ? withValues(params, sent) : params
  const origin = performance.now() - step.sent.t
  const until = async (t: number): Promise<void> => {
    if (withDelays)
      await sleep(Math.max(0, origin + t - performance.now()), undefined, { ref: t <= (step.ended?.t ?? 0) })
  }
  const say = async (notifications: NonNullable<Step['notifications']>): Promise<void> => {
    for (const { t, text } of notifications) {
      await until(t)
      const params = filled(member(text, 'params'))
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
  const put = ({ method, params, key }: Ask): Promise<unknown> =>
    call.ask({ method, params: filled(params), key, revision })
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
