import { z } from 'zod'
import type { ReaderCalls } from '@shared/ipc/reader'
import { type Checks, handle } from '../ipc'
import { read } from '../reader'

const text = z.string()
const count = z.int().min(0).max(10_000)
const key = z.object({ session: text, index: z.int().nonnegative() })

const CHECKS: { [Name in keyof ReaderCalls]: Checks<Name> } = {
  'traffic.show': [text, z.array(text), text],
  'traffic.rows': [text, z.int(), count],
  'traffic.find': [text, z.union([key, z.object({ time: z.number() })])],
  'traffic.detail': [key],
  'traffic.bytes': [key],
  'docs.lines': [z.int(), z.int(), count],
  'docs.find': [z.int(), text.min(1), z.int(), z.literal([1, -1])],
  'recording.summary': [text],
  'recording.step': [text, z.int()],
  'schema.validate': [text, text],
  'checks.report': [text],
  'checks.costs': [text],
  'traffic.stats': [text],
  'audit.read': [text],
}

export function serveReader(): void {
  for (const name of Object.keys(CHECKS) as Array<keyof ReaderCalls>)
    handle(name, CHECKS[name], (...args) => read(name, ...args))
}
