import { isDeepStrictEqual } from 'node:util'
import { UserError } from '@shared/errors'
import type { ScenarioProgress, ScenarioRequest, StepSummary, StepViews } from '@shared/ipc/scenarios'

import type { Report, StepResult } from '@shared/replay'
import type { Server } from '@shared/server'
import { listServers, serverById } from '../config/servers'
import { readSettings } from '../config/settings'
import { type Reply, replyText } from '../protocol/reply'
import type { Model } from '../scenario/evals'
import type { ScenarioFile } from '../scenario/file/model'
import { readScenario } from '../scenario/file/read'
import { viewsOfCall } from '../scenario/file/views'
import { prepareRun } from '../scenario/run-file'
import { withNeededSteps } from '../scenario/select'
import { agreeTo, describeBrought, serverOfFile } from '../scenario/server-of-file'
import { startSession } from '../session/start'
import { batched } from '../util/batched'
import type { Front } from './front'
import type { Jobs } from './jobs'
import type { Prompts } from './prompts'

/** A longer answer is read in the traffic. */
const LONGEST_SHOWN = 2 ** 20

interface Control {
  breakpoints: Set<number>
  isStepwise: boolean
  release?: () => void
}

type Answer = { method: string; reply: Reply | undefined }

/** Runs of scenario files. A file has one at a time, as the job `scenario PATH`. */
export class Scenarios {
  private readonly underway = new Map<string, Control>()
  private readonly answers = new Map<string, Map<number, Answer | undefined>>()

  constructor(
    private readonly front: Front,
    private readonly jobs: Jobs,
    private readonly prompts: Prompts,
  ) {}

  run(request: ScenarioRequest): Promise<Report> {
    const { path, only } = request
    return this.jobs.run(`scenario ${path}`, async ({ signal, onProgress }) => {
      const file = await readScenario(path)
      const server = { timeoutSeconds: (await readSettings()).timeoutSeconds, ...(await serverFor(file, request)) }
      const control: Control = { breakpoints: new Set(request.breakpoints), isStepwise: false }
      const [summaries, answers] = [new Map<number, StepSummary>(), new Map<number, Answer | undefined>()]
      let [latest, waitingAt, begun]: [Answer?, number?, number?] = []
      const tell = (): void =>
        this.front.emit('scenarios.progress', {
          path,
          session: session.path,
          steps: [...summaries.values()],
          waitingAt,
        } satisfies ScenarioProgress)
      const announce = batched(tell, 50)

      const start = await prepareRun(file, server, {
        signal,
        only: only && withNeededSteps(file, only),
        models: await this.modelsFor(file),
        ask: this.prompts.variablesAsker(server, () => signal),
        onAnswer: (_step, method, reply) => (latest = { method, reply }),
        onResult: (result) => {
          const earlier = summaries.get(result.step)
          if (earlier?.verdict !== 'failed') answers.set(result.step, latest)
          summaries.set(result.step, summed(earlier, result))
          latest = undefined
          announce()
        },
        beforeStep: async (step) => {
          onProgress(step / file.steps.length)
          const isFirstRow = begun !== step
          begun = step
          if (!control.isStepwise && !(isFirstRow && control.breakpoints.has(step))) return
          waitingAt = step
          announce()
          await new Promise<void>((resolve) => (control.release = resolve))
          waitingAt = undefined
          announce()
        },
      })
      const session = startSession(server, { kind: 'test' })
      this.underway.set(path, control)
      this.answers.set(path, answers)
      signal.addEventListener('abort', () => this.resume(path, 'continue', []))
      tell()
      const report = await start(session).finally(() => this.underway.delete(path))
      tell()
      return { ...report, steps: [] }
    })
  }

  resume(path: string, how: 'step' | 'continue', breakpoints: number[]): void {
    const control = this.underway.get(path)
    if (control) Object.assign(control, { isStepwise: how === 'step', breakpoints: new Set(breakpoints) }).release?.()
  }

  views(path: string, step: number): StepViews {
    const { method = '', reply } = this.answers.get(path)?.get(step) ?? {}
    if (!reply || replyText(reply).length > LONGEST_SHOWN) return {}
    const views = viewsOfCall(method, reply, [], [])
    const textOf = (name: string): string | undefined => (views.text(name) === '""' ? undefined : views.text(name))
    return { json: textOf('json'), text: textOf('text'), result: textOf('result'), error: textOf('error') }
  }

  private async modelsFor({ steps }: ScenarioFile): Promise<Model[]> {
    if (!steps.some(({ action }) => action === 'ask')) return []
    const [{ chosenModel }, { attemptsBy }] = await Promise.all([
      import('../agent/saved-model'),
      import('../agent/attempt'),
    ])
    const chosen = await chosenModel({}, this.front.fetch)
    return chosen ? [attemptsBy(chosen)] : []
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

async function serverFor(file: ScenarioFile, { serverId, agreed }: ScenarioRequest): Promise<Server> {
  if (serverId !== undefined) return serverById(await listServers(), serverId)
  const own = await serverOfFile(file)
  if (!own) throw new UserError('This scenario names no server. Choose one to run it against.')
  if (own.isAgreed) return own.server
  if (!isDeepStrictEqual(agreed, describeBrought(own.server)))
    throw new UserError(
      'You have not agreed to the server that this scenario brings. Run it by itself to see what that is.',
    )
  await agreeTo(own.server)
  return own.server
}
