/** A server in this process, on loopback HTTP, whose tools a test writes and changes between runs. */
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { afterAll, beforeAll, vi } from 'vitest'
import { readBaseline } from '@main/replay/baseline'
import { learnRules } from '@main/replay/learn'
import { Run } from '@main/replay/run'
import { acceptRun } from '@main/replay/update'
import { changeNotes } from '@main/session/notes'
import { startSession } from '@main/session/start'
import { resultsOf } from '@shared/replay'
import { Sandbox } from '../../support'
import { record } from './record'

/** Runs are recorded in the data folder. */
export function useDataFolder() {
  const box = new Sandbox()
  beforeAll(() => {
    vi.stubEnv('WIRESCOPE_HOME', box.home)
  })
  afterAll(() => {
    vi.unstubAllEnvs()
    return box.close()
  })
}

export const changesIn = (report) =>
  resultsOf(report).flatMap(({ step, differences = [] }) => differences.map(({ path }) => `${step} ${path}`))

export class Stage {
  greeting = { capabilities: { tools: { listChanged: true }, logging: {} }, instructions: 'Be brief.' }
  /** Given each message of the server's, before it is sent. */
  tamper = (message) => message
  /** Each call that has come, as `name(arguments)`. */
  calls = []

  /** A tool returns a text, or its structured content, or with `content` its whole result. `hang` never answers. */
  constructor(box, tools) {
    Object.assign(this, { box, tools })
  }

  answer({ method, params }, notify) {
    if (method === 'initialize')
      return { protocolVersion: params.protocolVersion, serverInfo: { name: 'stage', version: '1' }, ...this.greeting }
    if (method === 'tools/list') return this.list(params)
    this.calls.push(`${params.name}(${JSON.stringify(params.arguments)})`)
    const given = this.tools[params.name](params.arguments, notify)
    if (typeof given === 'string') return { content: [{ type: 'text', text: given }] }
    return given.content ? given : { content: [], structuredContent: given }
  }

  async listen() {
    const port = await this.box.listen(
      createServer(async (request, response) => {
        const message = request.method === 'POST' ? JSON.parse(await text(request)) : undefined
        if (message?.id === undefined) return response.writeHead(message ? 202 : 405).end()
        if (message.params?.name === 'hang') return undefined
        const sent = []
        const notify = (method, params) => sent.push({ jsonrpc: '2.0', method, params })
        const result = this.answer(message, notify)
        sent.push({ jsonrpc: '2.0', id: message.id, result })
        response.writeHead(200, { 'content-type': 'text/event-stream' })
        return response.end(sent.map((one) => `data: ${JSON.stringify(this.tamper(one))}\n\n`).join(''))
      }),
    )
    this.server = { name: 'stage', transport: 'http', protocol: '2025-11-25', url: `http://127.0.0.1:${port}/mcp` }
  }

  /** In `work`, `call` gives a tool's structured content, or else its text. */
  async record(work, name = 'session.jsonl') {
    if (!this.server) await this.listen()
    this.path = await record(this.box, name, this.server, ({ call, ...rest }) =>
      work(async (...given) => {
        const { structuredContent, content } = await call(...given)
        return structuredContent ?? content[0]?.text
      }, rest),
    )
    return this
  }

  async learn() {
    const learned = await learnRules(await readBaseline(this.path), this.server, {})
    await changeNotes(this.path, { addRules: learned.rules, learned: true })
    return learned
  }

  async replay({ notifications, ...options } = {}) {
    const { recording, notes } = await readBaseline(this.path, { notifications })
    this.calls = []
    this.run = new Run(recording, notes, this.server, startSession(this.server), options)
    return this.run.start()
  }

  /** Where a replay differs. It is empty only if the replay passed. */
  async changes(options) {
    const report = await this.replay(options)
    return report.passed
      ? changesIn(report)
      : [...changesIn(report), ...(changesIn(report).length > 0 ? [] : ['failed'])]
  }

  async update(options) {
    const report = await this.replay(options)
    return acceptRun(this.run, report)
  }
}

export const stage = (box, tools, work) => new Stage(box, tools).record(work)
