import { existsSync, readdirSync } from 'node:fs'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { expect } from 'vitest'
import { elements, member } from '@shared/json/text'
import { compactJson } from '@shared/json/format'
import { fixture, nodeServer } from '../../support'
import { onNode, test } from '../box'

const FAULTY = onNode(fixture('faulty-server.mjs'))
const MENDED = [...FAULTY, '--mended']

async function generate(box, tools, ...words) {
  const { code, stdout, stderr } = await box.cli([
    'test',
    '--generate',
    ...tools,
    '--seed',
    '1',
    '--runs',
    '60',
    '--json',
    ...words,
  ])
  expect(stdout, stderr).not.toBe('')
  // Read as text, since JSON.parse would round the numbers.
  const faults = elements(member(stdout, 'tools'))
    .flatMap((tool) => elements(member(tool, 'faults')))
    .filter((fault) => member(fault, 'reproduced') === 'true')
    .map((fault) => [
      JSON.parse(fault).kind,
      ...elements(member(fault, 'calls')).map((call) => compactJson(member(call, 'args'))),
    ])
  return { code, faults, ...JSON.parse(stdout) }
}

async function verdicts(box, ...target) {
  const { stdout } = await box.cli(['test', 'wirescope-faults', '--json', ...target])
  return JSON.parse(stdout).sessions.map(({ passed }) => passed)
}

test('planted faults are found and shrunk, and their scenarios fail until the server is mended', async ({ box }) => {
  const [most, hang] = await Promise.all([
    generate(box, ['crash', 'internal', 'lax', 'output', 'thrown', 'stateful'], '--timeout', '60', ...FAULTY),
    generate(box, ['hang'], '--timeout', '1', ...FAULTY),
  ])
  expect([most.code, hang.code]).toEqual([1, 1])
  expect([...most.faults, ...hang.faults]).toEqual([
    ['crash', '{"note":"sample note","id":9007199254740993}'],
    ['internal-error', expect.stringMatching(/^\{"lines":\[\{"sku":"[A-Z]{2}-\d{3}","count":42\}\]\}$/)],
    ['invalid-accepted', '{"stars":6,"day":"2026-01-31"}'],
    ['bad-output', `{"title":"${'x'.repeat(21)}"}`],
    ['internal-error', '{"word":"%"}'],
    ['crash', '{"action":"lock"}', '{"action":"write"}'],
    ['hang', '{"mode":"deep","dry":false}'],
  ])
  expect(await Promise.all([verdicts(box, ...FAULTY), verdicts(box, ...MENDED)])).toEqual([
    Array(7).fill(false),
    Array(7).fill(true),
  ])
  // The one session holds every start of the server, and each crash as a lost call.
  expect((await box.cli(['show', most.session, '--filter', 'is:pending', '--count'])).stdout).toBe('0\n')
})

test('a mended server passes, and no file is written', async ({ box }) => {
  expect(await generate(box, ['crash', 'lax', 'output'], '--timeout', '60', ...MENDED)).toMatchObject({
    code: 0,
    passed: true,
  })
  expect(existsSync(box.path('wirescope-faults'))).toBe(false)
})

test('a scenario names a saved server, keeps a ${ as text, and is not written over', async ({ box }) => {
  box.save({ ...nodeServer('faulty', fixture('faulty-server.mjs')), timeoutSeconds: 60 })
  const words = ['test', '--generate', 'lax', '--runs', '20', '--args', '{"day":"${day}"}', '--server', 'faulty']
  expect((await box.cli(words)).stdout).toContain(
    'Invalid input accepted. It accepted a call with "stars" out of range.',
  )
  expect(await verdicts(box)).toEqual([false])
  const [name] = readdirSync(box.path('wirescope-faults'))
  box.write(`wirescope-faults/${name}`, '# Mine')
  expect((await box.cli(words)).stdout).toContain(`${name} (already there`)
  expect(readdirSync(box.path('wirescope-faults')).map((file) => box.read(`wirescope-faults/${file}`))).toEqual([
    '# Mine',
  ])
})

test('a mistake of the user calls nothing and exits with 2', async ({ box }) => {
  const mistakes = [
    [['--generate', 'lax', 'nope'], 'no tool "nope"'],
    [['--generate', 'lax', '--args', '{"stars":9}'], 'break its inputSchema at /stars'],
    [['--generate', 'lax', '--out', box.write('file', '')], '--out takes a folder'],
    [['a.wirescope.yaml', '--runs', '1'], '--generate'],
  ]
  for (const [words, said] of mistakes) {
    const { code, stdout, stderr } = await box.cli(['test', ...words, ...FAULTY])
    expect([code, stdout + stderr]).toEqual([2, expect.stringContaining(said)])
  }
  expect(box.sessions().map(box.read).join()).not.toContain('tools/call')
})

test('over HTTP a 500 is an internal error, and a server that is gone leaves the rest untested', async ({ box }) => {
  let isMended = false
  const inputSchema = { type: 'object', properties: { on: { enum: ['a', 'b'] } } }
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end()
    const { id, method, params } = JSON.parse(await text(request))
    if (id === undefined) return response.writeHead(202).end()
    const { on = 'a' } = params?.arguments ?? {}
    if (on === 'b' && !isMended)
      return params.name === 'fails' ? response.writeHead(500).end('Oops') : server.close().closeAllConnections()
    const result = {
      initialize: {
        protocolVersion: '2025-11-25',
        capabilities: { tools: {} },
        serverInfo: { name: 'web', version: '1' },
      },
      'tools/list': { tools: ['fails', 'dies', 'later'].map((name) => ({ name, inputSchema })) },
      'tools/call': { content: [], isError: on !== 'a' },
    }[method]
    return response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, result }))
  })
  const target = [
    '--url',
    `http://127.0.0.1:${await box.listen(server)}/`,
    '--protocol',
    '2025-11-25',
    '--timeout',
    '60',
  ]
  expect((await generate(box, ['fails'], ...target)).faults).toEqual([['internal-error', '{"on":"b"}']])
  expect(await verdicts(box, ...target)).toEqual([false])
  isMended = true
  expect(await verdicts(box, ...target)).toEqual([true])
  isMended = false
  expect((await generate(box, ['dies', 'later'], ...target)).tools).toMatchObject([
    { outcome: 'failed', faults: [{ kind: 'crash', reproduced: false, calls: [{ args: { on: 'b' } }] }] },
    { outcome: 'not-tested', problem: expect.stringContaining('did not come back') },
  ])
})
