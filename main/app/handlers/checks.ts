import { z } from 'zod'
import { HOST_NAMES, PROBES } from '@shared/checks'
import { listServers, serverById } from '../../config/servers'
import { perform } from '../../operations'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'

const text = z.string()
const probeRequest = z.object({
  probes: z.array(z.enum(PROBES)),
  tools: z.array(text),
  arguments: text.optional(),
  root: text.optional(),
})

const generateRequest = z.object({
  tools: z.array(text),
  arguments: text.optional(),
  runs: z.number().optional(),
  seed: z.number().optional(),
  out: text.optional(),
})

export function serveChecks(workspace: Workspace): void {
  handle('checks.mute', [text, text, z.boolean()], (server, check, isMuted) =>
    workspace.muteCheck(server, check, isMuted),
  )
  handle('checks.sarif', [text], (session) =>
    workspace.operations.job(`check ${session}`, async (context) => {
      const result = await perform('check', { session }, { ...context, showsSecrets: false })
      return (await import('../../report/check-sarif')).checkSarif(result, { isFromFile: true })
    }),
  )
  handle('checks.trial', [text, z.enum(HOST_NAMES)], (id, host) =>
    workspace.operations.job('trial', async (context) => {
      const definition = { ...serverById(await listServers(), id), skipHandshake: false }
      return perform('check', { target: { definition }, hosts: [host] }, { ...context, reportsUnreachable: true })
    }),
  )
  handle('generate.run', [text, generateRequest], (id, request) =>
    workspace.operations.job('generate', async (context) => {
      const definition = serverById(await listServers(), id)
      const savedAs = { server: definition.name }
      return perform('generate', { ...request, target: { definition } }, { ...context, savedAs })
    }),
  )
  handle('probes.plan', [text, probeRequest], (id, request) => workspace.calls.planProbes(id, request))
  handle('probes.run', [text, probeRequest], (id, request) => workspace.calls.probe(id, request))
}
