import { type Finding, type ProbeName, type ProbeResult, SEVERITIES, type Severity } from '@shared/checks'
import { UserError } from '@shared/errors'
import { member } from '@shared/json/text'
import { LIST_NAMES, LISTS } from '@shared/lists'
import { Checker } from '../check/checker'
import { compareWithLastSeen, mutedRules } from '../check/memory'
import { planProbes, runProbes } from '../check/probes'
import { checkJunit, checkSarif, checkText } from '../check/reports'
import { RULES } from '../check/rules'
import { tokenCosts } from '../check/token-costs'
import { listAll } from '../client/lists'
import { SessionIndex } from '../log/session-index'
import { asSession } from '../share/foreign'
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
  let session: string | undefined
  let probes: ProbeResult[] = []
  const code = await withConnection(
    options,
    async (connection, signal) => {
      let tools: string[] = []
      for (const name of LIST_NAMES) {
        if (name !== 'tools' && !member(connection.greeting?.capabilities, LISTS[name].capability)) continue
        const { items } = await listAll(connection, name, { signal })
        if (name === 'tools') await compareWithLastSeen(connection, (tools = items))
      }
      if (connection.loss) return (say(connection.loss.message), EXIT.failed)
      const probing = { connection, request, signal }
      const plans = planProbes(probing, tools)
      if (plans.length > 0)
        say([`The probes ${options.dryRun ? 'would' : 'will'}:`, ...plans.flatMap(({ lines }) => lines)].join('\n  '))
      if (!options.dryRun) probes = await runProbes(probing, plans)
      return EXIT.fine
    },
    { onOutput: () => {}, onSession: (path) => (session = path) },
  )
  return { code, session, probes }
}

export async function check(file: string | undefined, options: Options): Promise<ExitCode> {
  if ((file === undefined) !== hasTarget(options))
    throw new UserError('Give either a session file or a target: -- COMMAND ARG..., --url URL, or --server NAME.')
  if (file !== undefined && options.probe)
    throw new UserError('A probe needs a running server: give a target in place of the file.')
  const unknown = options.mute?.find((name) => !RULES.some((rule) => rule.name === name))
  if (unknown !== undefined)
    throw new UserError(`There is no rule "${unknown}". There are: ${RULES.map(({ name }) => name).join(', ')}.`)

  const { code, session, probes } =
    file === undefined ? await visit(options) : { code: EXIT.fine, session: await asSession(file), probes: [] }
  if (session === undefined || code > EXIT.failed) return code
  const index = new SessionIndex(session)
  const checker = new Checker(index, [
    ...(await mutedRules())(index.reader.header.server.name),
    ...(options.mute ?? []),
  ])
  index.observer = checker
  while (index.readOn());
  const isDamaged = index.counts.damaged > 0 || index.reader.tornLine !== undefined
  if (isDamaged) say(`${session} has damaged lines, which were not checked. wirescope show names them.`)

  const tokens = await tokenCosts(Array.from(checker.talk.tools.values(), ({ json }) => json))
  const report = { ...checker.report(), tokens, probes }
  const fails = ({ severity }: Finding): boolean => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(options.failOn)
  await print(options.json ? `${JSON.stringify(report, null, 2)}\n` : checkText(report))
  if (options.sarif) await writeReport(options.sarif, checkSarif(report))
  if (options.junit) await writeReport(options.junit, checkJunit(report, fails))
  return report.findings.some(fails) ? EXIT.failed : code
}
