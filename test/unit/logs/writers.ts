/** One invented conversation, written as each tool would write it. */
import { gzipSync } from 'node:zlib'
import { stringify } from 'yaml'

export const BEGAN = Date.parse('2026-05-06T07:08:09.000Z')
const URL = 'http://127.0.0.1:8000/mcp'

/** Stands for a number that JSON.stringify cannot write. */
const BIG = '"BIG"'
const exactly = (text) => text.replaceAll(BIG, '9007199254740993').replaceAll(/\bBIG\b/g, '9007199254740993')
const json = (value, indent) => exactly(JSON.stringify(value, null, indent))

const rpc = (fields) => ({ jsonrpc: '2.0', ...fields })
const call = (id, method, params, result) => ({ request: rpc({ id, method, params }), response: rpc({ id, result }) })

export const CALLS = [
  call(
    0,
    'initialize',
    { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'host', version: '1' } },
    { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'orchard', version: '1' } },
  ),
  { request: rpc({ method: 'notifications/initialized' }) },
  call(
    1,
    'tools/list',
    {},
    { tools: [{ name: 'count', description: 'Counts pears.', inputSchema: { type: 'object' } }] },
  ),
  call(2, 'tools/call', { name: 'count', arguments: { tree: 'BIG' } }, { content: [{ type: 'text', text: '梨: 12' }] }),
].map((each, at) => ({ ...each, time: BEGAN + at * 100 }))

const MESSAGES = CALLS.flatMap(({ request, response, time }) => [
  { isClient: true, message: request, time },
  ...(response ? [{ isClient: false, message: response, time: time + 40 }] : []),
])

const iso = (time) => new Date(time).toISOString()
const lines = (list) => `${list.join('\n')}\n`
const sse = (message) => `event: message\ndata: ${json(message)}\n\n`
const HEADERS = { Accept: 'application/json, text/event-stream', Authorization: 'Bearer kept-out-of-sight' }
const pairs = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }))
const listed = (headers) => Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value]]))
const snooped = ({ isClient, message, time }, seq) => ({
  seq,
  direction: isClient ? 'c2s' : 's2c',
  raw: message,
  ts: iso(time),
})

export const claudeLine = (words, { time = BEGAN, level = 'info', name = 'orchard' } = {}) =>
  `${iso(time)} [${name}] [${level}] ${words} { metadata: undefined }`

export const claudeLines = MESSAGES.map(({ isClient, message, time }) =>
  claudeLine(`Message from ${isClient ? 'client' : 'server'}: ${json(message)}`, { time }),
)

export const harEntry = ({
  method = 'POST',
  url = URL,
  time,
  took = 40,
  request,
  status = 200,
  type,
  text,
  headers,
}) => ({
  startedDateTime: iso(time),
  time: took,
  request: { method, url, headers: pairs(HEADERS), postData: request && { text: json(request) } },
  response: { status, headers: pairs({ ...(type && { 'content-type': type }), ...headers }), content: { text } },
  timings: { receive: took - 1 },
})

export const har = (entries) => json({ log: { version: '1.2', creator: { name: 'browser' }, entries } }, 2)

export const harEntries = (url) =>
  CALLS.map(({ request, response, time }) =>
    harEntry({
      url,
      time,
      request,
      ...(response ? { type: 'text/event-stream', text: sse(response) } : { status: 202 }),
    }),
  )

const httpInteractions = (bodyOf) =>
  CALLS.map(({ request, response }) => ({
    request: { body: json(request), headers: listed(HEADERS), method: 'POST', uri: URL },
    response: {
      body: { string: bodyOf(response ? json(response) : '') },
      headers: listed({ 'Content-Type': 'application/json' }),
      status: { code: response ? 200 : 202, message: 'OK' },
    },
  }))

/** By file name. */
export const LOGS = {
  'mcp-server-orchard.log': lines([claudeLine('Initializing server...'), 'orchard: ready', ...claudeLines]),
  'older.log': lines(claudeLines).replaceAll(' { metadata: undefined }', ''),
  'vscode.txt': lines(
    MESSAGES.map(
      ({ isClient, message, time }) =>
        `${iso(time).replace('T', ' ').slice(0, -1)} [debug] [${isClient ? 'editor -> server' : 'server -> editor'}] ${json(message)}`,
    ),
  ),
  'plain.txt': lines(MESSAGES.map(({ message }) => json(message))),
  'browser.har': har([
    harEntry({ method: 'GET', url: 'http://127.0.0.1:8000/a.css', time: BEGAN }),
    ...harEntries(URL),
  ]),
  'inspector-network.json': json(
    CALLS.map(({ request, response, time }) => ({
      timestamp: iso(time),
      method: 'POST',
      url: URL,
      requestHeaders: HEADERS,
      requestBody: json(request),
      responseStatus: response ? 200 : 202,
      responseHeaders: { 'content-type': 'application/json' },
      responseBody: response && json(response),
      duration: 40,
    })),
    2,
  ),
  'recorder.json': json(
    {
      version: '1.0',
      metadata: { recorded_at: iso(BEGAN), server_url: URL, server_info: null },
      interactions: CALLS.map(({ request, response = null }) => ({
        type: response ? 'jsonrpc_request' : 'notification',
        request,
        response,
        response_status: 200,
        latency_ms: 40,
      })),
    },
    2,
  ),
  'agent.vcr': json(
    {
      format_version: '1.0.0',
      metadata: { recorded_at: iso(BEGAN) },
      session: {
        initialize_request: CALLS[0].request,
        initialize_response: CALLS[0].response,
        interactions: CALLS.slice(1).map(({ request, response = null, time }) => ({
          timestamp: iso(time),
          direction: 'client_to_server',
          request,
          response: response && { ...response, error: null },
          notifications: [],
          latency_ms: 40,
        })),
      },
    },
    2,
  ),
  'cassette.json': json(
    {
      format_version: 3,
      recorded_at: iso(BEGAN),
      messages: MESSAGES.map(({ isClient, message, time }) => ({
        t_offset_ms: time - BEGAN,
        sender: isClient ? 'client' : 'server',
        payload: message,
      })),
    },
    2,
  ),
  'mcp-vcr.yaml': exactly(
    stringify({
      meta: { recorded_at: iso(BEGAN), server_command: ['node', 'orchard.js', '--token', 'kept-out-of-sight'] },
      messages: MESSAGES.map(({ isClient, message, time }) => ({
        t: time - BEGAN,
        dir: isClient ? 'c2s' : 's2c',
        payload: message,
      })),
    }),
  ),
  'vcrpy.yaml': stringify(
    { interactions: httpInteractions((text) => text && gzipSync(text)), version: 1 },
    { customTags: ['binary'], indentSeq: false },
  ),
  'parsed-bodies.yaml': exactly(
    stringify(
      {
        interactions: httpInteractions(() => '').map(({ request, response }, at) => ({
          request: { headers: request.headers, method: 'POST', parsed_body: CALLS[at].request, uri: URL },
          response: { headers: response.headers, parsed_body: CALLS[at].response, status: response.status },
        })),
      },
      { indentSeq: false, aliasDuplicateObjects: false },
    ),
  ),
  'tape.jsonl': lines([
    json({ type: 'header', cassetteVersion: 2, startedAt: iso(BEGAN), command: ['o', '--token', 'kept-out-of-sight'] }),
    ...MESSAGES.map(({ isClient, message: frame, time }) => {
      const t = time - BEGAN
      return json(
        isClient ? { type: 'frame', t, dir: 'c2s', frame } : { type: 'chunks', t, dir: 's2c', chunks: [{ t, frame }] },
      )
    }),
  ]),
  'own-recorder.jsonl': lines([
    json({ event: 'started' }),
    ...MESSAGES.map(({ isClient, message, time }) =>
      JSON.stringify({ t: time, direction: isClient ? 'in' : 'out', data: json(message) }),
    ),
  ]),
  'ruby-vcr.json': json({ http_interactions: httpInteractions((text) => text) }),
  'mcpsnoop.jsonl': lines(
    MESSAGES.map((each, seq) => json({ session_id: 's', server_label: 'orchard', ...snooped(each, seq) })),
  ),
  'mcpsnoop.json': json({ generated_at: iso(BEGAN), session: { label: 'orchard' }, events: MESSAGES.map(snooped) }, 2),
  'mcpsnoop.har': json({
    log: {
      creator: { name: 'mcpsnoop' },
      entries: CALLS.filter(({ response }) => response).map(({ request: { method, params }, response, time }) =>
        harEntry({
          url: `mcp://orchard/${method}${params.name ? `/${params.name}` : ''}`,
          time,
          request: params,
          text: json(response.result),
        }),
      ),
    },
  }),
}
