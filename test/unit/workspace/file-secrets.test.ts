/** The window's ways into a project, the data folder and the clipboard hold no secret, and still work. */
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, vi } from 'vitest'
import { changeMemory, forgetMemory, secretsOwner } from '@main/config/memory'
import { listServers } from '@main/config/servers'
import { forgetSecrets, readSecrets } from '@main/config/vault'
import { changeRemembered, readRemembered } from '@main/workspace/remembered'
import { Workspace } from '@main/workspace/workspace'
import { test as withBox } from '../box'
import { Stage } from '../replay/stage'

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

const ARGS = { user: 'dana', password: 'Tr0ub4dor-horse', db: 'postgres://app:s3cr3t-pw@db/shop', secret: 48_213_377 }
const SECRETS = /Tr0ub|s3cr3t|48213377/

async function saveServer(box, tools) {
  const stage = new Stage(box, tools)
  const inputSchema = { type: 'object', properties: { secret: { type: 'integer' } } }
  stage.list = () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema })) })
  await stage.listen()
  box.save(stage.server)
  return { stage, serverId: (await listServers())[0].id }
}

test('an added step and an expected value hold no secret, and the scenario passes and fails as it should', async ({
  box,
  workspace: { project, scenarios },
}) => {
  const answer = { said: 'Costs ${5} {a}, token=tk_9f86d081884c7d65 (new)', card: { secret: 91_827_364, last4: 4242 } }
  const { stage, serverId } = await saveServer(box, { login: () => answer })
  await project.open(box.dir)
  const step = JSON.stringify({ call: 'login', args: ARGS })
  const { path, remark } = await project.addSteps({ file: 'login', isNew: true, serverId, from: { step } })
  expect(remark).toContain('set PASSWORD, DB_SECRET and SECRET in the environment')
  const run = () => scenarios.run({ path, serverId, breakpoints: [] })
  const { run: session } = await run()
  expect(stage.calls).toEqual([`login(${JSON.stringify(ARGS)})`])

  const expectations = [
    { path: '$.json', equals: answer },
    { path: '$.json.said', equals: answer.said },
    { path: '$.json.said', includes: 'token=tk_9f86d081884c7d65' },
    { path: '$.json.card.secret', equals: answer.card.secret },
  ]
  for (const entry of expectations) {
    const json = JSON.stringify(entry).replaceAll('${', () => '$${')
    await project.edit(path, readFileSync(path, 'utf8'), { kind: 'expect', step: 1, json, session })
  }
  expect(readFileSync(path, 'utf8')).not.toMatch(/Tr0ub|s3cr3t|48213377|tk_9f|91827364/)
  Object.assign(answer, { said: answer.said.replace('9f86', '0000'), card: { secret: 11_112_222, last4: 4242 } })
  expect((await run()).verdict).toMatchObject({ failures: [], unexamined: [] })
  for (const change of [{ said: answer.said.replace('new', 'old') }, { card: { ...answer.card, extra: 1 } }]) {
    stage.tools.login = () => ({ ...answer, ...change })
    expect((await run()).counts.failed).toBe(1)
  }

  await project.saveCall(serverId, step)
  expect(box.read('wirescope-calls/stage.yaml')).not.toMatch(SECRETS)
  expect(JSON.parse((await project.calls(serverId))[0]).args).toMatchObject({ password: ARGS.password, db: ARGS.db })
})

test('a copied command takes its secrets from the shell', async ({ box, workspace: { calls }, skip }) => {
  if (process.platform === 'win32') skip()
  const { serverId } = await saveServer(box, {})
  const args = { ...ARGS, note: "it's ${env:HOME}" }
  const command = await calls.copy(
    serverId,
    'wirescope',
    'tools/call',
    JSON.stringify({ name: 'login', arguments: args }),
  )
  expect(command).not.toMatch(SECRETS)
  const env = { PASSWORD: ARGS.password, DB_SECRET: 's3cr3t-pw', SECRET: String(ARGS.secret) }
  const sent = execFileSync('/bin/sh', ['-c', `wirescope() { printf %s "$4"; }; ${command}`], { env, encoding: 'utf8' })
  expect(JSON.parse(sent)).toEqual(args)
})

test('remembered arguments come back as typed, with their secrets in the store and not in their file', async ({
  box,
}) => {
  const at = ['shop', 'Tools login']
  const text = JSON.stringify(ARGS, null, 1)
  const unfinished = '{"password": "Tr0ub4'
  await changeMemory(...at, { save: 'older', text: '{"password":"from-before"}' })
  for (const change of [
    { draft: unfinished },
    { sent: text },
    { sent: text },
    { save: 'usual', text },
    { draft: text },
  ]) {
    expect((await changeRemembered(...at, change)).draft).toBe(change.draft ?? unfinished)
    const files = readdirSync(join(box.home, 'calls'), { recursive: true }).filter((name) => name.endsWith('.json'))
    expect(files.map((name) => readFileSync(join(box.home, 'calls', name), 'utf8')).join()).not.toMatch(SECRETS)
  }
  const saved = [{ text: '{"password":"from-before"}' }, { text }]
  expect(await readRemembered(...at)).toMatchObject({ draft: text, earlier: [{ text }], saved })
  expect(Object.keys(await readSecrets(secretsOwner(...at)))).toHaveLength(3)

  // So it is after a restart on a machine that has nowhere to store them.
  await forgetSecrets(secretsOwner(...at))
  const blank = { user: 'dana', password: '', db: 'postgres://app:@db/shop', secret: 0 }
  expect(JSON.parse((await readRemembered(...at)).draft)).toEqual(blank)
  await changeRemembered(...at, { sent: text })
  await forgetMemory('shop')
  expect(await readSecrets(secretsOwner(...at))).toEqual({})
})
