import { z } from 'zod'
import { CONFIG_HOSTS } from '@shared/import'
import { MAX_CONFIG_BYTES } from '@shared/limits'
import type { SavedServer } from '@shared/server'
import { changeSecrets, listSecrets, unsealText } from '../../config/secrets'
import { serverSchema } from '../../config/server-schema'
import { addServers, duplicateServer, listServers, previewServers, serverById } from '../../config/servers'
import { chooseFallback, keeping } from '../../config/vault'
import { changeRemembered, readRemembered } from '../../workspace/remembered'
import type { Workspace } from '../../workspace/workspace'
import { handle } from '../ipc'

const text = z.string()
export const pastedText = text.max(MAX_CONFIG_BYTES, `The text is over the limit of ${MAX_CONFIG_BYTES / 2 ** 20} MiB.`)
const incoming = z.array(z.object({ server: serverSchema, replace: z.boolean().optional() }))
const memoryChange = z.union([
  z.object({ draft: text }),
  z.object({ sent: text }),
  z.object({ save: text.min(1), text }),
  z.object({ forget: text }),
])

export const saved = async (id: string): Promise<SavedServer> => serverById(await listServers(), id)

export function serveServers(workspace: Workspace): void {
  handle('servers.list', [], listServers)
  handle('servers.save', [serverSchema, text.optional()], (server, id) => workspace.saveServer(server, id))
  handle('servers.duplicate', [text], duplicateServer)
  handle('servers.remove', [text], (id) => workspace.removeServer(id))
  handle('servers.export', [text, z.enum(CONFIG_HOSTS)], async (id, host) =>
    (await import('../../config/export')).exportConfig(await saved(id), host),
  )
  handle('servers.preview', [incoming], async (servers) =>
    (await previewServers(servers)).map(({ standing, server, secrets }) => ({
      standing,
      server,
      hasSecrets: Object.keys(secrets).length > 0,
    })),
  )
  handle('servers.add', [incoming], async (servers) => (await addServers(servers)).map(({ server }) => server))

  handle('import.text', [pastedText], async (pasted) => {
    const { importText } = await import('../../config/import')
    return [{ name: 'Pasted text', result: importText(pasted) }]
  })
  handle('import.find', [], async () => (await import('../../config/import/sources')).findServers())

  handle('secrets.keeping', [], keeping)
  handle('secrets.choose', [z.enum(['file', 'none'])], chooseFallback)
  handle('secrets.list', [text], async (id) => listSecrets(await saved(id)))
  handle('secrets.change', [text, z.record(text, text.nullable())], async (id, changes) =>
    changeSecrets(await saved(id), changes),
  )
  handle('secrets.reveal', [text, text], async (id, sealed) => unsealText(await saved(id), sealed))
  handle('memory.read', [text, text], readRemembered)
  handle('memory.change', [text, text, memoryChange], changeRemembered)
}
