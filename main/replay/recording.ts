/** Reads a session as the calls that its client made. */
import { type Envelope, idKey, kindOf, messageText } from '@shared/envelope'
import type { SessionEvent } from '@shared/frame'
import { elements, type JsonText, member, members, numberAt, stringAt, withMembers } from '@shared/json/text'
import { listNameOf, LISTS } from '@shared/lists'
import { META, withoutBookkeeping } from '@shared/meta'
import { resultType, taskIn } from '../client/results'
import type { Reply } from '../client/peer'
import type { FrameLine, SessionLine } from '../log/decode'
import { betweenBlocks, SessionReader, type Watch } from '../log/reader'
import { type Ask, type Moment, nameOf, type Recording, type Step } from './step'

const HANDSHAKE = new Set(['initialize', 'server/discover', 'notifications/initialized'])
const MOST_PROBLEMS = 20

/** What a call means, without what only this connection needed. */
export function logicalParams(method: string, params: JsonText | undefined): JsonText | undefined {
  const bare =
    params &&
    withoutBookkeeping(params, ['requestState', 'inputResponses', ...(method === 'tools/call' ? ['task'] : [])])
  return bare === '{}' ? undefined : bare
}

export async function readRecording(
  path: string,
  { withNotifications = false, ...watch }: Watch & { withNotifications?: boolean } = {},
): Promise<Recording> {
  const reader = new SessionReader(path)
  try {
    const folder = new Folder(
      { path, header: reader.header, steps: [], rootAsks: [], problems: [], durationMs: 0 },
      withNotifications,
    )
    while (reader.readOn((line, _place, number) => folder.take(line, number)))
      await betweenBlocks(watch, reader.progress)
    if (reader.tornLine) folder.complain(`Line ${reader.tornLine} is cut short.`)
    return folder.finish()
  } finally {
    reader.close()
  }
}

interface Open {
  method: string
  params: JsonText | undefined
  step?: Step
}

/** Folds requests into steps. */
class Folder {
  private now: Moment = { order: 0, t: 0 }
  private readonly open = new Map<string, Open>()
  private readonly openAsks = new Map<string, Ask>()
  private readonly byExchange = new Map<number | undefined, Step | undefined>()
  private readonly byProgressToken = new Map<JsonText | undefined, Step>()
  /** Steps that a later request continues, under what that request will carry. */
  private readonly awaiting = new Map<string, { step: Step; asks?: Map<string, Ask> }>()
  private aside: string | undefined

  constructor(
    private readonly recording: Recording,
    private readonly withNotifications: boolean,
  ) {}

  take(line: SessionLine, order: number): void {
    if (line.kind === 'damaged') return this.complain(`Line ${order} is damaged: ${line.reason}.`)
    if (line.kind === 'nothing') return
    this.now = { order, t: line.t }
    if (line.kind === 'event') return this.takeEvent(line.event)
    for (const envelope of line.envelopes ?? []) {
      if (line.from === 'client') this.fromClient(envelope, line)
      else this.fromServer(envelope, line)
    }
  }

  complain(problem: string): void {
    if (this.recording.problems.length < MOST_PROBLEMS) this.recording.problems.push(problem)
  }

  finish(): Recording {
    for (const step of this.recording.steps) {
      const list = listNameOf(step.method)
      if (!list || !step.pages || !step.answer || 'error' in step.answer) continue
      step.answer = {
        result: mergePages(
          step.pages.map(({ result }) => result),
          LISTS[list].key,
        ),
      }
    }
    return { ...this.recording, durationMs: this.now.t }
  }

  private takeEvent(event: SessionEvent): void {
    if (event.event === 'gap') this.complain(`Lines are missing at line ${this.now.order}: the disk was full.`)
    else if (event.event === 'aside') this.aside = idKey(event.id)
    else if (event.event === 'unsent') this.addStep(event.method, event.params).ended = this.now
    else if (event.event === 'abandoned' && (event.reason === 'cancelled' || event.reason === 'timeout'))
      this.cancel(event.id)
    // Hanging up on a call is giving it up. When the server went first, the call has simply no answer.
    else if (event.event === 'abandoned' && event.message === 'Disconnected.') this.cancel(event.id)
    else if (event.event === 'http-response') {
      const step = this.byExchange.get(event.http)
      if (step && [401, 403, 404].includes(event.status)) this.awaiting.set('retry', { step })
      else if (this.awaiting.get('retry')?.step === step) this.awaiting.delete('retry')
    }
  }

  private cancel(id: JsonText | undefined): void {
    const step = this.open.get(idKey(id ?? 'null'))?.step
    if (step) step.cancelled ??= this.now
  }

  private fromClient(envelope: Envelope, frame: FrameLine): void {
    const { method = '', id } = envelope
    const kind = kindOf(envelope)
    if (kind === 'answer') {
      const ask = this.openAsks.get(idKey(id ?? 'null'))
      if (ask) ask.reply = replyOf(envelope)
      return
    }
    const params = member(messageText(envelope), 'params')
    if (method === 'notifications/cancelled') return this.cancel(member(params, 'requestId'))
    if (kind === 'other' || method === 'notifications/progress') return

    const meta = params?.includes('"_meta"') ? new Map(members(member(params, '_meta'))) : undefined
    if (method === 'initialize') this.recording.capabilities = member(params, 'capabilities')
    this.recording.capabilities ??= meta?.get(`${META}clientCapabilities`)
    const isStep = !HANDSHAKE.has(method) && (id === undefined || idKey(id) !== this.aside)
    const step = isStep ? (this.continued(method, params) ?? this.addStep(method, params)) : undefined
    if (id !== undefined) this.open.set(idKey(id), { method, params, step })
    if (!step) return
    if (id === undefined) step.isNotification = true
    if (frame.redacted) step.isRedacted = true
    if (frame.http !== undefined) this.byExchange.set(frame.http, step)
    if (!meta) return
    this.recording.revision ??= stringAt(meta.get(`${META}protocolVersion`))
    step.logLevel ??= stringAt(meta.get(`${META}logLevel`))
    step.wantsProgress ||= meta.has('progressToken')
    if (this.withNotifications && meta.has('progressToken')) this.byProgressToken.set(meta.get('progressToken'), step)
  }

  private addStep(method: string, given: JsonText | undefined): Step {
    const params = logicalParams(method, given)
    const { steps } = this.recording
    const step: Step = {
      number: steps.length + 1,
      method,
      params,
      name: nameOf(method, params),
      sent: this.now,
      asks: [],
    }
    if (params !== given && method === 'tools/call') step.task = member(given, 'task')
    steps.push(step)
    return step
  }

  /** The step that this request is a further page, round, poll or attempt of. */
  private continued(method: string, params: JsonText | undefined): Step | undefined {
    if (this.awaiting.size === 0) return undefined
    const retried = this.awaiting.get('retry')?.step
    this.awaiting.delete('retry')
    if (retried?.method === method && retried.params === logicalParams(method, params)) return retried

    const isTask = method.startsWith('tasks/')
    const responses = member(params, 'inputResponses')
    const isRound = responses !== undefined || member(params, 'requestState') !== undefined
    const key = isTask
      ? `task ${member(params, 'taskId')}`
      : isRound
        ? roundKey(method, params, params)
        : `${method} ${member(params, 'cursor')}`
    const found = this.awaiting.get(key)
    if (!found) return undefined
    if (!isTask) this.awaiting.delete(key)
    if (method === 'tasks/cancel' && !found.step.answer) found.step.cancelled ??= this.now
    for (const [name, result] of members(responses)) {
      const ask = found.asks?.get(name)
      if (ask) ask.reply = { result }
    }
    return found.step
  }

  private fromServer(envelope: Envelope, frame: FrameLine): void {
    const { method = '', id = 'null' } = envelope
    const kind = kindOf(envelope)
    if (kind === 'answer') return this.takeAnswer(envelope, frame)
    const isAcknowledgement = method === 'notifications/subscriptions/acknowledged'
    if (
      kind === 'other' ||
      method === 'ping' ||
      (kind === 'notification' && !isAcknowledgement && !this.withNotifications)
    )
      return

    const text = messageText(envelope)
    const params = member(text, 'params')
    if (isAcknowledgement) {
      const step = this.open.get(idKey(member(params, '_meta', `${META}subscriptionId`) ?? 'null'))?.step
      return step && this.end(step, { result: params ?? '{}' })
    }
    const step =
      (method === 'notifications/progress' ? this.byProgressToken.get(member(params, 'progressToken')) : undefined) ??
      this.byExchange.get(frame.http) ??
      [...this.open.values()].findLast((open) => open.step && !open.step.ended && !open.step.cancelled)?.step ??
      this.recording.steps.at(-1)
    if (kind === 'request') this.openAsks.set(idKey(id), this.addAsk(step, method, params))
    else if (step) (step.notifications ??= []).push({ ...this.now, text })
    if (step && frame.redacted) step.isRedacted = true
  }

  private addAsk(step: Step | undefined, method: string, params: JsonText | undefined): Ask {
    const ask = { method, params, order: this.now.order }
    ;(method === 'roots/list' ? this.recording.rootAsks : step?.asks)?.push(ask)
    return ask
  }

  private takeAnswer(envelope: Envelope, frame: FrameLine): void {
    const key = idKey(envelope.id ?? 'null')
    const { method = '', params, step } = this.open.get(key) ?? {}
    this.open.delete(key)
    const reply = replyOf(envelope)
    if (HANDSHAKE.has(method) && 'result' in reply) {
      this.recording.greeting = reply.result
      this.recording.revision = stringAt(reply.result, 'protocolVersion')
    }
    if (!step || step.cancelled || (method === 'subscriptions/listen' && step.ended)) return
    if (frame.redacted) step.isRedacted = true
    if (method.startsWith('tasks/') && method !== step.method) return this.takeTaskAnswer(step, method, params, reply)
    if ('error' in reply) {
      if (numberAt(reply.error, 'code') === -32020) this.awaiting.set('retry', { step })
      return this.end(step, reply)
    }

    const { result } = reply
    const task = taskIn(result, params)
    if (task !== undefined) {
      this.awaiting.set(`task ${member(task, 'taskId')}`, { step, asks: new Map() })
      return this.takeTaskAnswer(step, 'tasks/get', task, { result: task })
    }
    if (resultType(result) === 'input_required') {
      return void this.awaiting.set(roundKey(method, params, result), {
        step,
        asks: this.inputAsks(step, result, new Map()),
      })
    }
    if (listNameOf(method)) {
      ;(step.pages ??= []).push({ cursor: member(params, 'cursor'), result })
      const cursor = member(result, 'nextCursor') ?? 'null'
      if (cursor !== 'null') this.awaiting.set(`${method} ${cursor}`, { step })
    }
    this.end(step, reply)
  }

  private takeTaskAnswer(step: Step, method: string, params: JsonText | undefined, reply: Reply): void {
    if (method === 'tasks/result') return this.end(step, reply)
    if (method !== 'tasks/get' || 'error' in reply) return
    this.inputAsks(step, reply.result, this.awaiting.get(`task ${member(params, 'taskId')}`)?.asks ?? new Map())
    const [result, error] = [member(reply.result, 'result'), member(reply.result, 'error')]
    if (result) this.end(step, { result })
    else if (error) this.end(step, { error })
  }

  private inputAsks(step: Step, result: JsonText, asks: Map<string, Ask>): Map<string, Ask> {
    for (const [key, request] of members(member(result, 'inputRequests'))) {
      if (!asks.has(key)) asks.set(key, this.addAsk(step, stringAt(request, 'method') ?? '', member(request, 'params')))
    }
    return asks
  }

  private end(step: Step, answer: Reply): void {
    step.answer = answer
    step.ended = this.now
    step.tookMs = this.now.t - step.sent.t
  }
}

const roundKey = (method: string, params: JsonText | undefined, stateHolder: JsonText | undefined): string =>
  `${method} ${nameOf(method, params)} ${stringAt(stateHolder, 'requestState')}`

function replyOf(envelope: Envelope): Reply {
  const text = messageText(envelope)
  return envelope.error === 'present'
    ? { error: member(text, 'error') ?? 'null' }
    : { result: member(text, 'result') ?? 'null' }
}

/** The pages of a list as one result. */
export function mergePages(pages: JsonText[], key: string): JsonText {
  if (pages.length === 1) return pages[0] ?? '{}'
  const items = pages.flatMap((page) => elements(member(page, key)))
  return withMembers(pages.at(-1) ?? '{}', { [key]: `[${items.join(',')}]` })
}
