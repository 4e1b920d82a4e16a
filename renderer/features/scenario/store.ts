import { create } from 'zustand'
import { messageOf } from '@shared/errors'
import type { Project, ScenarioProgress, ScenarioRequest } from '@shared/ipc/scenarios'
import type { JsonText } from '@shared/json/text'
import type { Report } from '@shared/replay'
import { call, loadFromEngine, on } from '../../bridge'
import { goTo } from '../../ui/place'

export interface ScenarioRun extends Partial<ScenarioProgress> {
  isRunning?: boolean
  report?: Report
  /** Why the run could not begin. */
  problem?: string
}

type ByPath<Value> = Partial<Record<string, Value>>

interface Scenarios {
  runs: ByPath<ScenarioRun>
  /** The saved server that takes the place of the file's own. */
  targets: ByPath<string>
  breakpoints: ByPath<number[]>
  /** What was typed and not yet saved, with the text that it began from. */
  drafts: ByPath<{ before: string; text: string }>
  /** The values that were clicked to be saved, by variable, so that a later step can be offered the variable. */
  saved: ByPath<Record<string, JsonText>>
  /** The scenario that was last added to. */
  latest?: string
}

export const useProject = create<Project>(() => ({ files: [], version: 0 }))
export const useScenarios = create<Scenarios>(() => ({ runs: {}, targets: {}, breakpoints: {}, drafts: {}, saved: {} }))

export function put<Part extends Exclude<keyof Scenarios, 'latest'>>(
  part: Part,
  path: string,
  value: Scenarios[Part][string],
): void {
  useScenarios.setState((state) => ({ [part]: { ...state[part], [path]: value } }))
}

const changeRun = (path: string, changes: ScenarioRun): void =>
  put('runs', path, { ...useScenarios.getState().runs[path], ...changes })

export const noteSaved = (path: string, name: string, value: JsonText): void =>
  put('saved', path, { ...useScenarios.getState().saved[path], [name]: value })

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
  const { targets, breakpoints } = useScenarios.getState()
  put('runs', path, { isRunning: true })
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
