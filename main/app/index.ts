import { once } from 'node:events'
import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { app, ipcMain, Menu } from 'electron'
import { dataPath } from '../paths'
import { showWindow } from './window'

const FIRST_PAINT_WAIT_MS = 1000

// Before the lock, which is held on this folder: apps with different data folders can run side by side.
app.setPath('userData', dataPath('window'))

const words = process.argv.slice(1).filter((word) => !word.startsWith('-'))
const files = words.map((word) => resolve(word)).filter((path) => path !== resolve(app.getAppPath()))

if (app.requestSingleInstanceLock(files)) start()
else app.quit()

function start(): void {
  Menu.setApplicationMenu(null)
  // Loading them sooner would take the processor from the first paint.
  const started = app.whenReady().then(async () => {
    await Promise.race([once(showWindow(), 'ready-to-show'), sleep(FIRST_PAINT_WAIT_MS)])
    const features = await import('./features')
    features.startFeatures()
    return features
  })
  const give = (paths: string[]): void => void started.then(({ giveFiles }) => giveFiles(paths))
  give(files)
  ipcMain.handle('call', async (event, name: unknown, args: unknown) => {
    if (name !== 'servers.list') await started
    return (await import('./first-call')).answerCall(event, name, args)
  })

  app.on('second-instance', (_event, _argv, _folder, given) => {
    give(Array.isArray(given) ? given.map(String) : [])
    void started.then(showWindow)
  })
  app.on('open-file', (event, path) => {
    event.preventDefault()
    give([path])
  })
  app.on('window-all-closed', () => app.quit())
  app.once('will-quit', (event) => {
    event.preventDefault()
    void started.then(({ stopFeatures }) => stopFeatures()).finally(() => app.exit())
  })
}
