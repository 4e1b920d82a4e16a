import { createHash } from 'node:crypto'
import { setImmediate } from 'node:timers/promises'
import { causeIn } from '@shared/diagnosis'
import type { ProbeRequest, ProbeResult } from '@shared/checks'
import type { LoadProgress } from '@shared/hub'
import type { Emit } from '@shared/ipc'
import type { CallProgress, CallRequest, CopyForm } from '@shared/ipc/connections'
import { prettyJson } from '@shared/json/format'
import { elements, type JsonText, member, stringAt } from '@shared/json/text'
import { parseJson, printJson } from '@shared/json/value'
import { isFailure } from '@shared/outcome'
import type { OutputLine, Presented } from '@shared/presented'
import { makeCall } from '../client/call'
import { asCommand, asCurl } from '../client/copy-call'
import { type LoadRun, runLoad } from '../client/load'
import { describeOutcome, outcomeOf, type RequestResult } from '../client/peer'
import { listServers, serverById } from '../config/servers'
import { requestText } from '../protocol/messages'
import { batched } from '../util/batched'
import type { Apps } from './apps'
import { OutputTail } from './call-output'
import type { Connections } from './connections'
import { redactorForTyped } from './file-secrets'
import { Jobs } from './jobs'
import type { LiveServer } from './live-server'
import { Viewer } from './viewer/viewer'

const MOST_COMPLETIONS = 100
const OUTPUT_MS = 200
/** While a call runs its lines are drawn again several times a second, which a flood must not make costly. */
const MOST_LIVE_LINES = 20

/** A call that runs again after a restart brings the schema that its tool had before. */
async function outputSchemaOf(server: LiveServer, request: CallRequest): Promise<JsonText | undefined> {
  if ('verbatim' in request) return undefined
  const mayBeStale = server.state.isRestart && request.method === 'tools/call'
  const tool = mayBeStale && (await server.toolNamed(stringAt(request.params, 'name')))
  return tool ? member(tool, 'outputSchema') : request.outputSchema
}

/** What is sent on the open connections: single calls, load runs and probes. */
export class LiveCalls {
  private readonly running = new Map<string, AbortController>()

  constructor(
    private readonly emit: Emit,
    private readonly jobs: Jobs,
    private readonly viewer: Viewer,
    private readonly connections: Connections,
    private readonly apps: Apps,
  ) {}

  async run(request: CallRequest): Promise<Presented | undefined> {
    const server = this.connections.connected(request.serverId)
    const { connection, listeners, state } = server
    const { running } = this
    const stop = new AbortController()
    const progress: CallProgress = { key: request.key }
    const tail = new OutputTail()
    const announce = batched(() => {
      if (running.get(request.key) === stop)
        this.emit('calls.progress', { ...progress, output: tail.last(MOST_LIVE_LINES) })
    })
    const update = (news: Partial<CallProgress>): void => {
      Object.assign(progress, news)
      announce()
    }
    const announceOutput = batched(announce, OUTPUT_MS)
    const listen = (line: () => OutputLine): void => {
      tail.add(line)
      announceOutput()
    }
    const options = {
      signal: stop.signal,
      onProgress: (params: string) => update({ progress: params }),
      onTask: (task: string) => update({ task }),
    }
    running.set(request.key, stop)
    listeners.add(listen)
    const send = ({ method, params }: { method: string; params?: JsonText }): Promise<RequestResult> => {
      const ended = makeCall(connection, method, params, options)
      if (method === 'tools/call') this.apps.takeCall(request.serverId, params, ended)
      return ended
    }
    const outcome = await ('verbatim' in request ? connection.sendVerbatim(request.verbatim, options) : send(request))
    if (running.get(request.key) === stop) running.delete(request.key)

    // Only now does listening end: stderr is another pipe, and may be read just after the answer.
    const presented = await (outcome && this.present(server, request, outcome).finally(() => listeners.delete(listen)))
    listeners.delete(listen)
    const asked = 'verbatim' in request ? request.verbatim : `${request.method} ${request.params}`
    const origin = { session: state.session, request: createHash('sha256').update(asked).digest('base64') }
    return presented && { ...presented, origin, output: tail.last() }
  }

  private async present(server: LiveServer, request: CallRequest, outcome: RequestResult): Promise<Presented> {
    if (outcome.status === 'failed') {
      // The server's banner has the rest of a lost connection's diagnosis.
      const message = outcome.reason === 'closed' ? causeIn(describeOutcome(outcome)) : describeOutcome(outcome)
      return { status: 'failed', isError: isFailure(outcomeOf(outcome)), message, blocks: [] }
    }
    // Reading a large answer and handing it on each take long, and other work may come between them.
    await setImmediate()
    const schema = await outputSchemaOf(server, request)
    const presented = await this.viewer.ask('present', [outcome.status, outcome.json, schema])
    const message = outcome.status === 'error' ? describeOutcome(outcome) : undefined
    return { ...presented, tookMs: outcome.tookMs, message }
  }

  cancel(key: string): void {
    this.running.get(key)?.abort()
  }

  async complete(serverId: string, params: JsonText): Promise<string[]> {
    const outcome = await this.connections.connected(serverId).connection.request('completion/complete', params)
    const values = outcome.status === 'result' ? elements(member(outcome.json, 'completion', 'values')) : []
    return values.slice(0, MOST_COMPLETIONS).flatMap((value) => stringAt(value) ?? [])
  }

  async copy(serverId: string, form: CopyForm, method: string, params: JsonText): Promise<string> {
    if (form === 'json') return prettyJson(requestText('1', method, params))
    const { replaceSecrets, variableFor } = await import('../redact/for-file')
    const variables = new Map<string, string>()
    const safe = replaceSecrets(parseJson(params), await redactorForTyped(), (secret, key, isNumber) => {
      return `\${env:${variableFor(secret, key, variables)}}${isNumber ? ':number' : ''}`
    })
    const shown = variables.size > 0 ? printJson(safe) : params
    const secrets = [...variables.keys()]
    return form === 'curl'
      ? asCurl(this.connections.connected(serverId).connection, method, shown, secrets)
      : asCommand(serverById(await listServers(), serverId), method, shown, secrets)
  }

  load(serverId: string, run: LoadRun): Promise<LoadProgress> {
    return this.jobs.run('load', ({ signal, onProgress }) =>
      runLoad(this.connections.connected(serverId).connection, run, signal, (progress) => {
        onProgress(progress.latencies.length / run.count)
        this.emit('load.progress', progress)
      }),
    )
  }

  /** All that the probes would do, in words. Nothing is sent. */
  async planProbes(serverId: string, request: ProbeRequest): Promise<string[]> {
    const { planProbes } = await import('../fuzz/probes')
    const { connection } = this.connections.connected(serverId)
    return planProbes({ connection, request }).flatMap(({ lines }) => lines)
  }

  probe(serverId: string, request: ProbeRequest): Promise<ProbeResult[]> {
    return this.jobs.run('probes', async ({ signal, onProgress }) => {
      const { planProbes, runProbes } = await import('../fuzz/probes')
      const probing = { connection: this.connections.connected(serverId).connection, request, signal }
      return runProbes(probing, planProbes(probing), onProgress)
    })
  }
}
