import { readFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { BrowserWindow, nativeTheme, session, type WebFrameMain, type WebPreferences } from 'electron'
import type { Emit } from '@shared/ipc'
import { dataPath, installedPath } from '../util/paths'
import { lastBounds, rememberBounds } from './bounds'

const PAGE_URL = pathToFileURL(installedPath('out/renderer/index.html')).href

/** A server's app runs in a webview, with this scheme and in a partition whose name has this prefix. */
export const APP_SCHEME = 'mcp-app'
export const APP_PARTITIONS = 'app-'

const FOR_APPS: WebPreferences = {
  preload: undefined,
  sandbox: true,
  contextIsolation: true,
  nodeIntegration: false,
  nodeIntegrationInSubFrames: false,
  nodeIntegrationInWorker: false,
  webviewTag: false,
  webSecurity: true,
  disableDialogs: true,
  spellcheck: false,
}

/** The first paint comes before the settings have been loaded and checked. */
function adoptSavedTheme(): void {
  try {
    const text = new TextDecoder().decode(readFileSync(dataPath('settings.json')))
    const { theme } = JSON.parse(text) as { theme: unknown }
    if (theme === 'light' || theme === 'dark') nativeTheme.themeSource = theme
  } catch {
    // There may be none yet. A file that cannot be read is reported when the window asks for it.
  }
}

/** Sends an event from the main process to the page. */
export const emit: Emit = (name, payload) => {
  for (const { webContents } of BrowserWindow.getAllWindows())
    if (!webContents.isCrashed()) webContents.send('event', name, payload)
}

export const isOurPage = (frame: WebFrameMain | null): frame is WebFrameMain =>
  frame?.parent === null && decodeURI(frame.url) === decodeURI(PAGE_URL)

export function showWindow(): BrowserWindow {
  const [open] = BrowserWindow.getAllWindows()
  if (open) {
    if (open.isMinimized()) open.restore()
    open.focus()
    return open
  }

  session.defaultSession.setPermissionRequestHandler((_contents, permission, allow) =>
    allow(permission.startsWith('clipboard')),
  )
  // With any language set, Chromium downloads its dictionary.
  session.defaultSession.setSpellCheckerLanguages([])
  adoptSavedTheme()
  const window = new BrowserWindow({
    ...lastBounds(),
    minWidth: 900,
    minHeight: 560,
    autoHideMenuBar: true,
    icon: process.platform === 'linux' ? installedPath('assets/icon-128.png') : undefined,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#15171b' : '#ffffff',
    webPreferences: {
      preload: installedPath('out/preload/preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
      webviewTag: true,
    },
  })
  window.on('close', () => rememberBounds(window))
  const { webContents } = window
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }))
  webContents.on('will-navigate', (event) => {
    if (event.url !== PAGE_URL) event.preventDefault()
  })
  webContents.on('will-attach-webview', (event, preferences, { src, partition }) => {
    if (src?.startsWith(`${APP_SCHEME}://`) && partition?.startsWith(APP_PARTITIONS))
      Object.assign(preferences, FOR_APPS)
    else event.preventDefault()
  })
  // Connections live in the engine, so a new page finds them as they were.
  webContents.on('render-process-gone', (_event, { reason }) => {
    if (reason === 'clean-exit' || reason === 'launch-failed') return
    setImmediate(() => window.isDestroyed() || webContents.reload())
  })
  void window.loadURL(PAGE_URL)
  return window
}
