/** The saved servers, which the app and the command line share. Their credentials are in the vault. */
import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { UserError } from '@shared/errors'
import type { Incoming } from '@shared/ipc/servers'
import type { SavedServer, Server, Standing } from '@shared/server'
import { variablesIn } from '@shared/variables'
import { append } from '../util/append'
import { dataPath } from '../util/paths'
import { storedFile, type StoredFile } from '../util/stored-file'
import { type Sealed, sealServer } from './seal'
import { keepSecrets, secretsOfServer } from './secrets'
import { savedServerSchema } from './server-schema'
import { forgetSecrets, outdatedIn, readSecrets, setOutdated, writeSecrets } from './vault'

const fileSchema = z.looseObject({ servers: z.array(savedServerSchema).default(() => []) })

const file = (): StoredFile<{ servers: SavedServer[] }> => storedFile(dataPath('servers.json'), fileSchema)

export async function listServers(): Promise<SavedServer[]> {
  return (await file().read()).servers
}

/** Adds a server, or replaces the one with this id. */
export async function saveServer(server: Server, id: string = randomUUID()): Promise<SavedServer> {
  const saved = await file().update(async ({ servers }) => {
    if (servers.some((other) => other.name === server.name && other.id !== id)) {
      throw new UserError(`There is already a server named "${server.name}". Choose another name.`)
    }
    const { server: sealed, secrets } = sealServer({ ...server, id })
    const at = servers.findIndex((other) => other.id === id)
    servers[at === -1 ? servers.length : at] = sealed
    await keepSecrets(sealed, secrets)
    return sealed
  })
  // Unused secrets go only now, since the old entry needs its secrets if the new one could not be written.
  const used = variablesIn(saved)
  await forgetSecrets(id, (name) => name.startsWith('secret:') && !used.includes(name))
  return saved
}

export function duplicateServer(id: string): Promise<SavedServer> {
  return file().update(async ({ servers }) => {
    const original = serverById(servers, id)
    const copy = { ...original, id: randomUUID(), name: freeName(original.name, servers) }
    servers.splice(servers.indexOf(original) + 1, 0, copy)
    await writeSecrets(copy.id, await readSecrets(id))
    await setOutdated(copy.id, await outdatedIn(id), true)
    return copy
  })
}

export async function removeServer(id: string): Promise<void> {
  await file().update((content) => {
    content.servers = content.servers.filter((server) => server.id !== id)
  })
  await forgetSecrets(id)
}

export function serverById(servers: SavedServer[], id: string): SavedServer {
  const found = servers.find((server) => server.id === id)
  if (!found) throw new UserError('That server has been removed.')
  return found
}

export interface Addition extends Sealed<SavedServer> {
  standing: Standing
}

export function addServers(incoming: Incoming[]): Promise<Addition[]> {
  return file().update(async ({ servers }) => {
    const additions = await addTo(servers, incoming)
    for (const { server, secrets } of additions) {
      await writeSecrets(server.id, secrets)
      await setOutdated(server.id, Object.keys(secrets), false)
    }
    return additions
  })
}

/** What `addServers` would do. */
export async function previewServers(incoming: Incoming[]): Promise<Addition[]> {
  return addTo(await listServers(), incoming)
}

async function addTo(servers: SavedServer[], incoming: Incoming[]): Promise<Addition[]> {
  // A family is the servers that are named "x", "x (2)" and so on.
  const families = new Map<string, SavedServer[]>()
  const familyName = (name: string): string => name.replace(/( \(\d+\))+$/, '')
  for (const server of servers) append(families, familyName(server.name), server)

  const additions: Addition[] = []
  for (const { server: given, replace } of incoming) {
    const { server, secrets } = sealServer(given)
    const family = families.get(familyName(server.name)) ?? []
    const duplicate = await findDuplicate({ server, secrets }, family)
    const namesake = family.find(({ name }) => name === server.name)
    if (duplicate) additions.push({ server: duplicate, secrets, standing: 'duplicate' })
    else if (namesake && replace) {
      const saved = { ...server, id: namesake.id }
      servers[servers.indexOf(namesake)] = saved
      family[family.indexOf(namesake)] = saved
      additions.push({ server: saved, secrets, standing: 'changed' })
    } else {
      const saved = { ...server, id: randomUUID(), name: freeName(server.name, family) }
      servers.push(saved)
      append(families, familyName(server.name), saved)
      additions.push({ server: saved, secrets, standing: namesake ? 'changed' : 'new' })
    }
  }
  return additions
}

async function findDuplicate({ server, secrets }: Sealed, family: SavedServer[]): Promise<SavedServer | undefined> {
  for (const other of family.filter((saved) => isDeepStrictEqual(targetOf(saved), targetOf(server)))) {
    const known = await secretsOfServer(other)
    if (Object.entries(secrets).every(([name, value]) => (known[name] ?? value) === value)) return other
  }
  return undefined
}

function targetOf(server: Server): unknown[] {
  const filters = [server.includeTools, server.excludeTools]
  if (server.transport === 'stdio') {
    const { command, args = [], env, cwd, workspaceFolder, envFile } = server
    return [filters, command, args, { ...env }, cwd, workspaceFolder, envFile]
  }
  const { transport, url, headers, oauth, headersHelper } = server
  return [filters, transport, url, { ...headers }, oauth?.clientId, headersHelper?.command]
}

function freeName(name: string, servers: Server[]): string {
  const taken = new Set(servers.map((server) => server.name))
  let candidate = name
  for (let number = 2; taken.has(candidate); number++) candidate = `${name} (${number})`
  return candidate
}
