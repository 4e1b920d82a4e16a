import { Worker } from 'node:worker_threads'
import { messageOf } from '@shared/errors'
import type { Emit } from '@shared/ipc'
import type { Watch } from '@shared/ipc/jobs'
import { Rpc, type RpcMessage, valueOf } from '@shared/ipc/rpc'
import type { ViewStatus } from '@shared/ipc/viewer'
import { installedPath } from '../../util/paths'
import type { ViewerTasks } from './thread'

/** The thread that reads sessions and holds all that is large, so that live traffic never waits for that. */
export class Viewer {
  private thread: { worker: Worker; rpc: Rpc } | undefined

  constructor(private readonly emit: Emit) {}

  async ask<Name extends keyof ViewerTasks>(
    name: Name,
    args: Parameters<ViewerTasks[Name]>,
    watch?: Watch,
  ): Promise<Awaited<ReturnType<ViewerTasks[Name]>>> {
    return valueOf<ReturnType<ViewerTasks[Name]>>(await (this.thread ??= this.start()).rpc.call(name, args, watch))
  }

  async close(): Promise<void> {
    await this.thread?.worker.terminate()
  }

  /** It is started when first needed, and again should it ever run out of memory. */
  private start(): { worker: Worker; rpc: Rpc } {
    const worker = new Worker(installedPath('out/main/viewer.cjs'))
    const rpc = new Rpc((message) => worker.postMessage(message), {
      event: (_name, status) => this.emit('traffic.changed', status as ViewStatus),
    })
    worker.on('message', (message: RpcMessage) => rpc.receive(message))
    worker.on('error', (error) => {
      this.thread = undefined
      rpc.end(`The thread that reads sessions stopped: ${messageOf(error)}`)
    })
    return { worker, rpc }
  }
}
