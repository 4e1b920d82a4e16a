import { z } from 'zod'
import type { ViewerCalls } from '@shared/ipc/viewer'
import { writeWholeFile } from '../../util/write-file'
import { Workspace } from '../../workspace/workspace'
import { type Checks, handle } from '../ipc'
import type { AskDesktop } from './desktop-link'

/** The calls that go straight to the viewer. Reading the steps is a job. */
type Direct = Exclude<keyof ViewerCalls, 'steps.list'>

const text = z.string()
const count = z.int().min(0).max(10_000)
const key = z.object({ session: text, index: z.int().nonnegative() })

const CHECKS: { [Name in Direct]: Checks<Name> } = {
  'traffic.show': [text, z.array(text), text],
  'traffic.rows': [text, z.int(), count],
  'traffic.find': [text, z.union([key, z.object({ time: z.number() })])],
  'traffic.detail': [key],
  'traffic.bytes': [key],
  'docs.lines': [z.int(), z.int(), count],
  'docs.find': [z.int(), text.min(1), z.int(), z.literal([1, -1])],

  'steps.detail': [text, z.int()],
  'schema.validate': [text, text],
  'checks.report': [text],
  'checks.costs': [text],
  'checks.hosts': [text],
}

export function serveViewer({ viewer }: Workspace, askDesktop: AskDesktop): void {
  for (const name of Object.keys(CHECKS) as Direct[]) handle(name, CHECKS[name], (...args) => viewer.ask(name, args))
  handle('files.save', [text, z.union([text, z.instanceof(Uint8Array), z.int()])], async (name, content) => {
    const path = await askDesktop('askWhereToSave', name)
    if (path !== undefined)
      await writeWholeFile(path, typeof content === 'number' ? await viewer.ask('textOfDoc', [content]) : content)
    return path
  })
}
