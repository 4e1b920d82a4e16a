/** Works out all that differs between a host's start of a server and ours. */
import { homedir } from 'node:os'
import { inEnvironment } from '@shared/environments'
import type { JsonText } from '@shared/json/text'
import { isJsonNumber } from '@shared/json/value'
import type { Revision } from '@shared/revisions'
import { mapTexts, placedTextsOf, type Server, type StdioServer } from '@shared/server'
import type { Probe, Profile } from '../../config/hosts/profile'
import { formOf, nameOf, unexpandedIn, VARIABLE } from '../../config/hosts/reading'
import { folderOf, pathOf } from '../../config/hosts/starting'
import type { WrittenEntry } from '../../config/hosts/written'
import { builtIn } from '../../config/variables'
import { type Environment, expandHome, type HostedServer, workingFolder } from '../../transport/launch'
import { CHECK_CAPABILITIES } from '../capabilities'

export interface Opening {
  revision: Revision
  probe?: Probe
  omitsRevisionHeader?: boolean
}

/** Each is a way in which the host differs from Wirescope. Where one is absent, it is done our way. */
export interface Traits {
  /** The texts of the entry that the host reads otherwise, by their place. */
  texts?: Record<string, string>
  folder?: string
  path?: string
  /** The shell's variables that the server does not get. */
  withheld?: string[]
  /** The entry's own variables or headers that the server does not get. */
  dropped?: string[]
  opening?: Opening
  firstId?: number
  capabilities?: JsonText
  info?: JsonText
  /** Of the request for a list. */
  params?: JsonText
}

/** A server, as the user gave it and with its variables filled in. */
export interface Subject {
  given: Server
  server: Server
  secrets: string[]
  /** What it inherits from a shell. */
  environment: Environment
  /** It lacks values that only the user has, and cannot be started. */
  isUnresolved?: boolean
}

export function traitsOf(subject: Subject, profile: Profile, entry: WrittenEntry | undefined): Traits {
  const { server } = subject
  const { revision, probe, firstId, capabilities, httpCapabilities = capabilities, info } = profile.greeting
  const isProbed = server.transport === 'stdio' || (server.transport !== 'sse' && !probe?.isOnlyOnStdio)
  const texts = textsOf(subject, profile, entry)
  const dropped = droppedFrom(subject, profile, entry)
  return {
    dropped: dropped.length > 0 ? dropped : undefined,
    texts: Object.keys(texts).length > 0 ? texts : undefined,
    // A container has a folder and an environment of its own.
    ...(server.transport === 'stdio' && !server.sandbox?.image && startOf(subject, server, profile, entry)),
    opening: {
      revision,
      probe: isProbed ? probe : undefined,
      omitsRevisionHeader: server.transport === 'stdio' ? undefined : profile.greeting.omitsRevisionHeader,
    },
    firstId: firstId === 1 ? undefined : firstId,
    capabilities: JSON.stringify(server.transport === 'stdio' ? capabilities : httpCapabilities),
    info: JSON.stringify(info),
    params: JSON.stringify(profile.requests.params),
  }
}

function startOf(subject: Subject, server: StdioServer, profile: Profile, entry: WrittenEntry | undefined): Traits {
  const { passes, withholds } = profile.environment
  const folder = folderOf(server, profile, entry !== undefined)
  const withheld = Object.entries(subject.environment)
    .filter(([name, value = '']) => name !== 'PATH' && (passes ? !passes.includes(name) : withholds?.(name, value)))
    .map(([name]) => name)
  return {
    folder: folder === workingFolder(server) ? undefined : folder,
    path: server.env?.PATH === undefined ? pathOf(profile) : undefined,
    withheld: withheld.length > 0 ? withheld : undefined,
  }
}

/** The names of a command's variables, or of a URL's headers. */
const namesIn = (server: Server): string[] =>
  Object.keys((server.transport === 'stdio' ? server.env : server.headers) ?? {})

function droppedFrom(subject: Subject, profile: Profile, entry: WrittenEntry | undefined): string[] {
  const { server } = subject
  const known = entry?.known ? namesIn(entry.known) : undefined
  const ignored = entry && known ? namesIn(entry.server).filter((name) => !known.includes(name)) : []
  if (entry && !profile.entry.readsEnvFile) ignored.push(...namesInEnvFile(subject))
  const { dropsFromEntry } = profile.environment
  return namesIn(server).filter(
    (name) => ignored.includes(name) || (server.transport === 'stdio' && dropsFromEntry?.test(name)),
  )
}

export function namesInEnvFile({ given, server }: Subject): string[] {
  if (given.transport !== 'stdio' || server.transport !== 'stdio') return []
  const own = inEnvironment(given).env ?? {}
  return Object.keys(server.env ?? {}).filter((name) => !Object.hasOwn(own, name))
}

function textsOf(subject: Subject, profile: Profile, entry: WrittenEntry | undefined): Record<string, string> {
  const { server, environment } = subject
  const written = new Map(entry ? placedTextsOf(entry.server) : [])
  const unexpanded = entry ? unexpandedIn(entry, profile) : new Map<string, string[]>()
  const valueOf = (variable: string): string | undefined =>
    formOf(variable) === 'editor' ? builtIn(server).get(variable.slice(2, -1)) : environment[nameOf(variable)]
  const texts: Record<string, string> = {}
  for (const [place, ours] of placedTextsOf(server)) {
    const left = unexpanded.get(place)
    let theirs = ours
    if (left)
      theirs = (written.get(place) ?? '').replace(VARIABLE, (each) =>
        left.includes(each) ? each : (valueOf(each) ?? each),
      )
    if (profile.variables.expandsHome && place.startsWith('argument ')) theirs = expandHome(theirs)
    if (theirs !== ours) texts[place] = theirs
  }
  return texts
}

/** The server to connect to, so that it is started and greeted with these traits. */
export function serverWith(subject: Subject, traits: Traits, waitMs: number): Server {
  const { texts = {}, folder, path, withheld = [], dropped = [], opening, capabilities, info } = traits
  const ours = subject.server
  const server: Server = {
    ...mapTexts(ours, (text, place) => (Object.hasOwn(texts, place) ? (texts[place] ?? text) : text)),
    protocol: opening?.revision ?? ours.protocol,
    client: {
      capabilities: capabilities ?? ours.client?.capabilities ?? CHECK_CAPABILITIES,
      info: info ?? ours.client?.info,
    },
    timeoutSeconds: waitMs / 1000,
    startupSeconds: undefined,
    maxSeconds: undefined,
    skipHandshake: false,
  }
  const without = <Value>(all: Record<string, Value>, names: string[]): Record<string, Value> =>
    Object.fromEntries(Object.entries(all).filter(([name]) => !names.includes(name)))
  if (server.transport !== 'stdio') return { ...server, headers: without(server.headers ?? {}, dropped) }
  const hosted: HostedServer = {
    ...server,
    cwd: folder ?? server.cwd,
    env: without(server.env ?? {}, dropped),
    inherited: { ...without(subject.environment, withheld), PATH: path ?? subject.environment.PATH },
  }
  return hosted
}

/** What the host would answer to `roots/list`. */
export const projectOf = (server: Server): string =>
  server.transport === 'stdio' ? workingFolder({ ...server, cwd: undefined }) : (server.workspaceFolder ?? homedir())

/** How long the host waits for this server. */
export function limitMsOf({ timeout }: Profile, entry: WrittenEntry | undefined, environment: Environment): number {
  for (const { name, isVariable, unitMs } of timeout.settings ?? []) {
    const inEntry = entry?.json.get(name)
    const amount = Number(isVariable ? environment[name] : isJsonNumber(inEntry) && inEntry.number)
    if (amount > 0) return amount * unitMs
  }
  return (timeout.seconds ?? Infinity) * 1000
}
