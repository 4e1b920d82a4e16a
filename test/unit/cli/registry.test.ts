import { createServer } from 'node:http'
import { expect } from 'vitest'
import { registryStandIn } from '../../registry-stand-in'
import { freePort } from '../../support'
import { test } from '../box'

test('a search reads as many pages as it needs, and a server is added as a preview shows it', async ({ box }) => {
  const { url, asked } = await registryStandIn(box)
  const found = await box.cli(['registry', 'weather', '--registry', `${url}/v0.1/`, '--limit', '100'])
  expect(found.stdout.trim().split('\n')).toHaveLength(60)
  expect(found.stdout).toContain('com.example/weather-1  1.0.2  (deprecated)')
  expect(found.stdout).not.toContain('\u001b')
  expect(asked).toHaveLength(2)
  const added = await box.cli(['import', '--from-registry', 'com.example/files-2@1.0.2', '--registry', url])
  expect(added.stdout).toContain('npx -y @example/server-2@1.0.2')
  expect(JSON.parse(box.read('data/servers.json')).servers[0].env).toEqual({ API_KEY: '${input:API_KEY}' })
})

test('each failure of a registry is told by its cause', async ({ box }) => {
  const { url } = await registryStandIn(box)
  for (const [args, cause] of [
    [['registry', '--registry', `${url}/broken`], 'HTTP 500. The database is away.'],
    [['registry', '--registry', `${url}/page`], 'did not answer with JSON'],
    [['registry', '--registry', `${url}/private`], 'set WIRESCOPE_REGISTRY_TOKEN'],
    [['registry', '--registry', 'example.com'], 'is not a registry’s address'],
    [['registry', '--registry', `http://127.0.0.1:${await freePort()}`], '127.0.0.1'],
    [['import', '--from-registry', 'com.example/none', '--registry', url], 'HTTP 404. Server not found.'],
  ])
    expect(await box.cli(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) })
  const env = { WIRESCOPE_REGISTRY_TOKEN: 'team' }
  expect((await box.cli(['registry', '--registry', `${url}/private`], { env })).code).toBe(0)
})

test('a search that is given up does not say that nothing matches', async ({ box }) => {
  let page = 0
  const endless = createServer((_request, response) =>
    response.end(JSON.stringify({ servers: [], metadata: { nextCursor: String(++page) } })),
  )
  const { code, stderr } = await box.cli(['registry', '--registry', `http://127.0.0.1:${await box.listen(endless)}`])
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^The search was stopped at the limit of 200 pages/)])
})
