/** Chromium's DevTools, on the inspector of a Node server. */
import { BaseWindow, type BrowserWindow, session, type WebContents, WebContentsView } from 'electron'

const PAGE = 'devtools://devtools/bundled/js_app.html?v8only=true&panel=sources&ws='
/** Breakpoints and layout are kept here, apart from the app's own page. */
const PARTITION = 'persist:devtools'

const opened = new Map<string, { window: BaseWindow; tools: WebContents }>()

/** A load rejects when a later one overtakes it. */
const load = (tools: WebContents, endpoint: string): Promise<void> => tools.loadURL(PAGE + endpoint).catch(() => {})

export function followWithDevTools(serverId: string, endpoint: string): void {
  const tools = opened.get(serverId)?.tools
  if (tools) void load(tools, endpoint)
}

export function openDevTools(app: BrowserWindow, serverId: string, name: string, endpoint: string): void {
  const earlier = opened.get(serverId)
  if (earlier) return earlier.window.isMinimized() ? earlier.window.restore() : earlier.window.focus()
  // A server's scripts name their source maps. Those on this computer are read, and nothing is fetched.
  session.fromPartition(PARTITION).webRequest.onBeforeRequest(({ url }, answer) => {
    answer({ cancel: !/^(?:devtools:|data:|blob:|file:\/\/\/|ws:\/\/(?:127\.0\.0\.1|\[::1\]):)/.test(url) })
  })
  const newView = (): WebContentsView =>
    new WebContentsView({ webPreferences: { sandbox: true, partition: PARTITION } })
  const view = newView()
  const blank = newView()
  const tools = view.webContents
  // As a mere page, DevTools could read no source map from disk. As the tools of a page, even a blank one, it can.
  blank.webContents.setDevToolsWebContents(tools)
  blank.webContents.openDevTools({ mode: 'detach' })
  tools.setWindowOpenHandler(() => ({ action: 'deny' }))
  void load(tools, endpoint)

  const window = new BaseWindow({ width: 1100, height: 720, title: `${name} · DevTools`, autoHideMenuBar: true })
  window.setContentView(view)
  window.on('focus', () => tools.focus())
  const close = (): void => window.close()
  app.once('closed', close)
  window.once('closed', () => {
    opened.delete(serverId)
    app.off('closed', close)
    for (const contents of [blank.webContents, tools]) if (contents?.isDestroyed() === false) contents.close()
  })
  opened.set(serverId, { window, tools })
}
