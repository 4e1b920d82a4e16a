/** Answers an app's requests: those for its server, and those for the user. */
import { type EmbeddedResource, ProtocolError, type ResourceLink } from '@modelcontextprotocol/client'
import type { AppBridge } from '@modelcontextprotocol/ext-apps/app-bridge'
import { type AppNote, type AppState, isVisibleTo } from '@shared/apps'
import { type JsonText, member, numberAt, stringAt } from '@shared/json/text'
import { isWebUrl } from '@shared/url'
import type { Reply } from '../protocol/reply'
import { type Asks, downloadInWords, fileOf, shownToModel } from './asks'

const MOST_MESSAGES = 50

/** The call that an app shows, and the server behind it: a live one, or a recording. */
export interface AppServer {
  tool: JsonText
  params: JsonText | undefined
  /** A string says why the call gave no result. */
  ended: Promise<{ result: JsonText } | string>
  toolNamed(name: string): Promise<JsonText | undefined>
  /** The entry of `resources/list` for this address. */
  listed(uri: string): JsonText | undefined
  request(method: string, params: JsonText | undefined, signal?: AbortSignal): Promise<Reply>
}

export interface UserActions {
  browse(url: string): Promise<void>
  /** Resolves with whether the user chose a place. */
  save(name: string, bytes: Uint8Array): Promise<boolean>
}

interface RequestSetting extends UserActions {
  server: AppServer
  asks: Asks
  model: AppState['model']
  note(note: AppNote): void
  onChange(): void
}

export function answerRequests(bridge: AppBridge, setting: RequestSetting): void {
  const { server, asks, model, note, onChange, browse, save } = setting

  async function forward<Result>(method: string, params: unknown, signal: AbortSignal): Promise<Result> {
    const reply = await server.request(method, JSON.stringify(params) as string | undefined, signal)
    if ('result' in reply) return JSON.parse(reply.result) as Result
    const data = member(reply.error, 'data')
    const code = numberAt(reply.error, 'code') ?? -32603
    throw new ProtocolError(code, stringAt(reply.error, 'message') ?? '', data && JSON.parse(data))
  }

  async function download(item: EmbeddedResource | ResourceLink, signal: AbortSignal): Promise<boolean> {
    if (item.type === 'resource_link' && isWebUrl(item.uri)) {
      await browse(item.uri)
      return true
    }
    type Read = { contents: Array<EmbeddedResource['resource']> }
    const resource =
      item.type === 'resource'
        ? item.resource
        : (await forward<Read>('resources/read', { uri: item.uri }, signal)).contents[0]
    const file = resource && fileOf(resource)
    return file !== undefined && save(file.name, file.bytes)
  }

  bridge.oncalltool = async (params, { mcpReq }) => {
    const tool = await server.toolNamed(params.name)
    if (tool && isVisibleTo('app', tool)) return forward('tools/call', params, mcpReq.signal)
    const cause = tool ? 'its _meta.ui.visibility does not have "app"' : 'the server does not list it'
    const message = `The app may not call ${params.name}: ${cause}.`
    note({ kind: 'refused', message })
    throw new ProtocolError(-32602, message)
  }
  bridge.onreadresource = (params, { mcpReq }) => forward('resources/read', params, mcpReq.signal)
  bridge.onlistresources = (params, { mcpReq }) => forward('resources/list', params, mcpReq.signal)
  bridge.onlistresourcetemplates = (params, { mcpReq }) => forward('resources/templates/list', params, mcpReq.signal)

  bridge.onmessage = async ({ content }) => {
    const text = shownToModel(JSON.stringify({ content }))
    if (!(await asks.put('message', text))) return { isError: true }
    model.messages = [...model.messages, text].slice(-MOST_MESSAGES)
    onChange()
    return {}
  }
  bridge.onupdatemodelcontext = async ({ content, structuredContent }) => {
    const text = shownToModel(JSON.stringify({ content }), structuredContent)
    if (!(await asks.put('context', text))) throw new ProtocolError(-32000, 'Context update denied')
    model.context = text
    onChange()
    return {}
  }
  bridge.onopenlink = async ({ url }) => {
    if (!isWebUrl(url)) note({ kind: 'blocked', message: `The link ${url} was not opened: only http and https are.` })
    if (!isWebUrl(url) || !(await asks.put('link', new URL(url).href))) return { isError: true }
    await browse(new URL(url).href)
    return {}
  }
  bridge.ondownloadfile = async ({ contents }, { mcpReq }) => {
    if (!(await asks.put('download', contents.map(downloadInWords).join('\n')))) return { isError: true }
    for (const item of contents) if (!(await download(item, mcpReq.signal))) return { isError: true }
    return {}
  }
}
