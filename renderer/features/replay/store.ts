import { create } from 'zustand'
import { messageOf } from '@shared/errors'
import type { RunRequest } from '@shared/ipc/replay'
import type { NotesChange, Report, StepResult } from '@shared/replay'
import { call, on } from '../../bridge'
import { fileName } from '../../ui/file-name'
import { goTo } from '../../ui/place'
import { changeNotes, loadSessions, sessionName } from '../session/store'
import { reloadViews } from '../traffic/store'

export const SESSION_TABS = ['Playback', 'Results', 'Rules', 'Checks'] as const

type SessionTab = (typeof SESSION_TABS)[number]

/** The last replay or comparison of a session. */
export interface RunState {
  /** The name of the server or the session that it is compared with. */
  against: string
  /** Absent for a comparison of two sessions. */
  request?: RunRequest
  isRunning: boolean
  results: StepResult[]
  waitingAt?: number
  /** The session in which the replay itself is recorded. The report of a failed handshake does not name it. */
  session?: string
  report?: Report
  error?: string
  /** Changes whenever the run is judged again, so that the views of its steps load again. */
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

let lastVersion = 0

function judged(report: Report): Partial<RunState> {
  return { report, results: report.steps, version: ++lastVersion, ...(report.run && { session: report.run }) }
}

async function follow(path: string, work: Promise<Report>, against: string, request?: RunRequest): Promise<void> {
  const version = ++lastVersion
  setRun(path, { against, request, isRunning: true, results: [], version })
  showTab(path, 'Results')
  goTo({ kind: 'session', path })
  const ending = await work.then(judged, (error: unknown) => ({ error: messageOf(error) }))
  // A later run of the same session may have taken this one's place.
  update(path, (run) => (run.version === version ? { ...ending, isRunning: false, waitingAt: undefined } : {}))
}

export const replay = (request: RunRequest): Promise<void> =>
  follow(request.path, call('replay.run', request), request.server.name, request)

export const compareSessions = (path: string, other: string, against = sessionName(other)): Promise<void> =>
  follow(path, call('replay.compare', path, other), against)

/** The file is only read. If it is not a session, the comparison says so in place of a verdict. */
export async function compareWithFile(path: string): Promise<void> {
  const [other] = await call('files.pick', 'files')
  if (other) await compareSessions(path, other, fileName(other))
}

/** The last run is judged again at once, so that a rule's effect is seen without calling the server. */
export async function changeRules(path: string, change: NotesChange): Promise<void> {
  await changeNotes(path, change)
  const report = useReplay.getState().runs[path]?.report && (await call('replay.rejudge', path))
  if (report) update(path, () => judged(report))
}

export async function accept(path: string): Promise<void> {
  await call('replay.accept', path)
  setRun(path, undefined)
  showTab(path, 'Playback')
  reloadViews()
  await loadSessions()
}

on('replay.progress', ({ path, results, waitingAt, run: session }) =>
  update(path, (run) =>
    run.isRunning ? { results: [...run.results, ...results], waitingAt, session } : { session: run.session ?? session },
  ),
)
// The engine held the answers of each run, so they are lost when it restarts.
on('engine.restarted', () => useReplay.setState({ runs: {} }))
