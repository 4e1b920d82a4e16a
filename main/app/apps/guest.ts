/** One app in its webview. This serves its page, blocks what it may not do, and reports what it does. */
import { randomUUID } from 'node:crypto'
import { EventEmitter, once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { app, type Session, type WebContents } from 'electron'
import type { AppNote, AppPage } from '@shared/apps'
import { truncate } from '@shared/content'
import type { AppCommand, AppSignal } from '../../apps/frames'
import { APP_SCHEME } from '../window'
import { noteOfConsole, refused } from './console'
import { noteOfReport, policyOf, REPORT_URL } from './policy'
import { watchProcesses } from './processes'
import { wrapperPage, wrapperPolicy } from './wrapper'

const MOST_NOTES_A_SECOND = 200
const TOO_MANY_NOTES: AppNote = {
  kind: 'console',
  message: `Past ${MOST_NOTES_A_SECOND} lines a second, the rest are left out.`,
}
const LONGEST_NOTE = 20_000
/** Nothing listens at this proxy, so it also stops what no CSP covers, such as WebRTC. */
const NO_NETWORK = { proxyRules: '127.0.0.1:1', proxyBypassRules: '<-loopback>' }

const html = (text: string, policy: string): Response =>
  new Response(text, {
    headers: {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': policy,
      'x-dns-prefetch-control': 'off',
    },
  })

export class Guest {
  readonly id = randomUUID().slice(0, 8)
  readonly url = `${APP_SCHEME}://around-${this.id}/`
  /** An id may be all digits, and such a host would be read as an IP address. */
  private readonly origin = `${APP_SCHEME}://app-${this.id}`
  private readonly policy: string
  private contents: WebContents | undefined
  private readonly signals: AppSignal[] = []
  private readonly events = new EventEmitter()
  private isPolling = false
  private notes = { since: 0, count: 0 }
  private readonly permissionRequests: Array<(isAllowed: boolean) => void> = []
  private readonly closing = new AbortController()
  hasDevTools = false

  constructor(
    private readonly session: Session,
    private readonly page: AppPage,
    /** DevTools open at once if they were open on the app before this one. */
    private readonly opensDevTools: boolean,
  ) {
    this.policy = policyOf(page.csp)
  }

  async prepare(): Promise<void> {
    const { session, page, origin, url } = this
    const isOffline = Object.values(page.csp).flat().length === 0
    session.setSpellCheckerLanguages([])
    session.protocol.handle(APP_SCHEME, (request) => {
      if (request.url === url) return html(wrapperPage(origin, page.allow), wrapperPolicy(origin))
      if (request.url === `${origin}/`) return html(page.html, this.policy)
      this.note({ kind: 'blocked', message: `${request.url.slice(origin.length)} is not there: an app is one page.` })
      return new Response(null, { status: 404 })
    })
    session.webRequest.onBeforeRequest(({ url: wanted, uploadData }, answer) => {
      if (wanted === REPORT_URL) this.note(noteOfReport(uploadData?.[0]?.bytes.toString() ?? ''))
      const isOwn = /^(?:data|blob|devtools):/.test(wanted) || wanted.startsWith(`${APP_SCHEME}:`)
      answer({ cancel: !isOwn && (isOffline || wanted === REPORT_URL || !/^(?:http|ws)s?:/.test(wanted)) })
    })
    const granted = new Set<string>()
    session.setPermissionCheckHandler((_contents, permission) => granted.has(permission))
    session.setPermissionRequestHandler((_contents, permission, answer, details) => {
      const words = ('mediaTypes' in details && details.mediaTypes?.join(' and ')) || permission
      const isDeclarable = ['media', 'geolocation', 'clipboard-sanitized-write'].includes(permission)
      if (!isDeclarable) this.note({ kind: 'blocked', message: `The permission "${permission}" was refused.` })
      if (!isDeclarable || granted.has(permission)) return answer(isDeclarable)
      this.put({ permission: words, request: this.permissionRequests.length })
      this.permissionRequests.push((isAllowed) => {
        if (isAllowed && permission !== 'media') granted.add(permission)
        answer(isAllowed)
      })
    })
    app.on('web-contents-created', this.adopt)
    await session.setProxy(isOffline ? NO_NETWORK : { mode: 'system' })
  }

  async take(): Promise<AppSignal[]> {
    void this.poll()
    if (this.signals.length === 0) await once(this.events, 'wake', { signal: this.closing.signal }).catch(() => {})
    return this.signals.splice(0)
  }

  give(command: AppCommand): void {
    if ('message' in command) void this.run(`give(${JSON.stringify(command.message)})`)
    else if ('layout' in command) void this.run(`layOut(${JSON.stringify(command.layout)})`)
    else if ('request' in command) this.permissionRequests[command.request]?.(command.isAllowed)
    else this.contents?.openDevTools({ mode: 'detach' })
  }

  async close(): Promise<void> {
    const { session, contents } = this
    this.closing.abort()
    app.off('web-contents-created', this.adopt)
    if (contents?.isDestroyed() === false) contents.close()
    session.protocol.unhandle(APP_SCHEME)
    session.webRequest.onBeforeRequest((_details, answer) => answer({ cancel: true }))
    await Promise.all([session.clearData(), session.closeAllConnections()])
  }

  private readonly adopt = (_event: unknown, contents: WebContents): void => {
    if (contents.session !== this.session || contents.getType() !== 'webview' || this.contents) return
    contents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp')
    contents.setWindowOpenHandler(({ url }) => {
      this.note(refused(`A new window for ${url}`))
      return { action: 'deny' }
    })
    contents.on('will-frame-navigate', (event) => {
      // Where a frame within the app may go is for the app's CSP to say.
      if (event.frame?.parent?.parent || (!event.isMainFrame && event.url === `${this.origin}/`)) return
      event.preventDefault()
      this.note(refused(`Navigation to ${event.url}`))
    })
    contents.on('console-message', (line) => {
      const note = noteOfConsole(line, this.origin, this.policy)
      if (note) this.note(note)
    })
    contents.once('dom-ready', () => {
      this.contents = contents
      this.closing.signal.onabort = watchProcesses(contents, (signal) => this.put(signal))
      if (this.opensDevTools) contents.openDevTools({ mode: 'detach', activate: false })
      void this.poll()
    })
    contents.on('devtools-opened', () => (this.hasDevTools = true))
    contents.on('devtools-closed', async () => {
      // DevTools also close with the view, and then the next app is to have them again.
      await sleep(100)
      if (!this.closing.signal.aborted && !contents.isDestroyed()) this.hasDevTools = false
    })
    contents.once('destroyed', () => this.put({ ended: 'The app’s view was closed.' }))
  }

  private async poll(): Promise<void> {
    if (this.isPolling || !this.contents || this.signals.length > 0) return
    this.isPolling = true
    const signals = await this.run('take()')
    if (!Array.isArray(signals)) return
    this.isPolling = false
    for (const signal of signals) this.put(signal as AppSignal)
  }

  private async run(code: string): Promise<unknown> {
    try {
      return await this.contents?.mainFrame.executeJavaScript(code)
    } catch {
      // The view is gone, and its "destroyed" event reports that.
      return undefined
    }
  }

  private note(note: AppNote): void {
    if (performance.now() - this.notes.since > 1000) this.notes = { since: performance.now(), count: 0 }
    const excess = ++this.notes.count - MOST_NOTES_A_SECOND
    if (excess <= 0) this.put({ note: { ...note, message: truncate(note.message, LONGEST_NOTE) } })
    if (excess === 1) this.put({ note: TOO_MANY_NOTES })
  }

  private put(signal: AppSignal): void {
    this.signals.push(signal)
    this.events.emit('wake')
  }
}
