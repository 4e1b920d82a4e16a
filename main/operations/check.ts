/** Holding a session, or a running server, against the specification. */
import { z } from 'zod'
import { type CheckResult, PROBES, SEVERITIES } from '@shared/checks'
import { UserError } from '@shared/errors'
import type { HostName } from '@shared/hosts'
import type { Server } from '@shared/server'
import { hostOfConfig, type Trial } from '@shared/trials'
import { notBegun, presentVerdict } from '@shared/verdict'
import { checkSession, hostsNamed, requireKnownChecks } from '../check/check-session'
import { tokenCosts } from '../check/token-costs'
import type { Candidate } from '../check/trial/prepare'
import { withTrials } from '../check/trial/report'
import { type CheckHooks, type Visit, visit } from './check-visit'
import type { Context } from './context'
import { flag, jsonObject, sessionPath, target } from './fields'
import { operation } from './operation'
import { beginSession } from './recording'
import { prepareTarget } from './target'

const names = (description: string): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).default([]).describe(description)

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
