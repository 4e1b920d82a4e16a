/** What the library does with a session. Each function loads its feature when it is first used. */
import { resolve } from 'node:path'
import { UserError } from '@shared/errors'
import { connectionTo } from '../config/connect'
import { readSteps } from '../session/steps'
import { callOf } from './call'
import { prepareTarget } from './target'
import type {
  CheckOptions,
  CheckResult,
  MockOptions,
  MockServer,
  ReplayOptions,
  ReplayReport,
  Session,
  Stoppable,
  Target,
} from './types'

/** Reads a session, or another tool's log, as calls. Nothing is written. */
export async function openSession(path: string, { signal }: Stoppable = {}): Promise<Session> {
  const { header, revision, steps, problems } = await readSteps(path, { signal })
  const calls = steps.flatMap(({ number, method, params, outcome, answer, tookMs = 0 }) =>
    outcome ? { ...callOf(method, params, outcome, answer, tookMs), step: number, params } : [],
  )
  return { path, server: header.server.name, revision, startedAt: new Date(header.startedAt), calls, problems }
}

/** Makes a session's calls again, and compares the answers under the rules beside it. */
export async function replay(
  path: string,
  target: Target,
  { steps, timing, strict, notifications, signal }: ReplayOptions = {},
): Promise<ReplayReport> {
  const [{ Run }, { readBaseline }, { server, ask, begin }] = await Promise.all([
    import('../replay/run'),
    import('../replay/baseline'),
    prepareTarget(target),
  ])
  if (target.record !== undefined && resolve(target.record) === resolve(path))
    throw new UserError('A replay cannot be recorded over its own session.')
  const { recording, notes } = await readBaseline(path, { signal, notifications })
  const run = new Run(recording, notes, server, begin('replay'), {
    ask,
    signal,
    isTimed: timing,
    isStrict: strict,
    only: steps && new Set(steps),
  })
  return run.publish(await run.start())
}

/** Serves a session as an MCP server, over HTTP on loopback. */
export async function mock(path: string, { port = 0, delays }: MockOptions = {}): Promise<MockServer> {
  const [{ mockOf }, { serveOnHttp }] = await Promise.all([import('../mock/mock'), import('../server/http')])
  const misses: string[] = []
  const serving = mockOf(await readSteps(path, { withNotifications: true }), {
    withDelays: delays,
    onMiss: (miss) => misses.push(miss),
  })
  const { url, close } = await serveOnHttp(port, serving)
  return { url, misses, close, [Symbol.asyncDispose]: close }
}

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
  const [{ readLists }, { server, ask, begin }] = await Promise.all([
    import('../check/read-lists'),
    prepareTarget(target),
  ])
  const connection = connectionTo(server, begin(), { ask })
  await connection.open()
  await readLists(connection, signal).finally(() => connection.close())
  return {
    path: connection.session.path,
    problems: [connection.loss?.message, connection.session.shortfall].filter((problem) => problem !== undefined),
  }
}
