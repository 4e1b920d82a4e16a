/** What a gateway is set up with, and whom it serves. */
import { UserError } from '@shared/errors'
import type { Server } from '@shared/server'
import type { GatewaySettings, HealthSettings } from '@shared/settings'
import type { CallFigures } from '../client/figures'
import type { Ask } from '../config/variables'
import type { BreakpointSource } from '../intercept/interceptor'
import type { IncomingCall } from '../server/behaviour'
import type { Responder } from '../server/responder'
import type { SessionWriter } from '../session/writer'
import type { Pace } from '../util/pace'
import type { RateLimit } from '../util/rate-limit'

export interface GatewayPlan {
  servers: Server[]
  settings: GatewaySettings
  health: HealthSettings
  ask?: Ask
  breakpoints: BreakpointSource
  /** Told of each session as it begins, whether a client's or a server's. */
  onSession?(session: SessionWriter): void
}

/** One of the gateway's clients, with what outlasts its sessions. */
export interface Client {
  name: string
  plan: GatewayPlan
  limit: RateLimit
  /** By the server's name. */
  figures: Map<string, CallFigures>
  startSession(server: Server): SessionWriter
  onChange(): void
}

/** One session of one of the gateway's clients. */
export interface Host {
  responder: Pick<Responder, 'announce' | 'ask'>
  pace: Pace
  /** The level that it set with `logging/setLevel`. */
  logLevel?: string
}

export interface RoutedCall extends IncomingCall {
  host: Host
  /** Ties the call in the client's session to the requests that it leads to in the servers' sessions. */
  hop?: string
}

/** The servers that the settings name, or with none named, all that are not disabled. */
export function chosenServers(all: Server[], { servers }: GatewaySettings): Server[] {
  const names = Object.keys(servers)
  const missing = names.find((name) => !all.some((server) => server.name === name))
  const known = all.map(({ name }) => name).join(', ')
  if (missing !== undefined)
    throw new UserError(`The gateway names the server "${missing}", and there is none. There are: ${known}.`)
  const isGateway = (server: Server): boolean =>
    server.transport === 'stdio' && /wirescope/.test(server.command) && server.args?.[0] === 'gateway'
  const chosen = all.filter((server) =>
    names.length > 0 ? names.includes(server.name) : !server.disabled && !isGateway(server),
  )
  if (chosen.length === 0) throw new UserError('The gateway has no servers to offer. Import some, or give --config.')
  return chosen
}
