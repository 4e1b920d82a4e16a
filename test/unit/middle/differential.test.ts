/** One random conversation with a server on the official SDK: directly, and with each of ours in the middle. */
import fc from 'fast-check'
import { expect } from 'vitest'
import { REVISIONS } from '@shared/revisions'
import { CLI, fixture, nodeServer } from '../../support'
import { test } from '../box'
import { hostOf, MODERN } from './host'
import { unfitIn } from './schemas'

const SERVER = fixture('playing-server.mjs')
const words = fc.string({ unit: 'grapheme', maxLength: 12 })
const since = (revision, options) => options.filter(([first]) => first <= revision).map(([, option]) => option)
const constant = (value) => fc.constant(value)

/** Steps that use all that `revision` has. A list as a tool's output needs `hasLists`. */
function conversation(revision, hasLists, seed) {
  const block = fc.oneof(
    ...since(revision, [
      ['2024', fc.record({ type: constant('text'), text: words })],
      ['2024', constant({ type: 'image', data: 'AAAA', mimeType: 'image/png', annotations: { priority: 0.5 } })],
      ['2024', fc.record({ type: constant('resource'), resource: fc.record({ uri: constant('a://b'), text: words }) })],
      ['2025-03', constant({ type: 'audio', data: 'AAAA', mimeType: 'audio/wav' })],
      ['2025-06', fc.record({ type: constant('resource_link'), uri: constant('a://c'), name: words })],
    ]),
  )
  const form = (word) =>
    fc.record({
      method: constant('elicitation/create'),
      params: fc.record({
        mode: constant('form'),
        message: words,
        requestedSchema: constant({ type: 'object', properties: { word } }),
      }),
    })
  const sample = (content) =>
    constant({ method: 'sampling/createMessage', params: { messages: [{ role: 'user', content }], maxTokens: 5 } })
  const ask = fc.oneof(
    ...since(revision, [
      ['2024', constant({ method: 'roots/list' })],
      ['2024', sample({ type: 'text', text: 'Hello' })],
      ['2025-06', form({ type: 'string' })],
      ['2025-11', form({ type: 'string', oneOf: [{ const: 'yes', title: 'Yes' }] })],
      ['2025-11', sample(['one', 'two'].map((text) => ({ type: 'text', text })))],
    ]),
  )
  const script = (more) =>
    fc.record({
      asks: fc.dictionary(fc.constantFrom('a', 'b'), ask),
      logs: fc.array(fc.tuple(fc.constantFrom('debug', 'info', 'error'), words), { maxLength: 3 }),
      progress: fc.subarray([1, 2, 3]),
      result: fc.record({ content: fc.array(block, { maxLength: 3 }), ...more }),
    })
  const _meta = fc.record({
    progressToken: fc.oneof(words, fc.nat()),
    traceparent: constant('00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01'),
    'example.com/own': words,
  })
  const call = (name, more) =>
    fc.tuple(constant('tools/call'), fc.record({ name: constant(name), arguments: script(more), _meta }))
  const step = fc.oneof(
    { weight: 4, arbitrary: call('play', { isError: fc.boolean(), _meta: fc.record({ 'example.com/own': words }) }) },
    ...(hasLists ? [call('tree', { structuredContent: fc.array(fc.array(fc.nat())) })] : []),
    block.map((one) => ['prompts/get', { name: 'say', arguments: { block: JSON.stringify(one) } }]),
    fc.integer({ min: 1, max: 99 }).map((code) => ['prompts/get', { name: 'fail', arguments: { code: String(code) } }]),
    constant(['resources/read', { uri: 'note://one' }]),
  )
  const lists = ['prompts/list', 'resources/list', ...(hasLists ? ['tools/list'] : [])].map((method) => [method, {}])
  return [...lists, ...fc.sample(step, { seed, numRuns: 25 })]
}

/** What a host can act on. Left out: who answered, and the order of questions that were put together. */
async function transcriptOf(box, args, revision, steps) {
  const capabilities = { roots: {}, sampling: {}, ...(revision >= '2025-06-18' && { elicitation: {} }) }
  const host = await hostOf(box, args, revision, { capabilities, level: 'info' })
  const turns = [host.greeting.instructions]
  const plain = (value) =>
    JSON.parse(
      JSON.stringify(value, (key, inner) => (key.endsWith('/serverInfo') ? undefined : inner)).replaceAll(
        ',"_meta":{}',
        '',
      ),
    )
  for (const [method, params] of steps) {
    const reply = plain(await host.request(method, params))
    const asked = host.asked.splice(0).filter((one) => one.method !== 'roots/list')
    const questions = asked.map(({ params: { _meta, ...rest } }) => rest)
    turns.push({ method, reply, heard: host.heard.splice(0), asked: new Set(questions) })
  }
  await host.close()
  return { turns, unfit: host.frames.flatMap(({ message, method }) => unfitIn(revision, message, method)) }
}

test.for(REVISIONS)('a host of %s gets the same through every tap', async (revision, { box }) => {
  const steps = conversation(revision, true, 1)
  const bridged = await box.serve([CLI, 'tap', '--port', '0', '--', process.execPath, SERVER])
  const proxied = await box.serve([CLI, 'tap', '--port', '0', '--url', bridged.url])
  const direct = await transcriptOf(box, [SERVER], revision, steps)
  expect(direct.turns.filter(({ asked, heard }) => asked?.size > 0 && heard.length > 0).length).toBeGreaterThan(2)
  for (const words of [
    ['--', process.execPath, SERVER],
    ['--url', proxied.url],
  ])
    expect(await transcriptOf(box, [CLI, 'tap', ...words], revision, steps)).toEqual(direct)
})

const PAIRS = REVISIONS.flatMap((host) => REVISIONS.map((server) => [host, server]))
const LEGACY = REVISIONS.filter((revision) => revision !== MODERN).sort()
const ENDS = [LEGACY[0], LEGACY.at(-1), MODERN]
/** The pairs with the most to translate: those of the oldest revision, the modern one, and the last before it. */
const FARTHEST = PAIRS.filter(([host, server]) => host !== server && ENDS.includes(host) && ENDS.includes(server))

test.concurrent.for(process.env.SURVEY ? PAIRS : FARTHEST)(
  'a host of %s and a server of %s: the gateway and a mock',
  async ([host, server], { box }) => {
    const seed = PAIRS.findIndex((pair) => pair[0] === host && pair[1] === server)
    // An older server has wrapped its list already, and nothing says so to a newer host.
    const common = conversation(host < server ? host : server, server === MODERN || host !== MODERN, seed)
    // What only the server's revision has cannot be the same. It must fit the host's.
    const steps = [...common, ...(host < server ? conversation(server, true, seed) : [])]
    box.save({ ...nodeServer('playing', SERVER), protocol: server })
    const direct = await transcriptOf(box, [SERVER], host, common)
    const through = await transcriptOf(box, [CLI, 'gateway', '--keep-names', 'playing'], host, steps)
    await transcriptOf(box, [CLI, 'tap', '--record', 'run.jsonl', '--', process.execPath, SERVER], server, steps)
    const mocked = await transcriptOf(box, [CLI, 'mock', 'run.jsonl'], host, steps)
    for (const { turns, unfit } of [through, mocked]) {
      expect(turns.slice(0, direct.turns.length)).toEqual(direct.turns)
      expect(unfit).toEqual([])
    }
  },
)
