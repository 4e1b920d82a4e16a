/** Runs the trials of one server, and finds out why each that fails does. */
import { formatDuration } from '@shared/format'
import { HOSTS } from '@shared/hosts'
import type { Server } from '@shared/server'
import type { Obstacle, Trial } from '@shared/trials'
import type { SessionWriter, WriterOptions } from '../../session/writer'
import type { Transport } from '../../transport/transport'
import { failedList, failedPing, idZero, obstacleOf, tooSlow } from './causes'
import { type Culprit, culpritsAmong, type Trait } from './narrow'
import type { Prepared } from './prepare'
import { type Failure, type Plan, type Run, runOnce } from './run'
import type { Traits } from './setup'
import { allFiltered, lossOfAllTools, refusalIn, unreadPages } from './strictness'

/** How the server did under Wirescope's own client. */
export interface Baseline {
  /** Why Wirescope did not get the tools. */
  problem?: string
  /** From the start to the list of tools. */
  tookMs: number
  revision?: string
  transport?: Transport['kind']
  toolCount: number
  declaresTools?: boolean
}

export interface Setting {
  baseline: Baseline
  /** The values that the user has given for the server's variables. */
  answers: Record<string, string>
  begin(server: Server, details: WriterOptions): SessionWriter
  signal?: AbortSignal
}

export type Conclusion = Pick<Trial, 'outcome' | 'cause' | 'fix'> & { obstacles?: Obstacle[]; run?: Run }

const TRAIT_WORDS: Record<Trait, string> = {
  texts: 'variables',
  folder: 'working folder',
  path: 'PATH',
  withheld: 'environment',
  dropped: 'reading of the entry',
  opening: 'revision',
  firstId: 'first id',
  capabilities: 'capabilities',
  info: 'clientInfo',
  params: 'params of a list',
}
const RESENT = 'initialize got no answer with the id 0, and got one when it was sent again with another id.'
const LOOK_FOR_LOCK = 'See whether it leaves a lock or a port behind when it ends.'

const fails = (...obstacles: Obstacle[]): Conclusion => ({ outcome: 'fails', obstacles })
const unknown = (cause: string, fix: string): Conclusion => ({ outcome: 'unknown', cause, fix })

/** Silence in a shorter wait than the host's does not show that the host would get no answer. */
function cutShort({ capMs, limitMs }: Prepared, { kind }: Failure): Conclusion | undefined {
  if (kind !== 'timeout' || capMs >= limitMs) return undefined
  const limit = limitMs === Infinity ? 'without limit' : formatDuration(limitMs)
  const cause = `No answer came in ${formatDuration(capMs)}, and the host waits ${limit}.`
  return unknown(cause, 'Raise the timeout, to wait as long as the host.')
}

export class TrialRunner {
  /** The experiments that have been run, by their traits. Hosts share them. */
  private readonly experiments = new Map<string, Run>()
  /** What has been blamed for another host's failure. */
  private readonly blamed: Array<{ traits: Traits; failure: Failure; culprits: Culprit[] }> = []

  constructor(
    private readonly setting: Setting,
    private readonly haveOverlapped: boolean,
  ) {}

  run(prepared: Prepared, isRepeat = false): Promise<Run> {
    const { tookMs, problem } = this.setting.baseline
    const { limitMs, capMs } = prepared
    const waitMs = Math.min(limitMs, capMs)
    const resendMs = isRepeat || problem !== undefined ? undefined : Math.min(2 * tookMs + 1500, waitMs * 0.6)
    return runOnce({ ...this.planFor(prepared, ''), waitMs, resendMs, limitMs })
  }

  /** It may start the server again, so no other trial must be running. */
  async conclude(prepared: Prepared, run: Run, isRepeat = false): Promise<Conclusion> {
    const { host, profile, subject, traits } = prepared
    const { failure } = run
    const refusal = await refusalIn(run, profile, this.setting.baseline.toolCount)
    if (refusal) return { ...fails(refusal), run }
    if (!failure) {
      const loss = allFiltered(profile, prepared.filters, run) ?? lossOfAllTools(host, subject.given.name, run)
      if (loss) return { ...fails(loss), run }
      const obstacles = [unreadPages(run, profile.requests) ?? [], failedPing(profile, run)].flat()
      return { outcome: 'works', obstacles, run }
    }
    const plain = this.atFirstSight(prepared, failure)
    if (plain) return { ...plain, run }

    const known = this.knownCulprits(traits, failure)
    // Another start may have held a port or a lock, and a second initialize may have upset the server.
    const isInDoubt = this.haveOverlapped || run.wasResent || failure.kind !== 'timeout'
    if (!known && isInDoubt && !isRepeat) return this.conclude(prepared, await this.run(prepared, true), true)
    const culprits = known ?? (await culpritsAmong(traits, failure, subject, (some) => this.experiment(prepared, some)))
    if (!known && culprits?.length) this.blamed.push({ traits, failure, culprits })
    return { ...this.fromCulprits(prepared, failure, culprits), run }
  }

  /** The failures that no further start could tell more about. */
  private atFirstSight(prepared: Prepared, failure: Failure): Conclusion | undefined {
    const { profile, traits, limitMs } = prepared
    const { problem, tookMs } = this.setting.baseline
    const { kind, step, diagnosis } = failure
    if (kind === 'id-zero') return fails(idZero(profile, [RESENT]))
    // A header that the host reads otherwise is found by experiment.
    if (kind === 'sign-in' && (problem !== undefined || !(traits.texts ?? traits.dropped)))
      return unknown('The server wants a sign-in, which the host makes by itself.', 'Sign in here, and try again.')
    if (problem !== undefined) {
      const cause = `It fails under Wirescope too. ${diagnosis.cause}`
      return cutShort(prepared, failure) ?? { outcome: 'fails', cause, fix: diagnosis.fix || undefined }
    }
    if (step !== 'start' && step !== 'tools/list')
      return cutShort(prepared, failure) ?? fails(failedList(profile, failure))
    return kind === 'timeout' && tookMs > limitMs ? fails(tooSlow(profile, limitMs, failure)) : undefined
  }

  private fromCulprits(prepared: Prepared, failure: Failure, culprits: Culprit[] | undefined): Conclusion {
    const { name, cause, fix } = failure.diagnosis
    if (!culprits) {
      const lead = 'The server worked once, and now fails for Wirescope too.'
      return unknown(`${lead} ${cause}`, name === 'unknown' ? LOOK_FOR_LOCK : fix)
    }
    const scene = { ...prepared, ourRevision: this.setting.baseline.revision }
    const obstacles = culprits.map((culprit) => obstacleOf(culprit, scene))
    const undecided = culprits.every((culprit) => culprit.failure.kind === 'timeout') && cutShort(prepared, failure)
    if (undecided) return { ...undecided, obstacles: obstacles.map(asSuspect) }
    if (obstacles.length > 0) return fails(...obstacles)
    if (failure.kind === 'timeout')
      return fails({ ...tooSlow(prepared.profile, prepared.limitMs, failure), isGuess: true })
    return unknown(
      `The server failed twice, and then worked when it was started in the same way. ${cause}`,
      LOOK_FOR_LOCK,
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
    const words = (Object.keys(traits) as Trait[]).map((trait) => TRAIT_WORDS[trait])
    const purpose = `To find why the trial failed, this start has only these of the host’s ways: ${words.join(', ') || 'none'}.`
    const waitMs = Math.min(prepared.capMs, 3 * this.setting.baseline.tookMs + 5000)
    const profile = { ...prepared.profile, ping: undefined }
    const plan = { ...this.planFor(prepared, ', in part'), traits, profile, waitMs, purpose }
    const run = this.experiments.get(key) ?? (await runOnce(plan))
    this.experiments.set(key, run)
    return run
  }

  private planFor({ host, subject, traits, profile }: Prepared, remark: string): Omit<Plan, 'waitMs'> {
    const { baseline, begin, signal } = this.setting
    const expectsTools = baseline.declaresTools === true && baseline.toolCount > 0
    const details = { kind: 'trial', host: `As ${HOSTS[host]}${remark}` }
    return { subject, traits, profile, expectsTools, signal, begin: (server) => begin(server, details) }
  }
}

function asSuspect(obstacle: Obstacle): Obstacle {
  return {
    ...obstacle,
    cause: `A guess, from a shorter wait than the host’s: ${obstacle.cause}`,
    isFatal: false,
    isGuess: true,
  }
}
