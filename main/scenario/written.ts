/** A scenario file as the runner takes it. */
import { causeOf } from '@shared/diagnosis'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Period } from '@shared/diff/times'
import { UserError } from '@shared/errors'
import { type JsonText, member, members, objectText, quote, stringAt } from '@shared/json/text'
import { asArray, asObject, isJsonObject, type JsonObject, printJson, tryParseJson } from '@shared/json/value'
import { type ListName, LISTS } from '@shared/lists'
import { unknownWord } from '@shared/nearest'
import { ASKED, type Asked } from '../client/answers'
import { failureOf } from '../client/call-result'
import type { Connection } from '../client/connection'
import { ListCache } from '../client/list-cache'
import type { Reply } from '../protocol/reply'
import { CoverageTally } from './coverage'
import { evaluate, type Model, requireListedTools } from './evals'
import { Answerer } from './file/answerer'
import { TypedArguments } from './file/cells'
import { judgeStep } from './file/judge'
import type { ScenarioFile, WrittenStep } from './file/model'
import { nothingSaved, type Saved } from './file/saving'
import type { Values } from './file/values'
import { asText, splice } from './file/variables'
import { viewsOfCall } from './file/views'
import { type RunValue, valuesAt } from './known-values'
import { accidentsOf } from './misspelt'
import { Remarks } from './remarks'
import { Folders } from '../run/folders'
import { sendCall } from '../run/send-call'
import {
  type Action,
  type Ending,
  roundMs,
  type RunnerOptions,
  type Scenario,
  type StepLabel,
  stopped,
} from '../run/runner'

const METHODS = { call: 'tools/call', read: 'resources/read', prompt: 'prompts/get', ask: 'ask' }
const FOR_SCHEMAS = { aside: 'To know the tools’ schemas, and what the scenario leaves unused.' }
const LIST_USED_BY = { call: 'tools', read: 'resources', prompt: 'prompts' } as const

/** A step, or one row of it. */
export interface Item {
  step: WrittenStep
  row: number
  /** The step's list gives no row, for this reason. */
  noRows?: { reason: string; isFault: boolean }
}

export interface WrittenOptions extends Pick<RunnerOptions, 'folders'> {
  /** The numbers of the steps to run. By default, all. */
  only?: Set<number>
  models?: Model[]
  /** In place of the file's. */
  logLevel?: string
  /** Told each answer, with the values that its step could name, before its result. */
  onAnswer?(step: number, method: string, reply: Reply | undefined, values: RunValue[]): void
}

function methodOf(action: WrittenStep['action'], subject: string): string {
  if (action === 'request') return subject
  return action === 'list' ? LISTS[subject as ListName].method : METHODS[action]
}

export class WrittenScenario implements Scenario<Item> {
  readonly client: Scenario<Item>['client']
  readonly tally = new CoverageTally()
  /** The steps that are still to come. `finally` stays here when the connection ends first. */
  readonly remaining: WrittenStep[]
  private connection!: Connection
  private wantedLists: ListName[] = []
  readonly remarks = new Remarks()
  hasStrayOutput = false
  private readonly typed = new Map<WrittenStep, { tool: JsonText | undefined; args: TypedArguments }>()
  private readonly answerer: Answerer
  private startedAt = 0

  constructor(
    private readonly file: ScenarioFile,
    private readonly values: Values,
    private readonly options: WrittenOptions,
  ) {
    this.remaining = [...file.steps]
    this.answerer = new Answerer(file, values)
    this.client = {
      capabilities: this.answerer.capabilities,
      lists: new ListCache((name, listing) => this.tally.takeListing(name, listing)),
      onRequest: async (method, params) => this.answerer.answer(method, params),
      onNotification: (method, params) => this.answerer.notice(method, params),
      onOutput: ({ from }) => {
        if (from === 'server') this.hasStrayOutput = true
      },
    }
  }

  async begin(connection: Connection): Promise<void> {
    this.connection = connection
    this.startedAt ||= Date.now()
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
    for (const step of [...this.remaining]) {
      if (step.isFinally && !this.connection.isOpen) return
      const { count, noRows } = this.rowsOf(step)
      for (let row = 0; row < count; row++) {
        const wasOpen = this.connection.isOpen
        yield { step: { step, row, noRows }, kind: 'call' }
        if (!wasOpen) break
      }
      this.remaining.shift()
    }
  }

  /** A step that is not run still has one result, which says why. */
  private rowsOf(step: WrittenStep): Pick<Item, 'noRows'> & { count: number } {
    const { each, rows, isFinally } = step
    if (this.leaveOut({ step, row: 0 }) !== undefined) return { count: 1 }
    if (!each) return { count: rows?.count ?? 1 }
    try {
      const { length } = this.values.takeList(step, each.list)
      if (length > 0) return { count: length }
      const reason = `\${${each.list}} is an empty list, so nothing was ${isFinally ? 'left to do' : 'tested'}.`
      return { count: 1, noRows: { reason, isFault: !isFinally } }
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      return { count: 1, noRows: { reason: error.message, isFault: true } }
    }
  }

  labelOf(item: Item): StepLabel {
    const { step, row, noRows } = item
    const { number, line, action, subject, title, rows, each } = step
    const words = (text: string): string => {
      if (!text.includes('${') || this.leaveOut(item) !== undefined) return text
      try {
        return this.values.mask(splice(text, this.values.textsInRow(step, row)))
      } catch (error) {
        if (!(error instanceof UserError)) throw error
        return text
      }
    }
    const name = action === 'list' || action === 'request' ? undefined : words(subject)
    const method = methodOf(action, subject)
    return {
      step: number,
      method,
      name,
      title: title && words(title),
      line,
      row: (rows ?? each) && !noRows ? row + 1 : undefined,
    }
  }

  leaveOut({ step, noRows }: Item): string | undefined {
    if (noRows && !noRows.isFault) return noRows.reason
    if (this.options.only?.has(step.number) === false) return 'It was not selected.'
    for (const [name, saver] of step.needs)
      if (!this.values.has(name)) return `Not run: it needs \${${name}}, which step ${saver} did not save.`
    return step.skip
  }

  async perform({ step, row, noRows }: Item): Promise<Ending> {
    if (noRows) throw new UserError(noRows.reason)
    const { connection } = this
    await this.readLists()
    if (step.action === 'ask') return this.ask(step, row)
    const { retry } = step
    const startedAt = performance.now()
    for (let tries = 1; ; tries++) {
      const { ending, save } = await this.callOnce(step, row)
      if (retry && ending.verdict === 'failed') {
        const leftMs = startedAt + retry.seconds * 1000 - performance.now()
        if (leftMs > 0) {
          const pauseMs = Math.min(retry.pauseSeconds * 1000, leftMs)
          await sleep(pauseMs, undefined, { signal: connection.ended }).catch(() => {})
          if (connection.isOpen) continue
        }
        const gaveUp = `It had not passed after ${tries} ${tries === 1 ? 'try' : 'tries'}.`
        ending.reason = ending.reason ? `${gaveUp}\n${ending.reason}` : gaveUp
      }
      for (const [name, value] of save) this.values.save(name, value)
      if (tries > 1) ending.tookMs = roundMs(performance.now() - startedAt)
      return ending
    }
  }

  private async callOnce(step: WrittenStep, row: number): Promise<{ ending: Ending; save: Saved }> {
    const { connection, values, answerer, remarks } = this
    const { action, line } = step
    const subject = splice(step.subject, values.textsInRow(step, row))
    const tool = action === 'call' ? connection.lists.tool(subject) : undefined
    const typed = this.typedArguments(step, tool)
    const given = values.inRow(step, row)
    const lookUp = typed.lookUp(given)
    const where = step.rows || step.each ? ` (first in row ${row + 1})` : ''
    const onDoubt = (doubt: string): void => remarks.add(line, doubt, () => `${doubt}${where}.`)
    const args = step.args === undefined ? undefined : typed.filled(given, onDoubt)
    if (args !== undefined && !isJsonObject(args))
      throw new UserError(`"args" should hold names with values, and is ${values.show(args)}.`)
    if (action === 'call' || action === 'read' || action === 'prompt')
      this.tally.use(LIST_USED_BY[action], subject, args)

    const method = methodOf(action, subject)
    const { logLevel = this.file.logLevel, folders = new Folders() } = this.options
    const params = paramsOf(step, subject, args)
    const heard = answerer.begin(step.answers, lookUp, given)
    const startedAt = performance.now()
    const call = await sendCall(connection, { method, logLevel }, folders.toServer(params), {
      timeoutMs: step.timeoutSeconds && step.timeoutSeconds * 1000,
      onProgress: (params) => answerer.notice('notifications/progress', () => folders.toTest(params)),
      task: action === 'request' ? false : undefined,
    })
    answerer.end()
    if (heard.misfit) remarks.add(line, `An answer ${heard.misfit}`)
    for (const kind of step.answers?.keys() ?? [])
      if (kind !== 'roots' && !heard.asked.some((asked) => asked.method === ASKED[kind as Asked]))
        remarks.add(line, `The server did not ask for ${kind}, so that answer was not used.`)
    const { outcome, ms } = call
    const reply = folders.replyToTest(call.reply)
    if (!reply && !connection.isOpen && !connection.loss)
      return { ending: stopped(startedAt), save: nothingSaved(step) }

    const isToolResult = action === 'call' && outcome === 'ok'
    const schema = isToolResult ? member(call.tool, 'outputSchema') : undefined
    const outputSchema = schema === 'null' ? undefined : schema
    const views = viewsOfCall(method, reply, heard.asked, heard.notifications)
    const message = call.diagnosis ? causeOf(call.diagnosis) : failureOf(call)
    const observed = {
      views,
      outcome,
      ms,
      message,
      outputSchema,
      period: [this.startedAt, Date.now()] satisfies Period,
    }
    const { save, differences, moreDifferences } = judgeStep(step, observed, lookUp, values)
    this.options.onAnswer?.(step.number, method, reply, valuesAt(this.file, step, lookUp, save))
    const reasons = heard.faults
    const unlisted = isToolResult && call.tool === undefined && this.whyToolsAreUnknown()
    if (unlisted) reasons.push(`Its outputSchema could not be checked, because ${unlisted}`)
    const isExpectedError = (outcome === 'tool-error' || outcome === 'error') && differences.length === 0
    if (isExpectedError)
      reasons.push(...accidentsOf(step, { method, params, reply }, connection.lists, lookUp).map(values.mask))
    else if (action === 'call') this.remarkOnNames(step, subject, tool, args)
    const ending: Ending = {
      verdict: 'same',
      tookMs: roundMs(ms),
      values: { compared: step.expectations.length + 1, excused: 0, trusted: 0 },
      requestId: call.exchange?.call.first.id,
    }
    if (differences.length + reasons.length === 0) return { ending, save }
    const reason = reasons.join('\n') || undefined
    return { ending: { ...ending, verdict: 'failed', reason, differences, moreDifferences }, save }
  }

  private ask(step: WrittenStep, row: number): Promise<Ending> {
    const { connection, tally, values } = this
    const lookUp = this.typedArguments(step, undefined).lookUp(values.inRow(step, row))
    const task = splice(step.subject, lookUp)
    const unlisted = this.whyToolsAreUnknown()
    if (unlisted) throw new UserError(`The model was not asked, because ${unlisted}`)
    const tools = connection.lists.items('tools')
    requireListedTools(step, lookUp, tools)
    return evaluate(
      step,
      this.options.models ?? [],
      async (model) => {
        const made = await model.attempt(task, connection, tools)
        if (!connection.isOpen && !connection.loss) return undefined
        return { ...made, failure: made.failure && values.mask(made.failure) }
      },
      (observed) => {
        const { differences, save } = judgeStep(step, observed, lookUp, values)
        for (const [name, value] of save) values.save(name, value)
        for (const call of asArray(observed.views.view('calls')).map(asObject))
          tally.use('tools', asText(call.get('tool') ?? ''), call.get('args'))
        return differences
      },
    )
  }

  private typedArguments(step: WrittenStep, tool: JsonText | undefined): TypedArguments {
    const known = this.typed.get(step)
    if (known && known.tool === tool) return known.args
    const schema = tryParseJson(member(tool, 'inputSchema') ?? '{}') ?? null
    const args = new TypedArguments(step.args ?? null, step.action === 'prompt' ? 'text' : schema)
    this.typed.set(step, { tool, args })
    return args
  }

  private toolNames(): string[] {
    return this.connection.lists.items('tools').flatMap((tool) => stringAt(tool, 'name') ?? [])
  }

  private whyToolsAreUnknown(): string | undefined {
    const problem = this.connection.lists.problem('tools')
    return problem && `the tools could not be listed. ${this.values.mask(problem)}`
  }

  private remarkOnNames({ line, unlisted }: WrittenStep, name: string, tool?: JsonText, args?: JsonObject): void {
    const remarkIfUnknown = (what: string, word: string, known: string[]): void => {
      if (unlisted !== true && !unlisted.includes(word) && known.length > 0 && !known.includes(word))
        this.remarks.add(line, `${what} ${word}`, () => unknownWord(what, this.values.mask(word), known))
    }
    if (!tool) remarkIfUnknown('tool of the server', name, this.toolNames())
    const argumentNames = members(member(tool, 'inputSchema', 'properties')).map(([key]) => key)
    for (const key of args?.keys() ?? []) remarkIfUnknown(`argument of ${name}`, key, argumentNames)
  }
}

function paramsOf({ action }: WrittenStep, subject: string, args: JsonObject | undefined): JsonText | undefined {
  if (action === 'read') return objectText({ uri: quote(subject) })
  if (action === 'list' || action === 'request') return args && printJson(args)
  // A prompt's arguments are all text.
  const sent = action === 'prompt' && args ? new Map(Array.from(args, ([name, value]) => [name, asText(value)])) : args
  return `{"name":${quote(subject)},"arguments":${sent ? printJson(sent) : '{}'}}`
}
