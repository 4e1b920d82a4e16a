import { once } from 'node:events'
import { resolve } from 'node:path'
import { UserError } from '@shared/errors'
import type { Server } from '@shared/server'
import type { Resolved } from '../config/variables'
import type { ClientLink, Service } from '../server/service'
import { serveOnStdio } from '../server/stdio'
import type { Listener } from '../transport/loopback'
import type { Loss } from '../transport/transport'
import { secretsOf } from '../secrets/mask'
import { filesOfRecording } from '../session/earlier'
import { startSession } from '../session/start'
import type { SessionWriter } from '../session/writer'
import { AppLink } from '../tap/app-link'
import { untilHostDies } from '../tap/host'
import { tapStdio } from '../tap/stdio-tap'
import type { TapSetting } from '../tap/tap-session'
import { type OtlpOptions, sendingSpans } from './otlp'
import { EXIT, interruption, say } from './output'
import { askerOf, sessionFor, targetOf, type TargetOptions } from './target'

interface Options extends TargetOptions, OtlpOptions {
  port?: number
  name?: string
  host?: string
  watch?: string[]
}

const tell = (message: string): void => say(`wirescope: ${message}`)

async function resolved(options: Options): Promise<Resolved & { given: Server }> {
  const target = await targetOf(options)
  const given = { ...target, name: options.name ?? target.name }
  // The host has filled in its own variables, so a command's words go on as they are.
  if (options.serverCommand) return { given, server: given, secrets: [] }
  return { given, ...(await (await import('../config/variables')).resolveServer(given, askerOf(options, false))) }
}

async function settingOf(options: Options): Promise<TapSetting> {
  const { given, server, secrets } = await resolved(options)
  if (options.watch && server.transport !== 'stdio')
    throw new UserError('--watch restarts a server that is a command. One at a URL is not ours to restart.')

  let hasWarned = false
  const warn = (trouble: string | undefined): void => {
    if (trouble && !hasWarned) tell(`${trouble} Forwarding goes on.`)
    hasWarned ||= trouble !== undefined
  }
  const details = { kind: 'tap', host: options.host, onTrouble: warn }
  let { record } = options
  const openSession = (): SessionWriter => {
    let session: SessionWriter
    try {
      session = sessionFor(given, { record }, details)
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      warn(error.message)
      session = startSession(given, details)
    }
    // Further sessions of a tap with a port go to the data folder.
    record = undefined
    session.masker.learn([...secretsOf(server), ...secrets])
    return session
  }
  const app = new AppLink()
  await app.start()
  return { server, host: options.host, app, openSession }
}

async function listenUntilStopped({ name }: Server, listener: Listener): Promise<void> {
  say(`Tapping ${name}. Point the host at ${listener.url}`)
  await once(interruption(), 'abort')
  await listener.close()
}

/** Serves the host on this process's stdio, or any number of hosts on a port. */
async function serve(
  server: Server,
  port: number | undefined,
  makeService: (link: ClientLink) => Service,
): Promise<void> {
  if (port === undefined) return serveOnStdio(makeService, untilHostDies(interruption()))
  const { serveOnHttp } = await import('../server/http')
  await listenUntilStopped(server, await serveOnHttp(port, { makeService }))
}

export const tap = (options: Options): Promise<number> => sendingSpans(options, () => forward(options))

/** Each kind of tap is loaded on demand, since a host waits for the tap to start. */
async function forward(options: Options): Promise<number> {
  const setting = await settingOf(options)
  const { server } = setting
  const { port, watch } = options
  let code: number = EXIT.fine
  if (watch) {
    const { HotReload } = await import('../tap/hot-reload')
    const { ServerWatch } = await import('../config/server-watch')
    const hosts = new Set<{ restart(path: string): void }>()
    const files = new ServerWatch({
      ignored: options.record === undefined ? [] : filesOfRecording(resolve(options.record)),
      onProblem: tell,
      onChange: (path) => hosts.forEach((host) => host.restart(path)),
    })
    const watched = { ...server, watch }
    for (const warning of files.follow(watched)) tell(warning)
    const reloading = { hosts, resolve: () => resolved(options), say: tell }
    await serve(server, port, (link) => new HotReload(setting, link, reloading)).finally(() => files.close())
  } else if (port === undefined && server.transport === 'stdio') {
    code = await tapStdio({ ...setting, server })
  } else if (port !== undefined && server.transport !== 'stdio') {
    const { tapHttp } = await import('../tap/proxy')
    await listenUntilStopped(server, await tapHttp({ ...setting, server }, port))
  } else {
    const { Bridge } = await import('../tap/bridge')
    const browse = options.signIn && port === undefined ? (await import('./connect')).browserOf(options) : undefined
    // On a port, a lost server ends only its own host's session.
    const onLost = ({ message }: Loss): void => {
      if (port !== undefined) return
      code = EXIT.failed
      tell(message)
    }
    await serve(server, port, (link) => new Bridge(setting, link, { browse, onLost }))
  }
  return code
}
