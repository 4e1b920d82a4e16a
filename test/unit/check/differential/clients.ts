/** Has an official client hold a conversation with a scripted server, and says whether it refused anything. */
import { setImmediate as nextTurn } from 'node:timers/promises'
import { Client, deserializeMessage } from '@modelcontextprotocol/client'
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks'
import { Client as SdkClient } from '@modelcontextprotocol/sdk/client/index.js'
import { deserializeMessage as sdkDeserialize } from '@modelcontextprotocol/sdk/shared/stdio.js'
import * as sdk from '@modelcontextprotocol/sdk/types.js'
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv'
import { vi } from 'vitest'
import { type Conversation, type Message, MODERN, TOKEN } from './conversations'

export type ClientName = 'sdk' | 'client'

export interface Run {
  client: ClientName
  /** The client's own words, if it refused a message or timed out. */
  refusal: string | undefined
  /** What crossed the wire, as the lines of a session. */
  lines: Message[]
}

/** Gives what the server sends in place of one message of the studied turn. */
export type Edit = (message: Message, at: number) => Message

const INFO = { name: 'host', version: '1' }
const capabilities = { roots: {}, sampling: { tools: {} }, elicitation: { form: {}, url: {} } }
const HANDLERS = [
  ['roots/list', sdk.ListRootsRequestSchema, { roots: [] }],
  ['elicitation/create', sdk.ElicitRequestSchema, { action: 'decline' }],
  [
    'sampling/createMessage',
    sdk.CreateMessageRequestSchema,
    { model: 'm', role: 'assistant', content: { type: 'text', text: '' } },
  ],
] as const
const NOTIFICATIONS = [
  ['notifications/message', sdk.LoggingMessageNotificationSchema],
  ['notifications/resources/updated', sdk.ResourceUpdatedNotificationSchema],
  ['notifications/prompts/list_changed', sdk.PromptListChangedNotificationSchema],
] as const

/** A transport that reads each line with the client's own parser, as its stdio transport does. */
class ScriptedServer {
  readonly lines: Message[] = []
  readonly outbox: string[] = []
  readonly refusals: string[] = []
  /** The errors that the server has sent. A client that passes one on has refused nothing. */
  readonly errors: string[] = []
  onmessage?: (message: unknown) => void
  onerror?: (error: Error) => void
  onclose?: () => void
  private turn = 0

  constructor(
    private readonly conversation: Conversation,
    private readonly edit: Edit,
    private readonly parse: (line: string) => unknown,
  ) {}

  async start(): Promise<void> {}

  async close(): Promise<void> {
    this.onclose?.()
  }

  async send(message: Message): Promise<void> {
    const { id, method, error, params } = JSON.parse(JSON.stringify(message))
    // A client that times out cancels its request. The session must show the wait, not the host's change of mind.
    if (method === 'notifications/cancelled') return
    this.lines.push({ from: 'client', msg: message })
    if (error) this.refusals.push(`It answered: ${error.message}`)
    if (id === undefined || method === undefined) return
    const { turns, studied } = this.conversation
    const isExpected = turns[this.turn]?.[0].split(' ')[0] === method
    const [, ...messages] = isExpected ? turns[this.turn++]! : ['', { error: { code: -32601, message: 'Not now.' } }]
    for (const [at, scripted] of messages.entries()) {
      const whole = { jsonrpc: '2.0', ...(!('method' in scripted) && { id }), ...scripted }
      const sent = isExpected && this.turn - 1 === studied ? this.edit(whole, at) : whole
      if (isExpected && 'error' in scripted) this.errors.push(String(Object(sent.error).message))
      this.outbox.push(JSON.stringify(sent).replace(`"${TOKEN}"`, String(params?._meta?.progressToken)))
    }
  }

  deliver(line: string): void {
    this.lines.push({ from: 'server', msg: JSON.parse(line) })
    try {
      this.onmessage?.(this.parse(line))
    } catch (error) {
      this.onerror?.(error as Error)
    }
  }
}

function clientFor(name: ClientName, revision: string, tasks?: TasksClientExtension): Client | SdkClient {
  if (name === 'sdk') {
    // This is the client's default validator. It is slow to make, so it is made only for a tool that needs it.
    const jsonSchemaValidator = { getValidator: (schema: object) => new AjvJsonSchemaValidator().getValidator(schema) }
    const client = new SdkClient(INFO, { capabilities, jsonSchemaValidator })
    for (const [, schema, result] of HANDLERS) client.setRequestHandler(schema, () => result)
    for (const [, schema] of NOTIFICATIONS) client.setNotificationHandler(schema, () => {})
    return client
  }
  const versionNegotiation = { mode: revision === MODERN ? 'auto' : 'legacy' } as const
  const client = new Client(INFO, { capabilities, versionNegotiation, extensions: tasks ? [tasks] : [] })
  for (const [method, , result] of HANDLERS) client.setRequestHandler(method, () => result)
  for (const [method] of NOTIFICATIONS) client.setNotificationHandler(method, () => {})
  return client
}

async function converse(name: ClientName, { revision, turns }: Conversation, server: ScriptedServer): Promise<void> {
  const methods = new Set(turns.slice(1).map(([method]) => method))
  const tasks = name === 'client' && methods.has('tasks/get') ? new TasksClientExtension() : undefined
  const client = clientFor(name, revision, tasks)
  client.onerror = (error) => server.refusals.push(error.message)
  const call = { name: 'tide', arguments: {} }
  const options = { onprogress: () => {} }
  const completion = { ref: { type: 'ref/prompt', name: 'tide' }, argument: { name: 'port', value: '' } } as const
  const requests: Record<string, () => Promise<unknown>> = {
    ping: () => client.ping(),
    'logging/setLevel': () => client.setLoggingLevel('info'),
    'tools/list': () => client.listTools(),
    'tools/call': () => (name === 'sdk' ? client.callTool(call, undefined, options) : client.callTool(call, options)),
    'resources/list': () => client.listResources(),
    'resources/templates/list': () => client.listResourceTemplates(),
    'resources/read': () => client.readResource({ uri: 'file:///a' }),
    'resources/subscribe': () => client.subscribeResource({ uri: 'file:///a' }),
    'prompts/list': () => client.listPrompts(),
    'prompts/get': () => client.getPrompt({ name: 'tide' }),
    'completion/complete': () => client.complete(completion),
    'tools/call as a task': () =>
      tasks?.callTool(call) ??
      client.request({ method: 'tools/call', params: { ...call, task: {} } }, sdk.CreateTaskResultSchema),
    'tasks/get': () => tasks?.get('t') ?? client.experimental.tasks.getTask('t'),
    'tasks/result': () => client.experimental.tasks.getTaskResult('t', sdk.CallToolResultSchema),
    'tasks/list': () => client.experimental.tasks.listTasks(),
    'tasks/cancel': () => client.experimental.tasks.cancelTask('t'),
  }
  try {
    await client.connect(server)
    for (const method of methods) await requests[method]!()
  } catch (error) {
    const { message } = error as Error
    const isPassedOn = server.errors.some((said) => message.replace(/^MCP error \S+ /, '') === said)
    if (!isPassedOn) server.refusals.push(message)
  }
  await nextTurn()
  await client.close()
}

/** Only the 2.x client speaks 2026-07-28, and only the 1.x client has the tasks of 2025-11-25. */
export function clientsOf({ revision, turns }: Conversation): ClientName[] {
  if (revision === MODERN) return ['client']
  return turns.some(([method]) => method.startsWith('tasks/')) ? ['sdk'] : ['sdk', 'client']
}

/** It needs fake timers: when nothing is left to happen, the clock jumps to the client's timeout. */
export async function run(client: ClientName, conversation: Conversation, edit: Edit): Promise<Run> {
  const server = new ScriptedServer(conversation, edit, client === 'sdk' ? sdkDeserialize : deserializeMessage)
  let isOver = false
  const over = converse(client, conversation, server).finally(() => (isOver = true))
  // Each message has a turn of the event loop to itself, so the client has dealt with one before the next comes.
  for (await nextTurn(); !isOver; await nextTurn()) {
    const line = server.outbox.shift()
    if (line === undefined) vi.advanceTimersToNextTimer()
    else server.deliver(line)
  }
  await over
  const { refusals, lines } = server
  if (refusals.some((words) => /timed out/.test(words))) {
    const asked = lines.findLast(({ from, msg }) => from === 'client' && 'method' in Object(msg) && 'id' in Object(msg))
    lines.push({ event: 'abandoned', id: JSON.stringify(Object(asked?.msg).id), reason: 'timeout', message: 'Late.' })
  }
  return { client, refusal: refusals[0], lines }
}
