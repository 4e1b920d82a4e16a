import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { UserError } from '@shared/errors'
import { REVISIONS } from '@shared/revisions'
import { MAX_TIMEOUT_SECONDS, type SavedServer, type Server, type Standing } from '@shared/server'
import { dataPath } from '../paths'
import { type StoredFile, storedFile } from '../stored-file'

const options = {
  name: z.string().min(1),
  disabled: z.boolean().optional(),
  protocol: z.enum(REVISIONS).optional(),
  timeoutSeconds: z.number().positive().max(MAX_TIMEOUT_SECONDS).optional(),
  workspaceFolder: z.string().optional(),
}
const texts = z.record(z.string(), z.string()).optional()
const stdio = z.looseObject({
  ...options,
  transport: z.literal('stdio'),
  command: z.string().min(1),
  args: z.array(z.string()).optional(),
  env: texts,
  cwd: z.string().optional(),
})
const remote = z.looseObject({
  ...options,
  transport: z.enum(['http', 'sse', 'auto']),
  url: z.string().min(1),
  headers: texts,
})

export const serverSchema: z.ZodType<Server> = z.discriminatedUnion('transport', [stdio, remote])

const id = { id: z.string() }
const fileSchema = z.looseObject({
  servers: z.array(z.discriminatedUnion('transport', [stdio.extend(id), remote.extend(id)])).default(() => []),
})

const file = (): StoredFile<{ servers: SavedServer[] }> => storedFile(dataPath('servers.json'), fileSchema)

export async function listServers(): Promise<SavedServer[]> {
  return (await file().read()).servers
}

/** Adds a server, or replaces the one with this id. */
export function saveServer(server: Server, serverId: string = randomUUID()): Promise<SavedServer> {
  return file().update(({ servers }) => {
    if (servers.some((other) => other.name === server.name && other.id !== serverId)) {
      throw new UserError(`There is already a server named "${server.name}". Choose another name.`)
    }
    const saved = { ...server, id: serverId }
    const at = servers.findIndex((other) => other.id === serverId)
    servers[at === -1 ? servers.length : at] = saved
    return saved
  })
}

export function duplicateServer(serverId: string): Promise<SavedServer> {
  return file().update(({ servers }) => {
    const original = serverById(servers, serverId)
    const copy = { ...original, id: randomUUID(), name: freeName(original.name, servers) }
    servers.splice(servers.indexOf(original) + 1, 0, copy)
    return copy
  })
}

export function removeServer(serverId: string): Promise<void> {
  return file().update((content) => {
    content.servers = content.servers.filter((server) => server.id !== serverId)
  })
}

export function serverById(servers: SavedServer[], serverId: string): SavedServer {
  const found = servers.find((server) => server.id === serverId)
  if (!found) throw new UserError('That server has been removed.')
  return found
}

export interface Addition {
  server: SavedServer
  standing: Standing
}

/** Imports servers. Nothing saved is overwritten: a changed server is added beside its namesake. */
export function addServers(incoming: Server[]): Promise<Addition[]> {
  return file().update(({ servers }) => addTo(servers, incoming))
}

/** What `addServers` would do. */
export async function previewServers(incoming: Server[]): Promise<Addition[]> {
  return addTo(await listServers(), incoming)
}

function addTo(servers: SavedServer[], incoming: Server[]): Addition[] {
  const families = new Map<string, SavedServer[]>()
  const familyOf = (name: string): SavedServer[] => {
    const key = name.replace(/( \(\d+\))+$/, '')
    return families.get(key) ?? families.set(key, []).get(key) ?? []
  }
  for (const server of servers) familyOf(server.name).push(server)

  return incoming.map((server) => {
    const family = familyOf(server.name)
    const twin = family.find((other) => isDeepStrictEqual(targetOf(other), targetOf(server)))
    if (twin) return { server: twin, standing: 'duplicate' }
    const saved = { ...server, id: randomUUID(), name: freeName(server.name, family) }
    servers.push(saved)
    family.push(saved)
    return { server: saved, standing: saved.name === server.name ? 'new' : 'changed' }
  })
}

function targetOf(server: Server): unknown[] {
  return server.transport === 'stdio'
    ? [server.command, server.args ?? [], { ...server.env }, server.cwd, server.workspaceFolder]
    : [server.transport, server.url, { ...server.headers }]
}

function freeName(name: string, servers: Server[]): string {
  const taken = new Set(servers.map((server) => server.name))
  let candidate = name
  for (let number = 2; taken.has(candidate); number++) candidate = `${name} (${number})`
  return candidate
}
