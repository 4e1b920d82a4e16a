/** A scenario file as the runner takes it. */
import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '@shared/errors'
import { type JsonText, member, members, objectText, quote, stringAt } from '@shared/json/text'
import { asObject, isJsonObject, type JsonObject, printJson, tryParseJson } from '@shared/json/value'
import { type ListName, LISTS } from '@shared/lists'
import { ASKED, type Asked } from '../client/answers'
import { type Call, failureOf } from '../client/call-result'
import type { Connection } from '../client/connection'
import { ListCache } from '../client/list-cache'
import type { Reply } from '../protocol/reply'
import { CoverageTally } from './coverage'
import { evaluate, type Model, requireListedTools } from './evals'
import { Answerer, type Heard } from './file/answerer'
import { TypedArguments } from './file/cells'
import type { Observed } from './file/judge'
import { againstOutputSchema, judgeStep, nothingSaved, type Saved } from './file/judge-step'
import type { ScenarioFile, WrittenStep } from './file/model'
import { unknownWord } from './file/source'
import type { Values } from './file/values'
import { asText, type Lookup, splice } from './file/variables'
import { viewsOfCall } from './file/views'
import { sendCall } from '../run/send-call'
import { type Action, type Ending, roundMs, type Scenario, type StepLabel, stopped } from '../run/runner'

const METHODS = { call: 'tools/call', read: 'resources/read', prompt: 'prompts/get', ask: 'ask' }
const FOR_SCHEMAS = { aside: 'To know the tools’ schemas, and what the scenario leaves unused.' }
const MOST_REMARKS = 50
const STRAY_OUTPUT = 'The server sent output that is no JSON-RPC, which breaks many hosts. "wirescope check" shows it.'

/** A step, or one row of it. */
export interface Item {
  step: WrittenStep
  row: number
}

/** A call that is under way, with all that judging it needs. */
interface Sent {
  method: string
  lookUp: Lookup
  heard: Heard
  startedAt: number
  ended: Promise<Call>
}

export interface WrittenOptions {
  /** The numbers of the steps to run. By default, all. */
  only?: Set<number>
  models?: Model[]
  /** In place of the file's. */
  logLevel?: string
  /** Told each answer, before its result. */
  onAnswer?(step: number, method: string, reply: Reply | undefined): void
}

const methodOf = ({ action, subject }: WrittenStep): string =>
  action === 'request' ? subject : action === 'list' ? LISTS[subject as ListName].method : METHODS[action]

export class WrittenScenario implements Scenario<Item> {
  readonly client: Scenario<Item>['client']
  readonly tally = new CoverageTally()
  /** The steps that are still to come. `finally` stays here when the connection ends first. */
  readonly remaining: WrittenStep[]
  private connection!: Connection
  private wantedLists: ListName[] = []
  /** What may be a slip, though nothing failed for it. */
  readonly remarks = new Set<string>()
  private readonly doubts = new Set<string>()
  private readonly typed = new Map<WrittenStep, { tool: JsonText | undefined; args: TypedArguments }>()
  private readonly answerer: Answerer

  constructor(
    private readonly file: ScenarioFile,
    private readonly values: Values,
    private readonly options: WrittenOptions,
  ) {
    this.remaining = [...file.steps]
    const answerer = (this.answerer = new Answerer(file, values))
    this.client = {
      capabilities: answerer.capabilities,
      lists: new ListCache((name, listing) => this.tally.takeListing(name, listing)),
      onRequest: async (method, params) => answerer.answer(method, params),
      onNotification: (method, params) => answerer.notice(method, params),
      onOutput: ({ from }) => from === 'server' && this.remarks.add(STRAY_OUTPUT),
    }
  }

  async begin(connection: Connection): Promise<void> {
    this.connection = connection
    const { declared } = connection.lists
    const callsTools = this.file.steps.some(({ action }) => action === 'call')
    this.wantedLists = callsTools && !declared.includes('tools') ? ['tools', ...declared] : declared
    await this.readLists()
  }

  /** Nothing is sent for a list that has been read, and has not changed since. */
  private async readLists(): Promise<void> {
    for (const list of this.wantedLists) await this.connection.lists.latest(list, FOR_SCHEMAS)
  }

  *actions(): Iterable<Action<Item>> {
    for (let step; (step = this.remaining[0]) && (this.connection.isOpen || !step.isFinally); this.remaining.shift()) {
      const count = this.leaveOut({ step, row: 0 }) === undefined ? (step.rows?.count ?? 1) : 1
      for (let row = 0; row < count; row++) {
        const wasOpen = this.connection.isOpen
        yield { step: { step, row }, kind: 'call' }
        if (!wasOpen) break
      }
    }
  }

  labelOf({ step, row }: Item): StepLabel {
    const { number, line, action, subject, title, rows } = step
    const words = (text: string): string =>
      text.includes('${') && this.leaveOut({ step, row }) === undefined
        ? this.values.mask(splice(text, this.values.textsInRow(step, row)))
        : text
    const name = action === 'list' || action === 'request' ? undefined : words(subject)
    return { step: number, method: methodOf(step), name, title: title && words(title), line, row: rows && row + 1 }
  }

  leaveOut({ step }: Item): string | undefined {
    if (this.options.only?.has(step.number) === false) return 'It was not selected.'
    for (const [name, saver] of step.needs)
      if (!this.values.has(name)) return `Not run: it needs \${${name}}, which step ${saver} did not save.`
    return step.skip
  }

  async perform({ step, row }: Item): Promise<Ending> {
    const { connection } = this
    await this.readLists()
    if (step.action === 'ask') return this.ask(step, row)
    const { retry } = step
    const startedAt = performance.now()
    for (let tries = 1; ; tries++) {
      const sent = this.send(step, row)
      const { ending, save } = this.judge(step, sent, await sent.ended)
      if (retry && ending.verdict === 'failed') {
        const left = startedAt + retry.seconds * 1000 - performance.now()
        if (left > 0)
          await sleep(Math.min(retry.every * 1000, left), undefined, { signal: connection.ended }).catch(() => {})
        if (left > 0 && connection.isOpen) continue
        ending.reason = [`It had not passed after ${tries} ${tries === 1 ? 'try' : 'tries'}.`, ending.reason]
          .filter(Boolean)
          .join('\n')
      }
      for (const [name, value] of save) this.values.save(name, value)
      if (tries > 1) ending.tookMs = roundMs(performance.now() - startedAt)
      return ending
    }
  }

  private send(step: WrittenStep, row: number): Sent {
    const { values, tally } = this
    const { action } = step
    const subject = splice(step.subject, values.textsInRow(step, row))
    const tool = action === 'call' ? this.connection.lists.tool(subject) : undefined
    const typed = this.typedArguments(step, tool)
    const given = values.inRow(step, row)
    const lookUp = typed.lookUp(given)
    const args =
      step.args === undefined ? undefined : typed.filled(given, (doubt) => this.remarkOnCell(step, row, doubt))
    if (args !== undefined && !isJsonObject(args))
      throw new UserError(`"args" should hold names with values, and is ${values.show(args)}.`)
    const method = action === 'request' ? subject : methodOf(step)
    if (action !== 'list' && action !== 'request')
      tally.use(action === 'call' ? 'tools' : action === 'read' ? 'resources' : 'prompts', subject, args)

    if (action === 'call') this.remarkOnNames(step, subject, tool, args)
    const heard = this.answerer.begin(step.answers, lookUp, given)
    const startedAt = performance.now()
    const ended = sendCall(
      this.connection,
      { method, logLevel: this.options.logLevel ?? this.file.logLevel },
      paramsOf(step, subject, args),
      {
        timeoutMs: step.timeoutSeconds && step.timeoutSeconds * 1000,
        onProgress: this.onProgress,
        task: action === 'request' ? false : undefined,
      },
    )
    return { method, lookUp, heard, startedAt, ended }
  }

  private readonly onProgress = (params: JsonText): void => this.answerer.notice('notifications/progress', () => params)

  private judge(
    step: WrittenStep,
    { method, lookUp, heard, startedAt }: Sent,
    ended: Call,
  ): { ending: Ending; save: Saved } {
    const { connection, values } = this
    this.answerer.end()
    if (heard.misfit && this.remarks.size < MOST_REMARKS) this.remark(step, `An answer ${heard.misfit}`)
    for (const kind of step.answers?.keys() ?? [])
      if (kind !== 'roots' && !heard.asked.some((asked) => asked.method === ASKED[kind as Asked]))
        this.remark(step, `The server did not ask for ${kind}, so that answer was not used.`)
    const { reply, outcome } = ended
    if (!reply && !connection.isOpen && !connection.loss)
      return { ending: stopped(startedAt), save: nothingSaved(step) }

    this.options.onAnswer?.(step.number, method, reply)
    const observed: Observed = {
      views: viewsOfCall(method, reply, heard.asked, heard.notifications),
      outcome,
      message: failureOf(ended),
      ms: ended.ms,
    }
    const { misses, save } = judgeStep(step, observed, lookUp, values)
    const reasons = heard.faults
    if (step.action === 'call' && outcome === 'ok' && reply && 'result' in reply) {
      const outputSchema = member(ended.tool, 'outputSchema') ?? 'null'
      if (outputSchema !== 'null') misses.push(...againstOutputSchema(step, outputSchema, reply.result, values))
      const problem = ended.tool === undefined && connection.lists.problem('tools')
      if (problem)
        reasons.push(
          `Its outputSchema could not be checked, because the tools could not be listed. ${values.mask(problem)}`,
        )
    }
    const ending: Ending = {
      verdict: 'same',
      tookMs: roundMs(observed.ms),
      values: { compared: step.expectations.length + 1, excused: 0, trusted: 0 },
      requestId: ended.exchange?.call.first.id,
    }
    if (misses.length + reasons.length > 0)
      Object.assign(ending, { verdict: 'failed', differences: misses, reason: reasons.join('\n') || undefined })
    return { ending, save }
  }

  private async ask(step: WrittenStep, row: number): Promise<Ending> {
    const { connection, tally, values } = this
    const lookUp = this.typedArguments(step, undefined).lookUp(values.inRow(step, row))
    const task = splice(step.subject, lookUp)
    requireListedTools(step, lookUp, this.toolNames())
    const tools = connection.lists.items('tools')
    const startedAt = performance.now()
    const ending = await evaluate(
      step,
      this.options.models ?? [],
      async (model) => {
        const made = await model.attempt(task, connection, tools)
        return connection.isOpen || connection.loss
          ? { ...made, failure: made.failure && values.mask(made.failure) }
          : undefined
      },
      (observed) => {
        const { misses, save } = judgeStep(step, observed, lookUp, values)
        for (const [name, value] of save) values.save(name, value)
        for (const call of [observed.views.view('calls') ?? []].flat().map(asObject))
          tally.use('tools', asText(call.get('tool') ?? ''), call.get('args'))
        return misses
      },
    )
    return ending ?? stopped(startedAt)
  }

  private typedArguments(step: WrittenStep, tool: JsonText | undefined): TypedArguments {
    const known = this.typed.get(step)
    if (known && known.tool === tool) return known.args
    const schema = tool === undefined ? null : tryParseJson(member(tool, 'inputSchema') ?? '{}')
    const args = new TypedArguments(step.args ?? null, step.action === 'prompt' ? 'text' : (schema ?? null))
    this.typed.set(step, { tool, args })
    return args
  }

  private toolNames(): string[] {
    return this.connection.lists.items('tools').flatMap((tool) => stringAt(tool, 'name') ?? [])
  }

  /** A test may mean to send a wrong name, so this fails nothing. */
  private remarkOnNames(
    step: WrittenStep,
    name: string,
    tool: JsonText | undefined,
    args: JsonObject | undefined,
  ): void {
    if (this.remarks.size >= MOST_REMARKS) return
    if (!tool) {
      const names = this.toolNames()
      if (names.length > 0) this.remark(step, unknownWord('tool of the server', name, names))
      return
    }
    const known = members(member(tool, 'inputSchema', 'properties')).map(([key]) => key)
    if (known.length === 0) return
    for (const key of args?.keys() ?? [])
      if (!known.includes(key) && this.remarks.size < MOST_REMARKS)
        this.remark(step, unknownWord(`argument of ${name}`, key, known))
  }

  /** A test may mean to send a wrong type too. */
  private remarkOnCell(step: WrittenStep, row: number, doubt: string): void {
    const key = `${step.number} ${doubt}`
    if (this.doubts.has(key)) return
    this.doubts.add(key)
    this.remark(step, `${doubt}${step.rows ? ` (first in row ${row + 1})` : ''}.`)
  }

  private remark({ line }: WrittenStep, text: string): void {
    this.remarks.add(`Line ${line}: ${this.values.mask(text)}`)
  }
}

function paramsOf({ action }: WrittenStep, subject: string, args: JsonObject | undefined): JsonText | undefined {
  if (action === 'read') return objectText({ uri: quote(subject) })
  if (action === 'list' || action === 'request') return args && printJson(args)
  // A prompt's arguments are all text.
  const sent = action === 'prompt' && args ? new Map(Array.from(args, ([name, value]) => [name, asText(value)])) : args
  return `{"name":${quote(subject)},"arguments":${sent ? printJson(sent) : '{}'}}`
}
