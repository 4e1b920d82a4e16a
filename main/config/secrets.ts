/** A saved server's secrets and remembered answers: what they are, and where each is kept. */
import type { KeptSecret, SecretChanges } from '@shared/ipc/servers'
import { placedTextsOf, type SavedServer, type Server } from '@shared/server'
import { fill, variablesIn } from '@shared/variables'
import { sealServer } from './seal'
import { forgetSecrets, outdatedIn, readSecrets, type Secrets, setOutdated, whereKept, writeSecrets } from './vault'

const isSealed = (variable: string): boolean => variable.startsWith('secret:')

/** Secrets that were never stored are read from the server's own config, unless the user has changed them. */
export async function secretsOfServer(server: Server & { id?: string }): Promise<Secrets> {
  const stored = server.id === undefined ? {} : await readSecrets(server.id)
  if (!server.source || variablesIn(server).every((variable) => !isSealed(variable) || variable in stored))
    return stored
  const outdated = server.id === undefined ? [] : await outdatedIn(server.id)
  const current = Object.entries(await secretsInSource(server)).filter(([variable]) => !outdated.includes(variable))
  return { ...Object.fromEntries(current), ...stored }
}

async function secretsInSource(server: Server): Promise<Secrets> {
  if (!server.source) return {}
  const result = await (await import('./import')).importFile(server.source.path)
  const all = 'servers' in result ? result.servers.map(({ readings }) => readings[0].server) : []
  const original = all.find(({ name }) => name === server.source?.name)
  return original ? { ...sealServer(original).secrets, ...byComparison(server, original) } : {}
}

/** Finds what stands in the original where the saved server has a secret, also if only the user took it for one. */
function byComparison(saved: Server, original: Server): Secrets {
  const argumentCount = (server: Server): number | undefined => (server.transport === 'stdio' ? server.args?.length : 0)
  const originals = new Map(placedTextsOf(original))
  const found: Secrets = {}
  for (const [place, template] of new Map(placedTextsOf(saved))) {
    const text = originals.get(place)
    const [before = '', variable, ...rest] = template.split(/\$\{(secret:[^{}]+)\}/)
    const hasMoved = place.startsWith('argument ') && argumentCount(saved) !== argumentCount(original)
    if (text === undefined || variable === undefined || hasMoved) continue
    const filled = (value: string): string => fill(template, (name) => (name === variable ? value : undefined))
    const times = 1 + rest.filter((part, at) => at % 2 === 1 && part === variable).length
    const value = text.slice(before.length, before.length + (text.length - filled('').length) / times)
    if (filled(value) === text) found[variable] = value
  }
  return found
}

/** Keeps values that the user has given. Where they cannot be stored, the config's older ones must not come back. */
export async function keepSecrets(server: SavedServer, secrets: Secrets): Promise<void> {
  await writeSecrets(server.id, secrets)
  const names = Object.keys(secrets).filter(isSealed)
  if (names.length === 0 || !server.source) return
  const inSource = await secretsInSource(server)
  const changed = names.filter((name) => inSource[name] !== secrets[name])
  const unchanged = names.filter((name) => !changed.includes(name))
  await setOutdated(server.id, unchanged, false)
  await setOutdated(server.id, changed, true)
}

/** What is forgotten is asked for at the next connection. */
export async function changeSecrets(server: SavedServer, changes: SecretChanges): Promise<void> {
  const forgotten = Object.keys(changes).filter((variable) => changes[variable] === null)
  await forgetSecrets(server.id, (name) => forgotten.includes(name))
  if (server.source) await setOutdated(server.id, forgotten.filter(isSealed), true)
  const used = variablesIn(server)
  const given: Secrets = {}
  for (const [variable, value] of Object.entries(changes))
    if (value !== null && (!isSealed(variable) || used.includes(variable))) given[variable] = value
  await keepSecrets(server, given)
}

export async function listSecrets(server: SavedServer): Promise<KeptSecret[]> {
  const kept = await whereKept(server.id)
  const known = await secretsOfServer(server)
  const named = variablesIn(server).filter((variable) => /^(?:secret|input):/.test(variable))
  return Array.from(new Set([...named, ...kept.keys()]), (variable) => {
    const where = kept.get(variable)
    const isInConfig = variable in known && (where === undefined || where === 'locked')
    return { variable, where: isInConfig ? 'config' : (where ?? 'nowhere') }
  })
}

/** A text of the server's with its secrets put back, for a user who says that they are not secret. */
export async function unsealText(server: SavedServer, text: string): Promise<string> {
  const secrets = await secretsOfServer(server)
  return fill(text, (variable) => (isSealed(variable) ? secrets[variable] : undefined))
}
