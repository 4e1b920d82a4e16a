import { connectionTo } from '../config/connect'
import { prepareTarget } from '../operations/target'
import { LIBRARY } from './perform'
import type { CheckOptions, CheckResult, Target } from './types'

/** Holds a session, or what a server lists, against the specification. No tool is called. */
export async function check(
  subject: string | Target,
  { mute = [], hosts = [], signal }: CheckOptions = {},
): Promise<CheckResult> {
  const { checkSession, hostsNamed, requireKnownChecks } = await import('../check/check-session')
  requireKnownChecks(mute)
  const named = hostsNamed(hosts)
  const { path, problems } =
    typeof subject === 'string' ? { path: subject, problems: [] } : await recordLists(subject, signal)
  const { report: found, unchecked } = await checkSession(path, mute, { signal, hosts: named })
  const report =
    found.findings.length > 0 ? await (await import('../redact/for-check')).redactedFindings(found, []) : found
  problems.push(...unchecked)
  return {
    ...report,
    problems,
    passed: problems.length === 0 && report.findings.every(({ severity }) => severity !== 'error'),
  }
}

async function recordLists(
  target: Target,
  signal: AbortSignal | undefined,
): Promise<{ path: string; problems: string[] }> {
  const [{ readLists }, { server, connecting, begin }] = await Promise.all([
    import('../check/read-lists'),
    prepareTarget(target, LIBRARY),
  ])
  const connection = connectionTo(server, begin(), connecting)
  await connection.open()
  await readLists(connection, signal).finally(() => connection.close())
  return {
    path: connection.session.path,
    problems: [connection.loss?.message, connection.session.shortfall].filter((problem) => problem !== undefined),
  }
}
