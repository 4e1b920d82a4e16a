/** All of one host's trial that can be worked out before the server is started. */
import type { HostName } from '@shared/hosts'
import { DEFAULT_TIMEOUT_SECONDS, placedTextsOf, type Server } from '@shared/server'
import { hostOfConfig, type Obstacle } from '@shared/trials'
import type { Profile } from '../../config/hosts/profile'
import {
  entryObstacles,
  fileObstacles,
  hasSectionOf,
  obstacleFrom,
  variableObstacles,
} from '../../config/hosts/reading'
import {
  commandOffPath,
  folderObstacle,
  homeObstacles,
  missingShebang,
  relativePaths,
} from '../../config/hosts/starting'
import { switchedOffBeside } from '../../config/hosts/switched-off'
import { entryOf, type WrittenEntry, type WrittenFile } from '../../config/hosts/written'
import { untap } from '../../config/import/untap'
import { limitMsOf, type Subject, type Traits, traitsOf } from './setup'

/** How a host came to be tried: by its name, as one of "all", or as the one whose config the server is from. */
export type Standing = 'named' | 'all' | 'default'

export interface Candidate {
  host: HostName
  standing: Standing
}

export interface Prepared extends Candidate {
  profile: Profile
  subject: Subject
  traits: Traits
  hasEntry: boolean
  /** The entry's choice of tools, where the host is known to heed it. */
  filters?: Pick<Server, 'includeTools' | 'excludeTools'>
  /** What was found without starting anything. */
  obstacles: Obstacle[]
  /** The host has no way to reach this server, so there is nothing to run. */
  lacksTransport: boolean
  proviso?: string
  limitMs: number
  /** The longest that Wirescope waits for this server. */
  capMs: number
}

/** A file that is no known host's is taken for the config of one that is asked about by name, if it has that form. */
function isReadBy({ host, standing }: Candidate, profile: Profile, file: WrittenFile): boolean {
  const owner = hostOfConfig(file.path)
  return owner === undefined ? standing === 'named' && hasSectionOf(file, profile) : owner === host
}

/** A saved server may have been edited, or its file, and a flag may have changed it. The entry then says nothing of it. */
function isStillAsIn(entry: WrittenEntry, { server }: Subject): boolean {
  const written = placedTextsOf(entry.server).filter(([place]) => /^(?:command|url|argument \d+)$/.test(place))
  const ours = new Map(placedTextsOf(server))
  const countOf = (each: Server): number => (each.transport === 'stdio' ? (each.args?.length ?? 0) : -1)
  const isKept = ([place, text]: [string, string]): boolean => /[${]/.test(text) || ours.get(place) === text
  return countOf(entry.server) === countOf(server) && written.every(isKept)
}

/** Where the entry's type did not lead Wirescope to the server, the host's own choice of a transport still may. */
function overItsTransport(server: Server, { entry }: Profile): Server {
  if (server.transport === 'stdio' || entry.transports.length === 0) return server
  if (!entry.transports.includes('sse')) return { ...server, transport: 'http' }
  return server.transport === 'http' && entry.fallsBackToSse ? { ...server, transport: 'auto' } : server
}

/** A host goes by its file, whatever transport a flag has chosen for Wirescope. Undefined if the two agree. */
function withTransportOf({ transport }: Server, { given, server }: Subject): Server | undefined {
  if (transport === given.transport || transport === 'stdio' || server.transport === 'stdio') return undefined
  return { ...server, transport }
}

/** Only the user's own timeout cuts a trial short. One from the entry is for the host to heed, or to ignore. */
function capMsOf(
  { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, startupSeconds = 0 }: Server,
  written: Server | undefined,
): number {
  const least = timeoutSeconds === written?.timeoutSeconds && startupSeconds > 0 ? DEFAULT_TIMEOUT_SECONDS : 0
  return Math.max(least, timeoutSeconds, startupSeconds) * 1000
}

export async function prepare(
  candidate: Candidate,
  profile: Profile,
  given: Subject,
  file: WrittenFile | undefined,
  wasReached: boolean,
): Promise<Prepared> {
  const obstacles: Obstacle[] = []
  let entry: WrittenEntry | undefined
  const found = file && entryOf(file, given.given, profile)
  if (file && isReadBy(candidate, profile, file)) {
    obstacles.push(...fileObstacles(file, profile))
    obstacles.push(...(await switchedOffBeside(file.path, given.given.source?.name ?? given.given.name, profile)))
    const untapped = found && { ...found, server: untap(found.server) }
    if (found && untapped && isStillAsIn(untapped, given)) {
      entry = untapped
      obstacles.push(...entryObstacles(found, profile), ...variableObstacles(entry, profile))
      if (found.server.transport === 'stdio') obstacles.push(...homeObstacles(found.server, profile))
    }
  }

  const overruled = entry && withTransportOf(entry.server, given)
  const server = wasReached && !overruled ? given.server : overItsTransport(overruled ?? given.server, profile)
  let subject = { ...given, server }
  const traits = traitsOf(subject, profile, entry)
  // Outside a host's config, the bare word `wirescope` means this installation.
  if (server.transport === 'stdio' && traits.path !== undefined && (entry || server.command !== 'wirescope')) {
    const offPath = await commandOffPath(server, profile)
    if (offPath) {
      obstacles.push(offPath.obstacle)
      // The trial goes on as if that were mended, to find what else is in the way.
      subject = { ...subject, server: { ...server, command: offPath.file } }
    }
  }
  if (server.transport === 'stdio' && traits.folder && relativePaths(server, traits.folder).length > 0)
    obstacles.push(folderObstacle(server, traits.folder, profile))

  const unrunnable = server.transport === 'stdio' && (await missingShebang(server, profile))
  if (unrunnable) obstacles.push(unrunnable)

  const { transports } = profile.entry
  const lacksTransport = server.transport === 'sse' && transports.length > 0 && !transports.includes('sse')
  if (lacksTransport) {
    const cause = 'The server speaks the older HTTP+SSE, and the host only Streamable HTTP.'
    obstacles.push(
      obstacleFrom(profile.entry, 'host-handshake', { name: 'transport', cause, fix: 'Serve Streamable HTTP.' }),
    )
  }
  const needsBridge = server.transport !== 'stdio' && transports.length === 0 && !entry
  return {
    ...candidate,
    profile,
    subject,
    traits,
    hasEntry: entry !== undefined,
    filters: profile.entry.keys && entry?.known,
    obstacles,
    lacksTransport,
    proviso: needsBridge
      ? 'Its config takes no URL, so it needs a connector or a bridge such as mcp-remote.'
      : undefined,
    limitMs: limitMsOf(profile, entry, subject.environment),
    capMs: capMsOf(server, found?.server),
  }
}
