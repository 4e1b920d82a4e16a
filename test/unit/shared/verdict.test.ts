import { combine, notBegun, presentVerdict, verdictOf } from '@shared/verdict'
import { expect, test } from 'vitest'

const examined = ['3 steps']

test.each([
  ['no evidence', verdictOf({}), 'inconclusive', 1, 'Nothing was examined.'],
  ['evidence', verdictOf({ examined }), 'passed', 0, undefined],
  ['a remark', verdictOf({ examined, remarks: ['No tool was called.'] }), 'passed', 0, undefined],
  ['a part left out', verdictOf({ examined, unexamined: ['It is torn.'] }), 'inconclusive', 1, 'It is torn.'],
  ['a failure', verdictOf({ examined, failures: ['Step 2 changed.'] }), 'failed', 1, 'Step 2 changed.'],
  [
    'a failure and its cause',
    verdictOf({ failures: ['No answer.'], unexamined: ['It died.'] }),
    'failed',
    1,
    'It died.',
  ],
  ['a missing file', notBegun('No such file.'), 'not-begun', 2, 'No such file.'],
])('the verdict on %s', (_, verdict, status, exitCode, reason) => {
  expect([verdict.status, presentVerdict(verdict).exitCode, verdict.reason]).toEqual([status, exitCode, reason])
  expect(presentVerdict(verdict).passed).toBe(exitCode === 0)
})

test('several verdicts pass only if there are some, and each of them passes', () => {
  const passed = verdictOf({ examined })
  expect(combine([passed, passed]).status).toBe('passed')
  expect(combine([]).status).toBe('inconclusive')
  expect(combine([passed, verdictOf({})]).status).toBe('inconclusive')
  expect(combine([verdictOf({}), verdictOf({ failures: ['Bad.'] })])).toMatchObject({
    status: 'failed',
    reason: 'Bad.',
  })
  expect(combine([verdictOf({ failures: ['Bad.'] }), notBegun('Gone.')]).status).toBe('not-begun')
})
