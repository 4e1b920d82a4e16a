import { existsSync } from 'node:fs'
import { expect } from 'vitest'
import { ScriptedAnswers } from '@main/client/answers'
import { parseData } from '@main/config/import/syntax'
import { commandLine } from '@shared/command-line'
import { modelEndpoint } from '../../model-endpoint'
import { CLI, fixture, nodeServer, official, until } from '../../support'
import { onNode, test } from '../box'

const EVERYTHING = onNode(official('everything'))
const SDK = onNode(fixture('sdk-server.mjs'))
const textOf = (line) =>
  JSON.parse(line)
    .content?.map(({ text }) => text)
    .join('\n')

test('a piped shell answers from a file, keeps one connection, and prints a line for each command', async ({ box }) => {
  box.write(
    'a/answers.yaml',
    'sampling: [Teal, { content: { type: text, text: 青 }, model: m }]\nelicitation: { name: Ada, integer: 7 }\nroots: [docs]\n',
  )
  const commands = [
    '\ufeff# a comment',
    'call trigger-sampling-request prompt=007',
    'call trigger-sampling-request {"prompt":"again"}',
    'call trigger-elicitation-request',
    'call get-roots-list',
    '',
    'call get-sum a=1 b=2.5',
    'cal echo',
    'call trigger-sampling-request prompt="a third"',
  ]
  const { code, stdout, stderr } = await box.cli(['shell', '--answers', 'a/answers.yaml', ...EVERYTHING], {
    input: commands.join('\r\n'),
  })
  const lines = stdout.trimEnd().split('\n')
  const wanted = ['Teal', '青', 'Name: Ada', '/a/docs', 'is 3.5', undefined, 'no answer left']
  expect(lines.map(textOf)).toEqual(wanted.map((text) => text && expect.stringContaining(text)))
  expect(stderr).toContain('Line 8: "cal" is not a command')
  expect([code, box.sessions().length]).toEqual([2, 1])
})

test('rounds of input are answered from a file, and without one the flag is named', async ({ box }) => {
  const words = ['call', 'deploy', '--args', '{"env":"prod"}']
  const file = box.write('answers.json', { elicitation: { action: 'accept', content: { reason: '上线' } } })
  const [answered, unanswered] = await Promise.all([
    box.cli([...words, '--answers', file, ...SDK]),
    box.cli([...words, ...SDK]),
  ])
  expect([answered.code, textOf(answered.stdout)]).toEqual([0, 'deployed to prod: 上线'])
  expect(unanswered).toMatchObject({ code: 1, stderr: expect.stringContaining('--answers FILE') })
})

test('an agent’s calls are answered from the file too', async ({ box }) => {
  const { url } = await modelEndpoint(box, ({ tools, results }) =>
    results.length > 0
      ? { text: results.join() }
      : { calls: [[tools.find((name) => name.endsWith('deploy')), '{"env":"prod"}']] },
  )
  const file = box.write('answers.json', { elicitation: { action: 'accept', content: { reason: '上线' } } })
  const words = ['agent', 'Deploy', '--yes', '--json', '--model', 'm', '--model-url', url, '--answers', file]
  const { code, stdout } = await box.cli([...words, ...SDK])
  expect([code, JSON.parse(stdout).text]).toEqual([0, 'deployed to prod: 上线'])
})

test.runIf(process.platform === 'linux' && existsSync('/usr/bin/script'))(
  'on a terminal, the user is asked',
  async ({ box }) => {
    const line = commandLine([process.execPath, CLI, 'shell', '--root', '.', ...SDK])
    const { child, stdout, done } = box.spawn('script', ['-qec', line, '/dev/null'])
    let read = 0
    for (const [prompt, typed] of [
      ['sdk-server> ', 'call deploy env=dev\r'],
      ['[A/d/c]', '\r'],
      ['reason (string; required)', '\r'],
      ['It is required.', 'a fix\r'],
      ['deployed to dev: a fix', 'call summ\t'],
      ['arise', '\r'],
      ['model> ', 'Short.\r'],
    ]) {
      read = await until(() => stdout().indexOf(prompt, read) + 1)
      child.stdin.write(typed)
    }
    await until(() => /Short\..* in 1 roots/.test(stdout()))
    child.stdin.write('exit\r')
    expect((await done).code).toBe(0)
  },
)

test('--environment chooses a set of variables, and --env wins over it', async ({ box }) => {
  box.write('edited.json', { says: 'hi' })
  const { command, args } = nodeServer('s', fixture('edited-server.mjs'))
  box.write('mcp.json', { mcpServers: { s: { command, args, environments: { dev: { STAGE: 'dev' } } } } })
  const call = (...flags) => box.cli(['call', 'say', '--config', 'mcp.json', '--environment', ...flags])
  const [dev, own, unknown] = await Promise.all([call('dev'), call('dev', '--env', 'STAGE=own'), call('prod')])
  expect([dev, own].map(({ stdout }) => textOf(stdout))).toEqual(['hi in dev', 'hi in own'])
  expect(unknown).toMatchObject({ code: 2, stderr: 's has no environment "prod". It has: dev.\n' })
})

const scripted = (yaml) => new ScriptedAnswers(parseData(yaml, 'yaml'), '/')

test.for([
  [
    'elicitation: { n: 9007199254740993, x: 1.10, zip: 007 }',
    '{"action":"accept","content":{"n":9007199254740993,"x":1.10,"zip":"007"}}',
  ],
  ['elicitation: { action: buy }', '{"action":"accept","content":{"action":"buy"}}'],
  ['elicitation: Decline', '{"action":"decline"}'],
  ['elicitation/create: accept', '{"action":"accept","content":{"n":3}}'],
])('%s', ([yaml, result]) => {
  const params = '{"requestedSchema":{"properties":{"n":{"default":3},"x":{}}}}'
  expect(scripted(yaml).next('elicitation/create', params)).toEqual({ result })
})

test.for([
  ['samplng: hi', '"samplng" is nothing that a server asks for'],
  ['sampling: [hi, { text: hi }]', 'Answer 2 of "sampling" should be'],
  ['elicitation: yes please', 'should be the form'],
  ['elicitation: { action: acept, content: { a: 1 } }', 'needs an "action"'],
  ['[]', 'should have any of'],
])('%s is refused', ([yaml, message]) => expect(() => scripted(yaml)).toThrow(message))
