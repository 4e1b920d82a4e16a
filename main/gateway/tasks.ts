/** Sends a client's requests about a task to the server that runs it. */
import { elements, type JsonText, member, objectText, stringAt } from '@shared/json/text'
import { errorReply, type Reply } from '../protocol/reply'
import { taskIn } from '../protocol/results'
import type { RoutedCall } from './host'
import { type Forwarded, replyOf, type Route } from './route'

const MOST_KNOWN = 10_000
const MOST_PAGES = 100

export class Tasks {
  /** By id, oldest first. */
  private readonly known = new Map<string | undefined, { route: Route; tool: JsonText | undefined }>()

  constructor(private readonly routes: Route[]) {}

  overhear(route: Route, tool: JsonText | undefined, forwarded: Forwarded): void {
    if (!('outcome' in forwarded) || forwarded.outcome.exchange?.sequel !== 'task' || 'error' in forwarded.reply) return
    const [oldest] = this.known.set(stringAt(taskIn(forwarded.reply.result), 'taskId'), { route, tool }).keys()
    if (this.known.size > MOST_KNOWN) this.known.delete(oldest)
  }

  async handle(call: RoutedCall): Promise<Reply> {
    const id = stringAt(call.params, 'taskId')
    const able = this.routes.filter((route) => this.routes.length === 1 || (!call.isModern && route.declares('tasks')))
    const { route = able.length === 1 ? able[0] : undefined, tool } = this.known.get(id) ?? {}
    if (route) return replyOf(await route.forward(call, call.params, { tool }))
    if (call.method !== 'tasks/list') return errorReply(-32602, `No server has the task ${id}.`)
    if (able.length === 0) return errorReply(-32601, 'Method not found')
    const lists = await Promise.all(able.filter((one) => one.declares('tasks', 'list')).map((one) => listOf(one, call)))
    return { result: objectText({ tasks: `[${lists.flat().join(',')}]` }) }
  }
}

async function listOf(route: Route, call: RoutedCall): Promise<JsonText[]> {
  const pages: JsonText[][] = []
  let cursor: JsonText | undefined
  do {
    const reply = replyOf(await route.forward(call, objectText({ cursor })))
    const page = 'result' in reply ? reply.result : undefined
    pages.push(elements(member(page, 'tasks')))
    cursor = member(page, 'nextCursor')
  } while (cursor !== undefined && pages.length < MOST_PAGES)
  return pages.flat()
}
