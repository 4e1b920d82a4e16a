/** What the window writes on the user's behalf: the server of a new scenario, and a setup command. */
import { existsSync } from 'node:fs'
import { expect, vi } from 'vitest'
import { parse } from 'yaml'
import { readScenario } from '@main/scenario/file/read'
import { serverOfFile } from '@main/scenario/server-of-file'
import { changeTypedNotes } from '@main/workspace/typed-arguments'
import { Workspace } from '@main/workspace/workspace'
import { withoutAdvice } from '@shared/replay-advice'
import { test as withBox } from '../box'
import { stage } from '../replay/stage'

const test = withBox.extend({
  workspace: [
    async ({ box }, use) => {
      for (const name of ['WIRESCOPE_HOME', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, box.env[name])
      const workspace = new Workspace({ emit: () => {}, browse: async () => {} })
      await use(workspace)
      await workspace.close().finally(() => vi.unstubAllEnvs())
    },
    { auto: true },
  ],
})

const STDIO = { name: 'shop', transport: 'stdio', command: 'node', args: ['shop.js'] }
const REMOTE = { name: 'shop', transport: 'http', url: 'http://127.0.0.1:1/mcp' }

async function newScenario(box, project, server) {
  box.save(server)
  await project.open(box.dir)
  const { path } = await project.addSteps({ file: 'a', isNew: true, serverId: 'shop', from: { step: '{"call":"a"}' } })
  return { written: parse(box.read(path)).server, ...(await serverOfFile(await readScenario(path))) }
}

test.for(['command', 'url', 'config'])(
  'a new scenario keeps the pinned revision of a server with a %s',
  async (key, { box, workspace }) => {
    const source = { name: 'shop', path: box.write('.mcp.json', { mcpServers: { shop: STDIO } }) }
    const saved = { command: STDIO, url: REMOTE, config: { ...STDIO, source } }[key]
    const made = await newScenario(box, workspace.project, { ...saved, protocol: '2025-06-18' })
    expect(made.written).toHaveProperty(key)
    expect(made).toMatchObject({ server: { protocol: '2025-06-18' }, isAgreed: true })
  },
)

test.for([
  { ...STDIO, sandbox: {} },
  { ...STDIO, envFile: '.env' },
  { ...REMOTE, oauth: { clientId: 'qa' } },
])('a new scenario names a saved server that it cannot describe: %j', async (saved, { box, workspace }) => {
  expect(await newScenario(box, workspace.project, saved)).toMatchObject({ written: 'shop', server: saved })
})

test('a revision that does not exist is refused with its line', async ({ box }) => {
  const path = box.write('a.wirescope.yaml', 'server:\n  command: node\n  protocol: 2025\nsteps: [{ call: a }]\n')
  await expect(readScenario(path)).rejects.toThrow(/:3: "protocol" should be one of 2026-07-28/)
})

test('a typed setup command runs unasked, and an edit of a stranger’s does not', async ({ box, workspace }) => {
  const { path, server } = await stage(box, { a: () => 'A' }, (call) => call('a'))
  const replay = () => workspace.replays.run({ path, server, pace: 'at once' })
  const making = (file) => ({ command: process.execPath, args: ['-e', `fs.writeFileSync('${file}', '')`] })
  await changeTypedNotes(path, { setup: making('mine') })
  expect((await replay()).passed).toBe(true)
  expect(existsSync(box.path('mine'))).toBe(true)

  box.write('session.wirescope.json', { setup: making('theirs') })
  await changeTypedNotes(path, { setup: making('edited') })
  const refused = replay()
  await expect.poll(() => workspace.prompts.list, { timeout: 30_000 }).toMatchObject([{ kind: 'setup' }])
  workspace.prompts.answer(workspace.prompts.list[0].id, undefined)
  await expect(refused).rejects.toThrow('you did not agree to the setup command of session.wirescope.json')
  expect(existsSync(box.path('edited'))).toBe(false)
})

test('the window shows a verdict without the command and the rules that it spells out', async ({ box, workspace }) => {
  let drawn = 6
  let id = '0b1f6c1e-52c4-4f0e-9d57-3a8f0f6f2b11'
  const tools = { draw: () => ({ n: ++drawn }), cash: () => 'Paid', open: () => ({ id }) }
  const { path, server } = await stage(box, tools, async (call) => {
    await call('draw')
    await call('cash', { chip: 7 })
    await call('open')
    await call('cash', { id })
    id = '7c9e6679-7425-40de-944b-e07fc1f90ae7'
  })
  const { failures } = (await workspace.replays.run({ path, server, pace: 'at once' })).verdict
  expect(failures.join('\n')).toMatch(/--learn[^]*add the rule/)
  const shown = failures.map(withoutAdvice).join('\n')
  expect(shown).toMatch(/what should vary\.$[^]*might change another record\.$/m)
  expect(shown).not.toMatch(/--learn|add the rule/)
})
