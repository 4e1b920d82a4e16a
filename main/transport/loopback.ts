import { once } from 'node:events'
import { createServer, type IncomingMessage, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { codeOf, messageOf, UserError } from '@shared/errors'

const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/i

/** A web page can reach loopback through its own DNS name, or post to it from anywhere. Both show in these headers. */
function isFromThisComputer({ headers: { host = '', origin } }: IncomingMessage): boolean {
  return LOOPBACK_HOST.test(host) && (origin === undefined || LOOPBACK_HOST.test(origin.replace(/^https?:\/\//, '')))
}

export interface Listener {
  /** Where MCP clients connect. */
  url: string
  close(): Promise<void>
}

/** The one way in which Wirescope opens a port. Port 0 takes a free one. */
export async function listenOnLoopback(port: number, handle: RequestListener, isIPv6 = false): Promise<Listener> {
  // Closing an idle socket could cross a client's next request, which would then be lost.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    if (isFromThisComputer(request)) return handle(request, response)
    response.writeHead(403, { 'Content-Type': 'text/plain' }).end('Only programs on this computer may connect.\n')
  })
  try {
    await once(server.listen(port, isIPv6 ? '::1' : '127.0.0.1'), 'listening')
  } catch (error) {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error)
    throw new UserError(`Cannot listen on port ${port}: ${cause}. Choose another, or 0 for any free one.`)
  }
  return {
    url: `http://${isIPv6 ? '[::1]' : '127.0.0.1'}:${(server.address() as AddressInfo).port}/mcp`,
    close: async () => server.close().closeAllConnections(),
  }
}
