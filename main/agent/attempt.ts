/** Runs one task on one server: the run of an eval, or of `wirescope agent`. */
import type { JsonText } from '@shared/json/text'
import type { Attempt } from '@shared/scenario'
import type { Connection } from '../client/connection'
import { ToolIndex } from '../search/tool-index'
import { AgentRun } from './run'
import type { NamedModel } from './saved-model'

const MOST_STEPS = 10

interface EvalModel {
  name: string
  attempt(task: string, connection: Connection, tools: JsonText[]): Promise<Attempt>
}

/** A run on one server ends with that server. */
export async function runWhileOpen(run: AgentRun, connection: Connection, signal = connection.ended): Promise<Attempt> {
  await run.start(AbortSignal.any([connection.ended, signal]))
  const { summary } = run
  return { ...summary, failure: connection.loss?.message ?? summary.failure }
}

export const attemptsBy = ({ name, model }: NamedModel): EvalModel => ({
  name,
  attempt(task, connection, tools) {
    const index = new ToolIndex().update([[connection.server.name, tools]])
    const world = { model, index, connectionOf: () => connection, onChange: () => {} }
    const run = new AgentRun(world, { task, mode: 'all tools', mostSteps: MOST_STEPS, isAllowed: true })
    return runWhileOpen(run, connection)
  },
})
