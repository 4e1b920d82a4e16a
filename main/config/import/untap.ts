import { splitAt } from '@shared/command-line'
import type { RemoteServer, Server } from '@shared/server'

const IS_WIRESCOPE = /(?:^|[\\/])(?:wirescope(?:\.cmd|\.exe|@[\w.]+)?|out[\\/]main[\\/]cli\.cjs)$/i

/** Where `tap` stands among a command's words, if the command is a tap. */
export function tapWordIn(words: string[]): number | undefined {
  const at = words.indexOf('tap')
  return at > 0 && IS_WIRESCOPE.test(words[at - 1] ?? '') ? at : undefined
}

/** The server behind a tap. Any other server comes back as it is. */
export function untap(server: Server): Server {
  if (server.transport !== 'stdio') return server
  const words = [server.command, ...(server.args ?? [])]
  const at = tapWordIn(words)
  if (at === undefined) return server
  const dashes = words.indexOf('--', at)
  const { ELECTRON_RUN_AS_NODE: _ours, ...env } = server.env ?? {}
  const [command, ...args] = words.slice(dashes + 1)
  if (dashes !== -1 && command) return { ...server, command, args, env }

  const valuesOf = (flag: string): string[] => words.filter((_word, index) => index > at && words[index - 1] === flag)
  const [url] = valuesOf('--url')
  if (url === undefined) return server
  const transport = (['http', 'sse'] as const).find((kind) => valuesOf('--transport').includes(kind)) ?? 'auto'
  const headers = Object.fromEntries(
    valuesOf('--header').map((header) => splitAt(header, ':').map((part) => part.trim())),
  )
  const { name, disabled, envFile, includeTools, excludeTools, timeoutSeconds, startupSeconds } = server
  const limits = { includeTools, excludeTools, timeoutSeconds, startupSeconds }
  return { name, disabled, envFile, ...limits, transport, url, headers } satisfies RemoteServer
}
