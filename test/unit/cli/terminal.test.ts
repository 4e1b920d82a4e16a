import { expect } from 'vitest'
import { askElicitation } from '@main/cli/ask-user'
import { CLI, fixture } from '../../support'
import { onNode, test } from '../box'

const LOUD = 'a\u001b]0;title\u0007\u009b2J\u007f\u202e\rb'
const OBEYED = /(?![\t\n]|\r\n)\p{Cc}/u

test('no output lets a server’s text act on a terminal, and JSON keeps its meaning', async ({ box }) => {
  const result = { content: [{ type: 'text', text: LOUD }] }
  const server = onNode(
    fixture('echo-server.mjs'),
    box.write('tools.json', [{ name: LOUD, description: LOUD, result }]),
  )
  const { stdout } = await box.cli(['call', LOUD, '--record', 's.jsonl', ...server])
  expect([JSON.parse(stdout), OBEYED.test(stdout)]).toEqual([result, false])
  const commands = [
    ['list', '--json', ...server],
    ['check', '--json', ...server],
    ['send', '{"jsonrpc":"2.0","id":9,"method":"tools/list"}', ...server],
    ['replay', 's.jsonl', '--json', ...server],
    ['audit', 's.jsonl', '--csv'],
    ['audit', 's.jsonl', '--json'],
    ['show', 's.jsonl', '--raw'],
  ]
  for (const args of commands) {
    const line = [process.execPath, CLI, ...args].map((word) => `'${word}'`).join(' ')
    const onTerminal = await box.spawn('script', ['-qec', line, '/dev/null'], { input: '' }).done
    expect(onTerminal.stdout, args[0]).toContain('title')
    expect(onTerminal.stdout.replaceAll('\r\r\n', '\n'), args[0]).not.toMatch(
      new RegExp(`${OBEYED.source}|\u202e`, 'u'),
    )
  }
})

test('a question that is too long to show says that it was cut', async () => {
  const said = []
  const terminal = { say: (line) => said.push(line), ask: async () => 'decline' }
  await askElicitation(terminal, JSON.stringify({ message: 'x'.repeat(5000) }), new AbortController().signal)
  expect(said).toEqual([expect.stringMatching(/x… \(1,000 more characters\)$/)])
})
