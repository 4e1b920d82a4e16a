/** Reads a session as steps: the calls that its client made, each with what it sent and what came of it. */
import { bodyText, type Envelope, envelopesOf, idKey, kindOf, messageText } from '@shared/envelope'
import type { SessionEvent } from '@shared/frame'
import type { Watch } from '@shared/ipc/jobs'
import { type JsonText, member, members, stringAt } from '@shared/json/text'
import { listNameOf, LISTS } from '@shared/lists'
import { META } from '@shared/meta'
import { type Call, type Exchange, isHandshake, type Moment } from '../protocol/call'
import { isSummary } from '../logs/cut-message'
import { CallTracker } from '../protocol/call-tracker'
import { logicalParams, nameOf } from '../protocol/params'
import { type Reply, replyIn } from '../protocol/reply'
import { mergePages, taskIn, taskReply } from '../protocol/results'
import { isBeingRecorded } from './being-recorded'
import type { FrameLine, SessionLine } from './decode'
import { stateOf } from './file-state'
import { mustEndWithClose, NO_END } from './omissions'
import { SessionReader } from './reader'
import type { AsideList, Ask, SessionSteps, Step } from './step'
import { StepTable } from './step-table'

/** These belong to a call, or to the connection, and are no step of their own. */
const NOT_STEPS = new Set(['notifications/initialized', 'notifications/cancelled', 'notifications/progress'])

export async function readSteps(
  path: string,
  { withNotifications = false, ...watch }: Watch & { withNotifications?: boolean } = {},
): Promise<SessionSteps> {
  const fileState = stateOf(path)
  using reader = new SessionReader(path)
  const collector = new StepCollector(reader, withNotifications)
  await reader.readAll((line, _place, number) => collector.take(line, number), watch)
  return { ...collector.finish(), fileState }
}

/** Keeps the payloads of the calls that the tracker finds. */
class StepCollector {
  private readonly session: Omit<SessionSteps, 'path' | 'header' | 'problems' | 'durationMs'> = {
    steps: [],
    rootAsks: [],
    asideLists: [],
    withheldCalls: 0,
  }
  private readonly calls = new CallTracker((exchange) => {
    const step = this.steps.get(exchange.call)
    if (step) step.outcome = exchange.call.outcome
    this.reader.noteOutcome(exchange)
  })
  private readonly table = new StepTable()
  private readonly steps = new WeakMap<Call, Step>()
  private readonly asks = new WeakMap<Call, Ask>()
  /** What the server has asked inside a step's results, by the key that the client answers it under. */
  private readonly inputs = new WeakMap<Step, Map<string, Ask>>()
  /** Calls that the connection's end cut off. If the client hung up, it has given them up. */
  private cutOff: Array<[Step, Moment]> = []

  /** The server's own answers that a breakpoint has replaced, by their ids, until their replacements come. */
  private readonly replaced = new Map<string, Envelope>()

  private isClosed = false
  private readonly asideListings = new WeakMap<Call, AsideList>()

  constructor(
    private readonly reader: SessionReader,
    private readonly withNotifications: boolean,
  ) {}

  take(line: SessionLine, number: number): void {
    if (line.kind === 'event') this.takeEvent(line.event, this.calls.event(line.event, line.t))
    if (line.kind !== 'frame') return
    if (!line.envelopes) this.calls.message(line, undefined)
    else if (line.cut !== undefined) this.takeCut(line, number)
    else for (const envelope of line.envelopes) this.takeMessage(line, envelope)
  }

  finish(): SessionSteps {
    const { reader, session } = this
    for (const [step, moment] of this.cutOff) step.cancelled ??= moment
    for (const step of session.steps) {
      const list = listNameOf(step.method)
      if (!list || !step.pages || !step.answer || 'error' in step.answer) continue
      const results = step.pages.map(({ result }) => result)
      step.answer = { result: mergePages(results, LISTS[list].key) }
    }
    const { path, header, problems } = reader
    if (reader.lacksMessages) problems.push(reader.lacksMessages)
    const isComplete = this.isClosed || !mustEndWithClose(header) || isBeingRecorded(path)
    if (!isComplete && problems.length === 0) problems.push(NO_END)
    return { ...session, path, header, problems, durationMs: this.calls.now.t }
  }

  private takeEvent(event: SessionEvent, [exchange]: Exchange[]): void {
    const step = exchange && this.steps.get(exchange.call)
    this.isClosed ||= event.event === 'close'
    if (event.event === 'close') this.session.loss = event.error ?? this.session.loss
    if (event.event === 'exit' && step)
      this.session.loss = `It ${event.signal ? `was ended by ${event.signal}` : `exited with code ${event.code ?? 'unknown'}`}.`
    if (event.event === 'withheld') this.takeWithheld(event, exchange)
    else if (event.event === 'unsent') this.addStep(event.method, event.params).ended = this.calls.now
    else if (event.event === 'close' && event.error !== undefined) this.cutOff = []
    else if (event.event !== 'abandoned' || !step) return
    else if (event.reason === 'cancelled' || event.reason === 'timeout') step.cancelled ??= this.calls.now
    else if (event.reason === 'closed') this.cutOff.push([step, this.calls.now])
  }

  private takeWithheld(event: Extract<SessionEvent, { event: 'withheld' }>, request: Exchange | undefined): void {
    if (event.from === 'client' && request) this.session.withheldCalls++
    if (event.from !== 'server' || !event.isReplaced) return
    for (const envelope of envelopesOf(Buffer.from(event.text ?? '')) ?? [])
      if (kindOf(envelope) === 'answer') this.replaced.set(idKey(envelope.id ?? ''), envelope)
  }

  /** A replay expects what the server said, and not what a breakpoint or a tap put in its place. */
  private takeMadeAnswer(exchange: Exchange, made: Envelope): void {
    const own = this.replaced.get(idKey(made.id ?? ''))
    this.replaced.delete(idKey(made.id ?? ''))
    if (own) this.takeAnswer(exchange, own)
    const step = this.steps.get(exchange.call)
    if (!step || step.cancelled) return
    step.madeAnswer = replyIn(made)
    if (!own) Object.assign(step, { answer: undefined, pages: undefined, ended: this.calls.now })
  }

  /** What a log has cut short can be neither sent again nor compared. */
  private takeCut(frame: FrameLine, number: number): void {
    const { role, exchange } = this.calls.message(frame, frame.envelopes?.[0])
    const step = exchange && this.steps.get(exchange.call)
    if (role === 'request' && frame.from === 'client' && !isHandshake(exchange.method) && !isSummary(frame))
      this.reader.noteProblem(`Line ${number} holds only a part of a ${exchange.method} request, so that is no step.`)
    else if (role === 'answer' && step)
      Object.assign(step, { answer: undefined, pages: undefined, isAnswerCut: true, ended: this.calls.now })
  }

  private takeMessage(frame: FrameLine, envelope: Envelope): void {
    const { role, exchange } = this.calls.message(frame, envelope)
    let step = exchange && this.steps.get(exchange.call)
    if (role === 'answer' && frame.edited && frame.from === 'server') this.takeMadeAnswer(exchange, envelope)
    else if (role === 'answer') this.takeAnswer(exchange, envelope)
    else if (role === 'request' && frame.from === 'client') step = this.takeRequest(exchange, envelope)
    else if (role === 'request' || kindOf(envelope) === 'notification')
      step =
        frame.from === 'client'
          ? this.takeClientNotification(envelope, step)
          : this.takeFromServer(frame, envelope, exchange)
    if (step && frame.redacted) step.isRedacted = true
  }

  private takeRequest({ call, method, meta, links }: Exchange, envelope: Envelope): Step | undefined {
    const { session } = this
    if (method === 'initialize') session.capabilities = member(bodyText(envelope), 'capabilities')
    session.capabilities ??= meta?.get(`${META}clientCapabilities`)
    if (call.isAside || isHandshake(method)) return undefined
    const step =
      this.steps.get(call) ?? (call.retryOf && this.steps.get(call.retryOf)) ?? this.addStep(method, bodyText(envelope))
    this.steps.set(call, step)
    step.outcome = call.outcome
    if (method === 'tasks/cancel' && call.outcome === 'cancelled') step.cancelled ??= this.calls.now
    for (const [key, result] of members(links?.inputResponses)) {
      const ask = this.inputs.get(step)?.get(key)
      if (ask) ask.reply = { result }
    }
    if (!meta) return step
    session.revision ??= stringAt(meta.get(`${META}protocolVersion`))
    step.logLevel ??= stringAt(meta.get(`${META}logLevel`))
    step.wantsProgress ||= meta.has('progressToken')
    return step
  }

  private takeClientNotification(envelope: Envelope, about: Step | undefined): Step | undefined {
    const { method = '' } = envelope
    if (about && method === 'notifications/cancelled') about.cancelled ??= this.calls.now
    if (NOT_STEPS.has(method)) return undefined
    return Object.assign(this.addStep(method, bodyText(envelope)), { isNotification: true })
  }

  /** Takes a request or a notification, and returns the step that it was kept with. */
  private takeFromServer({ http }: FrameLine, envelope: Envelope, exchange: Exchange | undefined): Step | undefined {
    const { method = '', id } = envelope
    const named = exchange && this.steps.get(exchange.call)
    if (method === 'notifications/subscriptions/acknowledged') {
      if (named) this.end(named, { result: bodyText(envelope) ?? '{}' })
      return undefined
    }
    if (method === 'ping' || (id === undefined && !this.withNotifications)) return undefined
    // What comes on a subscription's stream was caused by some other call.
    const isOnSubscription = this.calls.posted(http)?.method === 'subscriptions/listen'
    const during = named ? undefined : this.calls.during(isOnSubscription ? undefined : http)
    const step = named ?? (during && this.steps.get(during.call)) ?? this.session.steps.at(-1)
    if (exchange && id !== undefined) this.asks.set(exchange.call, this.addAsk(step, method, bodyText(envelope)))
    else if (step) {
      step.notifications ??= []
      step.notifications.push({ ...this.calls.now, text: messageText(envelope) })
    }
    return step
  }

  private takeAnswer({ call, method, part, sequel, links }: Exchange, envelope: Envelope): void {
    const step = this.steps.get(call)
    const reply = replyIn(envelope)
    const ask = this.asks.get(call)
    if (ask) ask.reply = reply
    // A tap may start its server again.
    if (call.from === 'client') this.session.loss = undefined
    if (isHandshake(method) && call.from === 'client' && 'result' in reply) {
      this.session.greeting = reply.result
      this.session.revision = stringAt(reply.result, 'protocolVersion')
    }
    if (call.isAside && listNameOf(method) && 'result' in reply)
      this.takeAsidePage(call, method, { cursor: links?.cursor, result: reply.result })
    if (!step || step.cancelled || (method === 'subscriptions/listen' && step.ended)) return
    const isAboutTask = sequel === 'task' || (part === 'task' && method !== 'tasks/result')
    if ('error' in reply) {
      // A server that ends its last page with an empty cursor may refuse to be asked for more. The list is whole then.
      const isPastLastPage = links?.cursor === '""' && step.pages !== undefined
      if (!isAboutTask && !isPastLastPage) this.end(step, reply)
      return
    }
    if (sequel) this.inputs.delete(step)
    if (sequel === 'round') return this.addInputs(step, reply.result)
    if (isAboutTask) {
      const task = taskIn(reply.result)
      this.addInputs(step, task)
      const answer = taskReply(task)
      if (answer) this.end(step, answer)
      return
    }
    if (listNameOf(method)) {
      step.pages ??= []
      step.pages.push({ cursor: links?.cursor, result: reply.result })
    }
    this.end(step, reply)
  }

  private takeAsidePage(call: Call, method: string, page: AsideList['pages'][number]): void {
    const { asideLists, steps } = this.session
    const afterStep = steps.length - Number(steps.length > 0 && !steps.at(-1)?.ended)
    const list = this.asideListings.get(call) ?? { method, pages: [], afterStep }
    const last = asideLists.findLast((other) => other.method === method)
    const isUnchanged = last?.pages.length === 1 && last.pages[0]?.result === page.result
    if (list.pages.push(page) === 1 && !isUnchanged) asideLists.push(list)
    this.asideListings.set(call, list)
  }

  private addStep(method: string, given: JsonText | undefined): Step {
    const params = logicalParams(method, given)
    const { steps } = this.session
    const name = nameOf(method, params)
    const step = this.table.add({ number: steps.length + 1, method, params, name, sent: this.calls.now })
    if (params !== given && method === 'tools/call') step.task = member(given, 'task')
    steps.push(step)
    return step
  }

  private addAsk(step: Step | undefined, method: string, params: JsonText | undefined): Ask {
    const ask = { method, params, order: this.calls.now.order }
    if (method === 'roots/list') this.session.rootAsks.push(ask)
    else if (step?.asks.length) step.asks.push(ask)
    else if (step) step.asks = [ask]
    return ask
  }

  private addInputs(step: Step, result: JsonText): void {
    const inputs = this.inputs.get(step) ?? new Map<string, Ask>()
    this.inputs.set(step, inputs)
    for (const [key, request] of members(member(result, 'inputRequests'))) {
      if (inputs.has(key)) continue
      const ask = this.addAsk(step, stringAt(request, 'method') ?? '', member(request, 'params'))
      inputs.set(key, Object.assign(ask, { key }))
      if (ask.method !== 'roots/list') continue
      step.rootAsks ??= []
      step.rootAsks.push(ask)
    }
  }

  private end(step: Step, answer: Reply): void {
    step.answer = answer
    step.ended = this.calls.now
    step.tookMs = this.calls.now.t - step.sent.t
  }
}
