/** The apps that run in the window: those of live calls, and those of saved sessions. */
import { type AppLook, type AppSource, type AppState, appUriOf } from '@shared/apps'
import { UserError } from '@shared/errors'
import { type JsonText, stringAt } from '@shared/json/text'
import type { AppSetting, RunningApp } from '../apps/running-app'
import type { AppServer } from '../apps/requests'
import { makeCall } from '../client/call'
import { describeOutcome, isRpcError, type RequestResult } from '../client/peer'
import type { Breakpoints } from '../intercept/breakpoints'
import { errorReply, type Reply } from '../protocol/reply'
import type { Connections } from './connections'
import type { Front } from './front'
import { askedKey } from './viewer/recorded-app'
import type { Viewer } from './viewer/viewer'

type Origin = Pick<AppSetting, 'server' | 'record' | 'breakpoints' | 'gone'>

function replyOf(outcome: RequestResult): Reply {
  if (outcome.status === 'result') return { result: outcome.json }
  if (outcome.status === 'error' && isRpcError(outcome)) return { error: outcome.json }
  return errorReply(-32603, describeOutcome(outcome))
}

const endOf = (reply: Reply): Awaited<AppServer['ended']> =>
  'result' in reply ? reply : (stringAt(reply.error, 'message') ?? 'The call failed.')

export class Apps {
  private readonly running = new Map<string, RunningApp>()
  /** The latest call of each tool that has an app is kept by its server and its name. */
  private readonly latestCalls = new Map<string, Pick<AppServer, 'params' | 'ended'>>()

  constructor(
    private readonly front: Front,
    private readonly connections: Connections,
    private readonly viewer: Viewer,
    private readonly breakpoints: Breakpoints,
  ) {}

  /** This is called for each tool call that the user makes. */
  takeCall(serverId: string, params: JsonText | undefined, outcome: Promise<RequestResult>): void {
    const name = stringAt(params, 'name')
    const tools = this.connections.live.get(serverId)?.lists.get('tools')?.items
    const key = JSON.stringify([serverId, name])
    // Just after a restart, the list may still be on its way.
    if (this.latestCalls.has(key) || appUriOf(tools?.find(({ id }) => id === name)?.json) !== undefined)
      this.latestCalls.set(key, { params, ended: outcome.then(replyOf).then(endOf) })
  }

  async open(source: AppSource, look: AppLook): Promise<{ state: AppState; url: string; partition: string }> {
    const { apps, browse, emit } = this.front
    if (!apps) throw new UserError('Apps run only in the window.')
    const origin = await ('serverId' in source
      ? this.live(source.serverId, source.tool)
      : this.recorded(source.session, source.step))
    const { RunningApp } = await import('../apps/running-app')
    const onState = (state: AppState): void => {
      if (state.phase === 'stopped') this.running.delete(state.id)
      emit('apps.changed', state)
    }
    const { app, ...place } = await RunningApp.open({ ...origin, frames: apps, save: apps.save, browse, onState }, look)
    this.running.set(app.state.id, app)
    return { state: app.state, ...place }
  }

  get(id: string): RunningApp | undefined {
    return this.running.get(id)
  }

  private async live(serverId: string, name: string): Promise<Origin> {
    const live = this.connections.connected(serverId)
    const { connection } = live
    const tool = await live.toolNamed(name)
    const call = this.latestCalls.get(JSON.stringify([serverId, name]))
    if (!tool) throw new UserError(`The server does not list ${name} any more.`)
    if (!call) throw new UserError(`Run ${name} again. Its app shows a call.`)
    return {
      gone: connection.ended,
      record: (event) => connection.session.event(event),
      breakpoints: { source: this.breakpoints, target: { id: serverId, name: connection.server.name } },
      server: {
        ...call,
        tool,
        toolNamed: (other) => live.toolNamed(other),
        listed: (uri) => live.lists.get('resources')?.items.find(({ id }) => id === uri)?.json,
        request: async (method, params, signal) => replyOf(await makeCall(connection, method, params, { signal })),
      },
    }
  }

  private async recorded(path: string, step: number): Promise<Origin> {
    const { tool, tools, listed, params, answer } = await this.viewer.ask('recordedApp', [path, step])
    const asked = new Map<string, number>()
    return {
      server: {
        tool,
        params,
        ended: Promise.resolve(endOf(answer)),
        toolNamed: async (name) => tools.get(name),
        listed: () => listed,
        request: (method, given) => {
          const key = askedKey(method, given)
          const count = asked.get(key) ?? 0
          asked.set(key, count + 1)
          return this.viewer.ask('recordedAnswer', [path, step, method, given, count])
        },
      },
    }
  }
}
