import { expect, test } from '../e2e/app'
import { UNRULY } from '../support'
import { atMost, floor, medians, note, ratio, recording, timed, timedCommand } from './measure'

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

const CALLS = 200_000
const MOST_MEGABYTES = 300
const REPORTS = ['--json', '--junit', 'out.xml', '--html', 'out.html']

for (const command of ['diff', 'replay']) {
  test(`the memory of a ${command} of 200,000 calls`, async ({ box }) => {
    const same = recording(box, CALLS)
    const changed = recording(box, CALLS, 'x')
    const other = command === 'diff' ? [same] : ['--', process.execPath, UNRULY]
    const measure = async (label, baseline, options, failures) => {
      const { ms, megabytes } = await timedCommand(box, [command, baseline, ...options, ...other], failures ? 1 : 0)
      if (options === REPORTS) expect(box.read('out.xml')).toContain(`tests="${CALLS}" failures="${failures}"`)
      atMost(label, megabytes, MOST_MEGABYTES, 'MB')
      note('  time', ms / 1000, 's')
    }
    await measure('no answer differs', same, [], 0)
    await measure('no answer differs, with JSON, JUnit and HTML', same, REPORTS, 0)
    await measure('every answer differs', changed, [], CALLS)
    await measure('every answer differs, with JSON, JUnit and HTML', changed, REPORTS, CALLS)
  })
}
