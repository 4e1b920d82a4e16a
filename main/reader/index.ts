/** The reader thread: indexing, filtering and large parses, kept off the thread that owns the transports. */
import { parentPort } from 'node:worker_threads'
import { messageOf } from '@shared/errors'
import type { Answer } from '@shared/ipc'
import type { ReaderCalls, ViewStatus } from '@shared/ipc/reader'
import { linesToKeep } from '../log/selection'
import { bytesOfRow, detailOf } from './detail'
import { docOf, findInDoc, linesOfDoc, textOfDoc } from './documents'
import { stepDetail, summarizeRecording } from './playback'
import { present } from './present'
import { Pump } from './pump'
import { validate } from './validate'

const pump = new Pump((status) => post({ status }))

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
}

const jobs = { ...forWindow, present, docOf, textOfDoc, linesToKeep }

export type Jobs = typeof jobs

export interface Job {
  id: number
  name: keyof Jobs
  args: never[]
}

export type Report = ({ id: number } & Answer) | { status: ViewStatus }

const post = (report: Report): void => parentPort?.postMessage(report)

parentPort?.on('message', async ({ id, name, args }: Job) => {
  try {
    post({ id, value: await (jobs[name] as (...given: never[]) => unknown)(...args) })
  } catch (error) {
    post({ id, error: messageOf(error) })
  }
})
