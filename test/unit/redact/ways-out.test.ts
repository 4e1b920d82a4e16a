import { mkdirSync } from 'node:fs'
import { expect } from 'vitest'
import { CLI, fixture, nodeServer } from '../../support'
import { onNode, test } from '../box'
import { record } from '../replay/record'
import { leaksIn, planter } from './planted'

const LEAKY = fixture('leaky-server.mjs')
const KEY = 'quokkas and their long names'

/** Writes one text of every kind into a file for the server, and gives their secrets. */
function plant(box, name, seed) {
  const planted = Object.values(planter(seed)).map((make) => make())
  box.write(
    name,
    planted.map(({ text }) => text),
  )
  return { count: planted.length, secrets: planted.flatMap(({ secrets }) => secrets) }
}

/** Also the start of a secret, which is what a report leaves of a text that it cuts. */
const leaks = (text, secrets) =>
  leaksIn(text, [...secrets, ...secrets.flatMap((s) => (s.length > 30 ? s.slice(0, 24) : []))])

test('no planted secret is in a replay’s reports or its new baseline, also when the server crashes', async ({
  box,
}) => {
  const [old, now] = [plant(box, 'old.json', 3), plant(box, 'new.json', 4)]
  const server = { ...nodeServer('leaky', LEAKY, box.path('old.json')), env: { SHOP_KEY: `old ${KEY}` } }
  await record(box, 'raw.jsonl', server, async ({ call }) => {
    for (let n = 0; n < old.count; n++) await call('read', { n })
    await call('key')
    await call('echo', { email: 'ann@example.com' })
  })
  await box.cli(['export', 'raw.jsonl', 'shared.jsonl', '--redact', '$.result.structuredContent.email'])
  box.write('shared.wirescope.json', { steps: { [old.count + 2]: { arguments: { email: '${env:WHO}' } } } })
  const secrets = [...old.secrets, ...now.secrets, KEY]

  const outputOf = async (file, flags, mode = []) => {
    const reports = ['--junit', 'r.xml', '--html', 'r.html', '--env', `SHOP_KEY=new ${KEY}`]
    const { code, stdout, stderr } = await box.cli(
      ['replay', file, ...flags, ...reports, ...onNode(LEAKY, 'new.json', ...mode)],
      { env: { WHO: 'bob@example.com' } },
    )
    return { code, text: [stdout, stderr, box.read('r.xml'), box.read('r.html')].join('\n') }
  }
  const changed = await outputOf('raw.jsonl', ['--json'])
  expect(changed).toEqual({ code: 1, text: expect.stringContaining('DB_PASSWORD=') })
  expect(leaks(changed.text, secrets)).toEqual([])
  const crashed = await outputOf('raw.jsonl', [], ['crash'])
  expect(crashed).toEqual({ code: 1, text: expect.stringContaining('cannot sign with') })
  expect(leaks(crashed.text, secrets)).toEqual([])

  const updated = await outputOf('shared.jsonl', ['--update'])
  expect([updated.code, box.read('shared.jsonl')]).toEqual([0, expect.stringContaining('from new.json')])
  expect(leaks(updated.text + box.read('shared.jsonl'), [...secrets, 'ann@example', 'bob@example'])).toEqual([])
  expect((await outputOf('shared.jsonl', [])).code).toBe(0)
})

test('no planted secret is in the reports of a check, though findings cut what they quote', async ({ box }) => {
  const { secrets } = plant(box, 'texts.json', 5)
  const flags = ['--json', '--sarif', 'r.sarif', '--junit', 'r.xml', '--record', 's.jsonl', '--env', `SHOP_KEY=${KEY}`]
  const { stdout, stderr } = await box.cli(['check', ...flags, ...onNode(LEAKY, 'texts.json', 'noisy')])
  const text = [stdout, stderr, box.read('r.sarif'), box.read('r.xml'), (await box.cli(['check', 's.jsonl'])).stdout]
  expect(stdout).toMatch(/Starting with the key[^]*is not a legal tool name|is not a legal tool name[^]*Starting with/)
  expect(leaks(text.join('\n'), [...secrets, KEY.slice(0, 6)])).toEqual([])
})

test('a session saved as a test passes with the command that it prints, in a copy of the project', async ({ box }) => {
  box.write('project/package.json', {})
  box.write('project/texts.json', [])
  mkdirSync(box.path('project/qa'))
  const [texts, cwd] = [box.path('project/texts.json'), box.path('project')]
  const server = { ...nodeServer('leaky', LEAKY, 'texts.json', texts), cwd, env: { SHOP_KEY: KEY, MODE: 'a b' } }
  await record(box, 's.jsonl', server, async ({ call }) => {
    await call('key')
    await call('echo', { user: 'ann', password: 'hunter2' })
  })
  box.write('s.wirescope.json', { name: 'Signing in' })
  box.save({ ...server, env: { ...server.env, SHOP_KEY: '${secret:SHOP_KEY}' } })
  const { stdout, stderr } = await box.cli(['export', 's.jsonl', 'project/qa/login.jsonl', '--as-test'])
  expect(stderr).toMatch(/Set SHOP_KEY.*\nSet WIRESCOPE_SECRET_2/)
  expect(stdout).not.toContain(box.dir)
  expect(JSON.parse(box.read('project/qa/login.wirescope.json')).name).toBe('Signing in')

  const script = `wirescope() { "${process.execPath}" "${CLI}" "$@"; }; mv project elsewhere; cd elsewhere; ${stdout}`
  const env = { SHOP_KEY: 'the key of CI', WIRESCOPE_SECRET_2: 'the password of CI' }
  expect(await box.spawn('sh', ['-c', script], { env, input: '' }).done).toMatchObject({ code: 0 })
})
