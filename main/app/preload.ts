import { contextBridge, ipcRenderer, webUtils } from 'electron'
import type { Bridge, Events } from '@shared/ipc'
import { DESKTOP_CALLS } from '@shared/ipc/desktop'
import { Rpc, type RpcMessage } from '@shared/ipc/rpc'

interface Port {
  postMessage(message: RpcMessage): void
  onmessage: ((event: { data: RpcMessage }) => void) | null
}

const listeners: Array<Parameters<Bridge['listen']>[0]> = []
let port: Port | undefined
/** What was asked while there was no engine. */
const unsent: RpcMessage[] = []

function tell(name: string, payload: unknown): void {
  if (name === 'engine.stopped' && port) {
    port = undefined
    rpc.end(`${String(payload)} What it was doing was not finished.`)
  }
  for (const listener of listeners) listener(name as keyof Events, payload)
}

const rpc = new Rpc((message) => (port ? port.postMessage(message) : unsent.push(message)), { event: tell })

ipcRenderer.on('event', (_event, name: string, payload: unknown) => tell(name, payload))
ipcRenderer.on('engine', ({ ports }) => {
  port = ports[0] as unknown as Port
  port.onmessage = ({ data }) => rpc.receive(data)
  for (const message of unsent.splice(0)) port.postMessage(message)
})
ipcRenderer.send('engine')

const bridge: Bridge = {
  invoke: (name, args) =>
    DESKTOP_CALLS.some((own) => own === name) || (name === 'servers.list' && !port)
      ? ipcRenderer.invoke('call', name, args)
      : rpc.call(name, args),
  listen: (listener) => {
    listeners.push(listener)
  },
  pathOf: (file) => webUtils.getPathForFile(file as File),
}

contextBridge.exposeInMainWorld('wirescope', bridge)
