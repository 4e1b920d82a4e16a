import { resolve } from 'node:path'
import { app } from 'electron'
import { dataPath } from '../paths'
import { adoptLoginShell } from '../transport/launch'
import { serveAgent } from './handlers/agent'
import { serveChecks } from './handlers/checks'
import { closeConnections, serveConnections } from './handlers/connections'
import { giveFiles, serveFiles } from './handlers/files'
import { closeGateway, serveHub } from './handlers/hub'
import { closeMocks, serveMocks } from './handlers/mocks'
import { serveReader } from './handlers/reader'
import { serveReplay, stopRuns } from './handlers/replay'
import { serveServers } from './handlers/servers'
import { serveSessions } from './handlers/sessions'
import { serveSettings } from './handlers/settings'
import { serveTaps } from './handlers/taps'
import { serveCalls } from './ipc'
import { setMenu } from './menu'
import { PAGE_URL, showWindow } from './window'

// Before the lock, which is held on this folder: apps with different data folders can run side by side.
app.setPath('userData', dataPath('window'))

const words = process.argv.slice(1).filter((word) => !word.startsWith('-'))
const files = words.map((word) => resolve(word)).filter((path) => path !== resolve(app.getAppPath()))

if (app.requestSingleInstanceLock(files)) start()
else app.quit()

function start(): void {
  adoptLoginShell()
  serveCalls(PAGE_URL)
  for (const serve of [
    serveServers,
    serveConnections,
    serveReader,
    serveSessions,
    serveReplay,
    serveMocks,
    serveTaps,
    serveChecks,
    serveSettings,
    serveHub,
    serveAgent,
    serveFiles,
  ])
    serve()
  giveFiles(files)

  app.on('second-instance', (_event, _argv, _folder, given) => {
    giveFiles(Array.isArray(given) ? given.map(String) : [])
    showWindow()
  })
  app.on('open-file', (event, path) => {
    event.preventDefault()
    giveFiles([path])
  })
  app.on('window-all-closed', () => app.quit())
  app.once('will-quit', (event) => {
    event.preventDefault()
    void Promise.allSettled([closeConnections(), stopRuns(), closeMocks(), closeGateway()]).then(() => app.exit())
  })
  void app.whenReady().then(() => {
    setMenu()
    showWindow()
  })
}
