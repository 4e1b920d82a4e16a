import { existsSync } from 'node:fs'
import type { ProbeName, Severity } from '@shared/checks'
import { UserError } from '@shared/errors'
import { CHECK_NAMES } from '../check/checks'
import { perform } from '../operations'
import { checkJunit, checkText } from '../report/check-reports'
import { checkSarif } from '../report/check-sarif'
import { argumentsOf } from './arguments'
import { contextOf, targetInput } from './context'
import { logHooksOf } from './log-hooks'
import { exitCodeOf, type ExitCode, print, writeReport } from './output'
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

export async function check(given: string | undefined, options: Options): Promise<ExitCode> {
  const { mute, failOn, probe: probes, tool: tools, pathRoot, dryRun, config } = options
  // --host takes every word that follows it, and the session may be the last of them.
  const hosts = [...(options.host ?? [])]
  const lastWord = hosts.at(-1) ?? ''
  const endsWithSession = !hasTarget(options) && (lastWord === 'last' || existsSync(lastWord))
  const session = given ?? (endsWithSession ? hosts.pop() : undefined)
  if ((session === undefined) !== hasTarget(options))
    throw new UserError('Give either a session file or a target: -- COMMAND ARG..., --url URL, or --server NAME.')

  const target = session === undefined ? await targetInput(options) : undefined
  const result = await perform(
    'check',
    { session, target, mute, hosts, failOn, probes, tools, arguments: await argumentsOf(options), pathRoot, dryRun },
    { ...contextOf(options), ...logHooksOf(options) },
  )
  await print(options.json ? `${JSON.stringify(result, null, 2)}\n` : checkText(result))
  if (options.sarif) await writeReport(options.sarif, checkSarif(result, { isFromFile: !target, config }))
  if (options.junit) await writeReport(options.junit, checkJunit(result, CHECK_NAMES, failOn))
  return exitCodeOf(result.verdict)
}
