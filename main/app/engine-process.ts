import { setTimeout as sleep } from 'node:timers/promises'
import { BrowserWindow, MessageChannelMain, type UtilityProcess, utilityProcess, type WebContents } from 'electron'
import { Rpc, type RpcMessage } from '@shared/ipc/rpc'
import { backOffMs } from '../util/back-off'
import { installedPath } from '../util/paths'
import { closeApps } from './apps'
import { desktop, type Desktop } from './desktop'
import { emit } from './window'

/** An engine that has lived for `most` is started again after `least`. */
const RESTART_MS = { least: 100, most: 30_000 }
/** How long quitting waits for the engine to end its servers. Their watchdogs end any that are left. */
const QUIT_MS = 10_000

/** The main process's hold on the engine, which it starts again should it die. */
export class EngineProcess {
  private current: { child: UtilityProcess; rpc: Rpc } | undefined
  private failures = 0
  private isQuitting = false

  start(): void {
    const child = utilityProcess.fork(installedPath('out/main/engine.cjs'), [process.execPath], {
      serviceName: 'Wirescope engine',
    })
    const rpc = new Rpc((message) => child.postMessage(message), {
      call: (name, args) => (desktop[name as keyof Desktop] as (...given: unknown[]) => unknown)(...args),
    })
    const startedAt = performance.now()
    this.current = { child, rpc }
    child.on('message', (message: RpcMessage) => rpc.receive(message))
    child.once('exit', (code) => {
      this.current = undefined
      rpc.end('The engine stopped.')
      if (this.isQuitting) return
      closeApps()
      emit('engine.stopped', `The engine stopped, with code ${code}.`)
      if (performance.now() - startedAt > RESTART_MS.most) this.failures = 0
      setTimeout(() => this.restart(), backOffMs(this.failures++, RESTART_MS))
    })
  }

  /** Gives a page a port of its own to the engine, so that nothing they say passes through this process. */
  connect(page: WebContents): void {
    if (!this.current || page.isDestroyed() || page.isCrashed()) return
    const { port1, port2 } = new MessageChannelMain()
    this.current.child.postMessage('page', [port1])
    page.postMessage('engine', undefined, [port2])
  }

  async stop(): Promise<void> {
    this.isQuitting = true
    await Promise.race([this.current?.rpc.call('close', []), sleep(QUIT_MS)])
  }

  private restart(): void {
    if (this.isQuitting) return
    this.start()
    for (const { webContents } of BrowserWindow.getAllWindows()) this.connect(webContents)
    emit('engine.restarted', undefined)
  }
}
