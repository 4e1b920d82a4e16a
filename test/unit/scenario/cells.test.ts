import { expect, test } from 'vitest'
import { Cell, TypedArguments } from '@main/scenario/file/cells'
import { parseJson, printJson } from '@shared/json/value'

function sent(args, schema, cell) {
  const doubts = []
  const typed = new TypedArguments(parseJson(JSON.stringify(args)), parseJson(JSON.stringify(schema)))
  return [printJson(typed.filled(() => new Cell(cell), doubts.push.bind(doubts))), ...doubts]
}

test('a cell takes its type from patternProperties', () => {
  const schema = {
    patternProperties: { '(': {}, '^x-': { type: 'string' } },
    additionalProperties: { type: 'integer' },
  }
  expect(sent({ 'x-id': '${n}', n: '${n}' }, schema, '5')).toEqual(['{"x-id":"5","n":5}'])
})

test('a name with a slash does not take the type of a nested one', () => {
  const schema = { properties: { 'a/b': { type: 'string' }, a: { properties: { b: { type: 'integer' } } } } }
  expect(sent({ 'a/b': '${n}', a: { b: '${n}' } }, schema, '5')).toEqual(['{"a/b":"5","a":{"b":5}}'])
})

test('an empty cell in a list of numbers is remarked on', () => {
  expect(sent({ list: [1, '${n}'] }, { properties: { list: { items: { type: 'integer' } } } }, '')).toEqual([
    '{"list":[1,null]}',
    '${n} is empty, and is sent as null, since it holds a place in a list',
  ])
})
