import { UserError } from '@shared/errors'
import { ServerWatch } from '../config/server-watch'
import type { Resolved } from '../config/variables'
import type { ClientLink, Service } from '../server/service'
import { HotReload, type ReloadOptions } from './hot-reload'
import type { TapSetting } from './tap-session'

interface WatchOptions {
  watch: string[]
  /** Files that the tap writes itself. */
  ignored: string[]
  resolve(): Promise<Resolved>
  say(message: string): void
}

/** Gives each host a server of its own, and restarts them all when a watched file changes. */
export function watchedServices(
  setting: TapSetting,
  { watch, ignored, resolve, say }: WatchOptions,
): { makeService(link: ClientLink): Service; close(): void } {
  const hosts = new Set<HotReload>()
  const files = new ServerWatch({
    ignored,
    onProblem: say,
    onChange: (path) => hosts.forEach((host) => host.restart(path)),
  })
  const watched = { ...setting.server, watch }
  for (const warning of files.follow(watched)) say(warning)
  const options: ReloadOptions = {
    say,
    onClose: (host) => hosts.delete(host),
    resolve: async () => {
      const { server, secrets } = await resolve()
      if (server.transport !== 'stdio') throw new UserError(`${server.name} is no longer a command.`)
      return { server, secrets }
    },
  }
  const makeService = (link: ClientLink): Service => {
    const host = new HotReload(setting, link, options)
    hosts.add(host)
    return host
  }
  return { makeService, close: () => files.close() }
}
