import { expect, vi } from 'vitest'
import { connectionTo } from '@main/config/connect'
import { SessionWriter } from '@main/session/writer'
import { oauthWorld } from '../../oauth-world'
import { sdkClient } from '../../sdk-client'
import { CLI } from '../../support'
import { test } from '../box'

const WAIT = '{"name":"wait","arguments":{"ms":1}}'

test('one sign-in serves two connections and a gateway through refreshes, a new sign-in and a sign-out', async ({
  box,
}) => {
  const world = await oauthWorld(box)
  const server = { name: 'team', transport: 'http', url: world.url, tls: { caFile: world.caFile } }
  box.save(server)
  box.write('data/secrets.json', { wirescope: 1, fallback: 'file' })
  for (const name of ['WIRESCOPE_HOME', 'DBUS_SESSION_BUS_ADDRESS']) vi.stubEnv(name, box.env[name])
  let visits = 0
  const browse = async (address) => {
    visits++
    await world.browse(address)
  }
  const open = async (name) => {
    const connection = connectionTo(server, new SessionWriter(box.path(name), server), { browse })
    box.cleanups.push(() => connection.close())
    await connection.open()
    return connection
  }
  const [first, second] = [await open('first.jsonl'), await open('second.jsonl')]
  const host = await sdkClient(box, [CLI, 'gateway'])
  const throughGateway = async () => (await host.callTool({ name: 'team__wait', arguments: { ms: 1 } })).content[0].text
  const everywhere = () =>
    Promise.all([
      throughGateway(),
      ...[first, first, second].map(
        async (one) => JSON.parse((await one.request('tools/call', WAIT)).json).content[0].text,
      ),
    ])
  const FINE = Array(4).fill('waited 1')
  expect(await everywhere()).toEqual(FINE)

  // The refresh tokens rotate, and this authorization server ends the sign-in when one is used twice.
  for (let round = 0; round < 2; round++) {
    world.expireTokens()
    world.tokenRequests.length = 0
    expect(await everywhere()).toEqual(FINE)
    expect(world.tokenRequests).toHaveLength(1)
  }

  // The second holds a token that the first has replaced, and the replacement has expired too.
  world.expireTokens()
  await first.request('tools/call', WAIT)
  world.expireTokens()
  expect((await second.request('tools/call', WAIT)).status).toBe('result')
  expect(visits).toBe(1)

  // The wait ends when the new token is in use, or a call made at that moment would carry the old one.
  const waits = []
  first.authorizer.onChange = ({ waitingAt, token }) => waits.push({ isWaiting: Boolean(waitingAt), token })
  await first.authorizer.signIn(browse, first.ended, true)
  expect(waits.findLast(({ isWaiting }) => isWaiting).token).toBe(first.authorizer.state.token)
  expect(visits).toBe(2)
  expect(await everywhere()).toEqual(FINE)

  await second.authorizer.signOut()
  expect(await throughGateway()).toMatch(/wants a sign-in.*HTTP 401/s)
})
