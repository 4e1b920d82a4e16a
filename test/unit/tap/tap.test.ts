import { existsSync } from 'node:fs'
import fc from 'fast-check'
import { expect } from 'vitest'
import { oauthWorld } from '../../oauth-world'
import { sdkClient } from '../../sdk-client'
import { CLI, fixture, freePort, isAlive, official, UNRULY, until } from '../../support'
import { chunksOf, cuts, SEEDED, streamBytes } from '../arbitraries'
import { onNode, test } from '../box'
import { replay } from '../replay/record'

const ECHO = onNode(
  '-e',
  'process.stdin.pipe(process.stdout); process.stdin.pipe(process.stderr); process.exitCode = 7',
)

test('through a real tap, any bytes come back the same on stdout and stderr, with the exit code', async ({ box }) => {
  const samples = fc.sample(fc.tuple(streamBytes, cuts), { ...SEEDED, numRuns: 200 })
  const chunks = [
    ...samples.flatMap(([bytes, places]) => chunksOf(bytes, places)),
    Buffer.from('no line feed\xff', 'latin1'),
  ]
  const { child, done } = box.start(['tap', ...ECHO])
  for (const chunk of chunks) await new Promise((written) => child.stdin.write(chunk, written))
  child.stdin.end()
  const sent = Buffer.concat(chunks)
  expect(await done).toMatchObject({ code: 7, bytes: sent, stderr: sent.toString() })
  expect(box.read(box.sessions()[0])).toContain('"from":"client","eol":""')
})

test('a signal reaches the server, and the tap dies as the server did', async ({ box }) => {
  const script =
    'process.on("SIGINT", () => { console.log("int"); process.kill(process.pid, "SIGTERM") }); console.log("up"); process.stdin.resume()'
  const { child, done, stdout } = box.start(['tap', ...onNode('-e', script)])
  await until(stdout)
  child.kill('SIGINT')
  expect(await done).toMatchObject({ signal: 'SIGTERM', stdout: 'up\nint\n' })
})

test.runIf(existsSync('/dev/full'))('when recording fails, a tap warns once and forwards all', async ({ box }) => {
  const { stdout, stderr } = await box.cli(['tap', '--record', '/dev/full', '--', 'cat'], { input: 'a\nb\n' })
  expect({ stdout, stderr }).toEqual({
    stdout: 'a\nb\n',
    stderr: expect.stringMatching(/^wirescope: .*disk is full.*\nThe recording is not whole.*\n$/),
  })
})

test('killing the host leaves no process behind, even a stubborn one', async ({ box }) => {
  const tap = JSON.stringify([CLI, 'tap', ...onNode(UNRULY, '--stubborn')])
  const script = `console.log(String(require("child_process").spawn(process.execPath, ${tap}, { stdio: ["pipe", "pipe", "inherit"] }).pid))`
  const host = box.spawn(process.execPath, ['-e', script])
  const pids = [...(await until(() => /pids (\d+) (\d+)/.exec(host.stderr()))).slice(1), host.stdout()].map(Number)
  expect(pids.map(isAlive)).toEqual([true, true, true])
  host.child.kill('SIGKILL')
  await until(() => !pids.some(isAlive))
})

const TAPS = {
  'stdio to stdio': async () => [CLI, 'tap', ...onNode(official('everything'))],
  'stdio to HTTP': async (box) => [CLI, 'tap', '--url', (await box.everything('streamableHttp')).url],
  'stdio to HTTP+SSE': async (box) => [CLI, 'tap', '--url', (await box.everything('sse')).url],
  'HTTP to stdio': async (box) => (await box.serve([CLI, 'tap', '--port', '0', ...onNode(official('everything'))])).url,
  'HTTP to HTTP': async (box) =>
    (await box.serve([CLI, 'tap', '--port', '0', '--url', (await box.everything('streamableHttp')).url])).url,
  'HTTP+SSE to HTTP+SSE': async (box) =>
    (await box.serve([CLI, 'tap', '--port', '0', '--url', (await box.everything('sse')).url])).url,
}

test.for(Object.keys(TAPS))(
  '%s: progress streams, the server’s requests reach the host, and the session replays',
  async (kind, { box }) => {
    const sampled = { role: 'assistant', model: 'm', content: { type: 'text', text: 'Teal' } }
    const host = await sdkClient(box, await TAPS[kind](box), {
      capabilities: { sampling: {} },
      prepare: (client) => client.setRequestHandler('sampling/createMessage', async () => sampled),
    })
    const stop = new AbortController()
    const endless = { name: 'trigger-long-running-operation', arguments: { duration: 600, steps: 6000 } }
    await expect(
      host.callTool(endless, { signal: stop.signal, onprogress: () => stop.abort('heard') }),
    ).rejects.toThrow('heard')
    const { content } = await host.callTool({ name: 'trigger-sampling-request', arguments: { prompt: '北京' } })
    expect(content[0].text).toContain('Teal')

    const recorded = await until(() => box.sessions().find((path) => box.read(path).includes('LLM sampling result')))
    box.write('copy.jsonl', box.read(recorded).replace(/[^\n]*$/, ''))
    const { verdicts } = await replay(box, ['copy.jsonl', ...onNode(official('everything'))])
    expect(verdicts).toEqual(['uncompared', 'same'])
  },
)

test('a bridge gives 2026-07-28 its headers, and a cancellation closes the exchange', async ({ box }) => {
  const server = await box.serve([fixture('sdk-server.mjs'), '--http'])
  const host = await sdkClient(box, [CLI, 'tap', '--url', server.url], { isModern: true })
  await host.listTools()
  expect((await host.callTool({ name: 'regional', arguments: { region: 'Zürich' } })).content[0].text).toBe('in Zürich')
  const stop = new AbortController()
  host.callTool({ name: 'wait', arguments: { ms: 60_000 } }, { signal: stop.signal }).catch(() => {})
  await host.callTool({ name: 'wait', arguments: { ms: 300 } })
  stop.abort()
  await until(() => server.stderr().includes('wait was cancelled'))
})

test('the proxy passes the host’s headers on, and gives each session its own file', async ({ box }) => {
  const { url } = await box.serve([CLI, 'tap', '--port', '0', '--url', (await box.everything('streamableHttp')).url])
  const hosts = await Promise.all(['a', 'b'].map((team) => sdkClient(box, url, { headers: { 'X-Team': team } })))
  await Promise.all(hosts.map((host) => host.ping()))
  expect(
    box
      .sessions()
      .map((path) => [...new Set(box.read(path).match(/(?<="x-team",")./gi))].join())
      .sort(),
  ).toEqual(['a', 'b'])
})

test('a host is told in an answer when the server cannot be reached', async ({ box }) => {
  const words = ['tap', '--url', `http://127.0.0.1:${await freePort()}/mcp`]
  const { stdout } = await box.cli(words, { input: '{"jsonrpc":"2.0","id":"a","method":"ping"}\n' })
  expect(JSON.parse(stdout)).toMatchObject({
    id: 'a',
    error: { message: expect.stringContaining('refused the connection') },
  })
})

test('the stdio bridge signs in for its host', async ({ box }) => {
  const world = await oauthWorld(box)
  const { child, stdout, stderr } = box.start([
    'tap',
    '--url',
    world.url,
    '--ca',
    world.caFile,
    '--sign-in',
    '--no-browser',
  ])
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'host', version: '1' } }
  child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`)
  await world.browse(await until(() => /Sign in at: (\S+)\n/.exec(stderr())?.[1]))
  expect(JSON.parse(await until(stdout)).result.serverInfo.name).toBe('sdk')
})
