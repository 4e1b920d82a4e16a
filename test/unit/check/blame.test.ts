/** What is not the server's fault, in sessions that really happened. */
import { createServer } from 'node:http'
import { bearerAuthChallengeResponse, OAuthError } from '@modelcontextprotocol/server'
import { expect, vi } from 'vitest'
import { checkSession } from '@main/check/check-session'
import { connectionTo } from '@main/config/connect'
import { InterceptedWire } from '@main/intercept/intercepted-wire'
import { Interceptor } from '@main/intercept/interceptor'
import { SessionWriter } from '@main/session/writer'
import { fixture, nodeServer, until } from '../../support'
import { test } from '../box'

test('the 401 of the official SDK is named as why the start failed, and its body is not blamed', async ({ box }) => {
  const server = createServer(async (_request, response) => {
    const refusal = bearerAuthChallengeResponse(new OAuthError('invalid_token', 'Missing Authorization header'))
    response.writeHead(refusal.status, Object.fromEntries(refusal.headers)).end(await refusal.text())
  })
  await box.cli(['list', '--record', 's.jsonl', '--url', `http://127.0.0.1:${await box.listen(server)}/mcp`])
  expect(box.read('s.jsonl')).toContain('"msg":{"error":"invalid_token"')
  expect((await checkSession(box.path('s.jsonl'), [])).report.findings).toMatchObject([{ rule: 'start-failed' }])
  expect((await box.cli(['show', 's.jsonl', '--count', '--filter', 'is:flagged'])).stdout).toBe('0\n')
})

test('a call that times out behind the user’s own delay is no finding', async ({ box }) => {
  const server = nodeServer('echo', fixture('echo-server.mjs'), box.write('tools.json', []))
  const delay = { action: 'delay', ms: 600_000, isOn: true, from: 'server', filter: 'method:tools/list' }
  const breakpoints = { list: [delay], signal: new AbortController().signal }
  const connection = connectionTo(server, new SessionWriter(box.path('s.jsonl'), server), {
    interpose: (wire) => new InterceptedWire(new Interceptor(breakpoints, { name: 'echo' }, wire), wire),
  })
  await connection.open()
  const clock = vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  const outcome = connection.request('tools/list', undefined, { timeoutMs: 1000 })
  await until(() => box.read('s.jsonl').includes('"delayed"'))
  await clock.advanceTimersByTimeAsync(2000)
  clock.useRealTimers()
  await outcome
  await connection.close()
  expect(box.read('s.jsonl')).toContain('"reason":"timeout"')
  expect((await checkSession(box.path('s.jsonl'), [])).report.findings).toEqual([])
  box.write('blind.jsonl', box.read('s.jsonl').replace(/^.*"delayed".*\n/m, ''))
  expect((await checkSession(box.path('blind.jsonl'), [])).report.findings).toMatchObject([
    { rule: 'unanswered-request' },
  ])
})
