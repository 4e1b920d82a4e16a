import { z } from 'zod'
import { PROBES } from '@shared/checks'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'

const text = z.string()
const probeRequest = z.object({
  probes: z.array(z.enum(PROBES)),
  tools: z.array(text),
  arguments: text.optional(),
  root: text.optional(),
})

export function serveChecks(workspace: Workspace): void {
  handle('checks.mute', [text, text, z.boolean()], (server, check, isMuted) =>
    workspace.muteCheck(server, check, isMuted),
  )
  handle('probes.plan', [text, probeRequest], (id, request) => workspace.calls.planProbes(id, request))
  handle('probes.run', [text, probeRequest], (id, request) => workspace.calls.probe(id, request))
}
