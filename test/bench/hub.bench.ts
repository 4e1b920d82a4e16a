import { ToolIndex } from '../../main/search/tool-index'
import { expect, test } from '../e2e/app'
import { sdkClient } from '../sdk-client'
import { CLI, official } from '../support'
import { median, medians, ratio, timed } from './measure'

test('a search over 10,000 tools, beside one plain scan of their text', async ({ box }) => {
  const real = []
  for (const name of ['everything', 'filesystem', 'memory'])
    real.push(
      ...JSON.parse(
        (
          await box.cli([
            'list',
            '--json',
            '--',
            process.execPath,
            official(name),
            ...(name === 'filesystem' ? ['.'] : []),
          ])
        ).stdout,
      ).tools,
    )
  const tools = Array.from({ length: 10_000 }, (_, at) => ({
    ...real[at % real.length],
    name: `${real[at % real.length].name}_${at}`,
  }))
  const texts = tools.map(({ name, description, inputSchema }) =>
    `${name} ${description} ${Object.keys(inputSchema.properties ?? {})}`.toLowerCase(),
  )
  const index = new ToolIndex().update([['many', tools.map((tool) => JSON.stringify(tool))]])
  for (const query of ['read the last lines of a file', 'knowledge graph', 'dir']) {
    const words = query.split(' ')
    const scan = () => texts.filter((text) => words.every((word) => text.includes(word)))
    expect(index.search(query, 5)).toHaveLength(5)
    const [ours, plain] = await medians(
      101,
      () => timed(() => index.search(query, 5)),
      () => timed(scan),
    )
    ratio(`“${query}”`, ours, 'scan', plain, 1)
  }
})

test('a call through the gateway, beside a direct one, both by the official client', async ({ box }) => {
  const config = box.write('mcp.json', {
    mcpServers: { e: { command: process.execPath, args: [official('everything')] } },
  })
  const calling = (host, name) => async () => {
    const times = []
    for (let n = 0; n < 1000; n++) times.push(await timed(() => host.callTool({ name, arguments: { message: 'hi' } })))
    return median(times)
  }
  const [through, direct] = await medians(
    7,
    calling(await sdkClient(box, [CLI, 'gateway', '--config', config]), 'e__echo'),
    calling(await sdkClient(box, [official('everything')]), 'echo'),
  )
  ratio('round trip', through, 'direct', direct, 5)
})
