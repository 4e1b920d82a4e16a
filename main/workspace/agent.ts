import { UserError } from '@shared/errors'
import { oneLine } from '@shared/format'
import type { AgentRequest } from '@shared/hub'
import type { RowKey } from '@shared/ipc/viewer'
import type { JsonText } from '@shared/json/text'
import type { AgentRun } from '../agent/run'
import { chosenModel, type NamedModel } from '../agent/saved-model'
import { changeNotes } from '../session/notes'
import { readSessionHeader } from '../session/reader'
import { newSessionPath } from '../session/start'
import { batched } from '../util/batched'
import type { Connections } from './connections'
import type { Front } from './front'
import type { Jobs } from './jobs'
import type { Viewer } from './viewer/viewer'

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

  async sample(params: JsonText): Promise<JsonText> {
    const { model, name } = await this.model()
    const { sampleWith } = await import('../agent/sampling')
    return sampleWith(model, name, params)
  }

  run(request: AgentRequest): Promise<void> {
    const { connections, announce } = this
    return this.jobs.run('agent', async ({ signal }) => {
      const { model } = await this.model()
      const { AgentRun } = await import('../agent/run')
      const connectionOf = connections.named.bind(connections)
      const listProblems: string[] = []
      for (const [server] of connections.lists) {
        const problem = connectionOf(server)?.lists.problem('tools')
        if (problem) listProblems.push(`The model did not get all the tools of ${server}. ${problem}`)
      }
      const world = { model, index: connections.tools, listProblems, connectionOf, onChange: announce }
      this.last = new AgentRun(world, request)
      this.endedAt = Infinity
      await this.last.start(signal)
      this.endedAt = Date.now()
    })
  }

  async frameOf(node: number): Promise<RowKey | undefined> {
    const { session, id } = this.last?.nodes[node]?.frame ?? {}
    const index = session && id && (await this.viewer.ask('rowOfCall', [session, id]))
    return session && typeof index === 'number' ? { session, index } : undefined
  }

  /** Saves all that crossed each connection from the run's first call to its end, the server's requests included. */
  async save(): Promise<string[]> {
    const firstNodeBySession = new Map<string, number>()
    for (const { frame, id } of this.last?.nodes ?? [])
      if (frame && !firstNodeBySession.has(frame.session)) firstNodeBySession.set(frame.session, id)
    const saved: string[] = []
    for (const [path, node] of firstNodeBySession) {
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
