import { once } from 'node:events'
import { resolve } from 'node:path'
import { UserError } from '@shared/errors'
import type { Server } from '@shared/server'
import type { Resolved } from '../config/variables'
import type { ClientLink, Service } from '../server/service'
import type { Listener } from '../transport/loopback'
import { secretsOf } from '../secrets/mask'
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
    if (trouble && !hasWarned) say(`wirescope: ${trouble} Forwarding goes on.`)
    hasWarned ||= trouble !== undefined
  }
  let { record } = options
  const open = (described: Server): SessionWriter => {
    const details = { kind: 'tap', host: options.host, onTrouble: warn }
    try {
      return sessionFor(described, { record }, details)
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      warn(error.message)
      return startSession(described, details)
    } finally {
      // Further sessions of a tap with a port go to the data folder.
      record = undefined
    }
  }
  const openSession = (): SessionWriter => {
    const session = open(given)
    session.masker.learn([...secretsOf(server), ...secrets])
    return session
  }
  const app = new AppLink()
  await app.start()
  return { server, host: options.host, app, openSession }
}

async function listenUntilStopped({ name }: Server, listener: Listener): Promise<number> {
  say(`Tapping ${name}. Point the host at ${listener.url}`)
  await once(interruption(), 'abort')
  await listener.close()
  return EXIT.fine
}

async function tapWatching(setting: TapSetting, options: Options, watch: string[]): Promise<number> {
  const { watchedServices } = await import('../tap/watched')
  const { makeService, close } = watchedServices(setting, {
    watch,
    ignored: options.record === undefined ? [] : [resolve(options.record)],
    resolve: () => resolved(options),
    say: (message) => say(`wirescope: ${message}`),
  })
  try {
    if (options.port !== undefined) {
      const { serveOnHttp } = await import('../server/http')
      return await listenUntilStopped(setting.server, await serveOnHttp(options.port, { makeService }))
    }
    await (await import('../server/stdio')).serveOnStdio(makeService, untilHostDies(interruption()))
    return EXIT.fine
  } finally {
    close()
  }
}

export const tap = (options: Options): Promise<number> => sendingSpans(options, () => forward(options))

async function forward(options: Options): Promise<number> {
  const setting = await settingOf(options)
  const { server } = setting
  const { port, watch } = options
  if (watch) return tapWatching(setting, options, watch)
  if (port === undefined && server.transport === 'stdio') return tapStdio({ ...setting, server })

  const { Bridge } = await import('../tap/bridge')
  if (port === undefined) {
    const [{ serveOnStdio }, { browserOf }] = await Promise.all([import('../server/stdio'), import('./connect')])
    const browse = options.signIn ? browserOf(options) : undefined
    let code: number = EXIT.fine
    const bridgeTo = (link: ClientLink): Service =>
      new Bridge(setting, link, {
        browse,
        onLost: ({ message }) => ((code = EXIT.failed), say(`wirescope: ${message}`), link.hangUp()),
      })
    await serveOnStdio(bridgeTo, untilHostDies(interruption()))
    return code
  }

  const listener =
    server.transport === 'stdio'
      ? await (
          await import('../server/http')
        ).serveOnHttp(port, { makeService: (link) => new Bridge(setting, link, { onLost: link.hangUp }) })
      : await (await import('../tap/proxy')).tapHttp({ ...setting, server }, port)
  return listenUntilStopped(server, listener)
}
