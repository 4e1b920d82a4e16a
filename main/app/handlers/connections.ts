import { setImmediate as breathe } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { UserError } from '@shared/errors'
import type { CallProgress, CallRequest } from '@shared/ipc/connections'
import { prettyJson } from '@shared/json/format'
import { elements, member, objectText, quote, stringAt } from '@shared/json/text'
import { LIST_NAMES } from '@shared/lists'
import { LOG_LEVELS } from '@shared/meta'
import type { Presented } from '@shared/presented'
import type { SavedServer } from '@shared/server'
import { callToEnd } from '../../client/call'
import type { Connection } from '../../client/connection'
import { asCommand, asCurl } from '../../client/copy-call'
import { describeOutcome } from '../../client/peer'
import { listServers, serverById } from '../../config/servers'
import { readSettings } from '../../config/settings'
import { ToolIndex } from '../../hub/tool-index'
import { watchFiles } from '../file-watch'
import { batched, emit, handle } from '../ipc'
import { LiveServer, type Opening } from '../live-server'
import { answerPrompt, waitingPrompts } from '../prompts'
import { read } from '../reader'
import { switchboard } from '../switchboard'

const live = new Map<string, LiveServer>()
const watches = new Map<string, () => void>()
const running = new Map<string, AbortController>()
/** Those that are on their way out, so that quitting can wait for them. */
const closing = new Set<Promise<void>>()

export function connected(serverId: string): LiveServer {
  const found = live.get(serverId)
  if (!found?.connection.isOpen) throw new UserError('The server is not connected.')
  return found
}

const index = new ToolIndex()
const openOnes = (): LiveServer[] => [...live.values()].filter(({ connection }) => connection.isOpen)

export const connectedTools = (): ToolIndex =>
  index.update(openOnes().map(({ connection, tools }) => [connection.server.name, tools]))

export const connectionNamed = (name: string): Connection | undefined =>
  openOnes().find(({ connection }) => connection.server.name === name)?.connection

function retire(server: LiveServer | undefined, isReplaced: boolean): Promise<void> {
  const closed: Promise<void> = Promise.resolve(server?.close(isReplaced)).finally(() => closing.delete(closed))
  closing.add(closed)
  return closed
}

async function openConnection(serverId: string, opening?: Opening): Promise<void> {
  const { timeoutSeconds } = await readSettings()
  const server = { timeoutSeconds, ...serverById(await listServers(), serverId) }
  const earlier = live.get(serverId)
  const next = new LiveServer(server, opening)
  live.set(serverId, next)
  watches.get(serverId)?.()
  if (server.transport === 'stdio') {
    // It outlives a crash: the next save is how a crash gets mended.
    watches.set(
      serverId,
      watchFiles(
        server,
        (path) => void openConnection(serverId, { restartedBy: path }).catch(console.error),
        (problem) => next.state.warnings.push(problem),
      ),
    )
  }
  emit('connections.changed', next.state)
  // The old process may hold a port or a lock that the new one needs.
  await retire(earlier, true)
  if (live.get(serverId) === next) await next.open()
}

export function closeConnection(serverId: string): Promise<void> {
  watches.get(serverId)?.()
  return retire(live.get(serverId), false)
}

export const closeConnections = (): Promise<unknown> =>
  Promise.all([...closing, ...[...live.keys()].map(closeConnection)])

export const isRecording = (path: string): boolean =>
  switchboard.state.live.includes(path) ||
  [...live.values()].some(({ state, connection }) => state.session === path && !connection.ended.aborted)

/** Roots and health checks take effect at once. Other settings do at the next connection. */
export function serverWasSaved({ id, roots, checksHealth = false }: SavedServer): void {
  const server = live.get(id)
  const { connection } = server ?? {}
  if (connection?.isOpen && checksHealth !== (server?.state.health !== undefined))
    void server?.watchHealth(checksHealth)
  if (!connection?.isOpen || isDeepStrictEqual(roots, connection.roots)) return
  connection.roots = roots
  if (!connection.isModern) void connection.notify('notifications/roots/list_changed')
}

async function run(request: CallRequest): Promise<Presented | undefined> {
  const { connection } = connected(request.serverId)
  const stop = new AbortController()
  const progress: CallProgress = { key: request.key }
  const announce = batched(() => running.get(request.key) === stop && emit('calls.progress', progress))
  const options = {
    signal: stop.signal,
    onProgress: (params: string) => ((progress.progress = params), announce()),
    onTask: (task: string) => ((progress.task = task), announce()),
  }
  running.set(request.key, stop)
  const outcome = await ('verbatim' in request
    ? connection.sendVerbatim(request.verbatim, options)
    : callToEnd(connection, request.method, request.params, options))
  if (running.get(request.key) === stop) running.delete(request.key)

  if (!outcome) return undefined
  if (outcome.status === 'failed')
    return { status: 'failed', isError: outcome.reason !== 'cancelled', message: outcome.message, blocks: [] }
  // Reading a large answer and handing it on each take long, and other work may come between them.
  await breathe()
  const presented = await read(
    'present',
    outcome.status,
    outcome.json,
    'verbatim' in request ? undefined : request.outputSchema,
  )
  return {
    ...presented,
    tookMs: outcome.tookMs,
    message: outcome.status === 'error' ? describeOutcome(outcome) : undefined,
  }
}

const text = z.string()
const callRequest = z.union([
  z.object({ serverId: text, key: text, verbatim: text }),
  z.object({ serverId: text, key: text, method: text, params: text.optional(), outputSchema: text.optional() }),
])
const promptAnswer = z
  .union([
    z.object({ result: text }),
    z.object({ error: text }),
    z.object({ values: z.record(text, text), remember: z.boolean() }),
  ])
  .optional()

export function serveConnections(): void {
  handle('connections.list', [], () => ({
    states: [...live.values()].map(({ state }) => state),
    lists: [...live.values()].flatMap(({ lists }) => [...lists.values()]),
    prompts: waitingPrompts(),
  }))
  handle('connections.open', [text], (id) => openConnection(id))
  handle('connections.close', [text], closeConnection)
  handle('connections.signIn', [text], (id) =>
    live.get(id)?.connection.isOpen ? connected(id).signIn() : openConnection(id, { maySignIn: true }),
  )
  handle('connections.cancelSignIn', [text], (id) => live.get(id)?.cancelSignIn())
  handle('connections.signOut', [text], (id) => live.get(id)?.connection.authorizer?.signOut())
  handle('connections.refresh', [text, z.enum(LIST_NAMES)], (id, name) => connected(id).refresh(name))
  handle('connections.logLevel', [text, z.enum(LOG_LEVELS)], (id, level) => connected(id).setLogLevel(level))
  handle('connections.subscribe', [text, text, z.boolean()], (id, uri, isOn) => connected(id).subscribe(uri, isOn))
  handle('connections.complete', [text, text], async (id, params) => {
    const outcome = await connected(id).connection.request('completion/complete', params)
    return outcome.status === 'result'
      ? elements(member(outcome.json, 'completion', 'values'))
          .slice(0, 100)
          .flatMap((value) => stringAt(value) ?? [])
      : []
  })
  handle('connections.draft', [text, text, text.optional()], (id, method, params) =>
    connected(id).connection.draft(method, params),
  )
  handle(
    'connections.copy',
    [text, z.enum(['wirescope', 'curl', 'json']), text, text],
    async (id, form, method, params) => {
      if (form === 'json')
        return prettyJson(objectText({ jsonrpc: quote('2.0'), id: '1', method: quote(method), params }))
      return form === 'curl'
        ? asCurl(connected(id).connection, method, params)
        : asCommand(serverById(await listServers(), id), method, params)
    },
  )
  handle('calls.run', [callRequest], run)
  handle('calls.cancel', [text], (key) => running.get(key)?.abort())
  handle('prompts.answer', [z.int(), promptAnswer], answerPrompt)
}
