import { expect, test } from 'vitest'
import { editNotes } from '@main/session/notes'

test('a rule that is added leaves the lines of the earlier ones as they are', () => {
  const link = { rule: 'link', step: 1, path: '$.result.id', to: [{ step: 2, path: '$.params.arguments.id' }] }
  const rules = [link, { rule: 'type', path: '$.a' }, { rule: 'type', path: '$.b' }]
  const oneByOne = rules.reduce((text, rule) => editNotes(text, { addRules: [rule] }, 'file'), '')
  expect(oneByOne).toBe(editNotes('', { addRules: rules }, 'file'))
})
