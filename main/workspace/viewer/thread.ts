/** The viewer thread. A long task is given its `Watch` as `this`. */
import type { TokenCosts } from '@shared/checks'
import type { Watch } from '@shared/ipc/jobs'
import type { ViewerCalls } from '@shared/ipc/viewer'
import { auditLines } from '../../audit/audit-lines'
import { mutedChecks } from '../../check/memory'
import type { Tool } from '../../check/session-state'
import { tokenCosts } from '../../check/token-costs'
import { validateApart } from '../../schema/validate-apart'
import { type ExportPlan, exportSession } from '../../export/export'
import { type InputOf, perform } from '../../operations'
import { emitToParent, serveTasks } from '../../util/thread'
import { writeWholeFile } from '../../util/write-file'
import { bytesOfRow, detailOf, rowOfCall } from './detail'
import { docOf, findInDoc, linesOfDoc, textOfDoc } from './documents'
import { forgetIndex } from './index-cache'
import { listSteps, stepDetail, stepsAt } from './playback'
import { presentAgainst } from './present'
import { recordedAnswer, recordedApp } from './recorded-app'
import { Views } from './views'

/** The window shows this many calls. An export has them all. */
const MOST_AUDITED = 5000
/** The window lists this many of the values that an export redacts. */
const MOST_REDACTED = 200

const views = new Views((status) => emitToParent('traffic.changed', status))

const costs = new WeakMap<object, Promise<TokenCosts>>()

function costsOf(path: string): Promise<TokenCosts> {
  const tools = views.checkerOf(path)?.state.tools ?? new Map<string, Tool>()
  if (!costs.has(tools)) costs.set(tools, tokenCosts(Array.from(tools.values(), ({ json }) => json)))
  return costs.get(tools)!
}

const rereadMutes = async (): Promise<void> => views.setMutes(await mutedChecks())

type Served = {
  [Name in keyof ViewerCalls]: (
    ...args: Parameters<ViewerCalls[Name]>
  ) => ReturnType<ViewerCalls[Name]> | Promise<ReturnType<ViewerCalls[Name]>>
}

const forWindow: Served = {
  'traffic.show': (view, sessions, filter) => views.show(view, sessions, filter),
  'traffic.rows': (view, first, count) => views.view(view)?.page(first, count) ?? { first: 0, rows: [], total: 0 },
  'traffic.find': (view, wanted) => views.view(view)?.find(wanted),
  'traffic.detail': (key) => detailOf(views.indexOf(key.session), key.index),
  'traffic.bytes': (key) => bytesOfRow(views.indexOf(key.session), key.index),
  'docs.lines': linesOfDoc,
  'docs.find': findInDoc,
  'steps.list'(this: Watch, path) {
    return listSteps(path, this)
  },
  'steps.detail': stepDetail,
  'schema.validate': validateApart,
  'checks.report': (path) => views.checkerOf(path)?.report(),
  'checks.costs': costsOf,
  'checks.hosts': (path) => views.checkerOf(path)?.hostTable(),
}

const tasks = {
  ...forWindow,
  present: presentAgainst,
  docOf,
  textOfDoc,
  rereadMutes,
  tokenCosts,
  rowOfCall: (path: string, id: string) => rowOfCall(views.indexOf(path), id),
  recordedApp: async (path: string, step: number) => recordedApp(await stepsAt(path), step),
  recordedAnswer: async (path: string, step: number, method: string, params: string | undefined, count: number) =>
    recordedAnswer(await stepsAt(path), step, method, params, count),
  forget: (path: string) => {
    views.forget(path)
    return forgetIndex(path)
  },
  exportSession(this: Watch, plan: ExportPlan) {
    return exportSession(plan, this)
  },
  export(this: Watch, input: InputOf<'export'>, secrets: string[]) {
    return perform('export', input, { ...this, secrets, mostListed: MOST_REDACTED })
  },
  async readAudit(this: Watch, filter: string) {
    const { entries, problems } = await perform('audit', { filter }, this)
    const newest = entries.slice(-MOST_AUDITED).reverse()
    return {
      entries: newest.map((entry) => ({ ...entry, arguments: entry.arguments.slice(0, 300) })),
      total: entries.length,
      problems,
    }
  },
  async exportAudit(this: Watch, filter: string, format: 'csv' | 'jsonl', target: string) {
    const { entries } = await perform('audit', { filter }, this)
    // Without the mark, Excel takes the file for the system's old encoding.
    await writeWholeFile(target, [format === 'csv' ? '\ufeff' : '', ...auditLines(entries, format)], { newMode: 0o600 })
  },
}

export type ViewerTasks = typeof tasks

// A file of mutes that cannot be read is reported when it is next changed.
void rereadMutes()
  .catch(() => {})
  .then(() => serveTasks(tasks))
