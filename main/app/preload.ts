import { contextBridge, ipcRenderer, webUtils } from 'electron'
import type { Bridge } from '@shared/ipc'

const bridge: Bridge = {
  invoke: (name, args) => ipcRenderer.invoke('call', name, args),
  listen: (listener) => void ipcRenderer.on('event', (_event, name, payload) => listener(name, payload)),
  pathOf: (file) => webUtils.getPathForFile(file as File),
}

contextBridge.exposeInMainWorld('wirescope', bridge)
