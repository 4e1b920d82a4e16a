import { expect, test } from '../e2e/app'
import { UNRULY } from '../support'
import { inspector, mcpjam, wirescope } from './inspectors'
import { floor, median, medians, ratio, timed, timesFaster } from './measure'

const ROUNDS = 3

/** `work` gives one time for each bound. The bounds are against the official Inspector. */
async function compare(app, args, work, bounds) {
  const samples = new Map([wirescope, inspector, mcpjam].map((start) => [start, []]))
  for (let round = 0; round < ROUNDS; round++)
    for (const [start, times] of samples) times.push([await start(app, args, work)].flat())
  for (const [at, [label, least]] of Object.entries(bounds).entries()) {
    const middle = (start) => median(samples.get(start).map((times) => times[at]))
    timesFaster(label, middle(wirescope), 'Inspector', middle(inspector), least)
    timesFaster(label, middle(wirescope), 'MCPJam', middle(mcpjam))
  }
}

test('1,000 notifications', ({ app }) =>
  compare(app, [UNRULY], (it) => it.run('flood', { count: 1000 }, 'flood done 1000'), {
    'until the result shows': 40,
  }))

// 9 MiB of lines is 9.6 MB on the wire. The Inspector closes the connection at 10 MiB.
test('a result of 10 MB', ({ app }) =>
  compare(app, [UNRULY], (it) => it.run('blob', { megabytes: 9 }, '0123456789abcde'), { 'until it shows': 6 }))

test('2,000 tools', ({ app }) =>
  compare(app, [UNRULY, '--tools', '2000'], async (it) => [await it.connect(), await it.type('filler_19')], {
    'from Connect to the list': 2.4,
    'nine keys in the filter': 11,
  }))

test('one call from the command line, each as a whole process', async ({ box }) => {
  const server = [process.execPath, UNRULY]
  const peer = (...args) => box.spawn(process.env.PEER_NODE, args, { input: '' }).done
  const answering = (run) => () => timed(async () => expect((await run()).stdout).toContain('echo_raw'))
  const config = box.write('mcp.json', { mcpServers: { unruly: { command: process.execPath, args: [UNRULY] } } })
  // mcpc calls only through a session that stays connected. Starting and closing that is left out, in its favour.
  await peer(process.env.MCPC, 'connect', `${config}:unruly`, '@unruly')
  box.cleanups.push(() => peer(process.env.MCPC, '@unruly', 'close'))
  const ours = answering(() => box.cli(['call', 'echo_raw', '--', ...server]))
  const [bare, alone] = await medians(31, () => timed(() => floor(box, 'calls', 1, UNRULY)), ours)
  ratio('whole process', alone, 'bare script', bare, 2.2)
  const [beside, official, mcpc] = await medians(
    7,
    ours,
    answering(() =>
      peer(process.env.INSPECTOR, '--cli', ...server, '--method', 'tools/call', '--tool-name', 'echo_raw'),
    ),
    answering(() => peer(process.env.MCPC, '@unruly', 'tools-call', 'echo_raw')),
  )
  timesFaster('whole process', beside, 'Inspector', official, 2.4)
  timesFaster('whole process', beside, 'mcpc', mcpc)
})
