import { appUriOf } from '@shared/apps'
import { type JsonText, objectText, quote } from '@shared/json/text'
import type { Connection } from '../client/connection'
import { compareWithLastSeen } from './memory'

/** Reads every list of a server, and the pages of its apps, into its session, where the checks find them. Resolves with the tools. */
export async function readLists(connection: Connection, signal?: AbortSignal): Promise<JsonText[]> {
  const { items: tools } = await connection.lists.read('tools', { signal })
  await compareWithLastSeen(connection, tools)
  for (const name of connection.lists.declared) if (name !== 'tools') await connection.lists.read(name, { signal })
  for (const uri of new Set(tools.map(appUriOf)))
    if (uri?.startsWith('ui://'))
      await connection.request('resources/read', objectText({ uri: quote(uri) }), { signal })
  return tools
}
