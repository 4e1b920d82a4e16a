import { createServer } from 'node:http'
import { gzipSync } from 'node:zlib'
import { expect } from 'vitest'
import { sdkClient } from '../../sdk-client'
import { CLI } from '../../support'
import { onNode, test } from '../box'

const ASSISTANT = [CLI, 'example', 'dev-assistant']
const call = (box, tool, args, env) =>
  box.cli(['call', tool, '--args', JSON.stringify(args), ...onNode(...ASSISTANT)], { env })

test('a file is read up to 5 MB', async ({ box }) => {
  box.write('..dots.txt', '北京')
  box.write('large.txt', 'x'.repeat(5_000_001))
  expect((await call(box, 'read_file_safe', { path: '..dots.txt' })).stdout).toContain('北京')
  expect(await call(box, 'read_file_safe', { path: 'large.txt' })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('limit of 5 MB'),
  })
})

test.for([false, true])(
  'the commit message comes from the host’s model (2026-07-28: %s)',
  async (isModern, { box }) => {
    const sample = async ({ params }) => ({
      role: 'assistant',
      model: 'm',
      content: { type: 'text', text: ` Add ${params.messages[0].content.text}\n` },
    })
    const host = await sdkClient(box, ASSISTANT, {
      isModern,
      capabilities: { sampling: {} },
      prepare: (client) => client.setRequestHandler('sampling/createMessage', sample),
    })
    expect(
      (await host.callTool({ name: 'generate_commit_message', arguments: { diff: '+tax' } })).content[0].text,
    ).toBe('Add +tax')
  },
)

test('Stack Exchange is asked, and its refusals are passed on', async ({ box }) => {
  const port = await box.listen(
    createServer(({ url }, response) => {
      const { pathname, searchParams } = new URL(url, 'http://api')
      const isGood = pathname === '/2.3/search/advanced' && searchParams.get('q') === 'a & b'
      const items = [
        { title: 'Is &quot;a&quot; &amp; b?', link: 'https://stackoverflow.com/q/1', score: 3, is_answered: true },
      ]
      response.writeHead(isGood ? 200 : 400, { 'Content-Encoding': 'gzip' })
      response.end(gzipSync(JSON.stringify(isGood ? { items } : { error_id: 502, error_message: 'too many requests' })))
    }),
  )
  const search = (query) =>
    call(box, 'search_stackoverflow', { query }, { STACKEXCHANGE_API: `http://127.0.0.1:${port}` })
  expect(JSON.parse((await search('a & b')).stdout).structuredContent.questions).toEqual([
    { title: 'Is "a" & b?', link: 'https://stackoverflow.com/q/1', score: 3, isAnswered: true },
  ])
  expect(await search('other')).toMatchObject({ code: 1, stdout: expect.stringContaining('too many requests') })
})

test('over HTTP it wants its token, and takes 30 calls of a tool in a minute', async ({ box }) => {
  box.write('a.txt', 'a')
  const { url } = await box.serve([...ASSISTANT, '--port', '0'], { env: { EXAMPLE_TOKEN: 'sesame' } })
  expect((await box.cli(['list', '--url', url, '--header', 'Authorization: Bearer wrong'])).stderr).toContain(
    'HTTP 401',
  )
  const host = await sdkClient(box, url, { headers: { Authorization: 'Bearer sesame' } })
  const results = await Promise.all(
    Array.from({ length: 32 }, () => host.callTool({ name: 'read_file_safe', arguments: { path: 'a.txt' } })),
  )
  expect(results.filter(({ isError }) => !isError)).toHaveLength(30)
})
