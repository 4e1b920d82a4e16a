/** Recognises a request for the next page, the next round of input or a task's state, and the call that it continues. */
import { bodyText, type Envelope } from '@shared/envelope'
import { type JsonText, member, stringAt } from '@shared/json/text'
import { listNameOf } from '@shared/lists'
import type { Call, Exchange } from './call'
import { taskIn } from './results'

type Subject = Pick<Call, 'method' | 'name' | 'isAside'>

const pageKey = ({ method, isAside }: Subject, cursor: JsonText): string =>
  `page ${isAside} ${method} ${stringAt(cursor) ?? cursor}`
const roundKey = ({ method, name, isAside }: Subject, state: JsonText | undefined): string =>
  `round ${isAside} ${method} ${name} ${stringAt(state)}`
const taskKey = (id: JsonText | undefined): string => `task ${stringAt(id) ?? id}`

function nextRequestKey({ call, sequel, method }: Exchange, answer: Envelope): string | undefined {
  const { nextCursor = 'null', requestState } = answer.links ?? {}
  if (sequel === 'task') return taskKey(member(taskIn(bodyText(answer) ?? '{}'), 'taskId'))
  if (sequel === 'round') return roundKey(call, requestState)
  return nextCursor !== 'null' && listNameOf(method) ? pageKey(call, nextCursor) : undefined
}

export class Continuations {
  /** The key is what the next request will carry. Calls that overlap may have the same key, and go on in turn. */
  private readonly awaited = new Map<string, Array<{ call: Call; since: number }>>()

  /** Takes note of what an answer invites the client to send. */
  expect(exchange: Exchange, answer: Envelope, order: number): void {
    const { call, sequel } = exchange
    const key = nextRequestKey(exchange, answer)
    if (!key) return
    const queue = (sequel !== 'task' && this.awaited.get(key)) || []
    // A client that began anew, when it could have gone on, has left the earlier call.
    while ((queue.at(-1)?.since ?? Infinity) < call.first.sent.order) queue.pop()
    queue.push({ call, since: order })
    this.awaited.set(key, queue)
  }

  take(subject: Subject, { links }: Envelope): { call: Call; part: Exchange['part'] } | undefined {
    if (!links || this.awaited.size === 0) return undefined
    if (subject.method.startsWith('tasks/')) {
      const call = this.awaited.get(taskKey(links.taskId))?.[0]?.call
      return call && { call, part: 'task' }
    }
    const part = (links.inputResponses ?? links.requestState) === undefined ? 'page' : 'round'
    const key = part === 'round' ? roundKey(subject, links.requestState) : pageKey(subject, links.cursor ?? '')
    const queue = this.awaited.get(key) ?? []
    let call = queue.shift()?.call
    while (call && part === 'round' && call.outcome !== 'pending') call = queue.shift()?.call
    if (queue.length === 0) this.awaited.delete(key)
    return call && { call, part }
  }
}
