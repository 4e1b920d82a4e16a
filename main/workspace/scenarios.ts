import { isDeepStrictEqual } from 'node:util'
import { UserError } from '@shared/errors'
import type { Offer, ScenarioRequest, StepSummary, StepViews } from '@shared/ipc/scenarios'
import type { JsonText } from '@shared/json/text'
import { asObject, parseJson, printJson } from '@shared/json/value'
import type { Report, StepResult } from '@shared/replay'
import type { Server } from '@shared/server'
import { connectionTo } from '../config/connect'
import { listServers, serverById } from '../config/servers'
import { perform } from '../operations'
import { prepareTarget } from '../operations/target'
import type { OwnServer } from '../operations/test-plan'
import { type Reply, replyText } from '../protocol/reply'
import { agreeTo } from '../run/agreements'
import { onlyReport } from '../run/failure'
import { readScenario } from '../scenario/file/read'
import { pathWith } from '../scenario/file/variables'
import { viewsOfCall } from '../scenario/file/views'
import { drawnIn, expectationWithValues, type RunValue, runValue, stepWithValues } from '../scenario/known-values'
import { describeServerToApprove, serverOfFile } from '../scenario/server-of-file'
import { batched } from '../util/batched'
import type { Front } from './front'
import { itemOf } from './list-item'
import type { Operations } from './operations'
import { Pause } from './pause'

/** A longer answer is read in the traffic. */
const LONGEST_SHOWN = 2 ** 20

interface Answer {
  method: string
  reply: Reply | undefined
  values: RunValue[]
}

/** Runs of scenario files. A file has one at a time, as the job `scenario PATH`. */
export class Scenarios {
  private readonly underway = new Map<string, { pause: Pause; breakpoints: number[] }>()
  private readonly answers = new Map<string, Map<number, Answer | undefined>>()

  constructor(
    private readonly front: Front,
    private readonly operations: Operations,
  ) {}

  run({ path, only, serverId, agreed, breakpoints }: ScenarioRequest): Promise<Report> {
    return this.operations.job(`scenario ${path}`, async (context) => {
      const summaries = new Map<number, StepSummary>()
      const answers = new Map<number, Answer | undefined>()
      let session: string | undefined
      let latest: Answer | undefined
      let stepCount = 1
      let lastBegun: number | undefined
      const tell = (): void => {
        if (session)
          this.front.emit('scenarios.progress', { path, session, steps: [...summaries.values()], waitingAt: pause.at })
      }
      const announce = batched(tell, 50)
      const pause = new Pause(context.signal, announce)
      const control = { pause, breakpoints }
      const target = serverId === undefined ? undefined : { definition: serverById(await listServers(), serverId) }

      const result = await perform(
        'test',
        { paths: [path], steps: only, target },
        {
          ...context,
          fetch: this.front.fetch,
          targetOf: async (_path, own) => ({ definition: await agreedServer(own, agreed) }),
          onScenario: ({ steps }) => (stepCount = steps.length),
          onSession: (started) => {
            session = started.path
            this.underway.set(path, control)
            this.answers.set(path, answers)
            tell()
          },
          onAnswer: (_step, method, reply, values) => (latest = { method, reply, values }),
          onResult: (row) => {
            const earlier = summaries.get(row.step)
            if (earlier?.verdict !== 'failed') answers.set(row.step, latest)
            summaries.set(row.step, summed(earlier, row))
            latest = undefined
            announce()
          },
          beforeStep: (step) => {
            context.onProgress(step / stepCount)
            const isFirstRow = lastBegun !== step
            lastBegun = step
            return pause.before(step, isFirstRow && control.breakpoints.includes(step))
          },
        },
      ).finally(() => this.underway.delete(path))
      tell()
      return { ...onlyReport(result), steps: [] }
    })
  }

  /** What the server lists, for a step to be made of. It runs as the job `offer`. */
  offer({ path, serverId, agreed }: Partial<ScenarioRequest>): Promise<Offer> {
    return this.operations.job('offer', async (context) => {
      const definition =
        serverId === undefined && path !== undefined
          ? await agreedServer(await serverOfFile(await readScenario(path, [], undefined, undefined, () => {})), agreed)
          : serverById(await listServers(), serverId ?? '')
      const { server, connecting, begin } = await prepareTarget({ definition }, context)
      const connection = connectionTo(server, begin({ kind: 'test' }), connecting)
      context.signal.addEventListener('abort', () => connection.close())
      try {
        await connection.open()
        const { lists } = connection
        const offer: Offer = { tools: [], prompts: [], resources: [] }
        for (const name of ['tools', 'prompts', 'resources'] as const) {
          if (!lists.declared.includes(name)) continue
          const { items } = await lists.read(name, { signal: context.signal, aside: 'To choose a step from.' })
          offer[name] = items.map((json, at) => itemOf(name, json, at))
          offer.problem ??= lists.problem(name)
        }
        return offer
      } finally {
        await connection.close()
      }
    })
  }

  resume(path: string, how: 'step' | 'continue', breakpoints: number[]): void {
    const control = this.underway.get(path)
    if (!control) return
    control.breakpoints = breakpoints
    control.pause.resume(how === 'step')
  }

  /** A value of the last run's answer has been made a variable, which is known from now on as if the run had saved it. */
  noteSaved(path: string, ranAs: number, name: string, from: string, subject: string): void {
    const answers = this.answers.get(path)
    const { method = '', reply } = answers?.get(ranAs) ?? {}
    const [found] = viewsOfCall(method, reply, [], []).reach(pathWith(from, () => null)).found
    const known = runValue(name, found?.value, from, subject)
    if (!known) return
    for (const [step, answer] of answers ?? [])
      if (step >= ranAs) answer?.values.push(step === ranAs ? { ...known, savedFrom: from } : known)
  }

  /** An expectation of a step, or with no `of` a new last step, with variables for the values that the last run saved. */
  async withValues(path: string, json: JsonText, of?: { step: number; ranAs: number }): Promise<JsonText> {
    const answers = this.answers.get(path)
    if (!answers) return json
    const file = await readScenario(path, [], undefined, undefined, () => {})
    const given = asObject(parseJson(json))
    if (of) {
      const drawn = [...answers].flatMap(([step, answer]) =>
        step < of.ranAs ? drawnIn(step, answer?.values ?? []) : [],
      )
      return printJson(expectationWithValues(given, file, of.step, answers.get(of.ranAs)?.values ?? [], drawn))
    }
    return printJson(
      stepWithValues(
        given,
        file,
        [...answers.values()].flatMap((answer) => answer?.values ?? []),
      ),
    )
  }

  views(path: string, step: number): StepViews {
    const { method = '', reply } = this.answers.get(path)?.get(step) ?? {}
    if (!reply || replyText(reply).length > LONGEST_SHOWN) return {}
    const views = viewsOfCall(method, reply, [], [])
    const textOf = (name: string): string | undefined => (views.text(name) === '""' ? undefined : views.text(name))
    return { json: textOf('json'), text: textOf('text'), result: textOf('result'), error: textOf('error') }
  }
}

function summed(earlier: StepSummary | undefined, result: StepResult): StepSummary {
  const { passed = 0, failed = 0 } = earlier?.rows ?? {}
  const rows = {
    passed: passed + Number(result.verdict === 'same'),
    failed: failed + Number(result.verdict === 'failed'),
  }
  return { ...(earlier?.verdict === 'failed' ? earlier : result), rows }
}

async function agreedServer(own: OwnServer, agreed: string[] | undefined): Promise<Server> {
  if (!own) throw new UserError('This scenario names no server. Choose one to run it against.')
  if (own.isAgreed) return own.server
  if (!isDeepStrictEqual(agreed, describeServerToApprove(own.server)))
    throw new UserError(
      'You have not agreed to the server that this scenario brings. Run it by itself to see what that is.',
    )
  await agreeTo(own.server)
  return own.server
}
