/**
 * What was written for a release, or stored by it, keeps working. `fixtures/RELEASE/user` is a user's folder as that
 * release left it, and `commands.json` has its flags and what it printed there.
 */
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, vi } from 'vitest'
import { readMemory } from '@main/config/memory'
import { listServers } from '@main/config/servers'
import { readSettings } from '@main/config/settings'
import { applyTap, planTap } from '@main/tap/config'
import { Workspace } from '@main/workspace/workspace'
import { CLI, fixture } from '../support'
import { test as withBox } from './box'

const RELEASES = ['ae78b9b', 'ea39f41']
const commandsOf = (release) => readFileSync(fixture(`${release}/commands.json`), 'utf8')

function unpack(box, release) {
  const folder = fixture(`${release}/user`)
  // A backup is named for the path of its config.
  const digest = createHash('sha256')
    .update(`${box.path('mcp.json')} shop`)
    .digest('hex')
    .slice(0, 8)
  box.write('shop-server.mjs', readFileSync(fixture('shop-server.mjs')))
  for (const name of readdirSync(folder, { recursive: true }).filter((entry) => statSync(join(folder, entry)).isFile()))
    box.write(
      name.replace('DIGEST', digest),
      readFileSync(join(folder, name), 'utf8').replaceAll('/home/user', box.dir),
    )
}

const test = withBox.extend({
  user: async ({ box }, use) => {
    unpack(box, 'ae78b9b')
    for (const name of ['WIRESCOPE_HOME', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, box.env[name])
    await use(box)
    vi.unstubAllEnvs()
  },
})

test('every command still takes every flag', async ({ box }) => {
  const released = RELEASES.flatMap((release) => Object.entries(JSON.parse(commandsOf(release)).flags))
  for (const command of new Set(released.map(([name]) => name))) {
    const { stdout } = await box.cli([command, '--help'])
    const offered = Array.from(
      stdout.matchAll(/^ {2}(--[a-z-]+)( [<[])?/gm),
      ([, flag, value]) => flag + (value ? '=' : ''),
    )
    const flags = released.flatMap(([name, words]) => (name === command ? words.split(' ') : []))
    expect(offered, command).toEqual(expect.arrayContaining(flags))
  }
})

test.for(RELEASES)('commands exit and print as in %s, and JSON has only gained members', async (release, { box }) => {
  unpack(box, release)
  const kinds = { 'any string': expect.any(String), 'any number': expect.any(Number) }
  const { runs } = JSON.parse(commandsOf(release).replaceAll('/home/user', box.dir), (_key, value) =>
    typeof value === 'string' ? (kinds[value] ?? value) : value,
  )
  // The first release passed a new id on trust. The changelog's step for such a session is to run Learn.
  const firstReplay = release === 'ae78b9b' ? runs.find(({ args }) => args[0] === 'replay').args : undefined
  for (const { args, ...expected } of runs) {
    if (args === firstReplay) await box.cli(args.with(args.indexOf('--json'), '--learn'))
    const { code, stdout } = await box.cli(args)
    const json =
      expected.json && (args[0] === 'audit' ? stdout.trim().split('\n') : [stdout]).map((text) => JSON.parse(text))
    expect.soft({ code, stdout, json }, args.join(' ')).toMatchObject(expected)
  }
})

test('servers get their secrets and sign-ins', async ({ user }) => {
  user.write(
    'shop-server.mjs',
    'import { writeFileSync } from "node:fs"; writeFileSync("key", process.env.SHOP_API_KEY)',
  )
  await user.cli(['list', '--server', 'shop'])
  expect(user.read('key')).toBe('made-up-key-4711')

  // A sign-in is kept under the server's address, so the test's own server stands in as the proxy to it.
  const sent = []
  const port = await user.listen(
    createServer(({ headers }, response) => {
      sent.push(headers.authorization)
      response.writeHead(500).end()
    }),
  )
  await user.cli(['list', '--server', 'remote', '--proxy', `http://127.0.0.1:${port}`])
  expect(sent[0]).toBe('Bearer made-up-access-token')
})

test('settings, calls, sessions, the launcher and the backup of a tapped config all open', async ({ user }) => {
  const workspace = new Workspace({ emit: () => {}, browse: async () => {} })
  user.cleanups.push(() => workspace.close())
  await workspace.start()
  const [shop] = await listServers()
  const { wirescope: _, ...settings } = JSON.parse(user.read('data/settings.json'))
  expect(await readSettings()).toMatchObject(settings)
  expect(await readMemory(shop.id, 'tools/call create_order')).toMatchObject({
    draft: '{"item":"cof',
    earlier: [{ text: '{"item":"tea"}' }],
    saved: [{ name: 'Tea', text: '{"item":"tea"}' }],
  })

  const read = await Promise.all(user.sessions().map((path) => workspace.sessions.steps(path)))
  expect(read.map(({ steps, problems }) => [steps.length, ...problems])).toEqual([[1], [1], [2], [2], [5]])
  const { stdout } = await user.cli(['audit', '--json', '--filter', 'rice'])
  expect(JSON.parse(stdout)).toMatchObject({ server: 'shop', tool: 'create_order', hops: { length: 2 } })

  expect(user.read('data/bin/wirescope')).toContain(CLI)
  const [backup] = readdirSync(user.path('data/backups'))
  await applyTap(shop, (await planTap(shop)).before)
  expect(user.read('mcp.json')).toBe(user.read(`data/backups/${backup}`))
})
