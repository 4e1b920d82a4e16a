import { expect, test } from '../e2e/app'
import { UNRULY } from '../support'
import { floor, medians, ratio, timed } from './measure'

const EQUALS = '{ path: $.json.params.arguments.n, equals: "${n}" }'
const PATTERN = `{ path: "$.result.content[*].text", matches: '"n":\${n}\\b' }`

test('a scenario of 10,000 and of 100,000 rows, each as a whole process', async ({ box }) => {
  const runOf = (count, name = 'equals', expectation = EQUALS) => {
    box.write(`${count}.csv`, `n\n${Array.from({ length: count }, (_, n) => n).join('\n')}\n`)
    const step = `{ call: echo_raw, each: ${count}.csv, args: { n: "\${n}" }, expect: ${expectation} }`
    const words = [
      'test',
      box.write(`${name}-${count}.wirescope.yaml`, `steps: [${step}]`),
      '--',
      process.execPath,
      UNRULY,
    ]
    return () => timed(async () => expect((await box.cli(words)).stdout).toContain(`${count} passed`))
  }
  const [small, bare, patterned, large] = await medians(
    5,
    runOf(10_000),
    () => timed(() => floor(box, 'calls', 10_000, UNRULY)),
    runOf(10_000, 'pattern', PATTERN),
    runOf(100_000),
  )
  ratio('10,000 rows', small, 'bare script', bare, 4.5)
  ratio('10,000 rows with a wildcard and a pattern', patterned, 'bare script', bare, 5)
  ratio('100,000 rows', large, '10,000 rows', small, 11)
})
