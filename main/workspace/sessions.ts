import { messageOf, UserError } from '@shared/errors'
import type { ExportResult } from '@shared/export'
import type { ImportSource } from '@shared/import'
import type { ExportRequest } from '@shared/ipc/sessions'
import type { StepList } from '@shared/ipc/viewer'
import type { Settings } from '@shared/settings'
import { knownSecrets } from '../config/known-secrets'
import type { InputOf } from '../operations'
import { kindOfFile, sessionsIn } from '../session/foreign'
import { isBeingRecorded } from '../session/being-recorded'
import { rememberOpened, removeSession } from '../session/library'
import { readSessionHeader } from '../session/reader'
import { applyRetention } from '../session/retention'
import { Jobs } from './jobs'
import { Mocks } from './mocks'
import { Replays } from './replays'
import { LiveTaps } from './taps'
import { Viewer } from './viewer/viewer'

/** What is done to whole sessions: opening, exporting, replacing and deleting them. */
export class Sessions {
  constructor(
    private readonly jobs: Jobs,
    private readonly viewer: Viewer,
    private readonly users: { taps: LiveTaps; replays: Replays; mocks: Mocks },
  ) {}

  /** Sorts files into sessions, which join the list where they are, and configs, which are only read. */
  async open(paths: string[]): Promise<{ sessions: string[]; sources: ImportSource[] }> {
    const sessions: string[] = []
    const sources: ImportSource[] = []
    for (const path of paths) {
      try {
        if (kindOfFile(path) === 'other')
          sources.push(...(await (await import('../config/import/sources')).importPath(path)))
        else
          for (const session of sessionsIn(path)) {
            readSessionHeader(session)
            await rememberOpened(session)
            sessions.push(session)
          }
      } catch (error) {
        sources.push({ name: path, result: { fault: { message: messageOf(error) } } })
      }
    }
    return { sessions, sources }
  }

  steps(path: string): Promise<StepList> {
    return this.jobs.run(`steps ${path}`, (watch) => this.viewer.ask('steps.list', [path], watch), true)
  }

  /** With no file, it only says what would be taken out. */
  export({ path, rows, redactTokens, redactPaths, ...rest }: ExportRequest, file?: string): Promise<ExportResult> {
    const input: InputOf<'export'> = {
      ...rest,
      session: path,
      file,
      dryRun: file === undefined,
      filter: rows && 'filter' in rows ? rows.filter : undefined,
      rows: rows && 'indexes' in rows ? rows.indexes : undefined,
      keepTokens: !redactTokens,
      redact: redactPaths,
      asTest: rest.testName !== undefined,
    }
    // Secrets that are kept only in memory are known here, and not in the viewer's thread.
    return this.jobs.run(`export ${path}`, async (watch) =>
      this.viewer.ask('export', [input, await knownSecrets()], watch),
    )
  }

  /** Makes the last replay the new baseline. */
  async accept(path: string): Promise<void> {
    this.requireEnded(path)
    await this.users.replays.accept(path)
  }

  /** Ends all that uses the session first. */
  async remove(path: string): Promise<void> {
    this.requireEnded(path)
    const { replays, mocks } = this.users
    await Promise.all([
      replays.forget(path),
      mocks.stop(path),
      this.jobs.stop(`export ${path}`),
      this.jobs.stop(`steps ${path}`),
    ])
    await removeSession(path)
    await this.viewer.ask('forget', [path])
  }

  applyRetention(settings: Settings): Promise<void> {
    return applyRetention(
      settings,
      (path) => this.isLive(path) || this.users.mocks.list.some((mock) => mock.path === path),
    )
  }

  private isLive(path: string): boolean {
    return this.users.taps.state.live.includes(path) || isBeingRecorded(path)
  }

  private requireEnded(path: string): void {
    if (this.isLive(path))
      throw new UserError(
        'This session is still being recorded. Disconnect its server, or stop its tap or gateway, first.',
      )
  }
}
