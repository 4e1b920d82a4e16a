/** Holding a session, or a running server, against the specification. */
import { z } from 'zod'
import { appUriOf } from '@shared/apps'
import { type CheckResult, PROBES, type ProbeRequest, type ProbeResult, SEVERITIES } from '@shared/checks'
import { UserError } from '@shared/errors'
import { objectText, quote } from '@shared/json/text'
import { isServersFault, presentVerdict } from '@shared/verdict'
import { CHECK_CAPABILITIES } from '../check/capabilities'
import { checkSession, hostsNamed, requireKnownChecks } from '../check/check-session'
import { tryExperiment } from '../check/experiments'
import { compareWithLastSeen } from '../check/memory'
import { tokenCosts } from '../check/token-costs'
import type { Connection } from '../client/connection'
import { gapIn } from '../client/lists'
import { connectionTo } from '../config/connect'
import { planProbes, plansNotRun, runProbes } from '../fuzz/probes'
import { type LogHooks, open, requireSignedIn } from './connecting'
import type { Context } from './context'
import { flag, jsonObject, sessionPath, target } from './fields'
import { operation } from './operation'
import { type AnyTarget, prepareTarget } from './target'

const names = (description: string): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).default([]).describe(description)

/** Reads every list of a server, and the pages of its apps, into its session, where the checks find them. Resolves with whether the tools were listed. */
async function readLists(connection: Connection, signal?: AbortSignal): Promise<boolean> {
  const { lists } = connection
  const listing = await lists.read('tools', { signal })
  const gap = gapIn(listing)
  requireSignedIn(connection, gap)
  // The other lists would only wait as long, for the same cause.
  if (listing.diagnosis && listing.outcome === 'timeout') return false
  await compareWithLastSeen(connection, listing.items)
  for (const name of lists.declared)
    if (name !== 'tools') requireSignedIn(connection, gapIn(await lists.read(name, { signal })))
  for (const uri of new Set(listing.items.map(appUriOf)))
    if (uri?.startsWith('ui://'))
      await connection.request('resources/read', objectText({ uri: quote(uri) }), { signal })
  return gap === undefined
}

/** Records a session of a server's lists and of the probes. What goes wrong with the server is left for the checks to find there. */
async function visit(
  given: AnyTarget,
  request: ProbeRequest,
  isDryRun: boolean,
  context: Context & LogHooks,
): Promise<{ path: string; probes: ProbeResult[] }> {
  const { signal, onNotification } = context
  const { server, connecting, begin } = await prepareTarget(given, context)
  let resolved = server
  const connection = connectionTo(server, begin(), {
    ...connecting,
    onNotification,
    capabilities: CHECK_CAPABILITIES,
    onResolved: (filledIn) => {
      resolved = filledIn
    },
  })
  const { session } = connection
  const probing = { connection, request, signal }
  const release = session.keepOpen()
  let probes: ProbeResult[] = []
  try {
    let plans = plansNotRun(request)
    try {
      await open(connection, context)
      const hasTools = await readLists(connection, signal)
      if (connection.isOpen && (hasTools || request.tools.length === 0)) plans = planProbes(probing)
    } catch (error) {
      if (!isServersFault(error)) throw error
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
  return { path: session.path, probes }
}

/** A report quotes the frames that it is about, and goes to CI. */
async function redacted(result: CheckResult, isFromFile: boolean): Promise<CheckResult> {
  const { findings, probes, verdict, muted } = result
  const quotesServer = findings.length + probes.length + verdict.unexamined.length + muted.length > 0
  if (!quotesServer) return result
  // A file from an earlier version does not say where its known secrets are.
  const secrets = isFromFile ? await (await import('../config/known-secrets')).knownSecrets() : []
  return (await import('../redact/for-check')).redactedFindings(result, secrets)
}

export const check = operation({
  name: 'check',
  summary: 'Say what is wrong in a session, or with a server.',
  input: z.strictObject({
    session: sessionPath.optional(),
    target: target.optional(),
    mute: names('The checks to leave out.'),
    hosts: names('Also finds what these hosts would do to the tools. "all" names every host.'),
    failOn: z.enum(SEVERITIES).optional().describe('The least severity that fails. By default, "error".'),
    probes: z.array(z.enum(PROBES)).default([]).describe('The probes to run. They make real calls.'),
    tools: names('The tools that the probes may call.'),
    arguments: jsonObject.optional().describe('The arguments that the probes start from.'),
    pathRoot: z.string().optional().describe('The folder that the path probe expects the tools to stay inside.'),
    dryRun: flag('Only says what the probes would do.'),
  }),
  async run(input, context: Context & LogHooks): Promise<CheckResult> {
    const { session, mute, failOn, tools, dryRun = false } = input
    const { signal, onProgress } = context
    if ((session === undefined) === (input.target === undefined))
      throw new UserError('Give either a session or a target.')
    if (session !== undefined && input.probes.length > 0)
      throw new UserError('A probe needs a running server: give a target in place of the file.')
    requireKnownChecks(mute)
    const hosts = hostsNamed(input.hosts)

    const request = { probes: input.probes, tools, arguments: input.arguments, root: input.pathRoot }
    const { path, probes } =
      session === undefined ? await visit(input.target!, request, dryRun, context) : { path: session, probes: [] }
    const { report, unchecked, tools: listed } = await checkSession(path, mute, { signal, onProgress, failOn, hosts })
    const { passed } = presentVerdict(report.verdict)
    const result = { passed, ...report, tokens: await tokenCosts(listed), probes, unchecked, problems: unchecked }
    return context.showsSecrets ? result : redacted(result, session !== undefined)
  },
})
