import { expect } from 'vitest'
import { test } from '../box'

const request = (t, id, name, args) =>
  `{"t":${t},"from":"client","msg":{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":${JSON.stringify(name)},"arguments":${args}}}}`
const answer = (t, id, result) => `{"t":${t},"from":"server","msg":{"jsonrpc":"2.0","id":${id},"result":${result}}}`
const session = (startedAt, name, ...lines) =>
  [JSON.stringify({ wirescope: 1, startedAt, server: { name, transport: 'stdio' } }), ...lines, ''].join('\n')

function record(box) {
  box.write('data/sessions/a.jsonl', session('2026-01-02T00:00:00.000Z', '=cmd|x', request(0, 1, '@say "hi"', '{}')))
  box.write(
    'data/sessions/b.jsonl',
    session(
      '2026-01-01T00:00:00.000Z',
      'shop',
      request(10, 1, 'buy', '{"id":9007199254740993}'),
      answer(12.5, 1, '{}'),
      request(20, 2, '1e3', '{}'),
      answer(320, 2, '{"isError":true}'),
    ),
  )
  box.write('data/sessions/c.jsonl', 'not a session\n')
}

test('every call of every session is listed in order, exactly, and a bad file is named', async ({ box }) => {
  record(box)
  const { code, stdout, stderr } = await box.cli(['audit', '--json'])
  expect(code).toBe(1)
  expect(stderr).toContain('c.jsonl')
  expect(stdout).toContain('"arguments":{"id":9007199254740993}')
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { time: '2026-01-01T00:00:00.010Z', caller: 'wirescope', server: 'shop', tool: 'buy', outcome: 'ok', ms: 2.5 },
    { tool: '1e3', outcome: 'error', ms: 300 },
    { server: '=cmd|x', outcome: 'no answer' },
  ])
  expect((await box.cli(['audit', '--filter', 'took>200'])).stdout).toMatch(
    /^\S+ +error +300 ms +wirescope → shop +1e3 \{\}\n$/,
  )
})

test('cells stay text in a spreadsheet', async ({ box }) => {
  record(box)
  const rows = (await box.cli(['audit', '--csv'])).stdout.split('\r\n')
  expect(rows[0]).toBe('time,caller,server,tool,arguments,outcome,ms,session')
  expect(rows[1]).toContain(',"buy","{""id"":9007199254740993}","ok",2.5,')
  expect(rows[2]).toContain(`,"'1e3",`)
  expect(rows[3]).toContain(`,"'=cmd|x","'@say ""hi""",`)
})
