/** Holding a session, or a running server, against the specification. */
import { z } from 'zod'
import { appUriOf } from '@shared/apps'
import { type CheckResult, PROBES, type ProbeRequest, type ProbeResult, SEVERITIES } from '@shared/checks'
import { messageOf, UserError } from '@shared/errors'
import type { HostName } from '@shared/hosts'
import { objectText, quote } from '@shared/json/text'
import type { Server } from '@shared/server'
import { hostOfConfig, type Trial } from '@shared/trials'
import { isServersFault, notBegun, presentVerdict } from '@shared/verdict'
import { CHECK_CAPABILITIES } from '../check/capabilities'
import { checkSession, hostsNamed, requireKnownChecks } from '../check/check-session'
import { tryExperiment } from '../check/experiments'
import { compareWithLastSeen } from '../check/memory'
import { tokenCosts } from '../check/token-costs'
import type { Candidate } from '../check/trial/prepare'
import { withTrials } from '../check/trial/report'
import type { Baseline } from '../check/trial/runner'
import type { Connection } from '../client/connection'
import { gapIn, type Listing } from '../client/lists'
import { connectionTo } from '../config/connect'
import { refuseToAsk } from '../config/variables'
import { planProbes, plansNotRun, runProbes } from '../fuzz/probes'
import { type LogHooks, open, requireSignedIn } from './connecting'
import type { Context } from './context'
import { flag, jsonObject, sessionPath, target } from './fields'
import { operation } from './operation'
import { beginSession } from './recording'
import { type PreparedTarget, prepareTarget } from './target'

export interface CheckHooks extends LogHooks {
  /** A server that cannot be reached gets a result that says so, in place of an error. */
  reportsUnreachable?: boolean
}

const names = (description: string): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).default([]).describe(description)

/** Reads the other lists of a server, and the pages of its apps, into its session, where the checks find them. */
async function readRest(connection: Connection, listing: Listing, signal?: AbortSignal): Promise<void> {
  const { lists } = connection
  requireSignedIn(connection, gapIn(listing))
  // The other lists would only wait as long, for the same cause.
  if (listing.diagnosis && listing.outcome === 'timeout') return
  await compareWithLastSeen(connection, listing.items)
  for (const name of lists.declared)
    if (name !== 'tools') requireSignedIn(connection, gapIn(await lists.read(name, { signal })))
  for (const uri of new Set(listing.items.map(appUriOf)))
    if (uri?.startsWith('ui://'))
      await connection.request('resources/read', objectText({ uri: quote(uri) }), { signal })
}

interface Visit {
  path: string
  probes: ProbeResult[]
  /** Why there was no server to check. */
  unreachable?: string
  /** What the trials start from. */
  baseline: Baseline
  /** The values that the user gave for the server's variables. */
  answers: Record<string, string>
}

/** Records a session of a server's lists and of the probes. What goes wrong with the server is left for the checks to find there. */
async function visit(
  { server, connecting, begin }: PreparedTarget,
  request: ProbeRequest,
  isDryRun: boolean,
  context: Context & CheckHooks,
): Promise<Visit> {
  const { signal, onNotification } = context
  let resolved = server
  const answers: Record<string, string> = {}
  const connection = connectionTo(server, begin(), {
    ...connecting,
    onNotification,
    capabilities: CHECK_CAPABILITIES,
    async ask(questions) {
      const given = await (connecting.ask ?? refuseToAsk)(questions)
      Object.assign(answers, given.values)
      return given
    },
    onResolved: (filledIn) => {
      resolved = filledIn
    },
  })
  const { session } = connection
  const probing = { connection, request, signal }
  const release = session.keepOpen()
  const startedAt = performance.now()
  const baseline: Baseline = { tookMs: 0, toolCount: 0 }
  let unreachable: string | undefined
  let probes: ProbeResult[] = []
  try {
    let plans = plansNotRun(request)
    try {
      await open(connection, context)
      const listing = await connection.lists.read('tools', { signal })
      const hasTools = gapIn(listing) === undefined
      baseline.declaresTools = connection.lists.declared.includes('tools')
      baseline.problem = listing.isRefused && !baseline.declaresTools ? undefined : gapIn(listing)
      baseline.tookMs = performance.now() - startedAt
      baseline.toolCount = listing.items.length
      baseline.revision = connection.greeting?.revision
      baseline.transport = connection.transport.kind
      await readRest(connection, listing, signal)
      if (connection.isOpen && (hasTools || request.tools.length === 0)) plans = planProbes(probing)
    } catch (error) {
      const isReported = error instanceof UserError && context.reportsUnreachable && !signal?.aborted
      if (!isServersFault(error) && !isReported) throw error
      baseline.problem = messageOf(error)
      if (!isServersFault(error)) unreachable = messageOf(error)
    }
    if (connection.loss?.stderr)
      context.tell?.(`The end of the server’s stderr:\n${session.masker.text(connection.loss.stderr)}`)
    await tryExperiment({ connection, server: resolved, signal }, (message) => context.tell?.(message))
    const lines = plans.flatMap((plan) => plan.lines)
    if (lines.length > 0) context.tell?.([`The probes ${isDryRun ? 'would' : 'will'}:`, ...lines].join('\n  '))
    if (!isDryRun) probes = await runProbes(probing, plans)
  } finally {
    await connection.close()
    release()
  }
  if (session.shortfall)
    throw new UserError(`Nothing was checked, since the checks read the session. ${session.shortfall}`)
  return { path: session.path, probes, unreachable, baseline, answers }
}

/** A report quotes the frames that it is about, and goes to CI. */
async function redacted(result: CheckResult, isFromFile: boolean): Promise<CheckResult> {
  const { findings, probes, verdict, muted, trials } = result
  const quotesServer =
    findings.length + probes.length + verdict.unexamined.length + muted.length > 0 || trials.some(({ cause }) => cause)
  if (!quotesServer) return result
  // A file from an earlier version does not say where its known secrets are.
  const secrets = isFromFile ? await (await import('../config/known-secrets')).knownSecrets() : []
  return (await import('../redact/for-check')).redactedFindings(result, secrets)
}

/** With no host named, the one whose config the server is from is tried. */
function candidatesFor({ source }: Server, hosts: HostName[], words: string[]): Candidate[] {
  const named = hostsNamed(words.flatMap((word) => word.split(',')).filter((word) => word.toLowerCase() !== 'all'))
  if (hosts.length > 0) return hosts.map((host) => ({ host, standing: named.includes(host) ? 'named' : 'all' }))
  const host = hostOfConfig(source?.path)
  return host ? [{ host, standing: 'default' }] : []
}

async function tryAsHosts(
  server: Server,
  candidates: Candidate[],
  { baseline, answers }: Visit,
  context: Context,
): Promise<Trial[]> {
  if (candidates.length === 0) return []
  const { tryHosts } = await import('../check/trial/trials')
  const { signal, warn } = context
  return tryHosts(server, candidates, {
    baseline,
    answers,
    signal,
    begin: (each, details) => beginSession(each, undefined, details, { warn }),
  })
}

/** What is asked of every server of a check. */
export const questionFields = {
  mute: names('The checks to leave out.'),
  hosts: names(
    'Also tries the server as these hosts would, and finds what they would do to the tools. "all" names every host.',
  ),
  failOn: z.enum(SEVERITIES).optional().describe('The least severity that fails. By default, "error".'),
}

export const check = operation({
  name: 'check',
  summary: 'Say what is wrong in a session, or with a server.',
  input: z.strictObject({
    session: sessionPath.optional(),
    target: target.optional(),
    ...questionFields,
    probes: z.array(z.enum(PROBES)).default([]).describe('The probes to run. They make real calls.'),
    tools: names('The tools that the probes may call.'),
    arguments: jsonObject.optional().describe('The arguments that the probes start from.'),
    pathRoot: z.string().optional().describe('The folder that the path probe expects the tools to stay inside.'),
    dryRun: flag('Only says what the probes would do.'),
  }),
  async run(input, context: Context & CheckHooks): Promise<CheckResult> {
    const { session, mute, failOn, tools, dryRun = false } = input
    const { signal, onProgress } = context
    if ((session === undefined) === (input.target === undefined))
      throw new UserError('Give either a session or a target.')
    if (session !== undefined && input.probes.length > 0)
      throw new UserError('A probe needs a running server: give a target in place of the file.')
    requireKnownChecks(mute)
    const hosts = hostsNamed(input.hosts)

    const request = { probes: input.probes, tools, arguments: input.arguments, root: input.pathRoot }
    const prepared = session === undefined ? await prepareTarget(input.target!, context) : undefined
    const visited = prepared && (await visit(prepared, request, dryRun, context))
    const checked = await checkSession(visited?.path ?? session!, mute, { signal, onProgress, failOn, hosts })
    let { report } = checked
    let trials: Trial[] = []
    if (prepared && visited) {
      const { server } = prepared
      const candidates = candidatesFor(server, hosts, input.hosts)
      trials = await tryAsHosts(server, candidates, visited, context)
      if (trials.length > 0)
        report = withTrials(report, trials, { candidates, failOn, owner: hostOfConfig(server.source?.path) })
      if (visited.unreachable !== undefined) report.verdict = notBegun(visited.unreachable)
    }
    const { passed } = presentVerdict(report.verdict)
    const unchecked = report.verdict.unexamined
    const tokens = await tokenCosts(checked.tools)
    const result = { passed, ...report, trials, tokens, probes: visited?.probes ?? [], unchecked, problems: unchecked }
    return context.showsSecrets ? result : redacted(result, session !== undefined)
  },
})
