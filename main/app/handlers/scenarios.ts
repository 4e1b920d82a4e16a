import { z } from 'zod'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'

const text = z.string()
const step = z.int().positive()
const addition = z.union([z.object({ step, expect: text }), z.object({ step, save: text, path: text })])
const newStep = z.object({ file: text, isNew: z.boolean(), serverId: text.optional(), step: text })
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
  handle('scenarios.add', [text, text, addition], (...given) => project.add(...given))
  handle('scenarios.addStep', [newStep], (given) => project.addStep(given))
  handle('scenarios.fromSession', [text, text, text.optional()], (...given) => project.fromSession(...given))
  handle('scenarios.run', [request], (given) => scenarios.run(given))
  handle('scenarios.resume', [text, z.enum(['step', 'continue']), z.array(step)], (...given) =>
    scenarios.resume(...given),
  )
  handle('scenarios.views', [text, step], (...given) => scenarios.views(...given))
  handle('scenarios.rowOf', [text, text], (...given) => viewer.ask('rowOfCall', given))
}
