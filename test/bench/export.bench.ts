import { appendFileSync, rmSync } from 'node:fs'
import { test } from '../e2e/app'
import { atMost, floodSession, floor, medians, ratio, timed, timedCommand } from './measure'

/** Calls over HTTP, of two frames and three events each. Every `tokenEvery`th answer holds a token of its own. */
function httpSession(box, name, frames, tokenEvery) {
  const header = { wirescope: 1, startedAt: '2026-01-01T00:00:00Z', server: { name, transport: 'http' } }
  const path = box.write(`${name}.jsonl`, `${JSON.stringify(header)}\n`)
  const headers = [['content-type', 'application/json']]
  const call = (id) => {
    const text = id % tokenEvery ? `order ${id} is on its way` : `use ghp_${String(id * 7919).padEnd(36, 'Ab')}`
    const params = { name: 'order', arguments: { id } }
    return [
      { event: 'http-request', http: id, method: 'POST', url: 'http://127.0.0.1:3000/mcp', headers },
      { from: 'client', http: id, msg: { jsonrpc: '2.0', id, method: 'tools/call', params } },
      { event: 'http-response', http: id, status: 200, statusText: 'OK', headers },
      { from: 'server', http: id, msg: { jsonrpc: '2.0', id, result: { content: [{ type: 'text', text }] } } },
      { event: 'http-end', http: id },
    ].map((line) => `${JSON.stringify({ t: id, ...line })}\n`)
  }
  for (let from = 1; from <= frames / 2; from += 10_000)
    appendFileSync(path, Array.from({ length: 10_000 }, (_, at) => call(from + at).join('')).join(''))
  return path
}

/** Both sides are timed from the start of their process to its end. */
async function measure(box, label, path, target, most) {
  let peak = 0
  const exported = async () => {
    const { ms, megabytes } = await timedCommand(box, ['export', path, target])
    peak = Math.max(peak, megabytes)
    rmSync(box.path(target))
    return ms
  }
  const [bare, ours] = await medians(3, () => timed(() => floor(box, 'read', path)), exported)
  ratio(label, ours, 'floor', bare, most)
  atMost(`${label}, peak memory`, peak, 300, 'MB')
}

test('a redacted export and a HAR file of a million frames', async ({ box }) => {
  await measure(box, 'notifications', floodSession(box, 'flood', 1_000_000), 'out.jsonl', 7)
  const calls = httpSession(box, 'calls', 1_000_000, 100)
  await measure(box, 'HTTP calls with 5,000 tokens', calls, 'out.jsonl', 13)
  await measure(box, 'the same as HAR', calls, 'out.har', 19)
})

test('ten times the calls, each with a token of its own', async ({ box }) => {
  const run = (path) => () => timed(() => box.cli(['export', path, 'out.jsonl']))
  const [small, large] = await medians(3, ...[20_000, 200_000].map((n) => run(httpSession(box, `s${n}`, n, 1))))
  ratio('100,000 tokens', large, '10,000 tokens', small, 12)
})

test('ten times the text, made of nothing but secrets’ names and the signs around them', async ({ box }) => {
  const header = { wirescope: 1, startedAt: '2026-01-01T00:00:00Z', server: { name: 'names', transport: 'stdio' } }
  const pieces = [
    'key=',
    'password for a ',
    'token "',
    'cookie: a=b ',
    '<key>',
    '[[key',
    'key:\n',
    'key,a\n',
    '|key|\n-\n',
  ]
  const run = (length) => {
    const texts = pieces.map((piece) => piece.repeat(length / piece.length))
    const frames = texts.map((data, t) => ({
      t,
      from: 'server',
      msg: { jsonrpc: '2.0', method: 'log', params: { data } },
    }))
    const path = box.write(`${length}.jsonl`, [header, ...frames].map((line) => `${JSON.stringify(line)}\n`).join(''))
    return () => timed(() => box.cli(['export', path, '--dry-run']))
  }
  const [small, large] = await medians(3, run(100_000), run(1_000_000))
  ratio('9 MB of names', large, '0.9 MB', small, 12)
})
