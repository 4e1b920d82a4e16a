import type { Frame } from '@shared/frame'
import type { Server } from '@shared/server'
import { Connection } from '../client/connection'
import type { ListCache } from '../client/list-cache'
import type { ConnectionOptions } from '../client/options'
import type { SessionSettings } from '../client/session-settings'
import type { SessionWriter } from '../session/writer'
import { savedSecrets } from './sign-in-store'
import { type Recall, StoredRevision } from './stored-revision'
import { type Ask, refuseToAsk, resolveServer } from './variables'

export type ConnectOptions = ConnectionOptions & {
  /** In place of a new one, for a caller who wants to be told of each reading, or keeps the lists across restarts. */
  lists?: ListCache
  /** What an earlier connection had set on the server, which this one sets again. */
  settings?: SessionSettings
  ask?: Ask
  /** By default the server is probed, as it must be for a verdict. What that finds is remembered in any case. */
  recall?: Recall
  /** Told the server with its variables filled in, just before it is started. */
  onResolved?(server: Server): void
}

export { savedSecrets }

/** A connection, yet to be opened, that fills in the user's variables and uses their sign-ins. */
export function connectionTo(server: Server, session: SessionWriter, options: ConnectOptions = {}): Connection {
  const { debug, recall = 'never' } = options
  const revisions = new StoredRevision(recall)
  const remembering = {
    ...options,
    revisions,
    onFrame: (frame: Frame): void => {
      revisions.takeFrame(frame)
      options.onFrame?.(frame)
    },
  }
  const resolve = async (given: Server): ReturnType<typeof resolveServer> => {
    const resolved = await resolveServer(given, options.ask ?? refuseToAsk)
    options.onResolved?.(resolved.server)
    // A server that waits for a debugger would be taken for one that does not answer the probe.
    if (resolved.server.transport === 'stdio' && debug?.mode !== 'wait') revisions.server = resolved.server
    if (!debug) return resolved
    const { debugLaunch } = await import('../transport/debug-launch')
    return { ...resolved, server: await debugLaunch(resolved.server, debug.mode, debug.port) }
  }
  return new Connection(
    debug ? { ...server, maxSeconds: undefined } : server,
    session,
    { resolve, secrets: savedSecrets },
    remembering,
  )
}
