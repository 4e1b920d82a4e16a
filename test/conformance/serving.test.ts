/** The official server suite, on one server: directly, and then with each of ours in the middle. */
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { CLI, fixture, linesOf, Sandbox } from '../support'
import LOST from './lost.json'
import { REVISIONS, SUITE } from './suite.mjs'

const SERVER = fixture('suite-server.mjs')
/** The server has no tasks and no skills, so a check that it passes there is passed by refusing. */
const IS_EXTENSION = /^server-(?:tasks|sep-2640)-/

describe.for(REVISIONS)('%s', (revision) => {
  const [box, tapped] = [new Sandbox(), new Sandbox()]
  let url, direct

  /** The names of the checks that pass. */
  async function passedAt(address) {
    const folder = box.path(crypto.randomUUID())
    const flags = ['server', '--url', address, '--requirements', revision, '-o', folder]
    await box.spawn(process.env.ELECTRON_BINARY, [...SUITE, ...flags], { env: { ELECTRON_RUN_AS_NODE: '1' } }).done
    return readdirSync(folder)
      .filter((name) => !IS_EXTENSION.test(name))
      .flatMap((name) => {
        const checks = JSON.parse(readFileSync(join(folder, name, 'checks.json'), 'utf8'))
        const passed = checks.filter(({ status }) => status === 'SUCCESS')
        const seen = new Map()
        return passed.map(({ id }) => {
          const count = seen.set(id, (seen.get(id) ?? 0) + 1).get(id)
          return `${name.replace(/^server-|-20\d\d-\d\d-\d\dT.*$/g, '')}: ${id}${count > 1 ? ` (${count})` : ''}`
        })
      })
  }

  const ours = async (where, ...args) => (await where.serve([CLI, ...args, '--port', '0'])).url

  async function expectLost(way, address) {
    const passed = await passedAt(address)
    const lost = direct.filter((check) => !passed.includes(check))
    console.log(`${revision}, ${way}: ${direct.length - lost.length} of ${direct.length} checks`)
    expect(lost.sort()).toEqual(Object.keys(LOST[`${revision}, ${way}`] ?? {}).sort())
  }

  beforeAll(async () => {
    url = (await box.serve([SERVER, '--http'])).url
    direct = await passedAt(url)
    expect(direct.length).toBeGreaterThan(70)
  })
  afterAll(() => Promise.all([box.close(), tapped.close()]))

  test('the HTTP tap', async () => expectLost('tap', await ours(tapped, 'tap', '--url', url)))

  test('the bridge to stdio', async () =>
    expectLost('bridge', (await box.serve([CLI, 'tap', '--port', '0', '--', process.execPath, SERVER])).url))

  test('the gateway', async () => {
    const gateway = { clients: { suite: { token: 'sesame' } } }
    const config = box.write('gateway.json', { mcpServers: { suite: { url } }, gateway })
    const inner = await ours(box, 'gateway', '--config', config, '--keep-names', 'suite')
    // The suite cannot send a token, so a tap, which loses nothing, adds it.
    await expectLost('gateway', await ours(box, 'tap', '--url', inner, '--header', 'Authorization: Bearer sesame'))
  })

  test('a mock of the tapped run', async () => {
    const [first, ...others] = tapped.sessions().map(linesOf)
    const whole = box.write('run.jsonl', `${[...first, ...others.flatMap((lines) => lines.slice(1))].join('\n')}\n`)
    await expectLost('mock', await ours(box, 'mock', whole))
  })
})
