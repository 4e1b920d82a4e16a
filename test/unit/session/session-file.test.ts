import { appendFileSync, existsSync, readFileSync, statSync } from 'node:fs'
import fc from 'fast-check'
import { expect } from 'vitest'
import { decodeLine } from '@main/session/decode'
import { SessionReader } from '@main/session/reader'
import { SessionIndex } from '@main/session/session-index'
import { SessionWriter } from '@main/session/writer'
import { UserError } from '@shared/errors'
import { linesOf, UNRULY } from '../../support'
import { chunksOf, cuts, jsonText, mutated, SEEDED, streamBytes } from '../arbitraries'
import { onNode, test } from '../box'

const frames = fc.array(
  fc.record({
    from: fc.constantFrom('client', 'server', 'stderr'),
    bytes: fc.oneof(
      jsonText.map((text) => Buffer.from(text)),
      streamBytes,
    ),
    eol: fc.constantFrom(undefined, '\r\n', ''),
  }),
  { maxLength: 6 },
)

function write(path, given) {
  const writer = new SessionWriter(path, { name: 's', transport: 'stdio', command: 'x' })
  for (const frame of given) writer.frame({ ...frame, t: performance.now() })
  writer.close()
  return readFileSync(path)
}

function take(reader, found = []) {
  while (
    reader.readOn(
      ({ kind, from, bytes, eol }) => kind === 'nothing' || found.push({ from, bytes: Buffer.from(bytes), eol }),
    )
  );
  return found
}

function read(path) {
  const reader = new SessionReader(path)
  const found = take(reader)
  reader.close()
  return found
}

const QUICK = { ...SEEDED, numRuns: 150 }

test('any frames come back byte for byte, also after git gave the file CRLF and a BOM', ({ box }) => {
  fc.assert(
    fc.property(frames, (given) => {
      const file = write(box.path('s.jsonl'), given).toString()
      expect(linesOf(box.path('s.jsonl')).map((line) => JSON.parse(line))).toHaveLength(given.length + 1)
      expect(read(box.path('s.jsonl'))).toEqual(given)
      expect(read(box.write('crlf.jsonl', `\ufeff${file.replaceAll('\n', '\r\n')}`))).toEqual(given)
    }),
    QUICK,
  )
})

test('a file that is followed as it grows gives the same frames', ({ box }) => {
  fc.assert(
    fc.property(frames, cuts, (given, places) => {
      const file = write(box.path('s.jsonl'), given)
      const body = file.indexOf('\n') + 1
      const reader = new SessionReader(box.write('growing.jsonl', file.subarray(0, body)))
      const found = []
      for (const chunk of chunksOf(file.subarray(body), places)) {
        appendFileSync(reader.path, chunk)
        take(reader, found)
      }
      reader.close()
      expect(found).toEqual(given)
    }),
    QUICK,
  )
})

test('a reader that is rewound gives the same frames again, and none that came later', ({ box }) => {
  fc.assert(
    fc.property(frames, fc.nat(), (given, place) => {
      const file = write(box.path('s.jsonl'), given)
      const body = file.indexOf('\n') + 1
      const cut = body + (place % (file.length - body + 1))
      using reader = new SessionReader(box.write('growing.jsonl', file.subarray(0, cut)))
      const readRest = () => {
        const found = []
        while (reader.readOn((line, at, number) => found.push([line, at, number])));
        return { found, torn: reader.tornBytes, problems: reader.problems }
      }
      const first = readRest()
      appendFileSync(reader.path, file.subarray(cut))
      reader.rewind()
      expect(readRest()).toEqual(first)
    }),
    QUICK,
  )
})

const SAMPLE = [
  '{"wirescope":1,"startedAt":"2026-12-25T10:42:01.020Z","server":{"name":"weather","transport":"stdio"},"later":1}',
  '{"t":0.41,"from":"client","later":[],"msg":[{"jsonrpc":"2.0","id":1,"method":"tools/list"},{"jsonrpc":"2.0","id":"1","method":"ping"}]}',
  '{"t":1,"from":"server","msg":{"jsonrpc":"2.0","id":1,"method":"ping"}}',
  '{"t":2.41,"from":"server","msg":{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}}',
  '{"t":3,"event":"from-a-later-version"}',
  '{"t":3.09,"from":"server","base64":"tO3O8w=="}',
  '{"t":9.80,"event":"exit","code":3}',
]

test('a session whose keys another tool has put in another order shows the same rows', async ({ box }) => {
  await box.cli(['call', 'echo_raw', '--record', 'a.jsonl', ...onNode(UNRULY)])
  const reversed = linesOf(box.path('a.jsonl')).map((line) =>
    JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(line)).reverse())),
  )
  const { stdout } = await box.cli(['show', box.write('b.jsonl', reversed.join('\n'))])
  expect(stdout).toContain('tools/call')
  expect(stdout).toBe((await box.cli(['show', 'a.jsonl'])).stdout)
})

test('a line reads the same however it is spaced, with any spelling of its time', () => {
  const time = fc.stringMatching(/^-?(0|[1-9]\d{0,12})(\.\d{1,8})?(e\d)?$/)
  fc.assert(
    fc.property(time, fc.constantFrom('client', 'server'), (t, from) => {
      for (const space of ['', ' ']) {
        const line = decodeLine(Buffer.from(`{"t":${t},${space}"from":"${from}","msg":{"method":"m"}}`))
        expect(line).toMatchObject({ t: Number(t), from, envelopes: [{ method: 'm' }] })
      }
    }),
    SEEDED,
  )
})

test('a batch is several rows, answers pair by direction and id, and unknown keys are passed over', async ({ box }) => {
  const { rows } = await new SessionIndex(box.write('s.jsonl', SAMPLE.join('\n'))).readAll()
  const shown = Array.from({ length: rows.length }, (_, at) => rows.get(at))
  expect(shown.map(({ from, method, state, tookMs }) => [from, method, state, tookMs])).toEqual([
    ['client', 'tools/list', 'ok', 2],
    ['client', 'ping', 'lost', undefined],
    ['server', 'ping', 'lost', undefined],
    ['server', 'stdout', 'none', undefined],
    [undefined, 'process', 'none', undefined],
  ])
})

test('a file with any small damage opens, or is refused in words', async ({ box }) => {
  await fc.assert(
    fc.asyncProperty(mutated(fc.constant(SAMPLE.join('\n'))), async (text) => {
      try {
        const index = await new SessionIndex(box.write('s.jsonl', text)).readAll()
        index.reader.close()
        expect(index.rows.length).toBeGreaterThan(2)
      } catch (error) {
        expect(error).toBeInstanceOf(UserError)
      }
    }),
    { ...SEEDED, numRuns: 1000 },
  )
})

test.for([
  ['damaged', SAMPLE.with(3, '{"t":2,"from":"ser').join('\n'), 0, 'line 4 is damaged'],
  ['torn', SAMPLE.join('\n').slice(0, -5), 0, 'line 7 is cut short'],
  ['empty', '', 2, 'is empty'],
  ['newer', '{"wirescope":2,"server":{}}\n', 2, 'made by a newer Wirescope'],
  ['foreign', 'hello\n', 2, 'not a Wirescope session'],
])('show names what is wrong with a %s file', async ([, text, code, message], { box }) => {
  const shown = await box.cli(['show', box.write('s.jsonl', text)])
  expect(shown).toMatchObject({ code, stderr: expect.stringContaining(message) })
  expect(shown.stdout.includes('tools/list')).toBe(code === 0)
})

test('the file is private, and holds no credential of the launch', async ({ box }) => {
  const script = box.write('s.mjs', `process.argv.length = 2; await import(${JSON.stringify(UNRULY)})`)
  const target = onNode(script, '--api-key', 'first-secret', 'postgres://me:second-secret@db/x')
  expect((await box.cli(['list', '--env', 'NOTE=third-secret', ...target])).code).toBe(0)
  const [path] = box.sessions()
  expect(box.read(path)).toContain('postgres://me:***@db/x')
  expect(box.read(path)).not.toContain('-secret')
  expect(statSync(path).mode & 0o777).toBe(0o600)
})

test.runIf(existsSync('/dev/full'))('on a full disk the call still works, and does not exit 0', async ({ box }) => {
  expect(await box.cli(['call', 'trickle', '--record', '/dev/full', ...onNode(UNRULY)])).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('北京'),
    stderr: expect.stringContaining('the disk is full'),
  })
})
