import { PassThrough } from 'node:stream'
import { setImmediate as tick } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Interceptor } from '@main/intercept/interceptor'
import { Relay } from '@main/tap/relay'
import { chunksOf, cuts, SEEDED, streamBytes } from '../arbitraries'

function relayWith(list, target = new PassThrough()) {
  const [source, frames, events] = [new PassThrough(), [], []]
  const breakpoints = { list, signal: new AbortController().signal }
  const session = { event: (event) => events.push(event), commit: () => {} }
  const tap = {
    session,
    record: (frame) => frames.push(frame),
    interceptor: new Interceptor(breakpoints, { name: 's' }, session),
  }
  return { relay: new Relay('client', source, target, tap), source, target, breakpoints, frames, events }
}

const NEVER = { action: 'drop', isOn: true, from: 'either', filter: 'tool:never' }

test('any bytes in any chunks come out the same and are logged the same, while breakpoints come and go', async () => {
  await fc.assert(
    fc.asyncProperty(streamBytes, cuts, fc.infiniteStream(fc.boolean()), async (bytes, places, switches) => {
      const { relay, source, target, breakpoints, frames } = relayWith([])
      for (const chunk of chunksOf(bytes, places)) {
        breakpoints.list = switches.next().value ? [NEVER] : []
        relay.onBreakpoints()
        source.write(chunk)
        await tick()
      }
      await relay.finish()
      expect(target.read() ?? Buffer.alloc(0)).toEqual(bytes)
      expect(Buffer.concat(frames.flatMap((frame) => [frame.bytes, Buffer.from(frame.eol)]))).toEqual(bytes)
    }),
    SEEDED,
  )
})

test('a slow reader holds the source back', async () => {
  const { source, target } = relayWith([], new PassThrough({ highWaterMark: 16 }))
  for (let count = 0; count < 100; count++) source.write(`${'x'.repeat(99)}\n`)
  await tick()
  expect(target.writableLength + target.readableLength).toBeLessThan(500)
  let read = 0
  for await (const chunk of target) if ((read += chunk.length) === 10_000) break
  expect(read).toBe(10_000)
})

test('a delayed line never lands in the middle of another', async () => {
  const { relay, source, target, breakpoints } = relayWith([
    { action: 'delay', ms: 1, isOn: true, from: 'client', filter: '' },
  ])
  source.write('late\n')
  await tick()
  breakpoints.list = []
  source.write('half')
  await new Promise((resolve) => setTimeout(resolve, 20))
  source.write(' done\nnext\n')
  await tick()
  await relay.finish()
  expect(target.read().toString().split('\n').sort()).toEqual(['', 'half done', 'late', 'next'])
})
