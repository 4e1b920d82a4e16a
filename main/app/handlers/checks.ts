import { z } from 'zod'
import { PROBES, type ProbeRequest } from '@shared/checks'
import { muteRule } from '../../check/memory'
import type { Plan, Probing } from '../../check/probes/probe'
import { handle } from '../ipc'
import { read } from '../reader'
import { connected } from './connections'

const text = z.string()
const probeRequest = z.object({
  probes: z.array(z.enum(PROBES)),
  tools: z.array(text),
  arguments: text.optional(),
  root: text.optional(),
})

const running = new Map<string, AbortController>()
const probes = (): Promise<typeof import('../../check/probes')> => import('../../check/probes')

async function plan(serverId: string, request: ProbeRequest, signal?: AbortSignal): Promise<[Probing, Plan[]]> {
  const { connection, lists } = connected(serverId)
  const probing = { connection, request, signal }
  return [probing, (await probes()).planProbes(probing, lists.get('tools')?.items.map(({ json }) => json) ?? [])]
}

export function serveChecks(): void {
  handle('checks.mute', [text, text, z.boolean()], async (server, rule, isMuted) => {
    await muteRule(server, rule, isMuted)
    await read('rereadMutes')
  })
  handle('probes.plan', [text, probeRequest], async (id, request) =>
    (await plan(id, request))[1].flatMap(({ lines }) => lines),
  )
  handle('probes.run', [text, probeRequest], async (id, request) => {
    const stop = new AbortController()
    running.set(id, stop)
    return (await probes()).runProbes(...(await plan(id, request, stop.signal)))
  })
  handle('probes.stop', [text], (id) => running.get(id)?.abort())
}
