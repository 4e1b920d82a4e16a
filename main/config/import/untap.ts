import { splitAt } from '@shared/command-line'
import type { RemoteServer, Server } from '@shared/server'

const IS_WIRESCOPE = /(?:^|[\\/])(?:wirescope(?:\.cmd|\.exe|@[\w.]+)?|out[\\/]main[\\/]cli\.cjs)$/i

/** Where `tap` stands among a command's words, if the command is a tap. */
export function tapWordIn(words: string[]): number | undefined {
  const at = words.indexOf('tap')
  return at > 0 && IS_WIRESCOPE.test(words[at - 1] ?? '') ? at : undefined
}

/** The server with a URL that a tap's words lead to, if they name one. */
export function bridgeIn(words: string[]): Required<Pick<RemoteServer, 'transport' | 'url' | 'headers'>> | undefined {
  const valuesOf = (flag: string): string[] => words.filter((_word, at) => words[at - 1] === flag)
  const [url] = valuesOf('--url')
  if (url === undefined) return undefined
  const transport = (['http', 'sse'] as const).find((kind) => valuesOf('--transport').includes(kind)) ?? 'auto'
  const headers = valuesOf('--header').map((header) => splitAt(header, ':').map((part) => part.trim()))
  return { transport, url, headers: Object.fromEntries(headers) }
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

  const bridge = bridgeIn(words.slice(at))
  if (!bridge) return server
  const { name, disabled, envFile, includeTools, excludeTools, timeoutSeconds, startupSeconds } = server
  return { name, disabled, envFile, includeTools, excludeTools, timeoutSeconds, startupSeconds, ...bridge }
}
