/** Worker threads: `Thread` starts one and calls its tasks, and `serveTasks` is its counterpart inside the thread. */
import { parentPort, Worker } from 'node:worker_threads'
import { messageOf } from '@shared/errors'
import type { Watch } from '@shared/ipc/jobs'
import { Rpc, type RpcHandlers, type RpcMessage, valueOf } from '@shared/ipc/rpc'
import { installedPath } from './paths'

/** A task that can be stopped, or that reports progress, declares `this: Watch`. */
type Tasks = Record<string, (...args: never[]) => unknown>

export interface ThreadOptions {
  /** The name of the thread's entry in the build's configuration. */
  entry: string
  /** Completes "The thread that …", for the message of a thread that stopped. */
  purpose: string
  onEvent?: RpcHandlers['event']
}

/** The thread starts when it is first asked something, and starts again if it has stopped, as when it ran out of memory. */
export class Thread<Served extends Tasks> {
  private running: { worker: Worker; rpc: Rpc } | undefined

  constructor(private readonly options: ThreadOptions) {}

  /** Rejects with a `UserError` if the task fails, or if the thread stops before it has answered. */
  async ask<Name extends keyof Served & string>(
    name: Name,
    args: Parameters<Served[Name]>,
    watch?: Watch,
  ): Promise<Awaited<ReturnType<Served[Name]>>> {
    this.running ??= this.start()
    return valueOf<ReturnType<Served[Name]>>(await this.running.rpc.call(name, args, watch))
  }

  async close(): Promise<void> {
    await this.running?.worker.terminate()
  }

  private start(): { worker: Worker; rpc: Rpc } {
    const { entry, purpose, onEvent } = this.options
    const worker = new Worker(installedPath(`out/main/${entry}.cjs`))
    const rpc = new Rpc((message) => worker.postMessage(message), { event: onEvent })
    let cause = '.'
    worker.on('message', (message: RpcMessage) => rpc.receive(message))
    worker.on('error', (error) => {
      cause = `: ${messageOf(error)}`
    })
    worker.on('exit', () => {
      this.running = undefined
      rpc.end(`The thread that ${purpose} stopped${cause}`)
    })
    return { worker, rpc }
  }
}

const postToParent = (message: RpcMessage): void => parentPort?.postMessage(message)

/** Calls that arrive before this is called wait for it, so a thread may prepare itself first. */
export function serveTasks(tasks: Tasks): void {
  const rpc = new Rpc(postToParent, { call: (name, args, watch) => tasks[name]!.apply(watch, args as never[]) })
  parentPort?.on('message', (message: RpcMessage) => rpc.receive(message))
}

/** Reaches the `onEvent` of the `Thread` that started this one. */
export function emitToParent(event: string, payload: unknown): void {
  postToParent({ event, payload })
}
