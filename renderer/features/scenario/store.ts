import { create } from 'zustand'
import { messageOf } from '@shared/errors'
import type { Outline, Project, ScenarioProgress, ScenarioRequest, StepOutline } from '@shared/ipc/scenarios'
import type { Report } from '@shared/replay'
import { call, loadFromEngine, on } from '../../bridge'
import { goTo } from '../../ui/place'
import { matchSteps } from './match'

export interface ScenarioRun extends Partial<ScenarioProgress> {
  isRunning?: boolean
  /** The steps as they were when the run began. Its results have their numbers. */
  written?: StepOutline[]
  report?: Report
  /** Why the run could not begin. */
  problem?: string
}

type ByPath<Value> = Partial<Record<string, Value>>

/** An edit that can be taken back, for as long as the file holds `after`. */
export interface Undoable {
  before: string
  after: string
  /** The step that was edited, by its number in `before`. */
  step: number
  /** What was deleted, if the edit was a deletion. */
  deleted?: string
}

interface Scenarios {
  outlines: ByPath<Outline>
  undoable: ByPath<Undoable[]>
  /** The selected step. `since` is the `urgentStep` key at the time when it was selected. */
  chosen: ByPath<{ number: number; since: string }>
  runs: ByPath<ScenarioRun>
  /** The saved server that takes the place of the file's own. */
  targets: ByPath<string>
  breakpoints: ByPath<number[]>
  /** What was typed and not yet saved, with the text that it began from. */
  drafts: ByPath<{ before: string; text: string }>
  /** The scenario that was last added to. */
  latest?: string
}

export const useProject = create<Project>(() => ({ files: [], version: 0 }))
export const useScenarios = create<Scenarios>(() => ({
  outlines: {},
  undoable: {},
  chosen: {},
  runs: {},
  targets: {},
  breakpoints: {},
  drafts: {},
}))

export function put<Part extends Exclude<keyof Scenarios, 'latest'>>(
  part: Part,
  path: string,
  value: Scenarios[Part][string],
): void {
  useScenarios.setState((state) => ({ [part]: { ...state[part], [path]: value } }))
}

const changeRun = (path: string, changes: ScenarioRun): void =>
  put('runs', path, { ...useScenarios.getState().runs[path], ...changes })

/** A pause or a failure is shown by itself, until the user chooses another step. The number is the run's. */
export function urgentStep(run: ScenarioRun | undefined): { number: number | undefined; key: string } {
  const number = run?.waitingAt ?? run?.steps?.find(({ verdict }) => verdict === 'failed')?.step
  return { number, key: `${run?.session} ${number}` }
}

export const chooseStep = (path: string, number: number): void =>
  put('chosen', path, { number, since: urgentStep(useScenarios.getState().runs[path]).key })

const textOfSteps = (steps: StepOutline[]): string => steps.map(({ json, isFinally }) => `${isFinally}${json}`).join()

export const isEditedSince = (run: ScenarioRun | undefined, outline: Outline | undefined): boolean =>
  run?.written !== undefined && outline !== undefined && textOfSteps(run.written) !== textOfSteps(outline.steps)

let turn: Promise<unknown> = Promise.resolve()

/** Readings and edits of files take turns, so that each edit starts from what the one before it left. */
export function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  const done = turn.then(work, work)
  turn = done
  return done
}

export function takeOutline(path: string, outline: Outline): Outline {
  const { outlines, breakpoints } = useScenarios.getState()
  const earlier = outlines[path]?.steps ?? []
  if (earlier.length > 0 && outline.steps.length > 0) {
    const paused = matchSteps(earlier, outline.steps).flatMap((was, at) =>
      was && breakpoints[path]?.includes(was.number) ? at + 1 : [],
    )
    put('breakpoints', path, paused)
  }
  put('outlines', path, outline)
  return outline
}

export const loadOutline = (path: string): Promise<Outline> =>
  inTurn(async () => takeOutline(path, await call('scenarios.outline', path)))

export async function openProject(): Promise<void> {
  const [folder] = await call('files.pick', 'folder')
  if (folder !== undefined) await call('project.open', folder)
}

/** A file from outside the project makes its own folder the project. */
export async function openScenario(path: string): Promise<void> {
  const { files } = await call('project.state')
  if (!files.some((file) => file.path === path)) await call('project.open', path.replace(/(?<=.)[\\/][^\\/]*$/, ''))
  goTo({ kind: 'scenario', path })
}

export async function runScenario(path: string, more: Pick<ScenarioRequest, 'only' | 'agreed'> = {}): Promise<void> {
  put('runs', path, { isRunning: true })
  // A file that cannot be read is reported by the run.
  changeRun(path, { written: (await loadOutline(path).catch(() => undefined))?.steps })
  const { targets, breakpoints } = useScenarios.getState()
  const request = { path, serverId: targets[path], breakpoints: breakpoints[path] ?? [], ...more }
  const ending = await call('scenarios.run', request).then(
    (report) => ({ report }),
    (error: unknown) => ({ problem: messageOf(error) }),
  )
  changeRun(path, { ...ending, isRunning: false, waitingAt: undefined })
}

export const resume = (path: string, how: 'step' | 'continue'): Promise<void> =>
  call('scenarios.resume', path, how, useScenarios.getState().breakpoints[path] ?? [])

on('scenarios.progress', (progress) => changeRun(progress.path, { waitingAt: undefined, ...progress }))
on('project.changed', (project) => useProject.setState(project, true))
loadFromEngine(async () => useProject.setState(await call('project.state'), true))
