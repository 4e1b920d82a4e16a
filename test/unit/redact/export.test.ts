import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect } from 'vitest'
import { exportSession } from '@main/export/export'
import { readNotes } from '@main/session/notes'
import { SecretSet } from '@main/secrets/secret-set'
import { readSteps } from '@main/session/steps'
import { SessionWriter } from '@main/session/writer'
import { linesOf } from '../../support'
import { test } from '../box'
import { HARMLESS, leaksIn, planter } from './planted'

const SERVER = { name: 'vault', transport: 'stdio', command: 'vault' }
const rpc = (fields) => JSON.stringify({ jsonrpc: '2.0', ...fields })
const inText = (text) => ({ content: [{ type: 'text', text }] })

/** Writes a session as a connection would. Each call is an HTTP exchange, so that it is in a HAR file too. */
function write(box, work, server = SERVER) {
  const session = new SessionWriter(box.path('s.jsonl'), server)
  let id = 0
  const frame = (from, text, http) => session.frame({ t: performance.now(), from, bytes: Buffer.from(text), http })
  const call = (args, answer, during = () => {}) => {
    const http = ++id
    session.event({ event: 'http-request', http, method: 'POST', url: 'http://127.0.0.1/mcp', headers: [] })
    frame('client', rpc({ id, method: 'tools/call', params: { name: 'read', arguments: args } }), http)
    session.event({ event: 'http-response', http, status: 200, statusText: 'OK', headers: [] })
    during(http)
    frame('server', rpc({ id, ...answer }), http)
  }
  work({ session, frame, call })
  session.close()
}

async function exported(box, { name = 'out.jsonl', rows, test: asTest, ...redaction } = {}) {
  const result = await exportSession({
    path: box.path('s.jsonl'),
    target: box.path(name),
    format: name.endsWith('.har') ? 'har' : 'session',
    rows,
    test: asTest,
    redaction: { secrets: [], tokens: true, paths: [], ...redaction },
  })
  return { ...result, text: box.read(name) }
}

const messagesIn = (box) => linesOf(box.path('out.jsonl')).flatMap((line) => JSON.parse(line).msg ?? [])
const valueOf = (text) => (/^[{[]/.test(text) ? JSON.parse(text) : text)
const ascii = (text) => text.replace(/[^ -~]|[<>&+]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`)

const PLACES = {
  argument: (text, { call }) => call({ input: valueOf(text) }, { result: {} }),
  text: (text, { call }) => call({}, { result: inText(text) }),
  'JSON in text': (text, { call }) => call({}, { result: inText(JSON.stringify({ file: text }, null, 2)) }),
  structured: (text, { call }) => call({}, { result: { structuredContent: { rows: [valueOf(text)] } } }),
  error: (text, { call }) => call({}, { error: { code: -32603, message: `Failed:\n${text}` } }),
  blob: (text, { call }) => call({}, { result: { contents: [{ blob: Buffer.from(text).toString('base64') }] } }),
  link: (text, { call }) => call({}, { result: inText(`https://example.com/?q=${encodeURIComponent(`\n${text}`)}`) }),
  notification: (text, { call, frame }) =>
    call({}, { result: {} }, (http) =>
      frame('server', ascii(rpc({ method: 'notifications/message', params: { data: text } })), http),
    ),
  stderr: (text, { frame }) => text.split('\n').forEach((line) => frame('stderr', line)),
  'JSON in a log line': (text, { frame }) => frame('server', `[debug] got ${JSON.stringify({ body: `\n${text}` })}`),
  'not UTF-8': (text, { frame }) => frame('server', Buffer.concat([Buffer.from(`${text}\n`), Buffer.of(0xff)])),
  'HTTP body': (text, { call, session }) =>
    call({}, { result: {} }, (http) => session.event({ event: 'http-end', http, text })),
  withheld: (text, { session }) =>
    session.event({ event: 'withheld', from: 'server', reason: 'dropped', text: rpc({ result: inText(text) }) }),
}

test('no planted secret of any kind, in any place, is in an export or a HAR file', async ({ box }) => {
  const kinds = planter(1)
  const planted = new Map()
  write(box, (wire) => {
    for (const [kind, make] of Object.entries(kinds))
      for (const [place, put] of Object.entries(PLACES)) {
        const { text, secrets } = make()
        put(text, wire)
        // Here nothing says what it is.
        wire.call({}, { result: inText(`It was ${secrets.join(' ')}`) })
        for (const secret of secrets) planted.set(secret, `${kind}, ${place}`)
      }
  })
  const secrets = [...planted.keys()]
  expect([Object.keys(kinds).length, Object.keys(PLACES).length]).toEqual([41, 13])
  expect(leaksIn(box.read('s.jsonl'), secrets)).toEqual(secrets)
  for (const name of ['out.jsonl', 'out.har']) {
    const { text } = await exported(box, { name })
    expect(leaksIn(text, secrets).map((secret) => planted.get(secret))).toEqual([])
  }
  const [before, after] = [await readSteps(box.path('s.jsonl')), await readSteps(box.path('out.jsonl'))]
  expect(after.problems).toEqual([])
  expect(after.steps.map(({ outcome }) => outcome)).toEqual(before.steps.map(({ outcome }) => outcome))
  expect(JSON.parse(box.read('out.har')).log.entries).toHaveLength(before.steps.length)
})

test('harmless values are untouched, in any place', async ({ box }) => {
  write(box, (wire) => {
    for (const value of HARMLESS)
      for (const put of Object.values(PLACES)) put(typeof value === 'string' ? value : JSON.stringify(value), wire)
  })
  const { values, text } = await exported(box)
  expect(values).toEqual([])
  expect(text).toBe(box.read('s.jsonl'))
})

test('what was secret while recording stays so, though nothing knows it any more', async ({ box }) => {
  const env = { SHOP_KEY: 'plain "old" wörds & more', DB_PASSWORD: 'abc12' }
  const work = (wire) => {
    for (const put of Object.values(PLACES)) put(`got ${env.SHOP_KEY} and ${env.DB_PASSWORD}`, wire)
    PLACES.text('not xabc123', wire)
  }
  write(box, work, { ...SERVER, env })
  for (const name of ['out.jsonl', 'out.har']) {
    const { text } = await exported(box, { name, tokens: false })
    expect(text).toContain('not xabc123')
    expect(leaksIn(text.replaceAll('xabc123', ''), Object.values(env))).toEqual([])
    expect(text).not.toContain('"secrets"')
  }
})

test('a noted secret is found again after another tool has rewritten its line', async ({ box }) => {
  write(box, ({ call }) => call({ z: 'plainvalue', a: 'other' }, { result: {} }), {
    ...SERVER,
    env: { KEY: 'plainvalue' },
  })
  box.write('s.jsonl', box.read('s.jsonl').replace('"z":"plainvalue","a":"other"', '"a": "other", "z": "plainvalue"'))
  expect((await exported(box)).text).toContain('"a": "other", "z": "***1***"')
})

test('a mark names the type that it replaced, and a value at a path goes wherever it is repeated', async ({ box }) => {
  const args = { email: 'ann@example.com', pin: 48213, vip: true, home: { city: 'Ghent' }, tags: [], none: null }
  const answer = { ...inText('ann@example.com of Ghent has 48213, not 1482130'), structuredContent: { n: 48213 } }
  write(box, ({ call }) => call(args, { result: { ...answer, nested: JSON.stringify({ n: 48213, ok: true }) } }))
  await exported(box, { paths: ['$.params.arguments.*'] })
  const [{ params }, { result }] = messagesIn(box)
  expect(params.arguments).toEqual({
    email: '***1***',
    pin: '***2***:number',
    vip: '***3***:boolean',
    home: '***4***:object',
    tags: '***5***:array',
    none: null,
  })
  expect(result.content[0].text).toBe('***1*** of ***6*** has ***2***, not 1482130')
  expect(result.structuredContent).toEqual({ n: '***2***:number' })
  expect(JSON.parse(result.nested)).toEqual({ n: '***2***:number', ok: true })
})

test('a password that is a word of the protocol, or very short, goes without breaking the frame', async ({ box }) => {
  write(box, ({ call }) => {
    for (const password of ['text', 'result', 'read', 'x1']) call({ password }, { result: inText('context') })
  })
  await exported(box)
  const messages = messagesIn(box)
  expect(messages.flatMap(({ params }) => params ?? [])).toEqual(
    [1, 2, 3, 4].map((number) => ({ name: 'read', arguments: { password: `***${number}***` } })),
  )
  expect(messages.flatMap(({ result }) => result ?? [])).toEqual(Array(4).fill(inText('context')))
})

test('a session that is cut off or damaged stays so, without half a secret', async ({ box }) => {
  const { secrets } = planter(2)['Linear key']()
  write(box, ({ call }) => [1, 2].forEach((n) => call({ n }, { result: {} })))
  appendFileSync(box.path('s.jsonl'), `junk\n{"t":9,"from":"server","msg":{"result":{"a":"${secrets[0].slice(0, 30)}`)
  const { problems } = await readSteps(box.path('s.jsonl'))
  expect(problems).toHaveLength(2)
  for (const options of [{}, { rows: { indexes: [0] } }, { paths: ['$..a'] }]) {
    const { text, remarks } = await exported(box, options)
    expect((await readSteps(box.path('out.jsonl'))).problems).toHaveLength(2)
    expect(remarks.slice(0, 2)).toEqual(problems.map((problem) => expect.stringContaining(problem)))
    expect(text).not.toContain(secrets[0].slice(8, 30))
  }
  expect(JSON.parse((await exported(box, { name: 'out.har' })).text).log.comment).toContain('is cut short')
})

test('a path to redact that takes too long is refused, and nothing is exported', async ({ box }) => {
  write(box, ({ call }) => call({ word: 'a'.repeat(50) }, { result: {} }))
  await expect(exported(box, { paths: ["$.params.arguments[?match(@, '(a+)+b')]"] })).rejects.toThrow('takes too long')
  expect(readdirSync(box.dir).filter((name) => name.includes('out.'))).toEqual([])
})

test('the name and rules go along, renumbered for a part, and rules that were there are kept', async ({ box }) => {
  write(box, ({ call }) => ['a', 'b', 'c'].forEach((word) => call({ word, password: 'hunter2' }, { result: {} })))
  const rules = [1, 3].map((step) => ({ rule: 'ignore', path: `$.result.n${step}`, step }))
  const text = JSON.stringify({ name: 'Login', notes: 'Uses hunter2.', rules, steps: { 3: { skip: true } } })
  box.write('s.wirescope.json', `// Ours.\n${text}`)
  await exported(box)
  expect(box.read('out.wirescope.json')).toBe(`// Ours.\n${text.replace('hunter2', '***1***')}`)

  const { remarks } = await exported(box, { rows: { filter: 'word=c' } })
  expect(await readNotes(box.path('out.jsonl'))).toMatchObject({
    name: 'Login',
    rules: [{ path: '$.result.n3', step: 1 }],
    steps: { 1: { skip: true } },
  })
  expect(remarks).toEqual([expect.stringContaining('out.wirescope.json.bak')])
  expect(readFileSync(box.path('out.wirescope.json.bak'), 'utf8')).toContain('// Ours.')
  await exported(box, { name: 'other.har' })
  expect(existsSync(box.path('other.har.wirescope.json'))).toBe(false)
})

test('a key in the server’s own address goes wherever the address is', async ({ box }) => {
  const [inPath, inQuery] = ['Zk81mQx7Lp04Rt55', '7c9e6679-7425-40de-944b-e07fc1f90ae7']
  const url = `http://127.0.0.1/v2/${inPath}/mcp?profile=${inQuery}&region=eu-west-1`
  const work = ({ call, session }) => {
    session.event({ event: 'http-request', http: 9, method: 'GET', url, headers: [] })
    call({}, { result: inText(`See ${encodeURIComponent(url)}`) })
  }
  write(box, work, { name: 'hosted', transport: 'http', url })
  for (const name of ['out.jsonl', 'out.har']) {
    const { text } = await exported(box, { name })
    expect(leaksIn(text, [inPath, inQuery])).toEqual([])
    expect(text).toMatch(/v2\/\*\*\*\d\*\*\*\/mcp\?profile=\*\*\*\d\*\*\*&region=eu-west-1/)
  }
})

test('a dry run lists what stays by its place, with the flag that takes just that out', async ({ box }) => {
  const ids = Array.from({ length: 300 }, (_, at) => `9f3a7c1e5b8d${String(at).padStart(4, '0')}`)
  const [inSentence, onStderr] = ['Zk81mQx7Lp04Rt55', 'u7Hq2Wn9Bv3Xc6Ts']
  write(box, ({ call, frame }) => {
    call({ password: 'postgres' }, { result: { ...inText(`Made ${inSentence} today`), engine: 'postgres' } })
    call({}, { result: inText(JSON.stringify({ items: ids.map((id) => ({ id })) })) })
    frame('stderr', `boot=${onStderr}`)
  })
  const dryRun = (paths) =>
    exportSession({ path: box.path('s.jsonl'), format: 'session', redaction: { secrets: [], tokens: true, paths } })
  const { staying } = await dryRun([])
  expect(staying.map(({ redact, count }) => [redact, count])).toEqual([
    ['random:$.result.content[*].text', 1],
    ['words:$.result.engine', 1],
    ['random:stderr after boot', 1],
    ['random:$.result.content[*].text.items[*].id', 300],
  ])
  const paths = staying.slice(0, 3).map(({ redact }) => redact)
  expect(await dryRun(paths)).toMatchObject({ staying: [staying[3]], remarks: [] })
  const { text } = await exported(box, { paths })
  expect(leaksIn(text, [inSentence, onStderr, 'postgres', ids[7]])).toEqual([ids[7]])
  expect(text).toMatch(/Made \*\*\*\d\*\*\* today/)
  expect((await readSteps(box.path('out.jsonl'))).problems).toEqual([])

  const { stderr } = await box.cli(['export', 's.jsonl', '--dry-run', '--redact', '$.nowhere'])
  expect(stderr).toContain("--redact 'random:stderr after boot'")
  expect(stderr).toContain('$.nowhere matches nothing')
  expect(stderr).not.toContain(onStderr)
})

test('a set of secrets covers what a search for each of them would', () => {
  const word = (minLength, maxLength) => fc.string({ unit: fc.constantFrom('a', 'b', '-'), minLength, maxLength })
  const secrets = fc.array(word(5, 8).map((text) => `${text}-`))
  const covers = (all, text) => {
    const set = new SecretSet()
    for (const secret of all) set.add(secret, secret)
    const spans = set.find(text)
    for (let at = 0; at < text.length; at++) {
      const isSecret = all.some((secret) =>
        text.slice(Math.max(0, at - secret.length + 1), at + secret.length).includes(secret),
      )
      expect(spans.some(({ start, end }) => start <= at && at < end)).toBe(isSecret)
    }
  }
  fc.assert(
    fc.property(secrets, secrets, word(0, 20), (a, b, text) => covers(a, [...b, text, ...a].join(''))),
    { seed: 1 },
  )
})
