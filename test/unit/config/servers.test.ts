import { spawnSync } from 'node:child_process'
import { expect } from 'vitest'
import { CLI, official, until } from '../../support'
import { test } from '../box'

const withKey = {
  mcpServers: {
    weather: { command: process.execPath, args: [official('everything')], env: { API_KEY: 'open-sesame' } },
  },
}
const keyIn = ({ stdout }) => JSON.parse(JSON.parse(stdout).content[0].text).API_KEY
const getEnv = ['call', 'get-env', '--server', 'weather']

test('imports that run at once lose none of each other’s servers', async ({ box }) => {
  const names = Array.from({ length: 8 }, (_, at) => `s${at}`)
  await Promise.all(
    names.map((name) =>
      box.cli(['import', '-'], { input: JSON.stringify({ mcpServers: { [name]: { command: name } } }) }),
    ),
  )
  expect(
    JSON.parse(box.read('data/servers.json'))
      .servers.map(({ name }) => name)
      .sort(),
  ).toEqual(names)
})

test('with no keychain a secret is stored only by choice, and otherwise read from its config', async ({ box }) => {
  const config = box.write('mcp.json', withKey)
  expect((await box.cli(['import', config])).stderr).toContain('no keychain')
  expect(box.read('data/servers.json') + box.read('data/secrets.json')).not.toContain('sesame')
  expect(keyIn(await box.cli(getEnv))).toBe('open-sesame')

  await box.cli(['import', config, '--secrets', 'file'])
  box.write('mcp.json', '{}')
  expect(keyIn(await box.cli(getEnv))).toBe('open-sesame')
})

const hasKeyring = spawnSync('gnome-keyring-daemon', ['--version']).status === 0

test.runIf(hasKeyring)('with gnome-keyring a secret is in no file, and still reaches its server', async ({ box }) => {
  const bus = box.spawn('dbus-daemon', ['--session', '--nofork', '--print-address'])
  const env = { DBUS_SESSION_BUS_ADDRESS: (await until(bus.stdout)).trim(), XDG_RUNTIME_DIR: box.dir }
  box.spawn('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], { env, input: 'login' })
  const names = ['--session', '--print-reply', '--dest=org.freedesktop.DBus', '/', 'org.freedesktop.DBus.ListNames']
  await until(async () =>
    (await box.spawn('dbus-send', names, { env }).done).stdout.includes('org.freedesktop.secrets'),
  )

  const imported = await box.cli(['import', '-'], { env, input: JSON.stringify(withKey) })
  expect(imported.stderr).toBe('Saved 1 server.\n')
  expect(box.read('data/secrets.json')).toContain('"sealed"')
  expect((await box.spawn('grep', ['-rl', 'sesame', box.dir]).done).stdout).toBe('')
  expect(keyIn(await box.cli(getEnv, { env }))).toBe('open-sesame')
  expect(await box.cli(getEnv)).toMatchObject({ code: 2, stderr: expect.stringContaining('${secret:API_KEY}') })
})

test('a server list that is damaged or newer is left as it is', async ({ box }) => {
  for (const [content, message] of [
    ['{"servers": [', 'cannot be read, and was left as it is'],
    ['{"wirescope": 2}', 'made by a newer Wirescope'],
  ]) {
    box.write('data/servers.json', content)
    expect((await box.cli(['import', '-'], { input: `node ${CLI}` })).stderr).toContain(message)
    expect(box.read('data/servers.json')).toBe(content)
  }
})
