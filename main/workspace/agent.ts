import { UserError } from '@shared/errors'
import { oneLine } from '@shared/format'
import type { AgentRequest } from '@shared/hub'
import type { RowKey } from '@shared/ipc/viewer'
import type { JsonText } from '@shared/json/text'
import type { AgentRun } from '../agent/run'
import { chosenModel, type NamedModel, saveModelKey } from '../agent/saved-model'
import { changeNotes } from '../session/notes'
import { readSessionHeader } from '../session/reader'
import { newSessionPath } from '../session/start'
import { batched } from '../util/batched'
import type { Connections } from './connections'
import type { Front } from './front'
import { Jobs } from './jobs'
import { Viewer } from './viewer/viewer'

/** The saved model, and its last run on the connected servers. A run is the job `agent`. */
export class Agent {
  last: AgentRun | undefined
  private endedAt = Infinity
  private readonly announce = batched(() => this.front.emit('agent.changed', this.last?.nodes ?? []), 50)

  constructor(
    private readonly front: Front,
    private readonly jobs: Jobs,
    private readonly viewer: Viewer,
    private readonly connections: Connections,
  ) {}

  setKey(key: string): Promise<void> {
    return saveModelKey(key)
  }

  async sample(params: JsonText): Promise<JsonText> {
    const [{ sampleWith }, { model, name }] = await Promise.all([import('../agent/sampling'), this.model()])
    return sampleWith(model, name, params)
  }

  run(request: AgentRequest): Promise<void> {
    const { connections, announce } = this
    return this.jobs.run('agent', async ({ signal }) => {
      const [{ AgentRun }, { model }] = await Promise.all([import('../agent/run'), this.model()])
      const run = (this.last = new AgentRun(
        { model, index: connections.tools, connectionOf: (name) => connections.named(name), onChange: announce },
        request,
      ))
      if (signal.aborted) run.stop()
      signal.addEventListener('abort', () => run.stop())
      this.endedAt = Infinity
      await run.start()
      this.endedAt = Date.now()
    })
  }

  async frameOf(node: number): Promise<RowKey | undefined> {
    const { session, id } = this.last?.nodes[node]?.frame ?? {}
    const index = session && id && (await this.viewer.ask('rowOfCall', [session, id]))
    return session && typeof index === 'number' ? { session, index } : undefined
  }

  /** All that crossed each connection from the run's first call to its end, so that rounds and the server's requests come too. */
  async save(): Promise<string[]> {
    const firsts = new Map(
      this.last?.nodes.toReversed().flatMap(({ frame, id }) => (frame ? [[frame.session, id] as const] : [])),
    )
    const saved: string[] = []
    for (const [path, node] of firsts) {
      const { name } = readSessionHeader(path).server
      const rows = { from: (await this.frameOf(node))?.index ?? 0, until: this.endedAt }
      const target = newSessionPath(name)
      await this.viewer.ask('exportSession', [{ path, target, format: 'session', rows }])
      await changeNotes(target, { name: `${name}: ${oneLine(this.last?.request.task ?? '', 60)}` })
      saved.push(target)
    }
    return saved
  }

  private async model(): Promise<NamedModel> {
    const chosen = await chosenModel({}, this.front.fetch)
    if (!chosen) throw new UserError('No model is set. Choose one under All servers, Agent.')
    return chosen
  }
}
