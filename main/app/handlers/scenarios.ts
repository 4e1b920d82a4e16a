import { z } from 'zod'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'

const text = z.string()
const step = z.int().positive()
const to = z.object({ number: step, isFinally: z.boolean() })
const edit = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('add'), json: text, to }),
  z.object({ kind: z.literal('change'), step, json: text, to: to.optional() }),
  z.object({ kind: z.literal('move'), step, to }),
  z.object({ kind: z.literal('delete'), step }),
  z.object({ kind: z.literal('expect'), step, json: text, session: text.optional() }),
  z.object({ kind: z.literal('save'), step, name: text, path: text }),
])
const from = z.union([z.object({ step: text }), z.object({ session: text, rows: z.array(z.int().nonnegative()) })])
const newSteps = z.object({ file: text, isNew: z.boolean(), serverId: text.optional(), from })
const request = z.object({
  path: text,
  serverId: text.optional(),
  only: z.array(step).optional(),
  breakpoints: z.array(step),
  agreed: z.array(text).optional(),
})

export function serveScenarios({ project, scenarios, viewer }: Workspace): void {
  handle('project.state', [], () => project.state())
  handle('project.open', [text.optional()], (folder) => project.open(folder))
  handle('project.calls', [text], (serverId) => project.calls(serverId))
  handle('project.saveCall', [text, text], (...given) => project.saveCall(...given))
  handle('scenarios.outline', [text], (path) => project.outline(path))
  handle('scenarios.write', [text, text, text], (...given) => project.write(...given))
  handle('scenarios.edit', [text, text, edit], (...given) => project.edit(...given))
  handle('scenarios.addSteps', [newSteps], (given) => project.addSteps(given))
  handle('scenarios.offer', [request.partial()], (given) => scenarios.offer(given))
  handle('scenarios.fromSession', [text, text, text.optional()], (...given) => project.fromSession(...given))
  handle('scenarios.run', [request], (given) => scenarios.run(given))
  handle('scenarios.resume', [text, z.enum(['step', 'continue']), z.array(step)], (...given) =>
    scenarios.resume(...given),
  )
  handle('scenarios.views', [text, step], (...given) => scenarios.views(...given))
  handle('scenarios.noteSaved', [text, step, text, text, text], (...given) => scenarios.noteSaved(...given))
  handle('scenarios.withValues', [text, text, z.object({ step, ranAs: step }).optional()], (...given) =>
    scenarios.withValues(...given),
  )
  handle('scenarios.rowOf', [text, text], (...given) => viewer.ask('rowOfCall', given))
}
