import type { Server } from '@shared/server'
import { type Credentials, HttpDialer } from './http-dialer'
import { HttpSseTransport } from './http-sse'
import { StdioTransport } from './stdio'
import { StreamableHttpTransport } from './streamable-http'
import type { Transport, Wire } from './transport'

/** A connection may try more than one transport. Those over HTTP share a dialer, so exchange numbers never repeat. */
export function transportMaker(
  server: Server,
  wire: Wire,
  timeoutMs: number,
  credentials?: Credentials,
): (kind: Transport['kind']) => Transport {
  if (server.transport === 'stdio') return () => new StdioTransport(server, wire)
  const dialer = new HttpDialer(server, wire, credentials)
  return (kind) => (kind === 'sse' ? new HttpSseTransport(dialer, timeoutMs) : new StreamableHttpTransport(dialer))
}
