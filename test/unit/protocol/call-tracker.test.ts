/** The test is the server, so it knows how each call must end. The client and the file must both say the same. */
import { once } from 'node:events'
import { createServer } from 'node:net'
import { createInterface } from 'node:readline'
import fc from 'fast-check'
import { expect } from 'vitest'
import { makeCall } from '@main/client/call'
import { outcomeOf } from '@main/client/peer'
import { connectionTo } from '@main/config/connect'
import { SessionIndex } from '@main/session/session-index'
import { readSteps } from '@main/session/steps'
import { SessionWriter } from '@main/session/writer'
import { nodeServer } from '../../support'
import { test } from '../box'

/** A server process that hands its input to the test, and writes what the test tells it to. */
const RELAY = `const socket = net.connect(process.argv[1], '127.0.0.1').setNoDelay()
process.stdin.pipe(socket).pipe(process.stdout)
socket.on('close', () => process.stdout.write('', () => process.exit()))`

const ANSWERS = {
  ok: { result: { content: [], tools: [] } },
  'tool-error': { result: { content: [], tools: [], isError: true } },
  error: { error: { code: -32000, message: 'No.' } },
}

class Conversation {
  /** Each with the id that its server has yet to answer, and how it must end. */
  calls = []
  requests = []
  usedIds = []
  pongs = new Map()
  tokens = 0

  async open(listener, path) {
    const server = { ...nodeServer('relay', '-e', RELAY, String(listener.address().port)), protocol: '2026-07-28' }
    this.connection = connectionTo(server, new SessionWriter(path, server))
    const opening = this.connection.open()
    ;[this.socket] = await once(listener, 'connection')
    createInterface({ input: this.socket.setNoDelay() }).on('line', (line) => this.take(JSON.parse(line)))
    await opening
  }

  take({ id, method }) {
    if (method === 'server/discover')
      this.send({ id, result: { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } } })
    else if (method === undefined) this.pongs.get(id)?.()
    else if (id !== undefined) this.requests.push(id)
  }

  send = (message) => this.socket.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)

  ping = (id = `ping ${this.tokens++}`) =>
    new Promise((answered) => {
      this.pongs.set(id, answered)
      this.send({ id, method: 'ping' })
    })

  async expectRequest(call) {
    while (this.requests.length === 0) await this.ping()
    call.id = this.requests.shift()
    call.exchanges++
  }

  async begin(kind, timeoutMs) {
    const stop = new AbortController()
    const options = { signal: stop.signal, timeoutMs, onProgress: () => {} }
    const ended =
      kind === 'list'
        ? this.connection.lists.read('tools', options)
        : makeCall(this.connection, 'tools/call', '{"name":"same","arguments":{}}', options)
    const call = { kind, stop, ended, exchanges: 0, outcome: undefined }
    this.calls.push(call)
    await this.expectRequest(call)
    return call
  }

  async end(call, outcome) {
    this.usedIds.push(call.id)
    call.outcome = outcome
    await call.ended
  }

  async act(action, choice) {
    const pending = this.calls.filter(({ outcome }) => !outcome)
    const call = pending[choice % pending.length]
    if (action === 'call' || action === 'list') await this.begin(action)
    else if (action === 'timeout') await this.end(await this.begin('call', 1), 'timeout')
    else if (action === 'answer again')
      this.send({ id: this.usedIds[choice % this.usedIds.length] ?? 'nobody', ...ANSWERS[choice % 2 ? 'ok' : 'error'] })
    else if (action === 'noise') this.socket.write('{"jsonrpc":"2.0","id":\n')
    else if (!call) return
    else if (action === 'ask with its id') await this.ping(call.id)
    else if (action === 'cancel') {
      call.stop.abort()
      await this.end(call, 'cancelled')
    } else if (action === 'go on') {
      const token = String(this.tokens++)
      const result =
        call.kind === 'list' ? { tools: [], nextCursor: token } : { resultType: 'input_required', requestState: token }
      this.usedIds.push(call.id)
      this.send({ id: call.id, result })
      await this.expectRequest(call)
    } else {
      this.send({ id: call.id, ...ANSWERS[action] })
      await this.end(call, action)
    }
  }
}

const ACTIONS = ['call', 'call', 'call', 'list', 'list', 'go on', 'go on', 'go on', 'cancel', 'timeout', 'answer again']
const script = fc.array(
  fc.tuple(fc.constantFrom(...ACTIONS, ...Object.keys(ANSWERS), 'ask with its id', 'noise'), fc.nat(100)),
  { minLength: 20, maxLength: 80, size: 'max' },
)

test('whatever the order of calls, pages, rounds, cancellations, duplicates and exits, each call has one outcome', async ({
  box,
}) => {
  const listener = createServer()
  await box.listen(listener)
  const seen = new Set()
  let runs = 0
  const property = fc.asyncProperty(script, fc.boolean(), async (actions, exits) => {
    const [talk, path] = [new Conversation(), box.path(`${runs++}.jsonl`)]
    await talk.open(listener, path)
    // It follows the file as it grows, as the window does.
    const index = new SessionIndex(path)
    const requests = []
    index.observer = {
      event: () => {},
      message: (frame, _envelope, { role, exchange }) =>
        frame.from === 'client' &&
        role === 'request' &&
        exchange.method !== 'server/discover' &&
        requests.push(exchange),
    }
    for (const [action, choice] of actions) {
      await talk.act(action, choice)
      index.readOn()
    }
    if (exits) talk.socket.end()
    else void talk.connection.close()
    const live = await Promise.all(talk.calls.map(({ ended }) => ended))
    await talk.connection.close()
    await index.readAll()

    const expected = talk.calls.map(({ outcome = 'lost' }) => outcome)
    const indexed = [...new Set(requests.map(({ call }) => call))]
    expect(live.map(outcomeOf), 'live').toEqual(expected)
    expect(
      indexed.map(({ outcome }) => outcome),
      'indexed',
    ).toEqual(expected)
    expect(
      (await readSteps(path)).steps.map(({ outcome }) => outcome),
      'as steps',
    ).toEqual(expected)
    expect(indexed.map((call) => requests.filter((exchange) => exchange.call === call).length)).toEqual(
      talk.calls.map(({ exchanges }) => exchanges),
    )
    for (const { kind, outcome = 'lost', exchanges } of talk.calls) if (exchanges > 1) seen.add(`${kind} ${outcome}`)
  })
  await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 30) })
  for (const kind of ['call', 'list'])
    for (const outcome of ['ok', 'error', 'cancelled', 'lost']) expect(seen).toContain(`${kind} ${outcome}`)
})
