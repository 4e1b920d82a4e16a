import { existsSync } from 'node:fs'
import { type Finding, type ProbeName, type ProbeResult, SEVERITIES, type Severity } from '@shared/checks'
import { UserError } from '@shared/errors'
import { CHECK_NAMES, checkSession, hostsNamed, requireKnownChecks } from '../check/check-session'
import { HOST_CHECK_NAMES } from '../check/hosts'
import { planProbes, runProbes } from '../fuzz/probes'
import { readLists } from '../check/read-lists'
import { checkJunit, checkText } from '../report/check-reports'
import { checkSarif } from '../report/check-sarif'
import { readSessionHeader } from '../session/reader'
import { SessionWriter } from '../session/writer'
import { withConnection } from './connect'
import { EXIT, type ExitCode, print, say, writeReport } from './output'
import { argumentsOf } from './arguments'
import { hasTarget, type TargetOptions } from './target'

interface Options extends TargetOptions {
  json?: boolean
  sarif?: string
  junit?: string
  failOn: Severity
  mute?: string[]
  host?: string[]
  probe?: ProbeName[]
  tool?: string[]
  args?: string
  pathRoot?: string
  dryRun?: boolean
}

/** Connects, reads every list, and runs the probes that were asked for. */
async function visit(options: Options): Promise<{ code: ExitCode; session?: string; probes: ProbeResult[] }> {
  const request = {
    probes: options.probe ?? [],
    tools: options.tool ?? [],
    arguments: await argumentsOf(options),
    root: options.pathRoot,
  }
  let session: SessionWriter | undefined
  let probes: ProbeResult[] = []
  const code = await withConnection(
    options,
    async (connection, signal) => {
      const tools = await readLists(connection, signal)
      if (connection.loss) return (say(connection.loss.message), EXIT.failed)
      const probing = { connection, request, signal }
      const plans = planProbes(probing, tools)
      if (plans.length > 0)
        say([`The probes ${options.dryRun ? 'would' : 'will'}:`, ...plans.flatMap(({ lines }) => lines)].join('\n  '))
      if (!options.dryRun) probes = await runProbes(probing, plans)
      return EXIT.fine
    },
    { onOutput: () => {}, onSession: (started) => (session = started) },
  )
  if (session?.shortfall)
    throw new UserError(`Nothing was checked, since the checks read the session. ${session.shortfall}`)
  return { code, session: session?.path, probes }
}

export async function check(given: string | undefined, options: Options): Promise<ExitCode> {
  // --host takes every word that follows it, and the file may be the last of them.
  const words = [...(options.host ?? [])]
  const file = given ?? (!hasTarget(options) && existsSync(words.at(-1) ?? '') ? words.pop() : undefined)
  const hosts = hostsNamed(words)
  if ((file === undefined) !== hasTarget(options))
    throw new UserError('Give either a session file or a target: -- COMMAND ARG..., --url URL, or --server NAME.')
  if (file !== undefined && options.probe)
    throw new UserError('A probe needs a running server: give a target in place of the file.')
  requireKnownChecks(options.mute ?? [])

  const { code, session, probes } =
    file === undefined ? await visit(options) : { code: EXIT.fine, session: file, probes: [] }
  if (session === undefined || code > EXIT.failed) return code
  const { report: checked, unchecked } = await checkSession(session, options.mute ?? [], { hosts })

  let report = { ...checked, probes, unchecked }
  if (report.findings.length + probes.length > 0) {
    // A file from an earlier version does not say where its known secrets are.
    const secrets = file === undefined ? [] : await (await import('../config/known-secrets')).knownSecrets()
    report = await (await import('../redact/for-check')).redactedFindings(report, secrets)
  }
  const fails = ({ severity }: Finding): boolean => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(options.failOn)
  await print(options.json ? `${JSON.stringify(report, null, 2)}\n` : checkText(report))
  if (options.sarif) {
    // A connection's own session has a new name each time, so its findings are placed in what started the server.
    const { command, args = [] } = readSessionHeader(session).server
    await writeReport(options.sarif, checkSarif(report, { session: file, sources: [options.config, ...args, command] }))
  }
  if (options.junit)
    await writeReport(
      options.junit,
      checkJunit(report, [...CHECK_NAMES, ...(hosts.length > 0 ? HOST_CHECK_NAMES : [])], fails),
    )
  return report.findings.some(fails) || unchecked.length > 0 ? EXIT.failed : code
}
