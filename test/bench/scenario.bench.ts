import { expect, test } from '../e2e/app'
import { UNRULY } from '../support'
import { floor, medians, ratio, timed } from './measure'

test('a scenario of 10,000 and of 100,000 rows, each as a whole process', async ({ box }) => {
  const runOf = (count) => {
    box.write(`${count}.csv`, `n\n${Array.from({ length: count }, (_, n) => n).join('\n')}\n`)
    const step = `{ call: echo_raw, each: ${count}.csv, args: { n: "\${n}" }, expect: { path: $.json.params.arguments.n, equals: "\${n}" } }`
    const words = ['test', box.write(`${count}.wirescope.yaml`, `steps: [${step}]`), '--', process.execPath, UNRULY]
    return () => timed(async () => expect((await box.cli(words)).stdout).toContain(`${count} passed`))
  }
  const [small, bare, large] = await medians(
    5,
    runOf(10_000),
    () => timed(() => floor(box, 'calls', 10_000, UNRULY)),
    runOf(100_000),
  )
  ratio('10,000 rows', small, 'bare script', bare, 2)
  ratio('100,000 rows', large, '10,000 rows', small, 11)
})
