import { expect, test } from '../e2e/app'
import { UNRULY } from '../support'
import { floor, medians, ratio, timed } from './measure'

/** The calls that the floor sends, with the answers that they get when Wirescope sends them. */
function recording(box, count) {
  const lines = ['{"wirescope":1,"startedAt":"2026-01-01T00:00:00Z","server":{"name":"unruly","transport":"stdio"}}']
  for (let n = 0; n < count; n++) {
    const request = { jsonrpc: '2.0', id: n + 3, method: 'tools/call', params: { name: 'echo_raw', arguments: { n } } }
    const answer = { jsonrpc: '2.0', id: n + 3, result: { content: [{ type: 'text', text: JSON.stringify(request) }] } }
    lines.push(
      JSON.stringify({ t: n, from: 'client', msg: request }),
      JSON.stringify({ t: n, from: 'server', msg: answer }),
    )
  }
  return box.write(`${count}.jsonl`, `${lines.join('\n')}\n`)
}

test('replaying 10,000 and 100,000 calls, each as a whole process', async ({ box }) => {
  const replayOf = (count) => {
    const words = ['replay', recording(box, count), '--', process.execPath, UNRULY]
    return () => timed(async () => expect((await box.cli(words)).stdout).toContain(`${count} same`))
  }
  const [small, bare, large] = await medians(
    5,
    replayOf(10_000),
    () => timed(() => floor(box, 'calls', 10_000, UNRULY)),
    replayOf(100_000),
  )
  ratio('10,000 calls', small, 'bare script', bare, 3)
  ratio('100,000 calls', large, '10,000 calls', small, 11)
})
