/** Sends a client's requests about a task to the server that runs it. */
import { type JsonText, objectText, stringAt } from '@shared/json/text'
import { readPages } from '../client/lists'
import { errorReply, type Reply } from '../protocol/reply'
import { taskIn } from '../protocol/results'
import type { RoutedCall } from './plan'
import type { Forwarded, Route } from './route'

const MOST_KNOWN = 10_000
const TASK_LIST = { method: 'tasks/list', key: 'tasks' }

export class Tasks {
  /** By id, oldest first. */
  private readonly known = new Map<string | undefined, { route: Route; tool: JsonText | undefined }>()

  constructor(private readonly routes: Route[]) {}

  remember(route: Route, tool: JsonText | undefined, { outcome, reply }: Forwarded): void {
    if (outcome.exchange?.sequel !== 'task' || 'error' in reply) return
    this.known.set(stringAt(taskIn(reply.result), 'taskId'), { route, tool })
    const [oldest] = this.known.keys()
    if (this.known.size > MOST_KNOWN) this.known.delete(oldest)
  }

  async handle(call: RoutedCall): Promise<Reply> {
    const id = stringAt(call.params, 'taskId')
    const able = this.routes.filter((route) => this.routes.length === 1 || (!call.isModern && route.declares('tasks')))
    const { route = able.length === 1 ? able[0] : undefined, tool } = this.known.get(id) ?? {}
    if (route) return (await route.forward(call, call.params, { tool })).reply
    if (call.method !== 'tasks/list') return errorReply(-32602, `No server has the task ${id}.`)
    if (able.length === 0) return errorReply(-32601, 'Method not found')
    const listing = able.filter((one) => one.declares('tasks', 'list'))
    const lists = await Promise.all(listing.map((one) => tasksOf(one, call)))
    return { result: objectText({ tasks: `[${lists.flat().join(',')}]` }) }
  }
}

/** A server whose list fails does not cost the client the tasks of the others. */
async function tasksOf(route: Route, call: RoutedCall): Promise<JsonText[]> {
  const { items, problem } = await readPages({ request: (_method, params) => route.send(call, params) }, TASK_LIST)
  if (problem) route.upstream.warn(`The client's list of tasks may lack some of this server's. ${problem}`)
  return items
}
