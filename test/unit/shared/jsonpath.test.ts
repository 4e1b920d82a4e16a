import { expect, test } from 'vitest'
import { checkPath, finder } from '@shared/diff/jsonpath'
import { parseJson, printJson } from '@shared/json/value'

const find = (json, path) => finder(parseJson(json))(path).map(({ value }) => printJson(value))

const BOATS = `[
  { "name": "Tern", "berth": 4, "paid": false, "tags": ["private"] },
  { "name": "Gull", "berth": 4, "paid": true, "tags": ["public"] }
]`

test.each([
  ["$[?@.name=='Tern' && @.berth==4 && @.paid==true].name", []],
  ["$[?@.berth==4 && @.paid==true && @.name=='Gull'].name", ['"Gull"']],
  ["$[?@.tags[0]=='private'].name", ['"Tern"']],
  ["$[?match(@.berth, '4')].name", []],
  ["$[?search(@, 'object')]", []],
  ["$[?search(@.name, '^\\\\w{3}n$')].name", ['"Tern"']],
  ['$[-1].name', ['"Gull"']],
  ['$.length', []],
  ['$[0].constructor', []],
])('%s', (path, found) => expect(find(BOATS, path)).toEqual(found))

test('a function that does not exist, or a pattern that is none, is refused and does not just match nothing', () => {
  expect(() => checkPath("$[?matches(@.name, 'T.*')]")).toThrow('is not a JSONPath')
  expect(() => find(BOATS, "$[?search(@.name, '(')]")).toThrow('is not a regular expression')
})

test('values keep their digits, and keys of any spelling are found', () => {
  expect(find('{"a\'\\n":{"__proto__":[9007199254740993,1.10]}}', '$.*.__proto__[*]')).toEqual([
    '9007199254740993',
    '1.10',
  ])
})

test('a long list and a deep document are searched to their ends', () => {
  expect(find(JSON.stringify(Array.from({ length: 200_000 }, () => 1)), '$[*]')).toHaveLength(200_000)
  expect(find(`${'{"a":'.repeat(400)}{"b":1}${'}'.repeat(400)}`, '$..b')).toEqual(['1'])
})
