import fc from 'fast-check'
import { expect } from 'vitest'
import { indexForFilter } from '@main/check/index-for-filter'
import { subjectOf } from '@main/session/subject'
import { UserError } from '@shared/errors'
import { compileFilter, quoteValue } from '@shared/filter/compile'
import { fixture } from '../../support'
import { SEEDED } from '../arbitraries'
import { onNode, test } from '../box'

const row = (fields, text = '') => ({ method: 'ping', from: 'client', texts: () => [text], ...fields })
const ROWS = {
  call: row({ method: 'tools/call', tool: 'get_weather', tookMs: 250, size: 2e6 }, 'Rain in Oslo'),
  failed: row({ method: 'tools/call', tool: 'get sum', tookMs: 200, size: 90, isError: true }, 'a/b -x'),
  progress: row({ method: 'notifications/progress', from: 'server' }, '北京'),
  stray: row({ method: 'stdout', from: 'server', isMalformed: true, isFlagged: true }, 'Loading'),
}
const passing = (query) => Object.keys(ROWS).filter((name) => compileFilter(query).test?.(ROWS[name]) ?? true)

test.for([
  ['', 'call failed progress stray'],
  ['OSLO rain', 'call'],
  ['"in oslo"', 'call'],
  ['/^L\\w+g$/', 'stray'],
  ['/rain/', ''],
  ['/rain/i', 'call'],
  ['a/b "-x"', 'failed'],
  ['北', 'progress'],
  ['method:tools/call -is:error', 'call'],
  ['METHOD:progress', 'progress'],
  ['method:prog', ''],
  ['tool:get*', 'call failed'],
  ['tool:"get sum"', 'failed'],
  ['from:server -is:malformed', 'progress'],
  ['is:error|flagged', 'failed stray'],
  ['took>200', 'call'],
  ['took>=0.2s', 'call failed'],
  ['size>1mb', 'call'],
  ['size<1kb', 'failed'],
])('%s passes: %s', ([query, names]) => expect(passing(query).join(' ')).toBe(names))

test.for([
  ['is:wrong', 'error, pending, malformed, flagged'],
  ['took>fast', 'took>200'],
  ['/(/', 'double quotes'],
  ['x'.repeat(2001), '2000 characters'],
])('a faulty term is named, with the way to write it (%#)', ([query, advice]) => {
  expect(() => compileFilter(query)).toThrow(advice)
})

const term = fc.constantFrom('oslo', '/o/', 'method:call', 'tool:*', 'from:server', 'is:error', 'took>1', 'size<99')

test('a term and its negation part the rows, and terms intersect', () => {
  fc.assert(
    fc.property(term, term, (a, b) => {
      expect([...passing(a), ...passing(`-${a}`)].sort()).toEqual(Object.keys(ROWS).sort())
      expect(passing(`${a} ${b}`)).toEqual(passing(a).filter((name) => passing(b).includes(name)))
    }),
    SEEDED,
  )
})

test('a row is found by its own tool, whatever the name', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary-ascii', minLength: 1 }), (tool) => {
      expect(compileFilter(`tool:${quoteValue(tool)}`).test(row({ tool }))).toBe(true)
    }),
    { ...SEEDED, numRuns: 2000 },
  )
})

test('any text is a filter, or is refused in words', () => {
  const piece = fc.constantFrom('-', '/', '"', '\\', ' ', '[', ':', '>', '|', '*', 'is', 'took', 'tool', '1', 'a')
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 12 }), (query) => {
      try {
        passing(query)
      } catch (error) {
        expect(error).toBeInstanceOf(UserError)
      }
    }),
    { ...SEEDED, numRuns: 2000 },
  )
})

test('what a row shows finds it', async ({ box }) => {
  const tools = box.write('tools.json', [{ name: 'stock', inputSchema: { type: 'object' } }])
  const args = '{"sku": "A-1", "shop": {"city": "\\u5317\\u4eac"}, "count": 3}'
  await box.cli(['call', 'stock', '--args', args, '--record', 'a.jsonl', ...onNode(fixture('echo-server.mjs'), tools)])
  const index = await indexForFilter(box.path('a.jsonl'), '')
  const rows = Array.from({ length: index.rows.length }, (_, at) => at)
  const found = (query) => rows.filter((at) => compileFilter(query).test(subjectOf(index, at)))
  const call = found('tool:stock')
  expect(call).toHaveLength(1)
  for (const query of ['sku=A-1', 'SKU=a', 'city=北京', 'count=3', '"stock sku=A-1"', '/sku=A-\\d/'])
    expect(found(query), query).toEqual(call)
  for (const query of ['sku=A-2', 'sku=3', 'sku=A.1']) expect(found(query), query).toEqual([])
})
