import { expect, test } from 'vitest'
import { alignList } from '@main/replay/lists/align'
import { parseJson } from '@shared/json/value'

const lines = (...items) => items.join('\n')

test.for([
  ['file names', 'upload_x0eew90n', 'upload_o9c7ugr2', 'upload_29p81ers', (id) => `${id}.txt`],
  ['names with no digit', 'upload_xaeewbcn', 'upload_oacbugrd', 'upload_abpcders', (id) => `${id}.txt`],
  ['paths after a size', 'f0eew90nab', 'f9c7ugr2cd', 'f29p81ersx', (id) => `11 bytes  /uploads/${id}/a.txt`],
  ['short numbers in names', '2', '14', '15', (id) => `file_${id}.txt`],
  ['short numbers after others', '2', '14', '15', (id) => `- Buy 6 eggs (#${id})`],
])('in a list of %s, an item that was to be deleted fails', ([, recordedId, ownId, otherId, line]) => {
  const recorded = line('1')
  const faultWith = (id, more) =>
    alignList(recorded, recorded, lines(recorded, line(id)), { by: 'line', ...more }, new Map([[ownId, recordedId]]))
      .fault
  expect(faultWith(otherId)).toBeUndefined()
  expect(faultWith(ownId)).toMatch(/own line is there/)
  expect(faultWith(ownId, { anyShape: true })).toMatch(/own line is there/)
})

test('a linked value in any member gives a new item away, unless a recorded item held it too', () => {
  const list = (...folders) => parseJson(JSON.stringify(folders.map((folder, id) => ({ id, url: `/in/${folder}` }))))
  const faultOf = (recorded, now) => alignList(recorded, recorded, now, {}, new Map([['new45678', 'old45678']])).fault
  expect(faultOf(list('a'), list('a', 'new45678'))).toMatch(/own item is there/)
  expect(faultOf(list('old45678'), list('old45678', 'new45678'))).toBeUndefined()
})

const TODOS = { by: 'line', newest: 'last', own: 1, full: 3 }
const RECORDED = lines('1. Fix tap', '2. Buy milk')
const others = (first, count) => Array.from({ length: count }, (_, at) => `${first + at}. Call bank`)
const ownIn = (items, ownIds) =>
  alignList(RECORDED, RECORDED, lines(...items), TODOS, ownIds)
    .value.split('\n')
    .at(-1)

test.for([1, 3, 9])('the own item is known by its linked id behind %i newer ones', (count) => {
  const items = ['1. Fix tap', '14. Buy milk', ...others(15, count), '30. Buy milk']
  expect(ownIn(items, new Map([['14', '2']]))).toBe('14. Buy milk')
})

test('an own item with no link yet is the only one that reads like it, in a list that has lost no other', () => {
  expect(ownIn(['1. Fix tap', '14. Buy milk', ...others(15, 2)])).toBe('14. Buy milk')
  const doubtful = [
    ['1. Fix tap', '13. Buy milk', '14. Buy milk'],
    ['1. Fix tap', '2. Buy milk'],
    ['13. Call bank', '14. Buy milk'],
  ]
  for (const items of doubtful) expect(ownIn([...items, '15. Call bank'])).toBe('15. Call bank')
})
