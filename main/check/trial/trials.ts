/** Tries a server as each of some hosts would. They start it side by side, and a failure counts only once it has happened alone. */
import { UserError } from '@shared/errors'
import { formatDuration } from '@shared/format'
import { HOSTS } from '@shared/hosts'
import type { Server } from '@shared/server'
import type { Obstacle, Trial } from '@shared/trials'
import { PROFILES } from '../../config/hosts'
import type { Profile } from '../../config/hosts/profile'
import { obstacleFrom } from '../../config/hosts/reading'
import { readWritten } from '../../config/hosts/written'
import { type Ask, refuseToAsk, resolveServer } from '../../config/variables'
import type { SessionWriter, WriterOptions } from '../../session/writer'
import { ownEnvironment } from '../../transport/launch'
import type { Transport } from '../../transport/transport'
import { failedList, idZero, obstacleOf, tooSlow, unexplained } from './causes'
import { factsOf } from './facts'
import { type Culprit, culpritsAmong } from './narrow'
import { type Candidate, prepare, type Prepared } from './prepare'
import { type Failure, type Plan, type Run, runOnce } from './run'
import type { Subject, Traits } from './setup'
import { refusalIn, lossOfAllTools } from './strictness'

/** How the server did under Wirescope's own client. */
export interface Baseline {
  /** Why Wirescope did not get the tools. */
  problem?: string
  /** From the start to the list of tools. */
  tookMs: number
  revision?: string
  transport?: Transport['kind']
  toolCount: number
}

export interface Setting {
  baseline: Baseline
  /** The values that the user has given for the server's variables. */
  answers: Record<string, string>
  begin(server: Server, details: WriterOptions): SessionWriter
  signal?: AbortSignal
}

type Conclusion = Pick<Trial, 'outcome' | 'cause' | 'fix'> & { obstacles?: Obstacle[]; run?: Run }

const unknown = (cause: string, fix?: string): Conclusion => ({ outcome: 'unknown', cause, fix })

/** The models' APIs get no trial. */
export async function tryHosts(given: Server, candidates: Candidate[], setting: Setting): Promise<Trial[]> {
  const { baseline } = setting
  const file = given.source && (await readWritten(given.source.path))
  const prepared: Prepared[] = []
  for (const candidate of candidates) {
    const profile = PROFILES[candidate.host]
    if (profile)
      prepared.push(
        await prepare(
          candidate,
          profile,
          await subjectOf(given, profile, setting),
          file,
          baseline.problem === undefined,
        ),
      )
  }
  // Nobody asked for a default trial, so it adds no wait to a check that has failed.
  const isRun = ({ subject, lacksTransport, standing }: Prepared): boolean =>
    !subject.isUnresolved && !lacksTransport && (standing !== 'default' || baseline.problem === undefined)
  const trials = new Trials(setting, prepared.filter(isRun).length > 1)
  const runs = await Promise.allSettled(prepared.map((each) => (isRun(each) ? trials.run(each) : undefined)))
  const results: Trial[] = []
  for (const [at, each] of prepared.entries()) {
    const settled = runs[at]
    if (settled?.status === 'rejected') throw settled.reason
    const conclusion = settled?.value
      ? await trials.conclude(each, settled.value)
      : unknown('It was not tried, since Wirescope itself did not get the tools.')
    results.push(trialOf(each, conclusion))
  }
  return results
}

async function subjectOf(given: Server, { variables }: Profile, { baseline, answers }: Setting): Promise<Subject> {
  const environment = await ownEnvironment()
  // A host starts the server also where the environment lacks a variable.
  const asHost: Ask = async (questions) => {
    const missing = questions.filter(({ variable }) => answers[variable] === undefined && !variable.startsWith('env:'))
    if (missing.length > 0) return refuseToAsk(missing)
    const unset = (variable: string): string => (variables.keepsUnset ? `\${${variable.slice('env:'.length)}}` : '')
    const values = Object.fromEntries(questions.map(({ variable }) => [variable, answers[variable] ?? unset(variable)]))
    return { values, remember: false }
  }
  try {
    const { server, secrets } = await resolveServer(given, asHost)
    const { problem, transport = 'stdio' } = baseline
    const isKnown = server.transport === 'auto' && transport !== 'stdio' && problem === undefined
    return { given, server: isKnown ? { ...server, transport } : server, secrets, environment }
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    return { given, server: given, secrets: [], environment, isUnresolved: true }
  }
}

class Trials {
  /** The experiments that have been run, by their traits. Hosts share them. */
  private readonly experiments = new Map<string, Run>()
  /** What has been blamed for another host's failure. */
  private readonly blamed: Array<{ traits: Traits; failure: Failure; culprits: Culprit[] }> = []

  constructor(
    private readonly setting: Setting,
    private readonly haveOverlapped: boolean,
  ) {}

  run(prepared: Prepared, isAlone = false): Promise<Run> {
    const { tookMs, problem } = this.setting.baseline
    const waitMs = Math.min(prepared.limitMs, prepared.capMs)
    const resendMs = isAlone || problem !== undefined ? undefined : Math.min(2 * tookMs + 1500, waitMs * 0.6)
    return runOnce({ ...this.planFor(prepared, HOSTS[prepared.host]), waitMs, resendMs, limitMs: prepared.limitMs })
  }

  async conclude(prepared: Prepared, run: Run, isAlone = false): Promise<Conclusion> {
    const { host, profile, subject } = prepared
    const { baseline } = this.setting
    const { failure } = run
    const fails = (...obstacles: Obstacle[]): Conclusion => ({ outcome: 'fails', obstacles, run })
    const refusal = await refusalIn(run, profile, baseline.toolCount)
    if (refusal) return fails(refusal)
    if (!failure) {
      const refused = lossOfAllTools(host, subject.given.name, run)
      return refused ? fails(refused) : { outcome: 'works', obstacles: pingObstacles(prepared, run), run }
    }
    if (failure.kind === 'id-zero')
      return fails(
        idZero(profile, [
          'initialize got no answer with the id 0, and got one when it was sent again with another id.',
        ]),
      )
    if (failure.kind === 'sign-in')
      return {
        ...unknown(
          'The server wants a sign-in, which the host makes by itself.',
          'Sign in with Wirescope, and try again.',
        ),
        run,
      }
    const isCutShort = failure.kind === 'timeout' && prepared.capMs < prepared.limitMs
    if (baseline.problem !== undefined) {
      if (isCutShort) return { ...cutShort(prepared), run }
      return {
        outcome: 'fails',
        cause: `It fails under Wirescope too. ${failure.diagnosis.cause}`,
        fix: failure.diagnosis.fix || undefined,
        run,
      }
    }
    if (failure.step !== 'start' && failure.step !== 'tools/list')
      return isCutShort ? { ...cutShort(prepared), run } : fails(failedList(profile, failure))
    if (failure.kind === 'timeout' && baseline.tookMs > prepared.limitMs)
      return fails(tooSlow(profile, prepared.limitMs, failure))

    const known = this.knownCulprits(prepared.traits, failure)
    // Another trial may have held a port or a lock, and a second initialize may have upset the server.
    const wasDisturbed = this.haveOverlapped || run.wasResent
    if (!known && wasDisturbed && !isAlone) return this.conclude(prepared, await this.run(prepared, true), true)
    const culprits =
      known ?? (await culpritsAmong(prepared.traits, failure, subject, (traits) => this.experiment(prepared, traits)))
    if (!culprits)
      return {
        ...unknown(
          `The server no longer starts even as Wirescope starts it. ${failure.diagnosis.cause}`,
          'See whether it leaves a lock or a port behind when it ends.',
        ),
        run,
      }
    if (!known && culprits.length > 0) this.blamed.push({ traits: prepared.traits, failure, culprits })

    const scene = { ...prepared, ourRevision: baseline.revision }
    const obstacles = culprits.map((culprit) => obstacleOf(culprit, scene))
    // Silence in a shorter wait than the host's does not show that the host would get no answer.
    if (isCutShort && culprits.every((culprit) => culprit.failure.kind === 'timeout'))
      return {
        ...cutShort(prepared),
        obstacles: obstacles.map((each) => ({ ...each, isFatal: false, isGuess: true })),
        run,
      }
    if (obstacles.length > 0) return fails(...obstacles)
    return fails(
      failure.kind === 'timeout'
        ? { ...tooSlow(profile, prepared.limitMs, failure), isGuess: true }
        : unexplained(profile, failure),
    )
  }

  /** A host that has all the traits to blame for another's failure, and has failed in the same way, needs no experiments. */
  private knownCulprits(traits: Traits, { step, kind }: Failure): Culprit[] | undefined {
    const isShared = ({ trait, needed }: Culprit, theirs: Traits): boolean =>
      trait === 'withheld' && needed.length > 0
        ? needed.every((name) => traits.withheld?.includes(name))
        : JSON.stringify(traits[trait]) === JSON.stringify(theirs[trait])
    for (const { traits: theirs, failure, culprits } of this.blamed)
      if (failure.step === step && failure.kind === kind && culprits.every((culprit) => isShared(culprit, theirs)))
        return culprits
    return undefined
  }

  private async experiment(prepared: Prepared, traits: Traits): Promise<Run> {
    const key = JSON.stringify([prepared.subject.server, traits])
    const purpose = `To find why the trial failed, this start has only these of the host’s ways: ${
      Object.keys(traits)
        .map((trait) => TRAIT_WORDS[trait as keyof Traits])
        .join(', ') || 'none'
    }.`
    const waitMs = Math.min(prepared.capMs, 3 * this.setting.baseline.tookMs + 5000)
    const plan = { ...this.planFor(prepared, `${HOSTS[prepared.host]}, in part`), traits, waitMs, purpose }
    const run = this.experiments.get(key) ?? (await runOnce({ ...plan, profile: { ...plan.profile, ping: undefined } }))
    this.experiments.set(key, run)
    return run
  }

  private planFor({ subject, traits, profile }: Prepared, host: string): Omit<Plan, 'waitMs'> {
    const { begin, signal } = this.setting
    return { subject, traits, profile, signal, begin: (server) => begin(server, { kind: 'trial', host }) }
  }
}

const TRAIT_WORDS: Record<keyof Traits, string> = {
  texts: 'variables',
  folder: 'working folder',
  path: 'PATH',
  withheld: 'environment',
  dropped: 'own variables',
  opening: 'revision',
  firstId: 'first id',
  capabilities: 'capabilities',
  info: 'clientInfo',
}

function cutShort({ capMs, limitMs }: Prepared): Conclusion {
  const limit = limitMs === Infinity ? 'without limit' : formatDuration(limitMs)
  return unknown(
    `No answer came in ${formatDuration(capMs)}, and the host waits ${limit}.`,
    'Raise the timeout, to wait as long as the host.',
  )
}

function pingObstacles({ profile: { ping } }: Prepared, { pingProblem }: Run): Obstacle[] {
  if (!ping || pingProblem === undefined) return []
  const cause = `The server fails ping. ${ping.sender} sends one, and ${ping.consequence}.`
  return [
    obstacleFrom(ping, 'host-ping', {
      name: 'ping',
      cause,
      fix: 'Answer ping with an empty result.',
      evidence: [pingProblem],
      isFatal: false,
    }),
  ]
}

function trialOf(prepared: Prepared, { run, obstacles: met = [], ...conclusion }: Conclusion): Trial {
  const { host, profile, subject, hasEntry, proviso, capMs, limitMs } = prepared
  const foreseen = prepared.obstacles.filter(({ name }) => !met.some((obstacle) => obstacle.name === name))
  // What is certain comes before what is guessed.
  const rank = ({ isFatal, isGuess }: Obstacle): number => (isFatal ? Number(isGuess) : 2)
  const obstacles = [...foreseen, ...met].sort((a, b) => rank(a) - rank(b))
  const fatal = obstacles.find(({ isFatal }) => isFatal)
  const answer = fatal
    ? { outcome: 'fails' as const, cause: fatal.cause, fix: fatal.fix, isGuess: fatal.isGuess }
    : conclusion
  const reach = {
    hasEntry,
    isCommand: subject.server.transport === 'stdio',
    wasStarted: run !== undefined,
    wasGreeted: run?.revision !== undefined,
    isWaitCut: capMs < limitMs,
  }
  return {
    host,
    works: answer.outcome === 'works',
    ...answer,
    proviso,
    obstacles,
    revision: run?.revision,
    tools: run?.tools?.length,
    session: run?.session,
    facts: factsOf(profile, reach),
  }
}
