import { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'

/** The official client, connected to a URL or to a Node script with its arguments. */
export async function sdkClient(
  box,
  target,
  { isModern, headers, prepare, capabilities = {}, command = process.execPath, env = box.env } = {},
) {
  const versionNegotiation = isModern ? { mode: { pin: '2026-07-28' } } : undefined
  const client = new Client({ name: 'test-host', version: '1' }, { capabilities, versionNegotiation })
  const Remote = String(target).endsWith('/sse') ? SSEClientTransport : StreamableHTTPClientTransport
  const transport = Array.isArray(target)
    ? new StdioClientTransport({
        command,
        args: target,
        env,
        cwd: box.dir,
        stderr: 'ignore',
      })
    : new Remote(new URL(target), { requestInit: { headers } })
  prepare?.(client)
  box.cleanups.push(() => client.close())
  await client.connect(transport)
  return client
}
