import { appUriOf } from '@shared/apps'
import { type JsonText, member, objectText, quote } from '@shared/json/text'
import { LIST_NAMES, LISTS } from '@shared/lists'
import type { Connection } from '../client/connection'
import { listAll } from '../client/lists'
import { compareWithLastSeen } from './memory'

/** Reads every list of a server, and the pages of its apps, into its session, where the checks find them. Resolves with the tools. */
export async function readLists(connection: Connection, signal?: AbortSignal): Promise<JsonText[]> {
  const { items: tools } = await listAll(connection, 'tools', { signal })
  await compareWithLastSeen(connection, tools)
  for (const name of LIST_NAMES)
    if (name !== 'tools' && member(connection.greeting?.capabilities, LISTS[name].capability))
      await listAll(connection, name, { signal })
  for (const uri of new Set(tools.map(appUriOf)))
    if (uri?.startsWith('ui://'))
      await connection.request('resources/read', objectText({ uri: quote(uri) }), { signal })
  return tools
}
