import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { test } from '../e2e/app'
import { CLI, UNRULY } from '../support'
import { median, medians, note, ratio, timed } from './measure'

const PIPE = [resolve('test/bench/pipe.mjs')]
const TAP = [CLI, 'tap', '--']

/** A host that reads bytes and does nothing with them, so that the middle is what is measured. */
async function through(box, middle, work) {
  const child = spawn(process.execPath, middle ? [...middle, process.execPath, UNRULY] : [UNRULY], { env: box.env })
  let [tail, onTail] = ['', () => {}]
  child.stdout.on('data', (chunk) =>
    onTail((tail = (tail + chunk.toString('latin1', Math.max(0, chunk.length - 8))).slice(-8))),
  )
  const call = (name, args) =>
    new Promise((answered) => {
      onTail = (text) => text.endsWith('"}]}}\n') && answered()
      child.stdin.write(
        `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } })}\n`,
      )
    })
  await call('echo_raw', {})
  const result = await work(call, child.pid)
  child.stdin.end()
  await new Promise((closed) => child.on('close', closed))
  return result
}

const both = (box, work) =>
  medians(
    5,
    () => through(box, TAP, work),
    () => through(box, PIPE, work),
  )

test('a tap beside a bare pipe', async ({ box }) => {
  const trips = async (call) => {
    const times = []
    for (let n = 0; n < 5000; n++) times.push(await timed(() => call('echo_raw', { n })))
    return median(times)
  }
  const [trip, bareTrip, direct] = await medians(
    5,
    ...[TAP, PIPE, undefined].map((middle) => () => through(box, middle, trips)),
  )
  // The server's own time is in all three, and a round trip is two frames.
  note('added to each frame by a tap', (trip - direct) * 500, 'µs')
  note('added to each frame by a bare pipe', (bareTrip - direct) * 500, 'µs')
  note('a direct round trip', direct * 1000, 'µs')
  for (const [label, ...words] of [
    ['a million frames', 'flood', { count: 1_000_000 }],
    ['one frame of 100 MiB', 'blob', { megabytes: 100 }],
  ]) {
    const [ours, bare] = await both(box, (call) => timed(() => call(...words)))
    ratio(label, ours, 'bare pipe', bare, 3.8)
  }

  const [early, late] = await through(box, TAP, async (call, pid) => {
    const peak = () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024
    await call('flood', { count: 250_000 })
    const first = peak()
    await call('flood', { count: 1_000_000 })
    return [first, peak()]
  })
  ratio('peak memory after a further million frames', late, 'after the first 250,000', early, 1.5, 'MB')
})
