/** Each operation under the name of its command. One that judges resolves with a verdict, and rejects only if it cannot begin. */
import { statSync } from 'node:fs'
import { UserError } from '@shared/errors'
import { onlyReport } from '../run/failure'
import { performWith } from './perform'
import type {
  AuditOptions,
  AuditResult,
  DiffOptions,
  ExportOptions,
  ExportResult,
  Learned,
  LearnOptions,
  MockOptions,
  MockServer,
  ReplayOptions,
  ReplayReport,
  SavedServer,
  ScenarioOptions,
  SessionSummary,
  Target,
  TestOptions,
  TestResult,
  Updated,
  UpdateOptions,
} from './types'

/** Makes a session's calls again, and compares the answers under the rules beside it. */
export function replay(session: string, target: Target, options?: ReplayOptions): Promise<ReplayReport> {
  return performWith('replay', { ...options, session, target })
}

/** Runs a session three to eight times, and adds rules for what varies to the rules file beside it. */
export function learn(session: string, target: Target, options?: LearnOptions): Promise<Learned> {
  return performWith('learn', { ...options, session, target })
}

/** Makes a session's calls again, and puts the answers that changed in the session. */
export function update(session: string, target: Target, options?: UpdateOptions): Promise<Updated> {
  return performWith('update', { ...options, session, target })
}

/** Compares the answers of two sessions, under the rules beside the first. */
export function diff(before: string, after: string, options?: DiffOptions): Promise<ReplayReport> {
  return performWith('diff', { ...options, before, after })
}

/** Runs scenario files, and folders of scenarios and of sessions that were saved as tests. */
export function test(paths: string | string[], target?: Target, options?: TestOptions): Promise<TestResult> {
  return performWith('test', { ...options, paths: [paths].flat(), target })
}

/** Runs one scenario file. It rejects, with the line and the cause, for a file that cannot be used. */
export async function runScenario(path: string, target?: Target, options?: ScenarioOptions): Promise<ReplayReport> {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new UserError('This runs one scenario file. For a folder, use test.')
  return onlyReport(await test(path, target, options))
}

/** Lists every tool call of the sessions in the data folder, or of the ones given. */
export function audit(sessions?: string | string[], options?: AuditOptions): Promise<AuditResult> {
  return performWith('audit', { ...options, sessions: sessions === undefined ? undefined : [sessions].flat() })
}

/** Writes a session for others, with secrets redacted. The file's ending decides the format, unless one is given. */
export function exportSession(session: string, file: string, options?: ExportOptions): Promise<ExportResult> {
  return performWith('export', { ...options, session, file }, { project: process.cwd() })
}

/** Serves a session as an MCP server, over HTTP on loopback. */
export async function mock(session: string, { port = 0, ...options }: MockOptions = {}): Promise<MockServer> {
  const misses: string[] = []
  const { warnings, listen } = await performWith(
    'mock',
    { ...options, session },
    { onMiss: (miss) => misses.push(miss) },
  )
  const { url, close } = await listen(port)
  return { url, misses, warnings, close, [Symbol.asyncDispose]: close }
}

/** The recorded sessions, newest first. */
export function sessions(): Promise<SessionSummary[]> {
  return performWith('sessions', {})
}

/** The saved servers. A variable stands where each secret is. */
export function servers(): Promise<SavedServer[]> {
  return performWith('servers', {})
}
