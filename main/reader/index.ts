/** The reader thread: indexing, filtering and large parses, kept off the thread that owns the transports. */
import { parentPort } from 'node:worker_threads'
import type { TokenCosts } from '@shared/checks'
import { messageOf } from '@shared/errors'
import type { Answer } from '@shared/ipc'
import type { ReaderCalls, ViewStatus } from '@shared/ipc/reader'
import type { Tool } from '../check/conversation'
import { mutedRules } from '../check/memory'
import { tokenCosts } from '../check/token-costs'
import { readAudit } from '../hub/audit'
import { linesToKeep } from '../log/selection'
import { bytesOfRow, detailOf } from './detail'
import { docOf, findInDoc, linesOfDoc, textOfDoc } from './documents'
import { stepDetail, summarizeRecording } from './playback'
import { present } from './present'
import { Pump } from './pump'
import { rowOfCall, statsOf } from './stats'
import { validate } from './validate'

/** The window shows this many calls. An export has them all. */
const MOST_AUDITED = 5000

const pump = new Pump((status) => post({ status }))

const costs = new WeakMap<object, Promise<TokenCosts>>()

function costsOf(path: string): Promise<TokenCosts> {
  const tools = pump.checkerOf(path)?.talk.tools ?? new Map<string, Tool>()
  if (!costs.has(tools)) costs.set(tools, tokenCosts(Array.from(tools.values(), ({ json }) => json)))
  return costs.get(tools)!
}

const rereadMutes = async (): Promise<void> => pump.setMutes(await mutedRules())

type Served = {
  [Name in keyof ReaderCalls]: (
    ...args: Parameters<ReaderCalls[Name]>
  ) => ReturnType<ReaderCalls[Name]> | Promise<ReturnType<ReaderCalls[Name]>>
}

const forWindow: Served = {
  'traffic.show': (view, sessions, filter) => pump.show(view, sessions, filter),
  'traffic.rows': (view, first, count) => pump.view(view)?.page(first, count) ?? { first: 0, rows: [], total: 0 },
  'traffic.find': (view, wanted) => pump.view(view)?.find(wanted),
  'traffic.detail': (key) => detailOf(pump.indexOf(key.session), key.index),
  'traffic.bytes': (key) => bytesOfRow(pump.indexOf(key.session), key.index),
  'docs.lines': linesOfDoc,
  'docs.find': findInDoc,
  'recording.summary': summarizeRecording,
  'recording.step': stepDetail,
  'schema.validate': validate,
  'checks.report': (path) => pump.checkerOf(path)?.report(),
  'checks.costs': costsOf,
  'traffic.stats': (path) => pump.checkerOf(path) && statsOf(pump.indexOf(path)),
  'audit.read': async (filter) => {
    const { entries, problems } = await readAudit(filter)
    const newest = entries.slice(-MOST_AUDITED).reverse()
    return {
      entries: newest.map((entry) => ({ ...entry, arguments: entry.arguments.slice(0, 300) })),
      total: entries.length,
      problems,
    }
  },
}

const jobs = {
  ...forWindow,
  present,
  docOf,
  textOfDoc,
  linesToKeep,
  rereadMutes,
  tokenCosts,
  readAudit,
  rowOfCall: (path: string, id: string) => rowOfCall(pump.indexOf(path), id),
}

export type Jobs = typeof jobs

export interface Job {
  id: number
  name: keyof Jobs
  args: never[]
}

export type Report = ({ id: number } & Answer) | { status: ViewStatus }

const post = (report: Report): void => parentPort?.postMessage(report)

async function perform({ id, name, args }: Job): Promise<void> {
  try {
    post({ id, value: await (jobs[name] as (...given: never[]) => unknown)(...args) })
  } catch (error) {
    post({ id, error: messageOf(error) })
  }
}

// A file of mutes that cannot be read is reported when it is next changed.
void rereadMutes()
  .catch(() => {})
  .then(() => parentPort?.on('message', perform))
