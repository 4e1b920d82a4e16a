import { expect } from 'vitest'
import { perform } from '@main/operations'
import { textReport } from '@main/report/replay-text'
import { conclude } from '@main/run/conclude'
import { test } from '../box'
import { record } from './record'
import { nodeServer } from '../../support'
import { callLines, sessionOf } from './sessions'

const diffOf = (before, after) => perform('diff', { before, after }, {})
const linesOf = (report, isVerbose?) => textReport(report, isVerbose).trimEnd().split('\n')
const texts = (count, textOf) => Array.from({ length: count }, (_, at) => callLines(at, textOf(at)))

test('a pass names only the rule that matched nothing, and --verbose has every step and rule', async ({ box }) => {
  const rules = [
    { rule: 'type', path: '$..at' },
    { rule: 'ignore', path: '$..craetedAt' },
  ]
  box.write('a.wirescope.json', { rules })
  const files = ['a', 'b'].map((name) =>
    sessionOf(
      box,
      name,
      texts(60, () => `{"at":"${name}"}`),
    ),
  )
  const { stdout: short } = await box.cli(['diff', ...files])
  expect(short).toContain('rule 2 matched nothing')
  expect(short).toContain('The handshake was not compared')
  expect(short).toMatch(/\nPASS {2}60 steps: 60 same.* 60 excused.*\n$/)
  expect(short).not.toMatch(/✓|rule 1/)
  const { stdout: verbose } = await box.cli(['diff', ...files, '--verbose'])
  expect(verbose.match(/✓ \d+\. .*\(1 compared, 1 excused\)/g)).toHaveLength(60)
  expect(verbose).toContain('rule 1 hides 60 values')
})

test('many failing steps, and many differences in one, are counted and not listed', async ({ box }) => {
  const list = (mark) => JSON.stringify(Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`k${at}`, mark])))
  const [before, after] = ['a', 'b'].map((name) =>
    sessionOf(
      box,
      name,
      texts(60, () => list(name)),
    ),
  )
  const report = await diffOf(before, after)
  const lines = linesOf(report)
  expect(lines.length).toBeLessThan(80)
  expect(lines).toContain('  and 50 more steps that did not pass; --verbose lists them')
  expect(lines).toContain('      and 25 more; --verbose lists them')
  expect(linesOf(report, true).filter((line) => line.startsWith('      $.'))).toHaveLength(60 * 30)
})

test('steps that were left out for one reason share a line', () => {
  const endings = [
    { verdict: 'same' },
    ...Array(3).fill({ verdict: 'skipped', reason: 'It was not selected.' }),
    { verdict: 'uncompared', reason: 'Cancelled, as in the session.' },
    { verdict: 'skipped', reason: 'It was not selected.' },
  ]
  const steps = endings.map((ending, at) => ({ step: at + 1, method: 'ping', ...ending }))
  expect(linesOf(conclude('a.jsonl', 'server', steps, {})).slice(1, -1)).toEqual([
    '  – steps 2-4, 6  skipped: It was not selected.',
    '  ? 5. ping  not compared: Cancelled, as in the session.',
  ])
})

const DYING = `
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line)
  if (params?.name === process.argv[2]) process.exit(3)
  const result = { protocolVersion: '2025-11-25', capabilities: {}, serverInfo: { name: 's', version: '1' }, content: [] }
  const reply = method === 'server/discover' ? { error: { code: -32601, message: 'no' } } : { result }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }))
})`

test('the first line of a diff says that the server of the second session died', async ({ box }) => {
  const script = box.write('server.cjs', DYING)
  const recorded = (name, fatalTool) =>
    record(box, name, nodeServer('s', script, fatalTool), async ({ call, connection }) => {
      for (const tool of ['one', 'two', 'three']) if (connection.isOpen) await call(tool)
    })
  const [whole, cut] = [await recorded('a.jsonl', 'none'), await recorded('b.jsonl', 'two')]
  const report = await diffOf(whole, cut)
  expect(linesOf(report)[0]).toMatch(/^FAIL {2}The second session ends at its step 2, because its server died.*code 3/)
  expect(report.counts).toMatchObject({ same: 1, changed: 2 })
})

test('a server that exits in the middle of a tapped call has died, and one that exits after it has not', async ({
  box,
}) => {
  const calls = texts(2, () => 'hello')
  const exit = '{"t":9,"event":"exit","code":1}\n'
  const whole = sessionOf(box, 'a', calls)
  const during = sessionOf(box, 'b', [calls[0], `${calls[1].split('\n')[0]}\n`, exit])
  expect((await diffOf(whole, during)).verdict.reason).toMatch(/its server died.*code 1/)
  expect((await diffOf(whole, sessionOf(box, 'c', [calls[0], exit]))).verdict.reason).toMatch(/Only the first/)
  expect((await diffOf(whole, sessionOf(box, 'd', [...calls, exit]))).passed).toBe(true)
})
