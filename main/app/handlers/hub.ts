import { z } from 'zod'
import { type GatewayState, LOAD_LIMITS, type LoadProgress, type ToolHit } from '@shared/hub'
import { listServers } from '../../config/servers'
import { changeSettings, readSettings } from '../../config/settings'
import { allows } from '../../hub/allow-list'
import { auditLines } from '../../hub/audit'
import type { Gateway } from '../../hub/gateway'
import { runLoad } from '../../hub/load'
import { SEARCH_TOOLS } from '../../hub/search-tools'
import { digestOf } from '../../serve/bearer'
import { batched, emit, handle } from '../ipc'
import { read } from '../reader'
import { connected, connectedTools } from './connections'
import { askWhereToSave } from './files'
import { writeWholeFile } from '../../write-file'

const MOST_HITS = 50
const OFF: GatewayState = { upstreams: [], sessions: [] }

let gateway: Gateway | undefined
let load = new AbortController()

const announce = batched(() => emit('gateway.changed', gateway?.state ?? OFF))

export async function closeGateway(): Promise<void> {
  const closing = gateway?.close()
  gateway = undefined
  announce()
  await closing
}

async function openGateway(): Promise<void> {
  const [{ chosenServers, Gateway }, { gateway: settings, health }, all] = await Promise.all([
    import('../../hub/gateway'),
    readSettings(),
    listServers(),
  ])
  const opened = new Gateway({ servers: chosenServers(all, settings), settings, health }, announce)
  await opened.listen(settings.port)
  gateway = opened
}

function search(query: string): ToolHit[] {
  const index = connectedTools()
  if (query.trim() !== '') return index.search(query, MOST_HITS).map((tool) => index.hitOf(tool))
  const clashing = index.tools.map((tool) => index.hitOf(tool)).filter(({ clashes }) => clashes.length > 0)
  return clashing.sort((a, b) => a.name.localeCompare(b.name))
}

async function costs(): Promise<{ all: number; search: number }> {
  const { servers } = (await readSettings()).gateway
  const isChosen = (name: string): boolean => Object.keys(servers).length === 0 || name in servers
  const offered = connectedTools().tools.filter(
    ({ server, name }) => isChosen(server) && allows(servers[server]?.tools)(name),
  )
  const [all, two] = await Promise.all(
    [offered.map(({ json }) => json), SEARCH_TOOLS].map((tools) => read('tokenCosts', tools)),
  )
  return { all: all?.total ?? 0, search: two?.total ?? 0 }
}

const text = z.string()
const within = (most: number, what: string): z.ZodInt =>
  z.int(`${what} is a whole number.`).min(1).max(most, `${what} may be ${most} at most.`)

export function serveHub(): void {
  handle('hub.search', [text], search)
  handle('gateway.state', [], () => gateway?.state ?? OFF)
  handle('gateway.switch', [z.boolean()], (isOn) => closeGateway().then(() => (isOn ? openGateway() : undefined)))
  handle('gateway.costs', [], costs)
  handle('gateway.addClient', [text.min(1)], async (name) => {
    const token = (await import('../../hub/gateway')).newToken()
    await changeSettings(({ gateway: now }) => ({
      gateway: { ...now, clients: { ...now.clients, [name]: { tokenSha256: digestOf(token) } } },
    }))
    return token
  })
  handle('audit.export', [text, z.enum(['csv', 'jsonl'])], async (filter, format) => {
    const path = await askWhereToSave(`audit.${format}`)
    if (path === undefined) return undefined
    const { entries } = await read('readAudit', filter)
    // Without the mark, Excel takes the file for the system's old encoding.
    await writeWholeFile(path, [format === 'csv' ? '\ufeff' : '', ...auditLines(entries, format)], { newMode: 0o600 })
    return path
  })
  const limits = [within(LOAD_LIMITS.count, 'The count'), within(LOAD_LIMITS.concurrency, 'The concurrency')] as const
  handle('load.run', [text, text, text, ...limits], (id, method, params, count, concurrency) => {
    load.abort()
    const { signal } = (load = new AbortController())
    let latest: LoadProgress
    const report = batched(() => emit('load.progress', latest), 100)
    return runLoad(connected(id).connection, {
      method,
      params,
      count,
      concurrency,
      signal,
      onProgress: (progress) => ((latest = progress), report()),
    })
  })
  handle('load.stop', [], () => load.abort())
}
