import type { LanguageModel } from 'ai'
import { net } from 'electron'
import { z } from 'zod'
import { UserError } from '@shared/errors'
import { oneLine } from '@shared/format'
import type { RowKey } from '@shared/ipc/reader'
import { readSettings } from '../../config/settings'
import { forgetSecrets, readSecrets, writeSecrets } from '../../config/vault'
import type { AgentRun } from '../../hub/agent/run'
import { readSessionHeader } from '../../log/reader'
import { newSessionPath } from '../../log/start'
import { changeNotes } from '../../replay/notes'
import { exportSession } from '../../share/export'
import { batched, emit, handle } from '../ipc'
import { read } from '../reader'
import { connectedTools, connectionNamed } from './connections'

/** A key is kept for the origin that it was given for, so that a change of address does not carry it along. */
const keyOwner = (url: string): string => `model:${new URL(url).origin}`

let run: AgentRun | undefined
let endedAt = Infinity

const announce = batched(() => emit('agent.changed', run?.nodes ?? []), 50)

async function chosenModel(): Promise<{ model: LanguageModel; name: string }> {
  const { model } = await readSettings()
  if (!model) throw new UserError('No model is set. Choose one under All servers, Agent.')
  const [{ modelOf }, { key }] = await Promise.all([import('../../hub/agent/model'), readSecrets(keyOwner(model.url))])
  // Electron's own network stack knows the system's proxy and roots.
  return { model: modelOf(model, key, (address, init) => net.fetch(String(address), init)), name: model.name }
}

async function frameOf(node: number): Promise<RowKey | undefined> {
  const { session, id } = run?.nodes[node]?.frame ?? {}
  const index = session && id && (await read('rowOfCall', session, id))
  return session && typeof index === 'number' ? { session, index } : undefined
}

/** All that crossed each connection from the run's first call to its end, so that rounds and the server's requests come too. */
async function save(): Promise<string[]> {
  const firsts = new Map(
    run?.nodes.toReversed().flatMap(({ frame, id }) => (frame ? [[frame.session, id] as const] : [])),
  )
  const saved: string[] = []
  for (const [session, node] of firsts) {
    const { name } = readSessionHeader(session).server
    const offsets = await read('linesToKeep', session, { from: (await frameOf(node))?.index ?? 0, until: endedAt })
    const target = newSessionPath(name)
    await exportSession(session, target, { secrets: [], tokens: false, paths: [] }, { offsets })
    await changeNotes(target, { name: `${name}: ${oneLine(run?.request.task ?? '', 60)}` })
    saved.push(target)
  }
  return saved
}

const request = z.object({
  task: z.string().min(1),
  mode: z.enum(['all tools', 'search', 'orchestrated']),
  mostSteps: z.int('The step limit is a whole number.').min(1).max(100),
  isAllowed: z.boolean(),
})

export function serveAgent(): void {
  handle('model.setKey', [z.string()], async (key) => {
    const { model } = await readSettings()
    if (model) await (key ? writeSecrets(keyOwner(model.url), { key }) : forgetSecrets(keyOwner(model.url)))
  })
  handle('model.sample', [z.string()], async (params) => {
    const [{ sampleWith }, { model, name }] = await Promise.all([import('../../hub/agent/sampling'), chosenModel()])
    return sampleWith(model, name, params)
  })
  handle('agent.run', [request], async (given) => {
    const [{ AgentRun }, { model }] = await Promise.all([import('../../hub/agent/run'), chosenModel()])
    run?.stop()
    run = new AgentRun({ model, index: connectedTools(), connectionOf: connectionNamed, onChange: announce }, given)
    endedAt = Infinity
    await run.start()
    endedAt = Date.now()
  })
  handle('agent.nodes', [], () => run?.nodes ?? [])
  handle('agent.decide', [z.int(), z.enum(['allow', 'always', 'deny'])], (node, verdict) => run?.decide(node, verdict))
  handle('agent.stop', [], () => run?.stop())
  handle('agent.frame', [z.int()], frameOf)
  handle('agent.save', [], save)
}
