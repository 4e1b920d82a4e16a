/** Calls, events, progress and stopping over any message port: between the page, the main process, the engine and its thread. */
import { messageOf, UserError } from '../errors'
import type { Watch } from './jobs'

export type Answer = { value: unknown } | { error: string }

export type RpcMessage =
  | { id: number; name: string; args: unknown[] }
  | ({ id: number } & (Answer | { share: number } | { isStopped: true }))
  | { event: string; payload: unknown }

export interface RpcHandlers {
  call?(name: string, args: unknown[], watch: Watch): unknown
  event?(name: string, payload: unknown): void
}

/** A failure that was not written for the user is a fault of ours, so its stack goes to the console too. */
export async function answerOf(work: () => unknown): Promise<Answer> {
  try {
    return { value: await work() }
  } catch (error) {
    if (!(error instanceof UserError)) console.error(error)
    return { error: messageOf(error) }
  }
}

export function valueOf<Value>(answer: Answer): Awaited<Value> {
  if ('error' in answer) throw new UserError(answer.error)
  return answer.value as Awaited<Value>
}

export class Rpc {
  private lastId = 0
  private readonly waiting = new Map<number, { settle(answer: Answer): void; watch: Watch }>()
  private readonly working = new Map<number, AbortController>()

  constructor(
    private readonly post: (message: RpcMessage) => void,
    private readonly handlers: RpcHandlers = {},
  ) {}

  async call(name: string, args: unknown[], watch: Watch = {}): Promise<Answer> {
    const id = ++this.lastId
    const stop = (): void => this.post({ id, isStopped: true })
    const answer = await new Promise<Answer>((settle) => {
      this.post({ id, name, args })
      this.waiting.set(id, { settle, watch })
      if (watch.signal?.aborted) stop()
      watch.signal?.addEventListener('abort', stop)
    })
    watch.signal?.removeEventListener('abort', stop)
    this.waiting.delete(id)
    return answer
  }

  emit(event: string, payload: unknown): void {
    this.post({ event, payload })
  }

  receive(message: RpcMessage): void {
    if ('event' in message) this.handlers.event?.(message.event, message.payload)
    else if ('name' in message) void this.serve(message.id, message.name, message.args)
    else if ('share' in message) this.waiting.get(message.id)?.watch.onProgress?.(message.share)
    else if ('isStopped' in message) this.working.get(message.id)?.abort()
    else this.waiting.get(message.id)?.settle('error' in message ? { error: message.error } : { value: message.value })
  }

  /** The other end is gone, so every call that waits fails. */
  end(error: string): void {
    for (const { settle } of this.waiting.values()) settle({ error })
  }

  private async serve(id: number, name: string, args: unknown[]): Promise<void> {
    const stop = new AbortController()
    this.working.set(id, stop)
    const watch = { signal: stop.signal, onProgress: (share: number): void => this.post({ id, share }) }
    const answer = await answerOf(() => this.handlers.call?.(name, args, watch))
    this.working.delete(id)
    this.post({ id, ...answer })
  }
}
