/** What a server says beside its answers is shown without the secrets that it was given, wherever a line is cut. */
import { expect } from 'vitest'
import { UNRULY } from '../../support'
import { onNode, test } from '../box'

const SECRET = 'harbour-4711-quay-0815'
/** Each line has the secret at another place, so that one of them lies across any cut. */
const LINES = `[200, 240, 600, 2000, 4000].flatMap((cut) =>
  [10, 17].map((before) => 'Error:'.padEnd(cut - before - 1, ' .') + ' ' + process.env.API_KEY))`

const scenario = (box) => box.write('a.wirescope.yaml', 'wirescope: 1\nsteps:\n  - call: echo_raw\n')

test.for(['list', 'check', 'check --host cursor', 'test'])(
  'no part of a secret is in what %s prints of a server that dies',
  async (command, { box }) => {
    const dying = box.write('dying.cjs', `for (const line of ${LINES}) console.error(line)\nprocess.exitCode = 1`)
    const files = command === 'test' ? [scenario(box)] : []
    const { stdout, stderr } = await box.cli([
      ...command.split(' '),
      ...files,
      '--env',
      `API_KEY=${SECRET}`,
      ...onNode(dying),
    ])
    expect(stdout + stderr).toContain('***')
    expect(stdout + stderr).not.toContain('harbo')
  },
)

test.for(['list', 'check', 'shell'])('%s shows log messages without secrets', async (command, { box }) => {
  const logging = box.write(
    'logging.mjs',
    `for (const data of ${LINES})
       console.log(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/message', params: { level: 'error', data } }))
     await import(${JSON.stringify(UNRULY)})`,
  )
  const target = ['--log-level', 'error', '--env', `API_KEY=${SECRET}`, ...onNode(logging)]
  const { stdout, stderr } = await box.cli([command, ...target])
  expect(stdout + stderr).toMatch(/^\[error\] Error:.* \*\*\*$/m)
  expect(stdout + stderr).not.toContain('harbo')
})
