/** Tries a server as each of some hosts would. They start it side by side, and a failure counts only once it has happened alone. */
import { UserError } from '@shared/errors'
import type { Server } from '@shared/server'
import type { Obstacle, Trial } from '@shared/trials'
import { PROFILES } from '../../config/hosts'
import { readWritten } from '../../config/hosts/written'
import { type Ask, refuseToAsk, resolveServer } from '../../config/variables'
import { shellEnvironment } from '../../transport/launch'
import { factsOf } from './facts'
import { type Candidate, prepare, type Prepared } from './prepare'
import { type Conclusion, type Setting, TrialRunner } from './runner'
import type { Subject } from './setup'

const NOT_TRIED: Conclusion = {
  outcome: 'unknown',
  cause: 'It was not tried, since Wirescope itself did not get the tools.',
}

/** The models' APIs get no trial. */
export async function tryHosts(given: Server, candidates: Candidate[], setting: Setting): Promise<Trial[]> {
  const wasReached = setting.baseline.problem === undefined
  const file = given.source && (await readWritten(given.source.path))
  // Filling in variables may run a helper, so it is done once for each way to treat an unset one.
  const subjects = new Map<boolean, Subject>()
  const prepared: Prepared[] = []
  for (const candidate of candidates) {
    const profile = PROFILES[candidate.host]
    if (!profile) continue
    const keepsUnset = !wasReached && profile.variables.keepsUnset === true
    const subject = subjects.get(keepsUnset) ?? (await subjectOf(given, keepsUnset, setting))
    subjects.set(keepsUnset, subject)
    prepared.push(await prepare(candidate, profile, subject, file, wasReached))
  }
  // Nobody asked for a default trial, so it adds no wait to a check that has failed.
  const isRun = ({ subject, lacksTransport, standing }: Prepared): boolean =>
    !subject.isUnresolved && !lacksTransport && (standing !== 'default' || wasReached)
  const runner = new TrialRunner(setting, prepared.filter(isRun).length > 1)
  const runs = await Promise.allSettled(prepared.map((each) => (isRun(each) ? runner.run(each) : undefined)))
  const trials: Trial[] = []
  for (const [at, each] of prepared.entries()) {
    const settled = runs[at]
    if (settled?.status === 'rejected') throw settled.reason
    const conclusion = settled?.value ? await runner.conclude(each, settled.value) : NOT_TRIED
    trials.push(trialOf(each, conclusion, setting.baseline.toolCount))
  }
  return trials
}

async function subjectOf(given: Server, keepsUnset: boolean, { baseline, answers }: Setting): Promise<Subject> {
  const environment = await shellEnvironment()
  // A host starts the server also where the environment lacks a variable.
  const asHost: Ask = async (questions) => {
    const missing = questions.filter(({ variable }) => answers[variable] === undefined && !variable.startsWith('env:'))
    if (missing.length > 0) return refuseToAsk(missing)
    const unset = (variable: string): string => (keepsUnset ? `\${${variable.slice('env:'.length)}}` : '')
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

function trialOf(
  prepared: Prepared,
  { run, obstacles: met = [], ...conclusion }: Conclusion,
  toolCount: number,
): Trial {
  const { host, profile, subject, hasEntry, proviso, capMs, limitMs } = prepared
  const foreseen = prepared.obstacles.filter(({ name }) => !met.some((obstacle) => obstacle.name === name))
  // What is certain comes before what is guessed.
  const rank = ({ isFatal, isGuess }: Obstacle): number => (isFatal ? Number(isGuess) : 2)
  const obstacles = [...foreseen, ...met].sort((a, b) => rank(a) - rank(b))
  const fatal = obstacles.find(({ isFatal }) => isFatal)
  const answer = fatal
    ? { outcome: 'fails' as const, cause: fatal.cause, fix: fatal.fix, isGuess: fatal.isGuess }
    : conclusion
  const tools = run?.tools?.length
  const shortfall =
    tools && tools < toolCount && `The server offers it ${tools} of the ${toolCount} tools that Wirescope gets.`
  const undeclared = !tools && run?.declaresTools === false && 'The server does not declare the "tools" capability.'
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
    proviso: [proviso, shortfall, undeclared].filter(Boolean).join(' ') || undefined,
    obstacles,
    revision: run?.revision,
    tools,
    session: run?.session,
    facts: factsOf(profile, reach),
  }
}
