import { once } from 'node:events'
import { UserError } from '@shared/errors'
import type { Server } from '@shared/server'
import { secretsOf } from '../session/mask'
import { startSession } from '../session/start'
import type { SessionWriter } from '../session/writer'
import { AppLink } from '../tap/app-link'
import { tapStdio } from '../tap/stdio-tap'
import type { TapSetting } from '../tap/tap-session'
import { EXIT, interruption, say } from './output'
import { askerOf, sessionFor, targetOf, type TargetOptions } from './target'

interface Options extends TargetOptions {
  port?: number
  name?: string
  host?: string
}

async function settingOf(options: Options): Promise<TapSetting> {
  const target = await targetOf(options)
  const given = { ...target, name: options.name ?? target.name }
  // The host has filled in its own variables, so a command's words go on as they are.
  const { server, secrets } = options.serverCommand
    ? { server: given, secrets: [] }
    : await (await import('../config/variables')).resolveServer(given, askerOf(options, false))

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
  return { server, app, openSession }
}

export async function tap(options: Options): Promise<number> {
  const setting = await settingOf(options)
  const { server } = setting
  const { port } = options
  if (port === undefined && server.transport === 'stdio') return tapStdio({ ...setting, server })

  const { Bridge } = await import('../tap/bridge')
  if (port === undefined) {
    const [{ serveOnStdio }, { browserOf }] = await Promise.all([import('../server/stdio'), import('./connect')])
    const browse = options.signIn ? browserOf(options) : undefined
    const stop = (): void => void process.stdin.destroy()
    let code: number = EXIT.fine
    interruption().addEventListener('abort', stop)
    const onLost = ({ message }: { message: string }): void => (
      (code = EXIT.failed),
      say(`wirescope: ${message}`),
      stop()
    )
    await serveOnStdio((link) => new Bridge(setting, link, { browse, onLost }))
    return code
  }

  const listener =
    server.transport === 'stdio'
      ? await (
          await import('../server/http')
        ).serveOnHttp(port, { makeService: (link) => new Bridge(setting, link, { onLost: link.hangUp }) })
      : await (await import('../tap/proxy')).tapHttp({ ...setting, server }, port)
  say(`Tapping ${server.name}. Point the host at ${listener.url}`)
  await once(interruption(), 'abort')
  await listener.close()
  return EXIT.fine
}
