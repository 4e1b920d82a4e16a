import { appendFileSync, renameSync, writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect } from 'vitest'
import { UserError } from '@shared/errors'
import { checkSession } from '@main/check/check-session'
import { kindOfFile } from '@main/session/foreign'
import { trafficRow } from '@main/session/rows'
import { SessionIndex } from '@main/session/session-index'
import { readSteps } from '@main/session/steps'
import { CLI, fixture } from '../../support'
import { SEEDED } from '../arbitraries'
import { test } from '../box'
import { BEGAN, CALLS, claudeLine, claudeLines, har, harEntries, harEntry, LOGS } from './writers'

const stepsOf = async (path) =>
  (await readSteps(path)).steps.map(({ method, params, answer, asks }) => ({
    method,
    params,
    answer,
    asks: asks.length,
  }))

const STEPS = [
  { method: 'tools/list', params: undefined, answer: { result: JSON.stringify(CALLS[2].response.result) }, asks: 0 },
  {
    method: 'tools/call',
    params: '{"name":"count","arguments":{"tree":9007199254740993}}',
    answer: { result: '{"content":[{"type":"text","text":"梨: 12"}]}' },
    asks: 0,
  },
]

function rowsIn(index) {
  while (index.readOn());
  return Array.from({ length: index.rows.length }, (_, at) => trafficRow(index, at))
}

function rowsOf(path) {
  const index = new SessionIndex(path)
  const rows = rowsIn(index)
  index.reader.close()
  return rows
}

const findingsOf = async (path) => (await checkSession(path, [])).report.findings
const claudeLog = (box, ...lines) => box.write('mcp-server-orchard.log', `${lines.join('\n')}\n`)

test.for(Object.entries(LOGS))(
  '%s gives the same steps however it was saved, and no finding',
  async ([name, text], { box }) => {
    const saved = [text, `\ufeff${text.replaceAll('\n', '\r\n')}`, Buffer.from(`\ufeff${text.trimEnd()}`, 'utf16le')]
    for (const content of saved) expect(await stepsOf(box.write(name, content))).toEqual(STEPS)
    expect(await findingsOf(box.path(name))).toEqual([])
    const index = new SessionIndex(box.path(name))
    rowsIn(index)
    expect(index.reader.bytesAt({ offset: 0, length: 60_000 }).toString()).not.toContain('kept-out-of-sight')
    index.reader.close()
  },
)

test.for(['mcp-server-orchard.log', 'browser.har', 'recorder.json', 'mcp-vcr.yaml'])(
  'a finding in %s has the line of that file',
  async (name, { box }) => {
    const text = LOGS[name].replace('inputSchema', 'parameters')
    const [{ rule, line }] = await findingsOf(box.write(name, text))
    const lines = text.split('\n')
    const entry = lines.slice(line - 1, lines.findIndex((each) => each.includes('parameters')) + 1).join()
    expect({ rule, entry }).toEqual({ rule: 'missing-schema', entry: expect.stringContaining('tools/list') })
    expect(entry).not.toContain('initialized')
  },
)

test.for(['mcp-server-orchard.log', 'vscode.txt'])(
  '%s may have been through a terminal or a web page',
  async (name, { box }) => {
    const text = LOGS[name]
    for (const copy of [
      text.replaceAll('\n', '\r'),
      text.replaceAll(' ', '\u00a0'),
      text.replace(/^.+$/gm, '\x1b[32m$&\x1b[0m'),
    ])
      expect(await stepsOf(box.write('copy.txt', copy))).toEqual(STEPS)
  },
)

test('configs are not taken for logs', ({ box }) => {
  for (const name of ['vscode-settings/settings.json', 'continue-yaml/config.yaml', 'goose-yaml/config.yaml'])
    expect(kindOfFile(fixture(`configs/${name}`))).toBe('other')
  expect(kindOfFile(box.write('README.md', `# Orchard\n\n\`\`\`\n${LOGS['plain.txt']}\`\`\`\n`))).toBe('other')
  expect(kindOfFile(box.write('c.json', { log: { level: 'info' }, mcpServers: {} }))).toBe('other')
})

test.for([
  ['in the middle, leaving valid JSON', (line) => line.replace('梨: 12', '梨...[900 chars truncated]...12')],
  ['across members', (line) => line.replace(/"type".*梨/, '...[900 chars truncated]...')],
  [
    'with its id last',
    (line) =>
      line.replace(/\{"jsonrpc.*\}\]\}\}/, '{"result":{"con...[9 chars truncated]...]},"jsonrpc":"2.0","id":2}'),
  ],
  ['at its end', (line) => line.slice(0, line.indexOf('梨'))],
])('an answer that was cut %s ends its call, is said to be cut, and is never compared', async ([, cut], { box }) => {
  const path = claudeLog(box, ...claudeLines.slice(0, -1), cut(claudeLines.at(-1)))
  expect(rowsOf(path).at(-1)).toMatchObject({
    state: 'ok',
    tookMs: 40,
    flaws: [],
    summary: expect.stringContaining('cut short'),
  })
  expect(await findingsOf(path)).toMatchObject([{ rule: 'cut-short', severity: 'note' }])
  expect((await readSteps(path)).steps[1]).toMatchObject({ answer: undefined, isAnswerCut: true })
})

test('a log of summaries shows what failed and what was never answered, and has no steps', async ({ box }) => {
  const path = claudeLog(
    box,
    claudeLine('Message from client: method="tools/call" id=3 params'),
    claudeLine('Message from client: method="tools/call" id=4 params'),
    claudeLine('Message from server: id=4 error(code=-32603)'),
    claudeLine('Server transport closed', { time: BEGAN + 240_000 }),
  )
  expect(rowsOf(path).map(({ state, summary }) => `${state}: ${summary}`)).toEqual([
    'lost: id=3 params ⇒ disconnected',
    'error: id=4 params ⇒ id=4 error(code=-32603)',
    'none: disconnected',
  ])
  expect((await findingsOf(path)).map(({ rule }) => rule)).toContain('unanswered-request')
  expect(await readSteps(path)).toMatchObject({ steps: [], problems: [expect.stringContaining('holds no messages')] })
})

test('Claude Desktop’s own lines, the server’s stderr and other servers are told apart, over two connections', async ({
  box,
}) => {
  const complaint = `Unexpected token 'S', "Starting"... is not valid JSON`
  const path = claudeLog(
    box,
    ...claudeLines.slice(0, -1),
    claudeLine('Initializing server...', { time: BEGAN + 86_400_000 }),
    claudeLine('Using MCP server command: node with path: {').replace(' { metadata: undefined }', ''),
    ...["  paths: [ '/bin' ]", '} %o', '  indented stderr'],
    claudeLine('connected to the database', { name: 'db' }).replace(' { metadata: undefined }', ''),
    claudeLine(complaint, { level: 'error' }),
    ...[`SyntaxError: ${complaint}`, '    at JSON.parse (<anonymous>)'],
    claudeLines[0].replace('[orchard] [info]', '[info] [meadow]'),
    ...claudeLines,
  )
  const rows = rowsOf(path)
  expect(rows.slice(3, 11).map(({ method, state }) => `${method} ${state}`)).toEqual([
    'tools/call lost',
    ...['connection', 'note', 'note', 'stderr', 'stderr', 'stdout', 'note'].map((method) => `${method} none`),
  ])
  expect(rows[11].method).toBe('initialize')
  expect(await findingsOf(path)).toMatchObject([{ rule: 'stray-output', message: expect.stringContaining('Starting') }])
})

test('VS Code’s log at its usual level says what is missing, and still shows stdout and the exit', async ({ box }) => {
  const log = (...lines) => box.write('v.txt', lines.map((line) => `2026-05-06 07:08:09.000 ${line}\n`).join(''))
  expect(rowsOf(log('[info] Starting server orchard')).at(-1).summary).toContain('Debug or Trace')
  expect((await checkSession(box.path('v.txt'), [])).unchecked).toHaveLength(1)
  const path = log(
    '[warning] [server stderr] Traceback:\n  File "x.py"',
    '[warning] Failed to parse message: "ready\\n"',
    '[info] Connection state: Error Process exited with code 3',
  )
  expect(
    rowsOf(path)
      .map(({ method, summary }) => `${method} ${summary}`)
      .slice(0, 4),
  ).toEqual(['stderr Traceback:', expect.stringMatching(/^stderr +File/), 'stdout ready', 'process exited with code 3'])
})

test('a log is followed through half-written lines, a rotation and an emptying', ({ box }) => {
  const path = claudeLog(box, ...claudeLines.slice(0, -1))
  const index = new SessionIndex(path)
  const states = () => rowsIn(index).flatMap(({ method, state }) => (method === 'tools/call' ? state : []))
  const answer = Buffer.from(`${claudeLines.at(-1)}\n`)
  const middle = answer.indexOf('梨') + 1
  expect(states()).toEqual(['pending'])
  appendFileSync(path, answer.subarray(0, middle))
  expect(states()).toEqual(['pending'])
  appendFileSync(path, answer.subarray(middle))
  expect(rowsIn(index).at(-1)).toMatchObject({ state: 'ok', summary: expect.stringContaining('梨: 12') })
  renameSync(path, `${path}.1`)
  claudeLog(box, ...claudeLines)
  expect(states()).toEqual(['ok', 'ok'])
  writeFileSync(path, `${claudeLines.at(-2)}\n`)
  expect(states()).toEqual(['ok', 'ok', 'pending'])
  index.reader.close()
})

test('a HAR of HTTP+SSE pairs the answers on its stream with their posts', async ({ box }) => {
  const events = CALLS.flatMap(({ response }) => (response ? `data: ${JSON.stringify(response)}\n\n` : []))
  const text = `event: endpoint\ndata: /messages?session=1\n\n${events.join('')}`
  const path = box.write(
    'sse.har',
    har([
      harEntry({
        method: 'GET',
        url: 'http://127.0.0.1:8000/sse',
        time: BEGAN - 10,
        took: 900,
        type: 'text/event-stream',
        text,
      }),
      ...CALLS.map(({ request, time }) =>
        harEntry({ url: 'http://127.0.0.1:8000/messages?session=1', time, request, status: 202, text: 'Accepted' }),
      ),
    ]),
  )
  expect(await stepsOf(path)).toEqual(STEPS)
  expect(await findingsOf(path)).toEqual([])
})

test('a HAR’s redirects are one call, and its other servers are named', async ({ box }) => {
  const redirects = CALLS.map(({ request, time }) =>
    harEntry({ time: time - 5, took: 2, request, status: 307, headers: { location: '/v2' } }),
  )
  const other = harEntry({ url: 'http://127.0.0.1:9000/mcp', time: BEGAN, request: CALLS[2].request })
  const path = box.write('r.har', har([other, ...redirects, ...harEntries('http://127.0.0.1:8000/v2')]))
  expect(await stepsOf(path)).toEqual(STEPS)
  expect(rowsOf(path).at(-1).summary).toContain('127.0.0.1:9000/mcp, which are left out')
})

test.for([
  ['a.har', LOGS['browser.har'].slice(0, -9), 'looks like a HAR file, but is not whole JSON'],
  ['a.json', LOGS['recorder.json'].replace('"id": 0,', '"id": 0,,'), 'is not whole JSON: see line 13'],
  ['a.har', har([harEntry({ method: 'GET', time: BEGAN })]), 'none of its 1 HTTP request carries a JSON-RPC message'],
  ['a.yaml', `${LOGS['mcp-vcr.yaml']}\n: [`, 'cannot be read as YAML'],
  ['a.txt', 'hello\n', 'Claude Desktop, Claude Code, Cursor and VS Code, HAR'],
  ['a.jsonl', '{"level":"info"}\n', 'Claude Desktop, Claude Code, Cursor and VS Code, HAR'],
  ['a.log', `started\nlistening\n${LOGS['plain.txt'].split('\n')[0]}\ndone\n`, 'Wirescope also reads'],
])('a bad %s is refused with its cause (%#)', ([name, text, words], { box }) => {
  expect(() => new SessionIndex(box.write(name, text))).toThrow(words)
})

test('a log with any small damage opens, or is refused in words', async ({ box }) => {
  const pieces = fc.constantFrom('', '"', '\n', '{', ']', 'null', '-1e999', '\\', ': ', '*a')
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...Object.keys(LOGS)),
      fc.nat(),
      fc.nat(30),
      pieces,
      async (name, place, length, piece) => {
        const at = place % LOGS[name].length
        const path = box.write(name, LOGS[name].slice(0, at) + piece + LOGS[name].slice(at + length))
        await readSteps(path).then(
          () => rowsOf(path),
          (error) => expect(error).toBeInstanceOf(UserError),
        )
      },
    ),
    { ...SEEDED, numRuns: 150 },
  )
})

test('our own HAR has the steps of its session, and a host’s log is mocked and replayed but never changed', async ({
  box,
}) => {
  const log = box.write('mcp-server-orchard.log', LOGS['mcp-server-orchard.log'])
  const { url } = await box.serve([CLI, 'mock', log, '--port', '0'])
  expect(await box.cli(['replay', log, '--url', url, '--record', 'run.jsonl'])).toMatchObject({ code: 0 })
  const [updated] = await Promise.all([
    box.cli(['replay', log, '--url', url, '--update']),
    box.cli(['export', 'run.jsonl', 'run.har']),
  ])
  expect(updated).toMatchObject({ code: 1, stderr: expect.stringContaining('never changed') })
  expect(box.read(log)).toBe(LOGS['mcp-server-orchard.log'])
  expect(await stepsOf(box.path('run.jsonl'))).toHaveLength(2)
  expect(await stepsOf(box.path('run.har'))).toEqual(await stepsOf(box.path('run.jsonl')))
  expect(await findingsOf(box.path('run.har'))).toEqual([])
})

test.for([
  ['mcp-vcr.yaml', (text) => text.replace(/(dir: s2c[^]*?dir: )c2s/, '$1sideways')],
  ['mcp-vcr.yaml', (text) => text.replace(/(dir: s2c[^]*?)payload:/, '$1load:')],
  ['recorder.json', (text) => text.replace(/("request"[^]*?)"request"/, '$1"asked"')],
  ['browser.har', (text) => text.replace(/("postData"[^]*?)"postData"/, '$1"removed"')],
])('a record of %s that cannot be read is named, and leaves a gap (%#)', async ([name, damage], { box }) => {
  const path = box.write(name, damage(LOGS[name]))
  expect(rowsOf(path).map(({ summary }) => summary)).toContainEqual(
    expect.stringMatching(/record on line \d+ .*left out/),
  )
  expect((await readSteps(path)).problems).not.toEqual([])
})

test.for([
  ['an alias with no anchor', 'extra: *nowhere', 'not a known anchor'],
  ['a second list of messages', 'messages: []', '"messages" is given a second time'],
  ['endless nesting', `extra: ${'['.repeat(5000)}`, 'deeper than the limit'],
])('a YAML cassette with %s is refused', ([, line, words], { box }) => {
  expect(() => new SessionIndex(box.write('a.yaml', `${LOGS['mcp-vcr.yaml']}\n${line}\n`))).toThrow(words)
})

test('a status or a duration that was saved as text is still a number', async ({ box }) => {
  for (const name of ['browser.har', 'recorder.json']) {
    const text = LOGS[name].replace(/("(?:status|time|latency_ms)": )(\d+)/g, '$1"$2"')
    expect(rowsOf(box.write(`text-${name}`, text))).toMatchObject(
      rowsOf(box.write(name, LOGS[name])).map(({ state, tookMs }) => ({ state, tookMs })),
    )
  }
})

test('an HTTP method may be in lower case', async ({ box }) => {
  const text = LOGS['inspector-network.json'].replaceAll('"POST"', '"post"')
  expect(rowsOf(box.write('a.json', text))).toEqual(
    rowsOf(box.write('b.json', LOGS['inspector-network.json'])).map(({ method, state }) =>
      expect.objectContaining({ method, state }),
    ),
  )
})

test('an mcpsnoop session is known after a first line of something else, which is named', async ({ box }) => {
  const path = box.write('snoop.jsonl', `# from the staging run\n${LOGS['mcpsnoop.jsonl']}`)
  expect(await stepsOf(path)).toEqual(STEPS)
  expect(rowsOf(path)[0].summary).toContain('line 1 is not whole JSON')
})
