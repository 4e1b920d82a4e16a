import { once } from 'node:events'
import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { app, ipcMain, Menu, protocol } from 'electron'
import { answerOf } from '@shared/ipc/rpc'
import { ANNOUNCE_SWITCH, WINDOW_IS_OPEN } from '@shared/start'
import { dataPath } from '../util/paths'
import { boundsStored } from './bounds'
import { APP_SCHEME, isOurPage, showWindow } from './window'

const PAINT_MS = 100
const FIRST_PAINT_WAIT_MS = 1500

// This comes before the lock, which is held on this folder, so that apps with different data folders can run side by side.
app.setPath('userData', dataPath('window'))

const words = process.argv.slice(1).filter((word) => !word.startsWith('-'))
const files = words.map((word) => resolve(word)).filter((path) => path !== resolve(app.getAppPath()))

if (app.requestSingleInstanceLock(files)) start()
else app.quit()

function start(): void {
  // Electron would show a stack trace in a box that freezes the window, and every connection's view, until it is closed.
  process.on('uncaughtException', console.error)
  Menu.setApplicationMenu(null)
  protocol.registerSchemesAsPrivileged([{ scheme: APP_SCHEME, privileges: { standard: true, secure: true } }])
  let onListed = (): void => {}
  const listed = new Promise<void>((resolve) => (onListed = resolve))
  // Starting the engine sooner would take the processor from the first paint of the saved servers.
  const started = app.whenReady().then(async () => {
    const window = showWindow()
    if (app.commandLine.hasSwitch(ANNOUNCE_SWITCH))
      window.webContents.once('did-finish-load', () => console.error(WINDOW_IS_OPEN))
    const painted = Promise.all([once(window, 'ready-to-show'), listed]).then(() => sleep(PAINT_MS))
    await Promise.race([painted, sleep(FIRST_PAINT_WAIT_MS)])
    const engine = await import('./engine-process')
    engine.startEngine()
    const { serveDesktop, giveFiles } = await import('./desktop')
    serveDesktop()
    return { ...engine, giveFiles }
  })
  const give = (paths: string[]): Promise<void> => started.then(({ giveFiles }) => giveFiles(paths))
  void give(files)
  ipcMain.handle('call', async ({ senderFrame }, name: unknown, args: unknown) => {
    if (!isOurPage(senderFrame)) return { error: 'The call was refused.' }
    // The first paint needs this call, and the engine starts only after that paint.
    if (name === 'servers.list') return answerOf((await import('../config/servers')).listServers).finally(onListed)
    const { dispatch } = await started.then(() => import('./ipc'))
    return answerOf(() => dispatch(name, args))
  })
  ipcMain.on('engine', ({ sender, senderFrame }) => {
    if (isOurPage(senderFrame)) void started.then(({ connectToEngine }) => connectToEngine(sender))
  })

  app.on('second-instance', (_event, _argv, _folder, given) => {
    void give(Array.isArray(given) ? given.map(String) : [])
    void started.then(showWindow)
  })
  app.on('open-file', (event, path) => {
    event.preventDefault()
    void give([path])
  })
  // Unasked, Electron would show the user's first client certificate to any address that a server names.
  app.on('select-client-certificate', (event, _contents, _url, _certificates, choose) => {
    event.preventDefault()
    choose()
  })
  app.on('window-all-closed', () => app.quit())
  app.once('will-quit', (event) => {
    event.preventDefault()
    void Promise.allSettled([started.then(({ stopEngine }) => stopEngine()), boundsStored()]).then(() => app.exit())
  })
}
