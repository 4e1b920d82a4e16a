import { expect } from 'vitest'
import { MACHINE, oauthWorld, SIGNER } from '../../oauth-world'
import { until } from '../../support'
import { test } from '../box'

const listing = ({ url, caFile }, ...flags) => ['list', '--url', url, '--ca', caFile, '--record', 's.jsonl', ...flags]
const ROBOT = ['--client-id', MACHINE.client_id, '--client-secret', MACHINE.client_secret]

test('a client proves itself with its key, and the steps show the claims and not the assertion', async ({ box }) => {
  const world = await oauthWorld(box)
  const withKey = (name, pem) =>
    box.cli(listing(world, '--client-credentials', '--client-id', 'signer', '--private-key', box.write(name, pem)))
  // As OpenSSL writes it, and as Notepad then saves it.
  const pem = `\ufeff${SIGNER.privateKey.export({ type: 'sec1', format: 'pem' }).replaceAll('\n', '\r\n')}`
  expect(await withKey('key.pem', pem)).toMatchObject({ code: 0 })
  expect(box.read('s.jsonl')).toMatch(/client_assertion=\*\*\*.*client_assertion claims: .*signer/)
  expect(box.read('s.jsonl')).not.toContain('eyJ')
  const { code, stderr } = await withKey('public.pem', SIGNER.publicKey.export({ type: 'spki', format: 'pem' }))
  expect([code, stderr]).toEqual([2, expect.stringContaining('public.pem holds no private key')])
})

test('the authorization server picks the key by the id that the client gives', async ({ box }) => {
  const world = await oauthWorld(box)
  const key = box.write('key.pem', SIGNER.privateKey.export({ type: 'pkcs8', format: 'pem' }))
  const signing = (...flags) =>
    box.cli(listing(world, '--client-credentials', '--client-id', 'named-signer', '--private-key', key, ...flags))
  expect(await signing('--key-id', 'autumn')).toMatchObject({ code: 0 })
  expect(await signing('--key-id', 'spring')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('client authentication failed'),
  })
  expect(await signing('--signing-algorithm', 'RS256')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('key.pem cannot sign with RS256'),
  })
})

test('with DPoP, the authorization server binds the token to our key', async ({ box }) => {
  const world = await oauthWorld(box)
  await box.cli(listing(world, '--client-credentials', ...ROBOT, '--dpop'))
  expect(box.read('s.jsonl')).toMatch(/DPoP claims: .*token_type\\":\\"DPoP.*\["Authorization","DPoP \*\*\*"\]/s)
})

test('a user signs in at the company, and that is exchanged for the server’s token', async ({ box }) => {
  const world = await oauthWorld(box)
  const { stderr, done } = box.start(
    listing(world, ...ROBOT, '--idp', world.issuer, '--idp-client-id', 'staff', '--sign-in', '--no-browser'),
  )
  await world.browse(await until(() => /Sign in at: (\S+)/.exec(stderr())?.[1]))
  expect(await done).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(
      /Sign in at the identity provider.*Exchange the ID token for a grant.*Exchange the assertion for a token/s,
    ),
  })
  expect(box.read('s.jsonl')).not.toMatch(/eyJ|grant-of-tester/)
})

test('a workload’s token is read from its file, and is not sent again once it is refused', async ({ box }) => {
  const world = await oauthWorld(box)
  const withToken = (token) =>
    box.cli(listing(world, ...ROBOT, '--workload-token-file', box.write('token', `${token}\n`)))
  expect(await withToken('another-workload')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('invalid_grant'),
  })
  expect(world.tokenRequests).toHaveLength(1)
  expect(await withToken(`grant-of-tester-for-${world.issuer}`)).toMatchObject({ code: 0 })
})
