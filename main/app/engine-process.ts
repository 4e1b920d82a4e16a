/** The main process's hold on the engine, which it starts again should it die. */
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

let current: { child: UtilityProcess; rpc: Rpc } | undefined
let isQuitting = false

/** `failures` counts the engines in a row that have died soon after their start. */
export function startEngine(failures = 0): void {
  const child = utilityProcess.fork(installedPath('out/main/engine.cjs'), [process.execPath], {
    serviceName: 'Wirescope engine',
  })
  const rpc = new Rpc((message) => child.postMessage(message), {
    call: (name, args) => (desktop[name as keyof Desktop] as (...given: unknown[]) => unknown)(...args),
  })
  const startedAt = performance.now()
  current = { child, rpc }
  child.on('message', (message: RpcMessage) => rpc.receive(message))
  child.once('exit', async (code) => {
    current = undefined
    rpc.end('The engine stopped.')
    if (isQuitting) return
    closeApps()
    emit('engine.stopped', `The engine stopped, with code ${code}.`)
    const earlierFailures = performance.now() - startedAt > RESTART_MS.most ? 0 : failures
    await sleep(backOffMs(earlierFailures, RESTART_MS))
    if (isQuitting) return
    startEngine(earlierFailures + 1)
    for (const { webContents } of BrowserWindow.getAllWindows()) connectToEngine(webContents)
    emit('engine.restarted', undefined)
  })
}

/** Gives a page a port of its own to the engine, so that nothing they say passes through this process. */
export function connectToEngine(page: WebContents): void {
  if (!current || page.isDestroyed() || page.isCrashed()) return
  const { port1, port2 } = new MessageChannelMain()
  current.child.postMessage('page', [port1])
  page.postMessage('engine', undefined, [port2])
}

export async function stopEngine(): Promise<void> {
  isQuitting = true
  await Promise.race([current?.rpc.call('close', []), sleep(QUIT_MS)])
}
