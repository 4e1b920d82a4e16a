/** One run of an app, from the reading of its page to its teardown. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { CallToolResult, Implementation } from '@modelcontextprotocol/client'
import { AppBridge, buildAllowAttribute, type McpUiResourceMeta } from '@modelcontextprotocol/ext-apps/app-bridge'
import {
  APP_MIME_TYPE,
  type AppLook,
  type AppNote,
  type AppState,
  appUriOf,
  DISPLAY_MODES,
  type DisplayMode,
} from '@shared/apps'
import { messageOf, UserError } from '@shared/errors'
import type { SessionEvent } from '@shared/frame'
import { isObjectText, member, objectText, quote, stringAt } from '@shared/json/text'
import { REDACTED } from '@shared/secrets'
import { type AppResource, appResourceIn } from '../protocol/app-resource'
import { CLIENT_INFO } from '../protocol/era'
import { batched } from '../util/batched'
import { Asks, shownToModel } from './asks'
import { hostContextOf, MOST_INLINE_HEIGHT, PHONE_WIDTH } from './context'
import type { AppFrames, AppSignal } from './frames'
import { type AppLink, appLink, type LinkSetting } from './link'
import { answerRequests, type AppServer, type UserActions } from './requests'

const WAS_REDACTED = 'An export took what looked like secrets out of this page, so it may not run as it did.'
const HANDSHAKE_MS = 5000
const TEARDOWN_MS = 1000
const MOST_NOTES = 100
const PARTIAL_INPUT = { pieces: 6, everyMs: 150 }
const CONTENT = { text: {}, image: {}, audio: {}, resource: {}, resourceLink: {}, structuredContent: {} }

export interface AppSetting extends UserActions, Pick<LinkSetting, 'breakpoints'> {
  server: AppServer
  frames: AppFrames
  /** Nothing is recorded when a session is played back. */
  record?(event: SessionEvent): void
  /** Aborts when its server's connection ends. */
  gone?: AbortSignal
  onState(state: AppState): void
}

async function readPage({ tool, request, listed }: AppServer): Promise<AppResource & { uri: string; html: string }> {
  const uri = appUriOf(tool) ?? ''
  if (!uri.startsWith('ui://'))
    throw new UserError(`An app’s address must begin with ui://, and the tool names ${quote(uri)}.`)
  const reply = await request('resources/read', objectText({ uri: quote(uri) }))
  if ('error' in reply) throw new UserError(`${uri} could not be read: ${stringAt(reply.error, 'message')}`)
  const { html, ...resource } = appResourceIn(reply.result, uri, listed(uri))
  if (html === undefined) throw new UserError(`${uri} has no text and no blob.`)
  if (!resource.hasRightType)
    throw new UserError(`${uri} has the MIME type ${resource.mimeType ?? '(none)'}. Hosts run only ${APP_MIME_TYPE}.`)
  return { ...resource, uri, html }
}

export class RunningApp {
  readonly state: AppState
  private readonly ending = new AbortController()
  readonly asks = new Asks(this.ending.signal, (asks) => this.update({ asks }))
  private readonly bridge: AppBridge
  private readonly link: AppLink
  private readonly announce = batched(() => this.setting.onState(this.state))
  private room: { width: number; height: number } | undefined
  private wantedHeight: number | undefined
  private isInitialized = false
  private closing: Promise<void> | undefined

  static async open(setting: AppSetting, look: AppLook): Promise<{ app: RunningApp; url: string; partition: string }> {
    const page = await readPage(setting.server)
    const ui = JSON.parse(isObjectText(page.meta) ? page.meta : '{}') as McpUiResourceMeta
    const allow = buildAllowAttribute(ui.permissions)
    const { id, ...place } = await setting.frames.open({ html: page.html, csp: page.csp, allow })
    const app = new RunningApp(id, setting, look, page, ui)
    app.note({ kind: 'started', message: page.uri })
    if (!setting.record && REDACTED.test(page.html)) app.update({ warning: WAS_REDACTED })
    for (const entry of page.refused)
      app.note({ kind: 'blocked', message: `${entry} is not an origin, and was left out of the CSP.` })
    await app.bridge.connect(app.link)
    setting.gone?.addEventListener('abort', () => app.close(), { signal: app.ending.signal })
    app.listen().catch((error: unknown) => app.close(messageOf(error)))
    return { app, ...place }
  }

  private constructor(
    id: string,
    private readonly setting: AppSetting,
    private look: AppLook,
    { csp }: AppResource,
    private readonly ui: McpUiResourceMeta,
  ) {
    const { server, frames, record, breakpoints } = setting
    const model = { messages: [] }
    this.state = { id, phase: 'loading', mode: 'inline', modes: [...DISPLAY_MODES], asks: [], model, notes: [], csp }
    const note = (given: AppNote): void => this.note(given)
    this.link = appLink({
      breakpoints,
      note,
      record: (from, text, edited) => record?.({ event: 'app', app: id, from, text, edited: edited || undefined }),
      give: (message) => frames.give(id, { message }),
      cut: () => this.close('A breakpoint cut it off.'),
    })
    const capabilities = { openLinks: {}, downloadFile: {}, serverTools: {}, serverResources: {}, logging: {} }
    this.bridge = new AppBridge(
      null,
      JSON.parse(CLIENT_INFO) as Implementation,
      { ...capabilities, message: CONTENT, updateModelContext: CONTENT, sandbox: { csp, permissions: ui.permissions } },
      { hostContext: hostContextOf(server.tool, look, 'inline', undefined) },
    )
    const { bridge } = this
    answerRequests(bridge, { ...setting, asks: this.asks, model, note, onChange: this.announce })
    bridge.oninitialized = () => this.showCall().catch(() => {})
    bridge.onsizechange = ({ height }) => {
      this.wantedHeight = height ?? this.wantedHeight
      this.layOut()
    }
    bridge.onrequestdisplaymode = async ({ mode }) => {
      this.setMode(mode)
      return { mode: this.state.mode }
    }
    bridge.onrequestteardown = () => this.close('The app asked to be closed.')
    void server.ended.then((end) => {
      this.state.model.result = typeof end === 'string' ? end : shownToModel(end.result)
      this.announce()
    })
  }

  setLook(look: AppLook): void {
    this.look = look
    this.layOut()
  }

  setMode(mode: DisplayMode): void {
    if (this.state.modes.includes(mode)) this.update({ mode })
    this.layOut()
  }

  close(problem?: string): Promise<void> {
    this.closing ??= this.tearDown(problem)
    return this.closing
  }

  private async tearDown(problem: string | undefined): Promise<void> {
    this.ending.abort()
    if (this.state.phase === 'running') await this.bridge.teardownResource({}, { timeout: TEARDOWN_MS }).catch(() => {})
    await this.bridge.close()
    this.note({ kind: 'stopped', message: problem ?? 'The app was closed.' })
    this.update({ phase: 'stopped', problem, mode: 'inline' })
    await this.setting.frames.close(this.state.id)
  }

  private async listen(): Promise<void> {
    while (this.state.phase !== 'stopped')
      for (const signal of await this.setting.frames.take(this.state.id)) this.take(signal)
  }

  private take(signal: AppSignal): void {
    if (this.state.phase === 'stopped') return
    if ('message' in signal) this.link.receive(signal.message)
    else if ('note' in signal) this.note(signal.note)
    else if ('room' in signal) {
      this.room = signal.room
      this.layOut()
    } else if ('isLoaded' in signal) setTimeout(() => this.warnOfMissingHandshake(), HANDSHAKE_MS).unref()
    else if ('isBusy' in signal) {
      if (signal.isBusy)
        this.note({ kind: 'error', message: 'The app does not respond. It may be in an endless loop.' })
      const usualPhase = this.isInitialized ? 'running' : 'loading'
      this.update({ phase: signal.isBusy ? 'busy' : usualPhase })
    } else if ('ended' in signal) {
      this.update({ phase: 'stopped' })
      void this.close(signal.ended)
    } else
      void this.asks
        .put('permission', signal.permission)
        .then((isAllowed) => this.setting.frames.give(this.state.id, { request: signal.request, isAllowed }))
  }

  private warnOfMissingHandshake(): void {
    if (this.isInitialized || this.closing || this.setting.breakpoints?.source.list.some(({ isOn }) => isOn)) return
    const missing = this.bridge.getAppVersion() ? 'ui/notifications/initialized' : 'ui/initialize'
    const message = `The app has not sent ${missing} within ${HANDSHAKE_MS / 1000} s, so it gets no input and no result.`
    this.note({ kind: 'silent', message })
    this.update({ problem: message })
  }

  private async showCall(): Promise<void> {
    const { bridge, setting } = this
    this.isInitialized = true
    const declared = bridge.getAppCapabilities()?.availableDisplayModes
    const modes = DISPLAY_MODES.filter((mode) => mode === 'inline' || (declared?.includes(mode) ?? true))
    this.update({ phase: 'running', problem: undefined, modes })
    this.layOut()
    const text = member(setting.server.params, 'arguments') ?? '{}'
    for (let piece = 1; this.look.streamsInput && piece < PARTIAL_INPUT.pieces; piece++) {
      const { parsePartialJson } = await import('ai')
      const { value } = await parsePartialJson(text.slice(0, Math.ceil((text.length * piece) / PARTIAL_INPUT.pieces)))
      await bridge.sendToolInputPartial({ arguments: value as Record<string, unknown> })
      await sleep(PARTIAL_INPUT.everyMs)
    }
    await bridge.sendToolInput({ arguments: JSON.parse(text) as Record<string, unknown> })
    const end = await setting.server.ended
    await (typeof end === 'string'
      ? bridge.sendToolCancelled({ reason: end })
      : bridge.sendToolResult(JSON.parse(end.result) as CallToolResult))
  }

  private layOut(): void {
    const { look, state, setting } = this
    if (this.closing) return
    const isInline = state.mode === 'inline'
    const height = isInline && this.wantedHeight ? Math.min(this.wantedHeight, MOST_INLINE_HEIGHT) : undefined
    const width = look.device === 'phone' ? PHONE_WIDTH : undefined
    const hasBorder = isInline && (this.ui.prefersBorder === true || width !== undefined)
    void setting.frames.give(state.id, { layout: { theme: look.theme, width, height, hasBorder } })
    // An app may be told nothing before its handshake is over.
    if (this.isInitialized) this.bridge.setHostContext(hostContextOf(setting.server.tool, look, state.mode, this.room))
  }

  private note(note: AppNote): void {
    this.setting.record?.({ event: 'app-note', app: this.state.id, ...note })
    this.update({ notes: [...this.state.notes, { ...note, message: note.message.slice(0, 2000) }].slice(-MOST_NOTES) })
  }

  private update(changes: Partial<AppState>): void {
    Object.assign(this.state, changes)
    this.announce()
  }
}
