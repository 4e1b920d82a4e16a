import { expect, test } from 'vitest'
import { ToolIndex } from '../../../main/search/tool-index'

const tool = (name, description = '', ...parameters) =>
  JSON.stringify({
    name,
    description,
    inputSchema: { properties: Object.fromEntries(parameters.map((key) => [key, {}])) },
  })

const FILES = [
  tool('read_text_file', 'Reads a file.', 'path'),
  tool('listDirectory', 'Lists a folder, and can read hidden files.'),
  tool('getHTTPStatus'),
  tool('search'),
  '"not even an object"',
]
const WEATHER = [tool('forecast', '查询城市的天气预报', 'postalCode'), tool('alerts', '城市警报'), tool('search')]
const index = () =>
  new ToolIndex().update([
    ['files', FILES],
    ['weather', WEATHER],
  ])
const found = (query, from = index()) => from.search(query, 5).map(({ name }) => name)

test.for([
  ['read file', 'read_text_file'],
  ['readTextFile', 'read_text_file'],
  ['list_directory', 'listDirectory'],
  ['DIRECTORIES', 'listDirectory'],
  ['http status', 'getHTTPStatus'],
  ['forec', 'forecast'],
  ['postal code', 'forecast'],
  ['北京的天气', 'forecast'],
  ['警报', 'alerts'],
])('%s finds %s first', ([query, name]) => expect(found(query)[0]).toBe(name))

test('a word that no tool has finds nothing', () => expect(found('zebra')).toEqual([]))

test('a name that two servers use is a clash', () => {
  const both = index()
  expect(both.search('search', 5).map((hit) => both.hitOf(hit))).toMatchObject([
    { server: 'files', clashes: ['weather'] },
    { server: 'weather', clashes: ['files'] },
  ])
})

test('a new list replaces the old, and a server that has gone takes its tools along', () => {
  const changed = index().update([['files', [tool('write_file')]]])
  expect(found('file forecast', changed)).toEqual(['write_file'])
})
