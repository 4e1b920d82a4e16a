/** Valid conversations, in which every optional member is given at least once. */

export const LEGACY = '2025-11-25'
export const MODERN = '2026-07-28'

export type Message = Record<string, unknown>
/** What the server sends for one request. A message with no `method` gets the request's id. */
export type Turn = [method: string, ...messages: Message[]]

export interface Conversation {
  name: string
  revision: string
  turns: Turn[]
  /** The turn whose messages are changed. */
  studied: number
}

/** The server puts the request's progress token here. */
export const TOKEN = '(token)'

const TIME = '2026-03-04T05:06:07Z'
const PNG = 'iVBORw0KGgr7//4+AA=='
const _meta = { 'example.com/trace': 'a' }
const icons = [{ src: 'https://example.com/a.png', mimeType: 'image/png', sizes: ['48x48'], theme: 'dark' }]
const annotations = { audience: ['user'], priority: 0.5, lastModified: TIME }
const named = { name: 'tide', title: 'Tide', description: 'Tells the tide.', icons, _meta }
const serverInfo = {
  name: 's',
  title: 'S',
  version: '1',
  description: 'A server.',
  websiteUrl: 'https://a.test',
  icons,
}

const text = { type: 'text', text: 'High.', annotations, _meta }
const image = { type: 'image', data: PNG, mimeType: 'image/png', annotations }
const audio = { type: 'audio', data: PNG, mimeType: 'audio/wav' }
const resource = { uri: 'file:///a', ...named, mimeType: 'text/plain', size: 3, annotations }
const textContents = { uri: 'file:///a', mimeType: 'text/plain', text: 'High.', _meta }
const blobContents = { uri: 'file:///b', mimeType: 'image/png', blob: PNG }
const BLOCKS = [
  text,
  image,
  audio,
  { type: 'resource_link', ...resource },
  { type: 'resource', resource: textContents, annotations },
  { type: 'resource', resource: blobContents },
]

const inputSchema = {
  type: 'object',
  properties: { port: { type: 'string', description: 'A port.' }, days: { type: 'integer', minimum: 1 } },
  required: ['port'],
}
const hints = { title: 'T', readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false }
const tool = { name: 'tide', description: 'Tells the tide.', inputSchema: { type: 'object' } }

const formatted = (format: string): Message => ({ type: 'string', format })
const outputSchema = {
  type: 'object',
  properties: {
    at: formatted('date-time'),
    link: formatted('uri'),
    mail: formatted('email'),
    key: formatted('uuid'),
    bytes: formatted('byte'),
    count: { type: 'integer', format: 'int32' },
    height: { type: 'number', maximum: 100 },
    code: { type: 'string', pattern: '^[A-Z]+$' },
    kind: { enum: ['high', 'low'] },
    days: { type: 'array', items: { $ref: '#/$defs/day' } },
    note: { anyOf: [formatted('duration'), { type: 'null' }] },
  },
  required: ['at'],
  $defs: { day: formatted('date') },
}
const structuredContent = {
  at: TIME,
  link: 'https://example.com/a',
  mail: 'a@example.com',
  key: '123e4567-e89b-12d3-a456-426614174000',
  bytes: PNG,
  count: 3,
  height: 19.99,
  code: 'AB',
  kind: 'high',
  days: ['2026-03-04'],
  note: 'PT6H',
}

const options = [{ const: 'a', title: 'A' }]
const form = {
  mode: 'form',
  message: 'Which?',
  requestedSchema: {
    type: 'object',
    properties: {
      mail: { type: 'string', title: 'Mail', description: 'Yours.', minLength: 1, format: 'email', default: 'a@b.c' },
      days: { type: 'integer', minimum: 1, maximum: 7, default: 1 },
      metric: { type: 'boolean', default: true },
      port: { type: 'string', enum: ['a'], enumNames: ['A'] },
      coast: { type: 'string', oneOf: options },
      ports: { type: 'array', minItems: 1, items: { type: 'string', enum: ['a'] }, default: ['a'] },
      coasts: { type: 'array', items: { anyOf: options } },
    },
    required: ['mail'],
  },
}
const visit = { mode: 'url', message: 'Sign in.', url: 'https://example.com/in' }
const sampling = {
  messages: [
    { role: 'user', content: image, _meta },
    { role: 'assistant', content: [{ type: 'tool_use', id: 'u', name: 'tide', input: {} }] },
    { role: 'user', content: [{ type: 'tool_result', toolUseId: 'u', content: [audio], isError: false }] },
  ],
  modelPreferences: { hints: [{ name: 'small' }], costPriority: 0.5, speedPriority: 1, intelligencePriority: 0 },
  systemPrompt: 'Be brief.',
  includeContext: 'none',
  temperature: 0.5,
  maxTokens: 10,
  stopSequences: ['.'],
  metadata: {},
  tools: [tool],
  toolChoice: { mode: 'auto' },
}
const capabilities = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { subscribe: true, listChanged: true },
  logging: {},
  completions: {},
  experimental: { tides: {} },
  extensions: { 'example.com/tides': {} },
}
const task = { taskId: 't', status: 'completed', statusMessage: 'Done.', createdAt: TIME, lastUpdatedAt: TIME }

function conversationsOn(revision: string): Conversation[] {
  const isModern = revision === MODERN
  const answer = (result: Message): Message => ({ result: { ...(isModern && { resultType: 'complete' }), ...result } })
  const cached = (result: Message): Message =>
    answer({ ...(isModern && { ttlMs: 0, cacheScope: 'public' }), ...result })
  const tasks = { list: {}, cancel: {}, requests: { tools: { call: {} } } }
  const instructions = 'Ask for the tide.'
  const greeting: Turn = isModern
    ? ['server/discover', cached({ supportedVersions: [MODERN], capabilities, instructions, _meta })]
    : [
        'initialize',
        answer({ protocolVersion: LEGACY, capabilities: { ...capabilities, tasks }, serverInfo, instructions }),
      ]
  const listing = (more: Message = {}): Turn => ['tools/list', cached({ tools: [{ ...tool, ...more }] })]
  const done = answer({ content: [] })
  const during = (...messages: Message[]): Turn[] => [listing(), ['tools/call', ...messages, done]]
  const asking = (method: string, params: Message): Turn[] => {
    if (!isModern) return during({ id: 'q', method, params })
    const round = answer({ resultType: 'input_required', inputRequests: { q: { method, params } }, requestState: 's' })
    return [listing(), ['tools/call', round], ['tools/call', done]]
  }
  const typed = (schema: Message, more: Message = {}): Turn[] => [
    listing({ outputSchema: schema }),
    ['tools/call', answer({ content: [], structuredContent, ...more })],
  ]
  const draft07 = { $schema: 'http://json-schema.org/draft-07/schema#', ...outputSchema }
  const prompt = { ...named, arguments: [{ name: 'port', title: 'Port', description: 'A port.', required: true }] }
  const template = { uriTemplate: 'file:///{port}', ...named, mimeType: 'text/plain', annotations }
  const messages = [
    { role: 'user', content: text },
    { role: 'assistant', content: image },
  ]
  const legacyTask = { ...task, ttl: 1000, pollInterval: 10 }
  const modernTask = { ...task, ttlMs: 1000, pollIntervalMs: 10 }
  const legacyTasks: Turn[] = [
    ['tools/call as a task', answer({ task: legacyTask })],
    ['tasks/get', answer(legacyTask)],
    ['tasks/result', answer({ content: [image], _meta: { 'io.modelcontextprotocol/related-task': { taskId: 't' } } })],
  ]
  const modernTasks: Turn[] = [
    ['tools/call as a task', answer({ resultType: 'task', ...modernTask, status: 'working' })],
    ['tasks/get', answer({ ...modernTask, result: { content: [image] } })],
  ]
  const taskTurns = [listing(), ...(isModern ? modernTasks : legacyTasks)]

  const common: Record<string, [studied: number, turns: Turn[]]> = {
    greeting: [0, [listing()]],
    tools: [1, [listing({ ...named, inputSchema, annotations: hints, execution: { taskSupport: 'forbidden' } })]],
    'an output schema': [1, typed(outputSchema)],
    'an output schema of draft-07': [1, typed(draft07)],
    'structured content': [2, typed(outputSchema)],
    'structured content of an error': [2, typed(outputSchema, { isError: true })],
    content: [2, [listing(), ['tools/call', answer({ content: BLOCKS, isError: false, _meta })]]],
    'an error': [2, [listing(), ['tools/call', { error: { code: -32602, message: 'No such port.', data: {} } }]]],
    resources: [1, [['resources/list', cached({ resources: [resource] })]]],
    templates: [1, [['resources/templates/list', cached({ resourceTemplates: [template] })]]],
    contents: [1, [['resources/read', cached({ contents: [textContents, blobContents] })]]],
    prompts: [1, [['prompts/list', cached({ prompts: [prompt] })]]],
    'a prompt': [1, [['prompts/get', answer({ description: 'Asks.', messages })]]],
    completion: [1, [['completion/complete', answer({ completion: { values: ['a'], total: 1, hasMore: false } })]]],
    notifications: [
      2,
      during(
        { method: 'notifications/progress', params: { progressToken: TOKEN, progress: 1, total: 2, message: 'Half.' } },
        { method: 'notifications/message', params: { level: 'info', logger: 'tide', data: 'Said.', _meta } },
        { method: 'notifications/resources/updated', params: { uri: 'file:///a' } },
        { method: 'notifications/prompts/list_changed', params: {} },
        { method: 'notifications/cancelled', params: { requestId: 'q', reason: 'Late.' } },
      ),
    ],
    'a form': [2, asking('elicitation/create', form)],
    'an address to visit': [2, asking('elicitation/create', isModern ? visit : { ...visit, elicitationId: 'e' })],
    sampling: [2, asking('sampling/createMessage', sampling)],
    roots: [2, asking('roots/list', {})],
    'a new task': [2, taskTurns],
    'a finished task': [3, taskTurns],
  }
  const legacyOnly: typeof common = {
    ping: [1, [['ping', answer({ _meta })]]],
    'a log level': [1, [['logging/setLevel', answer({})]]],
    'a subscription': [1, [['resources/subscribe', answer({})]]],
    'a task’s result': [4, taskTurns],
    tasks: [1, [['tasks/list', answer({ tasks: [legacyTask] })]]],
    'a cancelled task': [1, [['tasks/cancel', answer({ ...legacyTask, status: 'cancelled' })]]],
  }
  return Object.entries({ ...common, ...(!isModern && legacyOnly) }).map(([name, [studied, turns]]) => ({
    name: `${name} on ${revision}`,
    revision,
    studied,
    turns: [greeting, ...turns],
  }))
}

export const CONVERSATIONS = [LEGACY, MODERN].flatMap(conversationsOn)
