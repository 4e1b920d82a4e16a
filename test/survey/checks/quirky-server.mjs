/**
 * A server of one tool that has one named quirk, and writes down how it was started and all that it receives.
 * On stdio: `node quirky-server.mjs QUIRK RECORD_FILE`. quirky-http.mjs serves the same quirks on HTTP.
 */
import { appendFileSync, existsSync } from 'node:fs'
import { createServer } from 'node:http'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'

const WITH_HANDSHAKE = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05']
const SERVER_INFO = { name: 'harbour', version: '1.0.0' }
const TOOL = {
  name: 'tide',
  description: 'Gives the height of the tide.',
  inputSchema: { type: 'object', properties: {} },
}

export const recorder = (file) => (entry) => appendFileSync(file, `${JSON.stringify({ at: Date.now(), ...entry })}\n`)

export const refusal = ({ id = null }, code = -32601, message = 'Method not found') => ({
  jsonrpc: '2.0',
  id,
  error: { code, message },
})

function resultOf({ method, params }) {
  if (method === 'initialize') {
    const protocolVersion = WITH_HANDSHAKE.includes(params.protocolVersion) ? params.protocolVersion : WITH_HANDSHAKE[0]
    return { protocolVersion, capabilities: { tools: {} }, serverInfo: SERVER_INFO }
  }
  return {
    ping: {},
    'logging/setLevel': {},
    'tools/list': { tools: [structuredClone(TOOL)] },
    'tools/call': { content: [{ type: 'text', text: 'High water.' }] },
    'prompts/list': { prompts: [] },
    'resources/list': { resources: [] },
    'resources/templates/list': { resourceTemplates: [] },
  }[method]
}

/** What a sound server of the revisions with a handshake answers. */
export function sound(message) {
  if (message.id === undefined || message.method === undefined) return undefined
  const result = resultOf(message)
  return result ? { jsonrpc: '2.0', id: message.id, result } : refusal(message)
}

/** What a sound server of 2026-07-28 answers. */
function newest(message) {
  const discovered = { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } }
  const reply =
    message.method === 'server/discover' ? { jsonrpc: '2.0', id: message.id, result: discovered } : sound(message)
  const _meta = { 'io.modelcontextprotocol/serverInfo': SERVER_INFO }
  if (reply?.result) Object.assign(reply.result, { resultType: 'complete', ttlMs: 0, cacheScope: 'private', _meta })
  return reply
}

const on =
  (method, answer, otherwise = sound) =>
  (message) =>
    (message.method === method ? answer : otherwise)(message)

const changing = (method, change) =>
  on(method, (message) => {
    const reply = sound(message)
    change(reply.result)
    return reply
  })

const silence = () => undefined
const exit = () => process.exit(1)
const withEveryCapability = changing('initialize', ({ capabilities }) =>
  Object.assign(capabilities, { prompts: {}, resources: {}, logging: {} }),
)
const withTool = (members) => changing('tools/list', ({ tools }) => Object.assign(tools[0], members))

/** Each takes what follows the colon in a quirk's name, and gives a function from a message to its answer. */
const ANSWERS = {
  sound: () => sound,
  'newest-only': () => on('initialize', refusal, newest),
  'every-revision': () => (message) =>
    (message.params?._meta?.['io.modelcontextprotocol/protocolVersion'] ? newest : sound)(message),
  refuses: (method) => on(method, refusal, withEveryCapability),
  fails: (method) => on(method, (message) => refusal(message, -32603, 'Internal error'), withEveryCapability),
  ignores: (method) => on(method, silence, withEveryCapability),
  'exits-on': (method) => on(method, exit, withEveryCapability),
  'answers-revision': (protocolVersion) =>
    changing('initialize', (result) => Object.assign(result, { protocolVersion })),
  'only-revision': (revision) =>
    on('initialize', (message) =>
      message.params.protocolVersion === revision
        ? sound(message)
        : refusal(message, -32602, 'Unsupported protocol version'),
    ),
  'no-tools-capability': () => changing('initialize', (result) => delete result.capabilities.tools),
  'no-server-version': () => changing('initialize', (result) => (result.serverInfo = { name: 'harbour' })),
  'deaf-to-zero': () => (message) => (message.id ? sound(message) : undefined),
  'ids-as-text': () => (message) => sound(message) && { ...sound(message), id: String(message.id) },
  'member-beside-result': () => (message) => sound(message) && { ...sound(message), tookMs: 3 },
  'answers-notification': () => on('notifications/initialized', () => ({ jsonrpc: '2.0', id: null, result: {} })),
  'true-as-schema': () => withTool({ inputSchema: { type: 'object', properties: { cargo: true } } }),
  'schema-without-type': () => withTool({ inputSchema: {} }),
  'tool-on-second-page': () =>
    on('tools/list', (message) =>
      message.params?.cursor ? sound(message) : { ...sound(message), result: { tools: [], nextCursor: 'two' } },
    ),
  'bad-neighbour-tool': () => changing('tools/list', ({ tools }) => tools.push({ name: 'moon' })),
  'list-as-array': () => on('tools/list', (message) => ({ ...sound(message), result: [TOOL] })),
  'null-instructions': () => changing('initialize', (result) => (result.instructions = null)),
  'true-as-capability': () => changing('initialize', ({ capabilities }) => (capabilities.tools = true)),
  'null-capability': () => changing('initialize', ({ capabilities }) => (capabilities.prompts = null)),
  'null-prompts': () =>
    on('prompts/list', (message) => ({ ...sound(message), result: { prompts: null } }), withEveryCapability),
  'refuses-meta': () =>
    on('tools/list', (message) =>
      message.params?._meta ? refusal(message, -32602, 'Unknown member') : sound(message),
    ),
  'needs-params': () =>
    on('tools/list', (message) => (message.params ? sound(message) : refusal(message, -32602, 'No params'))),
  'needs-capability': (name) =>
    on('initialize', (message) =>
      message.params.capabilities[name] ? sound(message) : refusal(message, -32602, `The client lacks ${name}`),
    ),
  'refuses-all-after-discover': () => {
    let isSpoilt = false
    return (message) => {
      isSpoilt ||= message.method === 'server/discover'
      return isSpoilt ? refusal(message, -32600, 'Expected initialize first') : sound(message)
    }
  },
  'asks-before-listing': (method) => {
    let listing
    const ask = (message) => {
      listing = message
      return { jsonrpc: '2.0', id: 'question', method }
    }
    return on('tools/list', ask, (message) => sound(message.id === 'question' && message.result ? listing : message))
  },
  'empty-cursor': () => changing('tools/list', (result) => (result.nextCursor = '')),
  'tool-twice': () => changing('tools/list', ({ tools }) => tools.push(TOOL)),
  'array-as-output-schema': () => withTool({ outputSchema: { type: 'array' } }),
  'dangling-reference': () =>
    withTool({ outputSchema: { type: 'object', properties: { height: { $ref: '#/$defs/gone' } } } }),
  'required-is-true': () => withTool({ inputSchema: { type: 'object', properties: {}, required: true } }),
  'text-as-hint': () => withTool({ annotations: { readOnlyHint: 'true' } }),
  'number-as-version': () => changing('initialize', ({ serverInfo }) => (serverInfo.version = 1)),
  'empty-result-for-unknown': () => (message) =>
    sound(message)?.error ? { jsonrpc: '2.0', id: message.id, result: {} } : sound(message),
  'refuses-with-null-id': () => on('server/discover', () => refusal({})),
  'null-cursor': () => changing('tools/list', (result) => (result.nextCursor = null)),
}

/** A quirk that is not about what is answered leaves the answers sound. */
export function answersOf(quirk) {
  const [name, detail] = quirk.split(':')
  return (ANSWERS[name] ?? ANSWERS.sound)(detail)
}

const framed = (text) => `Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`

/** How an answer is written to stdout. */
const WRITERS = {
  'content-length': framed,
  crlf: (text) => `${text}\r\n`,
  'log-lines': (text) => `Handling a request\n${text}\n`,
  'log-before-greeting': (text) => (text.includes('"serverInfo"') ? `Starting\n${text}\n` : `${text}\n`),
  'logs-as-notifications': (text) =>
    `{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"Hello"}}\n${text}\n`,
  'blank-lines': (text) => `\n${text}\n\n`,
  'answers-twice': (text) => `${text}\n${text}\n`,
  'answers-in-array': (text) => `[${text}]\n`,
}

/** What the server needs of the way in which it was started. */
const NEEDS = {
  'needs-file': (path) => existsSync(path),
  'needs-variable': (name) => Boolean(process.env[name]),
  'needs-value': (value) => process.env.HARBOUR === value,
  'needs-argument': (value) => process.argv[4] === value,
}

function serveHttpInstead() {
  const server = createServer().listen(0, '127.0.0.1', () =>
    console.error(`Listening on http://127.0.0.1:${server.address().port}`),
  )
  // It must not outlive the host, which may be ended before it ends its servers.
  process.stdin.resume().on('end', () => server.close())
}

function holdOutputUntilEnd() {
  process.stdout.cork()
  process.stdin.on('end', () => process.stdout.uncork())
}

function serveStdio(quirk, record) {
  const [name, detail] = quirk.split(':')
  record({ started: { argv: process.argv, cwd: process.cwd(), env: process.env } })
  if (NEEDS[name]?.(detail) === false) {
    console.error('The settings are incomplete.')
    process.exit(1)
  }
  if (name === 'killed') process.kill(process.pid, 'SIGKILL')
  if (name === 'serves-http') return serveHttpInstead()
  if (name === 'floods-stderr') process.stderr.write('Loading the tide tables.\n'.repeat(40_000))
  if (name === 'unflushed') holdOutputUntilEnd()
  if (name === 'byte-order-mark') process.stdout.write('\uFEFF')
  const answer = answersOf(quirk)
  const write = WRITERS[name] ?? ((text) => `${text}\n`)
  const listen = () =>
    createInterface({ input: process.stdin }).on('line', (line) => {
      const message = JSON.parse(line)
      record({ message })
      const reply = answer(message)
      if (reply) process.stdout.write(write(JSON.stringify(reply)))
    })
  setTimeout(listen, name === 'starts-after' ? detail * 1000 : 0)
}

if (process.argv[1] === fileURLToPath(import.meta.url)) serveStdio(process.argv[2], recorder(process.argv[3]))
