import { create } from 'zustand'
import { messageOf } from '@shared/errors'
import type { RunRequest } from '@shared/ipc/replay'
import type { NotesChange, Report, StepResult } from '@shared/replay'
import { call, on } from '../../bridge'
import { goTo } from '../../ui/place'
import { changeNotes, loadSessions, nameOf } from '../session/store'
import { useRewrites } from '../traffic/store'

export const SESSION_TABS = ['Playback', 'Results', 'Rules', 'Checks'] as const

type SessionTab = (typeof SESSION_TABS)[number]

/** The last replay or comparison of a session. */
export interface RunState {
  /** What it is held against, in words. */
  against: string
  /** Absent for a comparison of two sessions. */
  request?: RunRequest
  isRunning: boolean
  results: StepResult[]
  waitingAt?: number
  /** The session that records it. */
  session?: string
  report?: Report
  error?: string
  /** Counts the judgements, each of which may change what a step's two sides are. */
  version: number
}

export const useReplay = create<{ runs: Partial<Record<string, RunState>>; tabs: Partial<Record<string, SessionTab>> }>(
  () => ({ runs: {}, tabs: {} }),
)

export const showTab = (path: string, tab: SessionTab): void =>
  useReplay.setState(({ tabs }) => ({ tabs: { ...tabs, [path]: tab } }))

const setRun = (path: string, run: RunState | undefined): void =>
  useReplay.setState(({ runs }) => ({ runs: { ...runs, [path]: run } }))

function update(path: string, change: (run: RunState) => Partial<RunState>): void {
  const run = useReplay.getState().runs[path]
  if (run) setRun(path, { ...run, ...change(run) })
}

let judgements = 0

const takeReport = (path: string, report: Report): void =>
  update(path, () => ({ report, results: report.steps, session: report.run, version: ++judgements }))

async function follow(
  path: string,
  start: Pick<RunState, 'against' | 'request'>,
  work: Promise<Report>,
): Promise<void> {
  const version = ++judgements
  const isLatest = (): boolean => useReplay.getState().runs[path]?.version === version
  setRun(path, { ...start, isRunning: true, results: [], version })
  showTab(path, 'Results')
  goTo({ kind: 'session', path })
  const outcome = await work.catch(messageOf)
  if (!isLatest()) return
  update(path, () => ({
    isRunning: false,
    waitingAt: undefined,
    error: typeof outcome === 'string' ? outcome : undefined,
  }))
  if (typeof outcome !== 'string') takeReport(path, outcome)
}

export const replay = (request: RunRequest): Promise<void> =>
  follow(request.path, { against: request.server.name, request }, call('replay.run', request))

export const compareSessions = (path: string, other: string, against = nameOf(other)): Promise<void> =>
  follow(path, { against }, call('replay.compare', path, other))

/** The file is only read. If it is no session, the comparison says so in place of a verdict. */
export async function compareWithFile(path: string): Promise<void> {
  const [other] = await call('files.pick', 'files')
  if (other) await compareSessions(path, other, other.split(/[\\/]/).at(-1))
}

/** The last run is judged again at once, so that a rule's effect is seen without calling the server. */
export async function changeRules(path: string, change: NotesChange): Promise<void> {
  await changeNotes(path, change)
  const report = useReplay.getState().runs[path]?.report && (await call('replay.rejudge', path))
  if (report) takeReport(path, report)
}

export async function accept(path: string): Promise<void> {
  await call('replay.accept', path)
  setRun(path, undefined)
  showTab(path, 'Playback')
  useRewrites.setState(({ count }) => ({ count: count + 1 }))
  await loadSessions()
}

on('replay.progress', ({ path, results, waitingAt, run: session }) =>
  update(path, (run) =>
    run.isRunning ? { results: [...run.results, ...results], waitingAt, session } : { session: run.session ?? session },
  ),
)
// The two sides of each step were held by the engine.
on('engine.restarted', () => useReplay.setState({ runs: {} }))
