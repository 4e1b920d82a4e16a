import { ServerWatch } from '../config/server-watch'
import type { ClientLink, Service } from '../server/service'
import { HotReload, type ReloadOptions } from './hot-reload'
import type { TapSetting } from './tap-session'

interface WatchOptions extends Pick<ReloadOptions, 'resolve' | 'say'> {
  watch: string[]
  /** Files that the tap writes itself. */
  ignored: string[]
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
  const makeService = (link: ClientLink): Service => {
    const host: HotReload = new HotReload(setting, link, { resolve, say, onClose: () => hosts.delete(host) })
    hosts.add(host)
    return host
  }
  return { makeService, close: () => files.close() }
}
