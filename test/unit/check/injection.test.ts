/** `--generate` on tools that paste an argument into another language. */
import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { expect, vi } from 'vitest'
import { reactionTo } from '@main/fuzz/symptoms'
import { toolOf } from '@main/fuzz/tool'
import { perform } from '@main/operations'
import { parseJson } from '@shared/json/value'
import { test } from '../box'
import { Stage, useDataFolder } from '../replay/stage'

useDataFolder()

const asText = (text, isError) => ({ content: [{ type: 'text', text }], isError })
const WAYS = {
  'a tool error': (text) => ({ status: 'result', isError: true, json: JSON.stringify(asText(text, true)) }),
  'a plain result': (text) => ({
    status: 'result',
    isError: false,
    json: JSON.stringify(asText(JSON.stringify({ error: text }))),
  }),
  'an error': (message) => ({ status: 'error', json: JSON.stringify({ code: -32602, message }) }),
  'an error’s data': (data) => ({ status: 'error', json: JSON.stringify({ code: -32000, message: 'Failed', data }) }),
}

function kindFor(said, { key = 'name', text = "a'b", description, given = {}, way = 'a tool error' } = {}) {
  const inputSchema = { properties: { [key]: { type: 'string', description } }, required: [key] }
  const tool = toolOf(JSON.stringify({ name: 't', inputSchema }), parseJson(JSON.stringify(given)))
  const reaction = reactionTo(tool, { args: new Map([[key, text]]), validity: 'valid' }, WAYS[way](said))
  return reaction.kind === 'injection' ? reaction.detail : undefined
}

const DATABASES = [
  'near "b": syntax error',
  `SQLITE_ERROR: unrecognized token: "'"`,
  `fts5: syntax error near "'"`,
  'ERROR:  syntax error at or near "b"',
  `unterminated quoted string at or near "'"`,
  "ERROR 1064 (42000): You have an error in your SQL syntax; check the manual near 'b'' at line 1",
  "Unclosed quotation mark after the character string ''.",
  "Incorrect syntax near 'b'.",
  'ORA-01756: quoted string not properly terminated',
  'ORA-00933: SQL command not properly ended',
]

test('each database’s syntax error is a fault, however it is sent', () => {
  for (const said of DATABASES)
    for (const way of Object.keys(WAYS)) expect(kindFor(said, { way }), `${said} in ${way}`).toBe('a database query')
})

test('so is that of a shell and of a regular expression, in their own words', () => {
  const text = '([{'
  expect(() => new RegExp(text)).toThrow(
    expect.toSatisfy(({ message }) => kindFor(message, { text }) === 'a regular expression'),
  )
  const { stderr, error } = spawnSync('sh', ['-n', '-c', "echo a'b"], { encoding: 'utf8' })
  if (!error) expect(kindFor(stderr), stderr).toBe('a shell command')
})

test('it is no fault for an argument that is meant as a query, nor for an echo or a refusal', () => {
  const [said] = DATABASES
  expect([
    kindFor(said, { key: 'sql' }),
    kindFor(said, { key: 'query', given: { query: 'SELECT 1' } }),
    kindFor(said, { key: 'filter', description: 'A SQL WHERE clause.' }),
    kindFor('Invalid regular expression: /(/', { key: 'pattern', text: '(' }),
    kindFor(`Nothing found for ${said}`, { text: said }),
    kindFor(said, { text: 'plain' }),
    kindFor('Syntax error: a name may not hold a quote.'),
  ]).toEqual(Array.from({ length: 7 }, () => undefined))
  expect(kindFor(said, { key: 'query', description: 'The name to look up in the SQL database.' })).toBe(
    'a database query',
  )
})

async function generate(box, tools, input) {
  const server = new Stage(box, tools)
  const inputSchema = { type: 'object', properties: { name: { type: 'string' }, password: { type: 'string' } } }
  server.list = () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema })) })
  const answer = server.answer.bind(server)
  const isValid = (args = {}) => ['name', 'password'].every((key) => !(key in args) || typeof args[key] === 'string')
  server.answer = (message) => (isValid(message.params?.arguments) ? answer(message) : asText('Texts only.', true))
  await server.listen()
  const target = { definition: server.server }
  const result = await perform('generate', { target, tools: Object.keys(tools), runs: 12, seed: 1, ...input }, {})
  return { ...result, target }
}

test('the fault is shrunk, and its scenario holds no secret and fails until the tool escapes', async ({ box }) => {
  const tools = {
    find: ({ name = '' }) => (name.includes("'") ? `Error: ${DATABASES[3]}` : 'No rows'),
    canned: ({ name }) => (name === 'Ann' ? 'One row' : asText(`${DATABASES[5]}: ${name}`, true)),
    manual: ({ name }) => (name === 'Ann' ? 'No page' : `See the page on "${DATABASES[0]}"`),
  }
  const args = JSON.stringify({ name: 'Ann', password: 'Tr0ub4dor-horse' })
  const { target, ...result } = await generate(box, tools, { arguments: args, out: box.path('faults') })
  expect(result.tools.map(({ outcome }) => outcome)).toEqual(['failed', 'passed', 'passed'])
  const [fault] = result.tools[0].faults
  expect(fault).toMatchObject({ kind: 'injection', calls: [{ args: '{"name":"\'","password":"${env:PASSWORD}"}' }] })
  expect(JSON.stringify(result) + readFileSync(fault.scenario, 'utf8')).not.toContain('Tr0ub')

  expect(result.tools[0].notes).toContain('To run its scenarios, set PASSWORD. They hold no secret that you gave.')

  vi.stubEnv('PASSWORD', 'an0ther')
  const counts = async () => (await perform('test', { paths: [fault.scenario], target }, {})).sessions[0].counts
  expect(await counts()).toMatchObject({ failed: 1 })
  tools.find = () => 'No rows'
  expect(await counts()).toMatchObject({ same: 1 })
})

const SQLITE = `
import sqlite3, sys
db = sqlite3.connect(':memory:')
db.execute('create table people (name text)')
db.execute('create virtual table notes using fts5 (body)')
for query in sys.argv[1:]:
    try: print(db.execute(query).fetchall())
    except sqlite3.Error as error: print(error)
`

test('SQLite’s own answers to a quote are faults', ({ skip }) => {
  const places = [`name = '%'`, `name like '%%'`, `name = "%"`, 'rowid = %', `name in ('%') order by 1`]
  const queries = places.flatMap((place) =>
    [`a'b"c`, `'"`].map((text) => `select * from people where ${place.replace('%', text)}`),
  )
  queries.push(`select * from notes where notes match 'a''b'`)
  const { stdout, status } = spawnSync('python3', ['-c', SQLITE, ...queries], { encoding: 'utf8' })
  if (status !== 0) skip('It needs python3 with sqlite3.')
  const answers = stdout.trim().split('\n')
  expect(answers.filter((said) => kindFor(said) === 'a database query')).toHaveLength(queries.length)
})
