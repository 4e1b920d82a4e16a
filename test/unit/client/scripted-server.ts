/** An HTTP server whose answers a test scripts, and a run of the client against it in this process. */
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { vi } from 'vitest'
import { checkSession } from '@main/check/check-session'
import { linesOf } from '../../support'
import { record } from '../replay/record'

export const JSON_TYPE = { 'Content-Type': 'application/json' }
export const STREAM = { 'Content-Type': 'text/event-stream' }
export const FINE = { content: [{ type: 'text', text: 'fine' }] }
export const tool = (name) => ({ name, description: `Looks up the ${name}.`, inputSchema: { type: 'object' } })
export const rpc = (members) => JSON.stringify({ jsonrpc: '2.0', ...members })

const RESULTS = {
  initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
  'tools/list': { tools: [tool('tide')] },
  'tools/call': FINE,
  'resources/subscribe': {},
  'resources/unsubscribe': {},
  'logging/setLevel': {},
}
export const MODERN = {
  'server/discover': ({ result }) => result({ supportedVersions: ['2026-07-28'], capabilities: {} }),
}

/** `script` has a function for each JSON-RPC or HTTP method that is to differ from a plain 2025-11-25 server's. */
export async function scripted(box, script = {}) {
  const requests = []
  const port = await box.listen(
    createServer(async (request, response) => {
      const { id, method, params } = request.method === 'POST' ? await json(request) : { method: request.method }
      requests.push({ method, params, headers: request.headers })
      const send = (members, status = 200) => response.writeHead(status, JSON_TYPE).end(rpc({ id, ...members }))
      const result = (value) => send({ result: value })
      const error = (code, message, status, data) => send({ error: { code, message, data } }, status)
      await (script[method] ?? script['*'])?.({ id, method, params, request, response, send, result, error })
      if (response.headersSent || response.isHeld || request.socket.destroyed) return
      if (id === undefined) response.writeHead(request.method === 'POST' ? 202 : 405).end()
      else if (RESULTS[method]) result(RESULTS[method])
      else error(-32601, 'Method not found')
    }),
  )
  const server = { name: 's', transport: 'auto', url: `http://127.0.0.1:${port}/mcp` }
  return { server, requests, port, asked: (wanted) => requests.filter(({ method }) => method === wanted) }
}

let runs = 0

/** What `work` gave, the session's lines, and the findings in it. */
export async function run(box, server, work = async () => {}, options = {}) {
  vi.stubEnv('WIRESCOPE_HOME', box.home)
  let value
  const path = await record(box, `${++runs}.jsonl`, server, async (client) => (value = await work(client)), options)
  const { findings } = (await checkSession(path, [])).report
  return {
    value,
    path,
    findings,
    rules: findings.map(({ rule }) => rule),
    lines: linesOf(path).map((line) => JSON.parse(line)),
  }
}
