import { setTimeout as sleep } from 'node:timers/promises'
import { debuggerFor, type DebugMode, underDebugger, USUAL_PORTS } from '@shared/debug'
import { UserError } from '@shared/errors'
import type { Server, StdioServer } from '@shared/server'
import { listenOnLoopback } from './loopback'

/** debugpy listens from a process of its own, which outlives the server by a moment. */
const RELEASE = { tries: 20, everyMs: 50 }

async function freePort(wanted: number, tries = 1): Promise<number | undefined> {
  try {
    const { url, close } = await listenOnLoopback(wanted, () => {})
    await close()
    return wanted || Number(new URL(url).port)
  } catch {
    return tries > 1 ? sleep(RELEASE.everyMs).then(() => freePort(wanted, tries - 1)) : undefined
  }
}

/** Puts a server under its debugger. A restart keeps the earlier port, so that an editor can attach again. */
export async function debugLaunch(server: Server, mode: DebugMode, earlierPort?: number): Promise<StdioServer> {
  if (server.transport !== 'stdio') throw new UserError('Only a server that is a command can be started in a debugger.')
  if (server.sandbox) throw new UserError('A sandbox has no network, so no debugger can attach. Turn it off first.')
  const type = debuggerFor(server)
  if (!type)
    throw new UserError(
      `${server.command} is not known to start Node or Python here. Start the server with node or python, or choose its debugger in the server's editor.`,
    )
  const fixed = server.debug?.port
  const wanted = fixed ?? earlierPort ?? USUAL_PORTS[type]
  let port = await freePort(wanted, wanted === earlierPort ? RELEASE.tries : 1)
  if (!fixed) port ??= await freePort(0)
  if (port === undefined) throw new UserError(`Port ${wanted} is in use. Free it, or give the debugger another.`)
  return underDebugger(server, type, port, mode)
}
