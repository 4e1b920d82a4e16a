/** Which servers a gateway offers, and under what names. */
import { UserError } from '@shared/errors'
import type { Server } from '@shared/server'
import type { GatewaySettings, HealthSettings } from '@shared/settings'
import type { Ask } from '../config/variables'
import type { BreakpointSource } from '../intercept/interceptor'
import { prefixesOf } from '../search/search-tools'

export interface GatewayPlan {
  servers: Server[]
  settings: GatewaySettings
  health: HealthSettings
  ask?: Ask
  breakpoints: BreakpointSource
}

/** By the server's name. */
export function prefixesIn({ servers, settings }: Pick<GatewayPlan, 'servers' | 'settings'>): Map<string, string> {
  const prefixes = prefixesOf(servers.map(({ name }) => name))
  for (const name of prefixes.keys()) if (settings.servers[name]?.keepNames) prefixes.set(name, '')
  return prefixes
}

/** The servers that the settings name, or with none named, all that are not disabled. */
export function chosenServers(all: Server[], { servers }: GatewaySettings): Server[] {
  const names = Object.keys(servers)
  const missing = names.find((name) => !all.some((server) => server.name === name))
  if (missing !== undefined)
    throw new UserError(
      `The gateway names the server "${missing}", and there is none. There are: ${all.map(({ name }) => name).join(', ')}.`,
    )
  const isGateway = (server: Server): boolean =>
    server.transport === 'stdio' && /wirescope/.test(server.command) && server.args?.[0] === 'gateway'
  const chosen = all.filter((server) =>
    names.length > 0 ? names.includes(server.name) : !server.disabled && !isGateway(server),
  )
  if (chosen.length === 0) throw new UserError('The gateway has no servers to offer. Import some, or give --config.')
  return chosen
}
