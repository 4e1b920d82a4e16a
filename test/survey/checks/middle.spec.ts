/** What reaches a real host's model: directly, and with a tap or the gateway in the middle. */
import { existsSync } from 'node:fs'
import { expect, test } from '../../e2e/app'
import { CLI, fixture, official } from '../../support'
import { runHost } from './run-host.mjs'
import { APIS, scriptedModel } from './scripted-model.mjs'

const PROGRAMS = JSON.parse(process.env.REAL_HOSTS ?? '{}')
const text = (words) => ({ type: 'text', text: words })

/** With some words of each one's instructions, and the calls that the model makes. */
const SERVERS = {
  'server-everything': {
    args: () => [official('everything')],
    instructions: 'Everything Server',
    calls: [
      [/echo$/, { message: '北京' }],
      [/get.structured.content$/, { location: 'Chicago' }],
      [/get.tiny.image$/, {}],
      [/get.resource.links$/, { count: 2 }],
    ],
  },
  'server-filesystem': {
    args: (box) => [official('filesystem'), box.home],
    calls: [
      [/read_text_file$/, { path: '/etc/hostname' }],
      [/list_allowed_directories$/, {}],
    ],
  },
  'a server of every revision': {
    args: () => [fixture('playing-server.mjs')],
    instructions: 'Play what you are told',
    calls: [
      [/play$/, { result: { content: [text('Failed.')], isError: true } }],
      [/tree$/, { result: { content: [], structuredContent: [1, [2]] } }],
    ],
  },
}

test.describe.configure({ timeout: 600_000 })

for (const host of Object.keys(PROGRAMS))
  for (const [name, { args, instructions, calls }] of Object.entries(SERVERS))
    test(`${host} and ${name}`, async ({ box }) => {
      const own = { command: process.execPath, args: args(box) }
      const config = box.write('data/gateway.json', {
        mcpServers: { one: own },
        gateway: { clients: { host: { token: 'sesame' } } },
      })
      const ours = (...words) => ({
        command: process.execPath,
        args: [CLI, ...words],
        env: { WIRESCOPE_HOME: box.home },
      })
      const { url } = await box.serve([CLI, 'gateway', '--config', config, '--port', '0'])
      const bridge = await box.serve([CLI, 'tap', '--port', '0', '--', own.command, ...own.args])
      const ways = {
        direct: own,
        'tapped on HTTP': { type: 'http', url: bridge.url },
        tapped: ours('tap', '--', own.command, ...own.args),
        'gateway on stdio': ours('gateway', '--config', config),
        'gateway on HTTP': { type: 'http', url, headers: { Authorization: 'Bearer sesame' } },
      }
      const known = new Set()
      const [seen, spoken] = [{}, {}]
      for (const [way, server] of Object.entries(ways)) {
        const options = { program: PROGRAMS[host], home: box.path(way.replaceAll(' ', '-')), name: 'srv', server }
        const { requests, tools } = await runHost(host, options, scriptedModel(host, calls))
        const greeted = existsSync(box.path('data/sessions'))
          ? box.sessions().filter((path) => !known.has(path) && known.add(path))
          : []
        const hostSide = greeted
          .map(box.read)
          .filter((lines) => !way.startsWith('gateway') || lines.includes('{"name":"gateway"'))
        spoken[way] = /"tools\/call".*2026-07-28/.test(hostSide.join())
          ? '2026-07-28'
          : /"initialize".*?(20\d\d-\d\d-\d\d)/.exec(hostSide.join())?.[1]
        const last = requests.findLast((request) => request.tools?.length)
        const whole = JSON.stringify({
          tools: tools.toSorted((a, b) => (a.name < b.name ? -1 : 1)),
          hasInstructions: instructions && JSON.stringify(last).includes(instructions),
          results: APIS[host].results(last),
        })
        seen[way] = JSON.parse(
          whole
            .replaceAll('one__', '')
            .replaceAll(options.home, 'HOME')
            .replace(/Wall time: [\d.]+|source: [^\]]+/g, ''),
        )
      }
      const { tools, hasInstructions, results } = seen.direct
      const hasRoots = JSON.stringify(results).includes('HOME/project')
      console.log(
        `    ${host}, ${name}: ${tools.length} tools, ${results.length} results, instructions ${hasInstructions}, roots ${hasRoots}`,
      )
      expect(results).toHaveLength(calls.length)
      const revisions = Object.entries(spoken).map((pair) => pair.join(' '))
      console.log(`      ${revisions.join(', ')}`)
      // A host may speak another revision over HTTP, to which the server itself answers otherwise.
      const isOther = name === 'a server of every revision' && spoken['tapped on HTTP'] !== spoken.tapped
      for (const way of Object.keys(ways))
        expect.soft(seen[way], way).toEqual(isOther && way.endsWith('HTTP') ? seen['tapped on HTTP'] : seen.direct)
    })
