import { z } from 'zod'
import { saveModelKey } from '../../agent/saved-model'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'

const request = z.object({
  task: z.string().min(1),
  mode: z.enum(['all tools', 'search', 'orchestrated']),
  mostSteps: z.int('The step limit is a whole number.').min(1).max(100),
  isAllowed: z.boolean(),
})

export function serveAgent({ agent }: Workspace): void {
  handle('model.setKey', [z.string()], saveModelKey)
  handle('model.sample', [z.string()], (params) => agent.sample(params))
  handle('agent.run', [request], (given) => agent.run(given))
  handle('agent.nodes', [], () => agent.last?.nodes ?? [])
  handle('agent.decide', [z.int(), z.enum(['allow', 'always', 'deny'])], (id, choice) => agent.last?.decide(id, choice))
  handle('agent.frame', [z.int()], (node) => agent.frameOf(node))
  handle('agent.save', [], () => agent.save())
}
