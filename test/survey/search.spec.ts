import { readFileSync } from 'node:fs'
import { expect, test } from '../e2e/app'
import { sdkClient } from '../sdk-client'
import { CLI, nodeServer, official } from '../support'

const { phrases } = JSON.parse(readFileSync('test/survey/phrases.json', 'utf8'))

test('task phrases find their tool among those of four real servers', async ({ box }) => {
  box.save(
    nodeServer('everything', official('everything')),
    nodeServer('filesystem', official('filesystem'), '.'),
    nodeServer('memory', official('memory')),
    nodeServer('playwright', process.env.PLAYWRIGHT_MCP),
  )
  const host = await sdkClient(box, [CLI, 'gateway', '--search'])
  const search = async (query) => {
    const { content } = await host.callTool({ name: 'search_tools', arguments: { query, limit: 5 } })
    return Array.from(content[0].text.matchAll(/(?:^\[|\},)\{"name":"([^"]+)"/g), ([, name]) => name)
  }
  await expect.poll(() => search('browser')).toHaveLength(5)
  const misses = []
  for (const [phrase, wanted] of phrases)
    if (!(await search(phrase)).includes(wanted.replace(' ', '__'))) misses.push(`${phrase} (${wanted})`)
  console.log(
    `    ${phrases.length - misses.length} of ${phrases.length} in the top five. Missed: ${misses.join('; ')}`,
  )
  expect(phrases.length - misses.length).toBeGreaterThanOrEqual(27)
})
