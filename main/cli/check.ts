import { existsSync } from 'node:fs'
import type { CheckResult, CheckResults, ProbeName, Severity } from '@shared/checks'
import { UserError } from '@shared/errors'
import type { Server } from '@shared/server'
import { wholeReasonOf } from '@shared/verdict'
import { CHECK_NAMES } from '../check/checks'
import { serversIn } from '../config/find-server'
import { perform } from '../operations'
import { checkEachText } from '../report/check-each-reports'
import { checkJunit, checkText } from '../report/check-reports'
import { checkSarif } from '../report/check-sarif'
import { sessionsIn } from '../session/foreign'
import { sessionNamed } from '../session/last'
import { fileOf } from '../session/log-address'
import { argumentsOf } from './arguments'
import { contextOf, targetInput } from './context'
import { logHooksOf } from './log-hooks'
import { exitCodeOf, type ExitCode, print, say, writeReport } from './output'
import { hasTarget, type TargetOptions, withOptions } from './target'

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

/** A file with one entry names that server. An entry that cannot be read counts too. */
async function isWholeConfig({ config, server, url, serverCommand }: Options): Promise<boolean> {
  if (config === undefined || (server ?? url ?? serverCommand) !== undefined) return false
  let skipped = 0
  const { length } = await serversIn(config, () => skipped++)
  return length + skipped > 1
}

export async function check(given: string | undefined, options: Options): Promise<ExitCode> {
  const { mute, failOn, probe: probes, tool: tools, pathRoot, dryRun, config } = options
  // --host takes every word that follows it, and the session may be the last of them.
  const hosts = [...(options.host ?? [])]
  const lastWord = hosts.at(-1) ?? ''
  const endsWithSession = !hasTarget(options) && (lastWord === 'last' || existsSync(fileOf(lastWord)))
  const session = given ?? (endsWithSession ? hosts.pop() : undefined)
  if ((session === undefined) !== hasTarget(options))
    throw new UserError('Give either a session file or a target: -- COMMAND ARG..., --url URL, or --server NAME.')

  // A dead server's stderr follows the report, so that the cause comes first.
  const afterwards: string[] = []
  const onStderr = (server: string, text: string): unknown =>
    afterwards.push(`The end of the stderr of ${server}:\n${text}`)
  const context = { ...contextOf(options), ...logHooksOf(options), onStderr }
  const question = { mute, hosts, failOn }
  let result: CheckResult | CheckResults
  const sessions = session === undefined || probes ? [] : sessionsIn(await sessionNamed(session))
  if (sessions.length > 1) result = await perform('checkEach', { ...question, sessions }, context)
  else if (await isWholeConfig(options)) {
    if (options.record !== undefined || probes)
      throw new UserError(
        `${probes ? '--probe' : '--record'} is for one server. Choose one of ${config} with --server.`,
      )
    const adjust = (server: Server): Server => withOptions(server, options)
    result = await perform('checkEach', { ...question, config }, { ...context, adjust })
  } else {
    const target = session === undefined ? await targetInput(options) : undefined
    const probing = { probes, tools, arguments: await argumentsOf(options), pathRoot, dryRun }
    // Whoever asks about a host, or for a report, gets one also where the server cannot be reached.
    const reportsUnreachable = hosts.length > 0 || Boolean(options.json ?? options.junit ?? options.sarif)
    result = await perform('check', { session, target, ...question, ...probing }, { ...context, reportsUnreachable })
  }
  const isUnreachable = !('servers' in result) && result.verdict.status === 'not-begun'
  if (options.json) await print(`${JSON.stringify(result, null, 2)}\n`)
  else if ('servers' in result) await print(checkEachText(result))
  else if (!isUnreachable || hosts.length > 0) await print(checkText(result))
  if (isUnreachable && (options.json || hosts.length === 0)) say(wholeReasonOf(result.verdict))
  else for (const text of afterwards) say(text)
  if (options.sarif) await writeReport(options.sarif, checkSarif(result, { isFromFile: session !== undefined, config }))
  if (options.junit) await writeReport(options.junit, checkJunit(result, CHECK_NAMES, failOn))
  return exitCodeOf(result.verdict)
}
