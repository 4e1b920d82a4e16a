import { UserError } from '@shared/errors'
import { describeFault, givenAgain } from '@shared/import'
import type { Server } from '@shared/server'

/** The servers of a host's config, or with none given, the saved ones. */
export async function serversIn(config: string | undefined, onSkipped?: (message: string) => void): Promise<Server[]> {
  if (config === undefined) return (await import('./servers')).listServers()
  const result = await (await import('./import')).importFile(config)
  if ('fault' in result) throw new UserError(`${config}: ${describeFault(result.fault)}`)
  for (const { name, reason } of result.skipped) onSkipped?.(`${config}: "${name}" was skipped. ${reason}`)
  const servers = result.servers.map(({ readings }) => readings[0].server)
  // A section or a name that is written twice hides the servers of the first.
  const starts = ['mcpServers', 'servers', ...servers.map(({ name }) => name)].map(givenAgain)
  for (const warning of result.warnings)
    if (starts.some((start) => warning.startsWith(start))) onSkipped?.(`${config}: ${warning}`)
  return servers
}

export function serverNamed(servers: Server[], name: string | undefined, config: string | undefined): Server {
  const found =
    servers.find((server) => server.name === name) ??
    servers.find((server) => server.name.toLowerCase() === name?.toLowerCase()) ??
    (name === undefined && servers.length === 1 ? servers[0] : undefined)
  if (found) return found
  const names = servers.map((server) => server.name).join(', ')
  const known = servers.length > 0 ? `It has: ${names}.` : 'It has none; see wirescope import.'
  const place = config ?? 'The list of saved servers'
  if (name === undefined) throw new UserError(`Choose a server of ${place} with --server. ${known}`)
  throw new UserError(`${place} has no server "${name}". ${known}`)
}
