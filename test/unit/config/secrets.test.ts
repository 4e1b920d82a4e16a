import { afterEach, expect, vi } from 'vitest'
import { sealServer } from '@main/config/seal'
import { changeSecrets, listSecrets, secretsOfServer, unsealText } from '@main/config/secrets'
import { addServers, saveServer } from '@main/config/servers'
import { resolveServer } from '@main/config/variables'
import { chooseFallback } from '@main/config/vault'
import { credentialsOf, Masker } from '@main/secrets/mask'
import { mapTexts } from '@shared/server'
import { fill } from '@shared/variables'
import { test } from '../box'

const command = (args, more = {}) => ({ name: 'db', transport: 'stdio', command: 'npx', args, ...more })
const masked = (server) =>
  mapTexts(sealServer(server).server, (text) => fill(text, (name) => (name.startsWith('secret:') ? '***' : undefined)))

test.for([
  [
    'server-postgres postgres://postgres:postgres@postgres/postgres',
    'server-postgres postgres://postgres:***@postgres/postgres',
  ],
  ['--user admin --password admin --db admin', '--user admin --password *** --db admin'],
  [
    '--password=pw --sort-key created_at --key id --auth true',
    '--password=*** --sort-key created_at --key id --auth true',
  ],
  ['--api-key k3y-0042 https://x.test/k3y-0042/mcp', '--api-key *** https://x.test/***/mcp'],
  [
    '--token=${input:token} --api-key <yours> a://u:${env:P:-x}@h',
    '--token=${input:token} --api-key <yours> a://u:${env:P:-x}@h',
  ],
  ['https://h/?a=1&token=abcdefgh&password=x', 'https://h/?a=1&token=***&password=***'],
])('only the secrets of %s are taken out, and they go back in', ([line, shown]) => {
  const server = command(line.split(' '))
  expect(masked(server).args.join(' ')).toBe(shown)
  const { server: sealed, secrets } = sealServer(server)
  expect(mapTexts(sealed, (text) => fill(text, (name) => secrets[name]))).toEqual(server)
  expect(sealServer(sealed)).toEqual({ server: sealed, secrets: {} })
})

test('a name decides, however short the value, unless the user says otherwise', () => {
  const env = { SORT_KEY: 'created_at', DB_PASSWORD: 'abc12', TENANT: 'acme' }
  expect(masked(command([], { env })).env).toEqual({ ...env, DB_PASSWORD: '***' })
  const secrecy = { DB_PASSWORD: false, TENANT: true, 'argument 1': true }
  expect(masked(command(['x', 'y'], { env, secrecy }))).toMatchObject({
    args: ['***', 'y'],
    env: { ...env, TENANT: '***' },
  })
})

test('a session shows the command too, and hides a plain password wherever it may be one', () => {
  const server = command(['server-postgres', 'postgres://me:postgres@db/postgres', '-u', 'me:postgres'])
  const masker = new Masker()
  masker.learn(credentialsOf(server))
  expect(masker.server(server).args).toEqual(['server-postgres', 'postgres://me:***@db/postgres', '-u', 'me:***'])
})

afterEach(() => vi.unstubAllEnvs())

async function useFolder(box, fallback) {
  for (const name of ['WIRESCOPE_HOME', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, box.env[name])
  await chooseFallback(fallback)
}

/** What a process that starts now would have, with nothing in its memory. */
async function atNextStart(server) {
  vi.resetModules()
  const fresh = await import('@main/config/secrets')
  return { values: await fresh.secretsOfServer(server), list: await fresh.listSecrets(server) }
}

test('a remembered answer is listed, changed and forgotten', async ({ box }) => {
  await useFolder(box, 'file')
  const server = await saveServer(command(['${input:token}']))
  const ask = vi.fn(async () => ({ values: { 'input:token': 'first' }, remember: true }))
  const sent = async () => (await resolveServer(server, ask)).server.args[0]
  expect(await listSecrets(server)).toEqual([{ variable: 'input:token', where: 'nowhere' }])
  await sent()
  expect(await listSecrets(server)).toEqual([{ variable: 'input:token', where: 'file' }])
  await changeSecrets(server, { 'input:token': 'second' })
  expect([await sent(), ask.mock.calls.length]).toEqual(['second', 1])
  await changeSecrets(server, { 'input:token': null })
  expect(box.read('data/secrets.json')).not.toContain('second')
  expect([await sent(), ask.mock.calls.length]).toEqual(['first', 2])
})

test('an edited key that is not stored is asked for at the next start, and never goes back to the old one', async ({
  box,
}) => {
  await useFolder(box, 'none')
  const env = { API_KEY: 'old-key', TENANT: 'acme' }
  const path = box.write('mcp.json', { mcpServers: { db: { command: 'npx', env } } })
  const original = command(undefined, { env, source: { path, name: 'db' } })
  const [{ server: imported }] = await addServers([{ server: original }])
  const edited = await saveServer(
    { ...imported, env: { ...env, API_KEY: 'new-key' }, secrecy: { TENANT: true } },
    imported.id,
  )
  expect(await unsealText(edited, edited.env.API_KEY)).toBe('new-key')
  expect(await listSecrets(edited)).toContainEqual({ variable: 'secret:API_KEY', where: 'memory' })
  expect(await atNextStart(edited)).toEqual({
    values: { 'secret:TENANT': 'acme' },
    list: [
      { variable: 'secret:API_KEY', where: 'nowhere' },
      { variable: 'secret:TENANT', where: 'config' },
    ],
  })
  const [{ server: again }] = await addServers([{ server: original, replace: true }])
  expect((await atNextStart(again)).values['secret:API_KEY']).toBe('old-key')
})

test('what the first release took for a secret, and did not store, is still read from the config', async ({ box }) => {
  await useFolder(box, 'none')
  const given = {
    command: 'npx',
    args: ['server-postgres', 'postgres://u:postgres@h/postgres'],
    env: { SORT_KEY: 'created_at' },
  }
  const source = { path: box.write('mcp.json', { mcpServers: { db: given } }), name: 'db' }
  const second = '${secret:argument 2}'
  const saved = command(['server-${secret:argument 1}', `${second}://u:${second}@h/${second}`], {
    env: { SORT_KEY: '${secret:SORT_KEY}' },
    source,
  })
  const secrets = await secretsOfServer(saved)
  expect(mapTexts(saved, (text) => fill(text, (name) => secrets[name]))).toMatchObject(given)
})

test('a known secret is masked also where it is escaped inside base64', () => {
  const secret = 'oePlP"\\ é&%/dqDNW'
  const masker = new Masker()
  masker.learn([secret])
  expect(masker.text(`got ${Buffer.from(JSON.stringify({ db: { passwd: secret } })).toString('base64')}`)).toBe(
    'got ***',
  )
})
