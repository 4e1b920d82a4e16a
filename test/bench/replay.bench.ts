import { expect, test } from '../e2e/app'
import { UNRULY } from '../support'
import { floor, medians, ratio, recording, timed } from './measure'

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
  ratio('10,000 calls', small, 'bare script', bare, 5)
  ratio('100,000 calls', large, '10,000 calls', small, 11)
})
