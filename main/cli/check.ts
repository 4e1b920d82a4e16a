import { type Finding, type ProbeName, type ProbeResult, SEVERITIES, type Severity } from '@shared/checks'
import { UserError } from '@shared/errors'
import { CHECK_NAMES, checkSession, requireKnownChecks } from '../check/check-session'
import { planProbes, runProbes } from '../check/probes'
import { readLists } from '../check/read-lists'
import { checkJunit, checkSarif, checkText } from '../report/check-reports'
import { SessionWriter } from '../session/writer'
import { withConnection } from './connect'
import { EXIT, type ExitCode, print, say, writeReport } from './output'
import { argumentsOf } from './request'
import { hasTarget, type TargetOptions } from './target'

interface Options extends TargetOptions {
  json?: boolean
  sarif?: string
  junit?: string
  failOn: Severity
  mute?: string[]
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
  return { code, session: session?.path, probes }
}

export async function check(file: string | undefined, options: Options): Promise<ExitCode> {
  if ((file === undefined) !== hasTarget(options))
    throw new UserError('Give either a session file or a target: -- COMMAND ARG..., --url URL, or --server NAME.')
  if (file !== undefined && options.probe)
    throw new UserError('A probe needs a running server: give a target in place of the file.')
  requireKnownChecks(options.mute ?? [])

  const { code, session, probes } =
    file === undefined ? await visit(options) : { code: EXIT.fine, session: file, probes: [] }
  if (session === undefined || code > EXIT.failed) return code
  const { report: checked, isDamaged } = await checkSession(session, options.mute ?? [])
  if (isDamaged) say(`${session} has damaged lines, which were not checked. wirescope show names them.`)

  const report = { ...checked, probes }
  const fails = ({ severity }: Finding): boolean => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(options.failOn)
  await print(options.json ? `${JSON.stringify(report, null, 2)}\n` : checkText(report))
  if (options.sarif) await writeReport(options.sarif, checkSarif(report))
  if (options.junit) await writeReport(options.junit, checkJunit(report, CHECK_NAMES, fails))
  return report.findings.some(fails) ? EXIT.failed : code
}
