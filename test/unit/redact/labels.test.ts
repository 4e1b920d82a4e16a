import { expect, test } from 'vitest'
import { Redactor } from '@main/redact/redactor'
import { Masker } from '@main/secrets/mask'
import { NO_SECRETS, SECRETS } from './labelled'

const frameOf = (result) => JSON.stringify({ jsonrpc: '2.0', id: 1, result })
const inText = (value) => ({
  content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }],
})
const formsOf = (value) => [frameOf(inText(value)), frameOf({ structuredContent: { value } })]

/** The frames as a redactor that has seen only them gives them out. */
function redacted(frames, redaction = {}) {
  const redactor = Redactor.withoutKnownKinds({ secrets: [], tokens: true, paths: [], ...redaction })
  for (const frame of frames) redactor.studyFrame(Buffer.from(frame))
  return frames.map((frame) => redactor.frame(Buffer.from(frame))?.toString() ?? frame)
}

test('a value goes whichever way a secret’s name labels it', () => {
  const frames = SECRETS.flatMap(([value, secret]) => formsOf(value).map((frame) => [redacted([frame])[0], secret]))
  expect(frames.filter(([frame, secret]) => frame.includes(secret)).map(([frame]) => frame)).toEqual([])
  for (const [frame] of frames) expect(JSON.parse(frame).id).toBe(1)
})

test('a harmless value stays under a name like a secret’s', () => {
  const frames = NO_SECRETS.flatMap(formsOf)
  expect(frames.map((frame) => redacted([frame])[0]).filter((frame, at) => frame !== frames[at])).toEqual([])
})

test.for([{}, { secrets: ['postgres'], tokens: false }])(
  'an ordinary word goes only where it is a secret (%j)',
  (redaction) => {
    const resultWith = (password) => ({
      user: 'postgres',
      password,
      url: `postgres://postgres:${password}@postgres/postgres`,
      log: `role "postgres" has password ${password}\n| db | pw |\n|-|-|\n| postgres | ${password} |`,
    })
    expect(redacted([frameOf(resultWith('postgres'))], redaction)).toEqual([frameOf(resultWith('***1***'))])
  },
)

test('a short number goes only where it is a secret, and any other secret goes everywhere', () => {
  const [frame] = redacted([frameOf({ pin: 1234, total: 1234, pw: 'hunter2', note: 'hunter2 paid 1234' })])
  expect(JSON.parse(frame).result).toEqual({
    pin: '***1***:number',
    total: 1234,
    pw: '***2***',
    note: '***2*** paid 1234',
  })
})

test('an ordinary word at a path goes under the same key, and stays under others', () => {
  const resultWith = (answer) => ({ ...inText({ answer, status: 'approved' }), structuredContent: { answer } })
  const paths = ['$.result.structuredContent.answer']
  expect(redacted([frameOf(resultWith('approved'))], { paths })).toEqual([frameOf(resultWith('***1***'))])
})

test('a report loses a password that it gives without its key', () => {
  const redactor = Redactor.withoutKnownKinds({ secrets: [], tokens: true, paths: [] })
  redactor.studyText('{"password":"sunshine"}')
  expect(redactor.data(['sunshine', 'Got "sunshine".', '{"weather":"sunshine"}'])).toEqual([
    '***1***',
    'Got "***1***".',
    '{"weather":"sunshine"}',
  ])
})

test('a table on stderr is read across its lines', () => {
  expect(redacted(['user  password', 'ann   hunter2'])).toEqual(['user  password', 'ann   ***1***'])
})

test('while recording, a known word is masked only where it is labelled, and a cut secret also after a letter', () => {
  const masker = new Masker()
  masker.learn(['postgres', 'k3y-0042-abcdef'])
  expect(masker.known('postgres is up: user=postgres password=postgres a://me:postgres@db')).toBe(
    'postgres is up: user=postgres password=*** a://me:***@db',
  )
  expect(masker.known('got xk3y-0042…')).toBe('got x***…')
})
