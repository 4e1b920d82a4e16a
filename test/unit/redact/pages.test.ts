import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { Redactor } from '@main/redact/redactor'

const SDK = readFileSync('node_modules/@modelcontextprotocol/ext-apps/dist/src/app-with-deps.js', 'utf8')

test('an app’s code stays whole, and a key that is written into it goes', async () => {
  const redactor = await Redactor.create({ secrets: [], tokens: true, paths: ['$..api_key'] })
  const pageWith = (key) =>
    `<!doctype html><script type="module">${SDK};fetch(u,{apiKey:"${key}",api_key:key})</script>`
  const frames = [
    { result: { tools: [{ inputSchema: { properties: { api_key: { type: 'string' } } } }] } },
    { result: { contents: [{ text: pageWith('live-key-8842') }] } },
  ].map((frame) => Buffer.from(JSON.stringify(frame)))
  for (const frame of frames) redactor.studyFrame(frame)
  expect(redactor.frame(frames[0])).toBeUndefined()
  expect(JSON.parse(redactor.frame(frames[1])).result.contents[0].text === pageWith('***1***')).toBe(true)
})
