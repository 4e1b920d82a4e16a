import { join } from 'node:path'
import { app, BrowserWindow } from 'electron'

void app
  .whenReady()
  .then(() =>
    new BrowserWindow({ width: 1440, height: 900 }).loadFile(join(app.getAppPath(), 'out/renderer/index.html')),
  )
