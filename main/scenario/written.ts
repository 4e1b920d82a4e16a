/** A scenario file as the runner takes it. */
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '@shared/errors'
import { countOf } from '@shared/format'
import { type JsonText, member, objectText, quote } from '@shared/json/text'
import { asObject, isJsonObject, type Json, type JsonObject, printJson } from '@shared/json/value'
import { type ListName, LISTS } from '@shared/lists'
import type { ReportedDifference } from '@shared/replay'
import { type Asked, capabilitiesFor, ScriptedAnswers } from '../client/answers'
import type { Connection } from '../client/connection'
import { describeOutcome, outcomeOf } from '../client/peer'
import { textView } from '../protocol/call-views'
import { errorReply, type Reply } from '../protocol/reply'
import { Catalog, type Tool } from './catalog'
import { evaluate, type Model } from './evals'
import { Cell, typesOfVariables } from './file/cells'
import { missed, missesOf, type Observed } from './file/judge'
import { partOf, schemaFaults } from './file/matchers'
import type { Expectation, ScenarioFile, WrittenStep } from './file/model'
import type { Values } from './file/values'
import { asText, filled, inPath, inPattern, type Lookup, splice } from './file/variables'
import { type Messages, viewsOfCall } from './file/views'
import { sendCall } from './perform'
import { type Action, type Ending, roundMs, type Scenario, type StepLabel, STOPPED } from './runner'

const METHODS = { call: 'tools/call', read: 'resources/read', prompt: 'prompts/get', ask: 'ask' }
const MOST_NOTIFICATIONS = 100_000

/** A step, or one row of it. */
export interface Item {
  step: WrittenStep
  row: number
}

/** A value that is undefined was to be saved, and is gone. */
type Saved = Map<string, Json | Cell | undefined>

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
  readonly catalog = new Catalog()
  /** The steps that are still to come. `finally` stays here when the connection ends first. */
  readonly remaining: WrittenStep[]
  private connection!: Connection
  private readonly types = new Map<WrittenStep, { tool: Tool | undefined; types: Map<string, string[]> }>()
  private readonly usualAnswers: ScriptedAnswers | undefined
  private current:
    { answers: ScriptedAnswers | undefined; asked: Messages; notifications: Messages; unanswered: string[] } | undefined

  constructor(
    private readonly file: ScenarioFile,
    private readonly values: Values,
    private readonly options: WrittenOptions,
  ) {
    this.remaining = [...file.steps]
    const all = [file.answers, ...file.steps.map(({ answers }) => answers)]
    const kinds = [...new Set(all.flatMap((answers) => [...(answers?.keys() ?? [])]))] as Asked[]
    // A server may ask for its roots as soon as it is connected.
    const roots = file.steps
      .find(({ answers, needs, rows }) => answers?.has('roots') && needs.size === 0 && !rows)
      ?.answers?.get('roots')
    this.usualAnswers = this.answersOf(
      new Map([...(roots === undefined ? [] : [['roots', roots] as const]), ...(file.answers ?? [])]),
      values.lookUp,
    )
    this.client = {
      capabilities: kinds.length > 0 ? capabilitiesFor(kinds) : undefined,
      onRequest: async (method, params) => this.answer(method, params),
      onNotification: (method, params) => this.notice(method, params),
    }
  }

  async begin(connection: Connection): Promise<void> {
    this.connection = connection
    await this.catalog.read(
      connection,
      this.file.steps.some(({ action }) => action === 'call'),
    )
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
        ? this.values.mask(
            splice(
              text,
              this.values.inRow(step, row, () => ['string']),
            ),
          )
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
    const { connection, catalog } = this
    if (catalog.isStale) await catalog.refresh(connection)
    if (step.action === 'ask') return this.ask(step, row)
    const { seconds = 0, every = 0 } = step.retry ?? {}
    const deadline = performance.now() + seconds * 1000
    for (let tries = 1; ; tries++) {
      const { ending, save } = await this.call(step, row)
      const left = deadline - performance.now()
      if (ending.verdict === 'failed' && left > 0)
        await sleep(Math.min(every * 1000, left), undefined, { signal: connection.ended }).catch(() => {})
      if (ending.verdict === 'failed' && left > 0 && connection.isOpen) continue
      for (const [name, value] of save) this.values.save(name, value)
      if (ending.verdict === 'failed' && step.retry)
        ending.reason = [`It had not passed after ${countOf(tries, 'try').replace('trys', 'tries')}.`, ending.reason]
          .filter(Boolean)
          .join('\n')
      return ending
    }
  }

  private async call(step: WrittenStep, row: number): Promise<{ ending: Ending; save: Saved }> {
    const { connection, values, catalog } = this
    const { action } = step
    const subject = splice(
      step.subject,
      values.inRow(step, row, () => ['string']),
    )
    const tool = action === 'call' ? catalog.tools.get(subject) : undefined
    const types = this.typesOf(step, tool)
    const lookUp = values.inRow(step, row, (name) =>
      action === 'prompt' && types.has(name) ? ['string'] : types.get(name),
    )
    const args = step.args === undefined ? undefined : filled(step.args, lookUp)
    if (args !== undefined && !isJsonObject(args))
      throw new UserError(`"args" should hold names with values, and is ${values.show(args)}.`)
    const method = action === 'request' ? subject : methodOf(step)
    if (action !== 'list' && action !== 'request')
      catalog.use(action === 'call' ? 'tools' : action === 'read' ? 'resources' : 'prompts', subject, args)

    const heard = (this.current = {
      answers: this.answersOf(step.answers, lookUp),
      asked: [],
      notifications: [],
      unanswered: [],
    } as NonNullable<typeof this.current>)
    const startedAt = performance.now()
    const ended = await sendCall(
      connection,
      { method, logLevel: this.options.logLevel ?? this.file.logLevel, task: tool?.mustBeTask ? '{}' : undefined },
      paramsOf(step, subject, args),
      {
        timeoutMs: step.timeoutSeconds && step.timeoutSeconds * 1000,
        onProgress: (params) => this.notice('notifications/progress', () => params),
      },
    )
    this.current = undefined
    const reply =
      ended.status === 'failed' ? undefined : ended.status === 'result' ? { result: ended.json } : { error: ended.json }
    if (!reply && !connection.isOpen && !connection.loss)
      return { ending: { ...STOPPED }, save: new Map(step.save.map(({ name }) => [name, undefined])) }

    this.options.onAnswer?.(step.number, method, reply)
    const outcome = outcomeOf(ended)
    const observed: Observed = {
      views: viewsOfCall(method, reply, heard.asked, heard.notifications),
      outcome,
      message: outcome === 'ok' ? undefined : ended.status === 'result' ? textView(ended.json) : describeOutcome(ended),
      ms: ended.status === 'failed' ? performance.now() - startedAt : ended.tookMs,
    }
    const { misses, save } = this.judge(step, observed, lookUp)
    if (outcome === 'ok' && tool?.outputSchema && reply?.result)
      misses.push(...this.againstOutputSchema(step, tool.outputSchema, reply.result))
    const reasons = heard.unanswered.map(
      (asked) => `The server asked for ${asked}, and "answers" has no answer left for it.`,
    )
    if (action === 'call' && !tool && outcome === 'ok' && catalog.problems.has('tools'))
      reasons.push(
        `Its outputSchema could not be checked, because the tools could not be listed. ${values.mask(catalog.problems.get('tools') ?? '')}`,
      )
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

  /** A call that ends in the wrong way has nothing to hold the paths against, and saves nothing. */
  private judge(step: WrittenStep, observed: Observed, lookUp: Lookup): { misses: ReportedDifference[]; save: Saved } {
    const { show, mask } = this.values
    const against = (expectations: Expectation[]): ReportedDifference[] =>
      expectations.flatMap((expectation) => missesOf(expectation, observed, { lookUp, show }))
    const endings = step.expectations.filter(({ kind }) => kind === 'outcome')
    const misses = against(
      endings.length > 0 ? endings : [{ kind: 'outcome', operand: 'ok', isNegated: false, line: step.line }],
    )
    const save: Saved = new Map(step.save.map(({ name }) => [name, undefined]))
    if (misses.length > 0) return { misses, save }
    misses.push(...against(step.expectations.filter(({ kind }) => kind !== 'outcome')))
    for (const { name, path, matches, line } of step.save) {
      const whole = observed.views.find(splice(path, lookUp, inPath)).map(({ value }) => value)
      const pattern = matches && splice(matches, lookUp, inPattern)
      const found = pattern
        ? whole.flatMap((value) => partOf(value, pattern) ?? []).map((part) => new Cell(part))
        : whole
      const after =
        whole.length > 0
          ? `${show(whole[0] ?? null)}, which does not match ${show(pattern ?? '')}`
          : 'nothing: the path matches no value'
      if (found.length === 0) misses.push(missed(line, { path, before: `a value to save as ${name}`, after }))
      else
        save.set(name, found.length > 1 ? found.map((value) => (value instanceof Cell ? value.as() : value)) : found[0])
    }
    return {
      misses: misses.map((miss) => ({ ...miss, path: mask(miss.path), after: miss.after && mask(miss.after) })),
      save,
    }
  }

  private againstOutputSchema({ line }: WrittenStep, schema: JsonText, result: JsonText): ReportedDifference[] {
    const content = member(result, 'structuredContent')
    const { faults, unchecked } =
      content === undefined ? { faults: ['nothing'], unchecked: undefined } : schemaFaults(schema, content)
    return (unchecked ? [unchecked] : faults.slice(0, 10)).map((fault) =>
      missed(line, {
        path: '$.result.structuredContent',
        before: 'to fit the tool’s outputSchema',
        after: this.values.mask(fault),
      }),
    )
  }

  private async ask(step: WrittenStep, row: number): Promise<Ending> {
    const { connection, catalog, values } = this
    const lookUp = values.inRow(step, row, () => undefined)
    const task = splice(step.subject, lookUp)
    const tools = Array.from(catalog.tools.values(), ({ json }) => json)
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
        const { misses, save } = this.judge(step, observed, lookUp)
        for (const [name, value] of save) values.save(name, value)
        for (const call of [observed.views.view('calls') ?? []].flat().map(asObject))
          catalog.use('tools', asText(call.get('tool') ?? ''), call.get('args'))
        return misses
      },
    )
    return ending ?? STOPPED
  }

  private typesOf(step: WrittenStep, tool: Tool | undefined): Map<string, string[]> {
    let known = this.types.get(step)
    if (!known || known.tool !== tool)
      this.types.set(step, (known = { tool, types: typesOfVariables(step.args ?? null, tool?.input ?? null) }))
    return known.types
  }

  private answersOf(answers: JsonObject | undefined, lookUp: Lookup): ScriptedAnswers | undefined {
    return answers?.size ? new ScriptedAnswers(filled(answers, lookUp), dirname(this.file.path)) : undefined
  }

  private answer(method: string, params: JsonText | undefined): Reply | undefined {
    const { current } = this
    current?.asked.push({ method, params })
    const reply = current?.answers?.next(method, params) ?? this.usualAnswers?.next(method, params)
    if (reply || method === 'roots/list') return reply
    current?.unanswered.push(method)
    return errorReply(-32603, `The scenario has no answer to this ${method}.`)
  }

  private notice(method: string, params: () => JsonText | undefined): void {
    if (method.endsWith('/list_changed')) this.catalog.notice(method)
    const { notifications } = this.current ?? {}
    if (notifications && notifications.length < MOST_NOTIFICATIONS) notifications.push({ method, params: params() })
  }
}

function paramsOf({ action }: WrittenStep, subject: string, args: JsonObject | undefined): JsonText | undefined {
  if (action === 'read') return objectText({ uri: quote(subject) })
  if (action === 'list' || action === 'request') return args && printJson(args)
  // A prompt's arguments are all text.
  const sent = action === 'prompt' && args ? new Map(Array.from(args, ([name, value]) => [name, asText(value)])) : args
  return objectText({ name: quote(subject), arguments: sent ? printJson(sent) : '{}' })
}
