/** Puts into words why a server fails under a host and not under Wirescope. */
import { delimiter } from 'node:path'
import { formatDuration, oneLine } from '@shared/format'
import { stringAt } from '@shared/json/text'
import { MODERN_REVISION } from '@shared/revisions'
import type { Obstacle } from '@shared/trials'
import type { Profile } from '../../config/hosts/profile'
import { obstacleFrom } from '../../config/hosts/reading'
import { folderObstacle } from '../../config/hosts/starting'
import { listOf } from '../hosts/host'
import type { Culprit } from './narrow'
import type { Failure, Run } from './run'
import { namesInEnvFile, type Subject, type Traits } from './setup'

export interface Scene {
  subject: Subject
  traits: Traits
  profile: Profile
  /** What was found before the server was started. */
  obstacles: Obstacle[]
  /** The revision that Wirescope agreed on. */
  ourRevision?: string
}

/** The server's side of a failure, which follows the host's. */
const evidenceOf = ({ diagnosis }: Failure): string[] => [diagnosis.cause, ...diagnosis.evidence]

export const idZero = ({ greeting }: Profile, evidence: string[]): Obstacle =>
  obstacleFrom(greeting, 'host-handshake', {
    name: 'first-id',
    cause: 'The host numbers its requests from 0, and the server does not answer the one with the id 0.',
    fix: 'Tell a request from a notification by whether it has an "id", and not by whether that is truthy.',
    evidence,
  })

export function obstacleOf(culprit: Culprit, scene: Scene): Obstacle {
  return { ...CAUSES[culprit.trait](scene, culprit), evidence: evidenceOf(culprit.failure), isFatal: true }
}

const CAUSES: Record<Culprit['trait'], (scene: Scene, culprit: Culprit) => Obstacle> = {
  texts: ({ traits, profile, obstacles }) =>
    obstacles.find(({ name }) => Object.keys(traits.texts ?? {}).some((place) => name === `variable ${place}`)) ??
    obstacleFrom(profile.variables, 'host-config', {
      name: 'variables',
      cause: `The host does not fill in ${listOf(Object.keys(traits.texts ?? {}))} as Wirescope does, and the server fails with what it gets.`,
      fix: 'Write the values themselves.',
    }),
  folder({ subject: { server }, traits, profile }) {
    if (server.transport !== 'stdio') throw new Error('Only a command has a working folder.')
    return folderObstacle(server, traits.folder ?? '', profile)
  },
  path({ subject, traits, profile }, { needed }) {
    const path = needed.length > 0 ? [...needed, traits.path].join(delimiter) : subject.environment.PATH
    const what =
      needed.length > 0
        ? `in ${listOf(needed)}, which is on your shell’s PATH and not on the host’s`
        : 'that the host’s PATH lacks, or has in another version'
    return obstacleFrom(profile.path, 'host-start', {
      name: 'inner-path',
      cause: `The server needs a program ${what}.`,
      fix: `Add to the entry’s "env": "PATH": ${JSON.stringify(path)}.`,
    })
  },
  withheld: ({ profile }, { needed }) =>
    obstacleFrom(profile.environment, 'host-start', {
      name: 'environment',
      cause: `The server needs ${listOf(needed) || 'a variable'} from your shell, which the host does not pass on.`,
      fix: `Set ${listOf(needed) || 'what it needs'} in the entry’s "env".`,
    }),
  dropped({ subject, traits, profile }, { needed }) {
    const names = needed.length > 0 ? needed : (traits.dropped ?? [])
    const told = (where: string, fix: string): Pick<Obstacle, 'name' | 'cause' | 'fix'> => ({
      name: 'dropped',
      cause: `The server needs ${listOf(names)} from ${where}.`,
      fix: `Set ${listOf(names)} ${fix}.`,
    })
    if (names.some((name) => namesInEnvFile(subject).includes(name)))
      return obstacleFrom(
        profile.entry,
        'host-start',
        told('its "envFile", which the host does not read', 'in the entry’s "env"'),
      )
    if (names.some((name) => profile.environment.dropsFromEntry?.test(name)))
      return obstacleFrom(
        profile.environment,
        'host-start',
        told('its "env", and the host takes that name out', 'in a script that starts the server'),
      )
    const key = profile.entry.keys?.find((known) =>
      (subject.server.transport === 'stdio' ? /^env$/ : /headers$/).test(known),
    )
    return obstacleFrom(
      profile.entry,
      'host-config',
      told('a key of the entry that only other hosts read', `under "${key}"`),
    )
  },
  params: ({ traits, profile }) =>
    obstacleFrom(profile.requests, 'host-handshake', {
      name: 'params',
      cause: `The host asks for a list with the params ${traits.params}, and the server fails on them.`,
      fix: 'Take any request with or without "params", and with "_meta" in them.',
    }),
  opening({ traits: { opening }, profile, ourRevision }, { failure }) {
    const isOnlyTheHeader = ourRevision === opening?.revision || /protocol.version/i.test(failure.diagnosis.cause)
    if (opening?.omitsRevisionHeader && failure.step !== 'start' && isOnlyTheHeader)
      return obstacleFrom(profile.greeting, 'host-handshake', {
        name: 'revision-header',
        cause: `The host sends no MCP-Protocol-Version header, and the server fails ${failure.step} without it.`,
        fix: 'Where the header is missing, use the revision that was agreed for the session.',
      })
    const isModernOnly = ourRevision === MODERN_REVISION && !opening?.probe
    const spoken = ourRevision && ourRevision !== opening?.revision ? ` Wirescope reached it with ${ourRevision}.` : ''
    return obstacleFrom(profile.greeting, 'host-handshake', {
      name: 'revision',
      cause: `The host opens with initialize and the revision ${opening?.revision}, and the server fails on that.${spoken}`,
      fix: isModernOnly
        ? `Serve initialize too, beside ${MODERN_REVISION}.`
        : `Accept ${opening?.revision}, or answer initialize with the nearest revision that the server speaks.`,
    })
  },
  firstId: ({ profile }) => idZero(profile, []),
  capabilities: ({ traits, profile }) =>
    obstacleFrom(profile.greeting, 'host-handshake', {
      name: 'capabilities',
      cause: `The server fails on the capabilities that the host declares: ${oneLine(traits.capabilities ?? '', 300)}.`,
      fix: 'Pass over capabilities that the server does not know, and wait for no answer from the client before giving one.',
    }),
  info: ({ traits, profile }) =>
    obstacleFrom(profile.greeting, 'host-handshake', {
      name: 'client-info',
      cause: `The server fails on the host’s clientInfo, whose name is "${stringAt(traits.info, 'name')}".`,
      fix: 'Serve every client, and pass over members of clientInfo that the server does not know.',
    }),
}

export const failedList = ({ requests }: Profile, failure: Failure): Obstacle =>
  obstacleFrom(requests, 'host-handshake', {
    name: 'failed-list',
    cause: `The server fails ${failure.step}, and the host then drops its tools too.`,
    fix: `Answer ${failure.step}, or do not declare its capability.`,
    evidence: evidenceOf(failure),
  })

export function tooSlow({ timeout }: Profile, limitMs: number, failure: Failure): Obstacle {
  const [setting] = timeout.settings ?? []
  const where = setting?.isVariable ? 'in the host’s environment' : 'in the entry'
  return obstacleFrom(timeout, 'host-start', {
    name: 'timeout',
    cause: `The host waits ${formatDuration(limitMs)} for a server, and this one took longer.`,
    fix: `Answer first and do slow work later, or install what it downloads${setting ? `, or raise ${setting.name} ${where}` : ''}.`,
    evidence: evidenceOf(failure),
  })
}

export function failedPing({ ping }: Profile, { pingProblem }: Run): Obstacle[] {
  if (!ping || pingProblem === undefined) return []
  const cause = `The server fails ping. ${ping.sender} sends one, and ${ping.consequence}.`
  const told = {
    name: 'ping',
    cause,
    fix: 'Answer ping with an empty result.',
    evidence: [pingProblem],
    isFatal: false,
  }
  return [obstacleFrom(ping, 'host-ping', told)]
}
