/** One task on one server, with no one to approve its calls: what an eval's run is. */
import type { JsonText } from '@shared/json/text'
import type { Attempt } from '@shared/scenario'
import type { Connection } from '../client/connection'
import { ToolIndex } from '../search/tool-index'
import { AgentRun } from './run'
import type { NamedModel } from './saved-model'

const MOST_STEPS = 10

/** A run on one server ends with that server. */
export async function runWhileOpen(run: AgentRun, connection: Connection): Promise<Attempt> {
  const stop = (): void => run.stop()
  if (connection.ended.aborted) stop()
  connection.ended.addEventListener('abort', stop)
  await run.start()
  connection.ended.removeEventListener('abort', stop)
  const { summary } = run
  return { ...summary, failure: connection.loss?.message ?? summary.failure }
}

export const attemptsBy = ({
  name,
  model,
}: NamedModel): {
  name: string
  attempt(task: string, connection: Connection, tools: JsonText[]): Promise<Attempt>
} => ({
  name,
  async attempt(task, connection, tools) {
    const index = new ToolIndex().update([[connection.server.name, tools]])
    const run = new AgentRun(
      { model, index, connectionOf: () => connection, onChange: () => {} },
      { task, mode: 'all tools', mostSteps: MOST_STEPS, isAllowed: true },
    )
    return runWhileOpen(run, connection)
  },
})
