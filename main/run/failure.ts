import { describeTarget } from '@shared/command-line'
import { UserError } from '@shared/errors'
import type { Report, TestResult } from '@shared/replay'
import type { Server } from '@shared/server'
import { verdictOfError, wholeReasonOf } from '@shared/verdict'
import { secretsOf } from '../secrets/mask'
import { conclude, KEPT_KEYS } from './conclude'

/** The report of a run that got to no step, without secrets. */
export async function reportOfFailure(path: string, server: Server | undefined, error: UserError): Promise<Report> {
  const target = server ? (describeTarget(server).split(' ')[0] ?? '') : 'no server'
  const report = { ...conclude(path, target, [], { failures: [error.message] }), verdict: verdictOfError(error) }
  if (!server) return report
  const { Redactor } = await import('../redact/redactor')
  const redactor = await Redactor.create({ secrets: secretsOf(server, process.env), tokens: true, paths: [] })
  return redactor.data(report, KEPT_KEYS)
}

/** The report of a run of one file. It throws if the run could not begin. */
export function onlyReport({ sessions, verdict }: TestResult): Report {
  const [report] = sessions
  if (!report || verdict.status === 'not-begun') throw new UserError(wholeReasonOf(verdict))
  return report
}
