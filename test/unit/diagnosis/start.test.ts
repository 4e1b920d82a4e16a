/** Mistakes that are really made, with real programs. Where a fix names the change, the test makes it and starts again. */
import { chmodSync } from 'node:fs'
import { createServer } from 'node:http'
import { describe, expect } from 'vitest'
import { fixture, freePort, official } from '../../support'
import { onNode, test } from '../box'

const SOUND = `import(${JSON.stringify(fixture('mistaken-server.mjs'))})`

async function checked(box, target) {
  const { code, stdout } = await box.cli(['check', '--json', '--protocol', '2025-11-25', ...target])
  const { diagnosis } = JSON.parse(stdout)
  return { code, ...diagnosis, said: diagnosis && [diagnosis.cause, diagnosis.fix, ...diagnosis.evidence].join('\n') }
}

function executable(box, name, source) {
  const path = box.write(name, source)
  chmodSync(path, 0o755)
  return ['--', path]
}

const node = (name, source) => (box) => onNode(box.write(name, source))
const python = (source) => (box) => ['--', 'python3', box.write('tides.py', source)]

const HAND_WRITTEN = `
import json, sys
for line in sys.stdin:
  result = {'protocolVersion': '2025-11-25', 'capabilities': {'tools': {}}, 'serverInfo': {'name': 't', 'version': '1'}}
  print(json.dumps({'jsonrpc': '2.0', 'id': json.loads(line)['id'], 'result': result}), flush=True)
`

const GROUP = `
import asyncio
async def load():
    try:
        int('high')
    except ValueError as error:
        raise RuntimeError('no tide table') from error
async def main():
    await asyncio.gather(load())
asyncio.run(main())
`

describe.concurrent('a server that fails to start', () => {
  test.for([
    ['interpreter-not-found', (box) => executable(box, 'a', '#!/usr/bin/env nodule\n'), /interpreter nodule,/],
    ['windows-line-endings', (box) => executable(box, 'a', '#!/usr/bin/env node\r\n'), /CRLF/],
    ['no-shebang', (box) => executable(box, 'a.js', `const tides = require('fs')\n`), /a\.js as a shell script/],
    ['inner-command-not-found', () => ['--', 'sh', '-c', 'tidectl serve'], /"tidectl" that it runs/],
    ['missing-module', node('a.cjs', `require('@tides/table/v2')`), /npm install @tides\/table"/],
    ['missing-module', node('a.mjs', `import 'tide-table'`), /package tide-table,/],
    ['missing-module', python('import tide_table'), /module tide_table: \S*python3 does not have it/],
    ['placeholder-path', () => onNode('path/to/tides.js'), /still the placeholder/],
    ['module-system-mismatch', node('a.mjs', `require('fs')`), /uses require/],
    ['syntax-error', python('\ndef tide(:\n  pass'), /at \S+tides\.py:2: SyntaxError/],
    ['missing-setting', python(`import os\nos.environ['TIDE_KEY']`), /variable TIDE_KEY,[^]*At \S+tides\.py:2/],
    [
      'wrong-arguments',
      (box) => [...python('import argparse\nargparse.ArgumentParser().parse_args()')(box), '--deep'],
      /unrecognized arguments: --deep/,
    ],
    ['coroutine-not-awaited', python('async def main(): pass\nmain()'), /function main is called/],
    ['file-not-found', () => onNode(official('filesystem'), '/srv/gone/tides'), /^\/srv\/gone\/tides does not exist/],
    ['ends-after-answering', python(`${HAND_WRITTEN}  break`), /answers one message/],
    ['crashed-on-notification', python(HAND_WRITTEN), /notifications\/initialized has none/],
    ['ends-without-serving', node('a.cjs', ''), /never began to serve/],
    [
      'ended-by-signal',
      node('a.cjs', `console.error("Error: Cannot find module 'x'"); process.kill(process.pid, 'SIGKILL')`),
      /SIGKILL.*memory/,
    ],
    [
      'unknown',
      python(GROUP),
      /answered: ValueError: invalid literal.*led to RuntimeError: no tide table[^]*tides\.py:5/,
    ],
  ])('%s (%#)', async ([name, target, words], { box }) => {
    const found = await checked(box, target(box))
    expect(found).toMatchObject({ code: 1, name, isGuess: false, said: expect.stringMatching(words) })
  })

  test.for([
    ['home-not-expanded', ['~/my tides/server.cjs']],
    ['variable-not-expanded', ['$HOME/my tides/server.cjs']],
    ['quotes-in-argument', ['"my tides/server.cjs"']],
    ['path-split-at-space', ['./my', 'tides/server.cjs']],
  ])('%s, and the path in the fix works', async ([name, args], { box }) => {
    box.write('my tides/server.cjs', SOUND)
    const found = await checked(box, onNode(...args))
    expect(found).toMatchObject({ code: 1, name, isGuess: false })
    const path = /: "?([^"]+)"?\.$/.exec(found.fix)[1]
    expect(await checked(box, onNode(path, 'none'))).toEqual({ code: 0 })
  })

  test.for([
    [() => ['--env', 'PATH=/gone', '--', 'node'], /^The command "node" .* env replaces PATH .*: \/gone\n/],
    [() => ['--', 'TIDE_TOKEN=harbour-4711'], /\nFix: Put TIDE_TOKEN in the server's env/],
    [() => ['--', 'tidectl'], /^The command "tidectl" was not found on the PATH.*\nFix: .*which tidectl/],
    [(box) => executable(box, 'a', '#!/moved/bin/python\n'), /^The server needs the interpreter \/moved\/bin\/python,/],
    [(box) => executable(box, 'a', '#!/bin/sh\r\n'), /^The script has Windows line endings/],
  ])('no process begins (%#)', async ([target, words], { box }) => {
    expect((await box.cli(['list', ...target(box)])).stderr).toMatch(words)
  })

  test('a part that an installed package lacks is a matter of versions, whatever the error adds', async ({ box }) => {
    const raised = `raise ModuleNotFoundError("No module named 'mcp.server.fastmcp'. It was renamed.")`
    expect((await checked(box, python(raised)(box))).name).toBe('package-version-mismatch')
  })

  test('a server that is still at work when time is up is told from a silent one', async ({ box }) => {
    const busy = node('a.cjs', `console.error('Indexing the tides...'); process.stdin.resume()`)(box)
    const { stderr } = await box.cli(['list', '--protocol', '2025-11-25', '--timeout', '5', ...busy])
    expect(stderr).toMatch(/^A guess: The server does slow work before.*Indexing the tides/)
  })

  test('a tap whose server cannot be started tells its host the cause', async ({ box }) => {
    expect((await box.cli(['tap', '--', 'tidectl'])).stderr).toMatch(/^The command "tidectl" .*\nFix: .*which tidectl/)
  })

  test('a script that is not built is told from one that is not there, live and in its session', async ({ box }) => {
    expect((await checked(box, onNode(box.path('dist/index.js')))).name).toBe('file-not-found')
    box.write('package.json', {})
    const found = await checked(box, onNode(box.path('dist/index.js')))
    expect(found.name).toBe('not-built')
    expect(await checked(box, ['last'])).toEqual(found)
  })

  test('a whole command line as the command is split', async ({ box }) => {
    box.save({ name: 'tides', transport: 'stdio', command: 'npx -y @tides/server' })
    const { stderr } = await box.cli(['list', '--server', 'tides'])
    expect(stderr).toContain(
      'Make the command "npx", and put its arguments in the argument list: ["-y","@tides/server"].',
    )
  })

  test('a port that is taken, and a backend that is down, are named', async ({ box }) => {
    const taken = await box.listen(createServer())
    const listens = await checked(
      box,
      node('a.cjs', `require('net').createServer().listen(${taken}, '127.0.0.1')`)(box),
    )
    expect(listens.cause).toContain(`port ${taken}, which is already in use`)
    const down = await freePort()
    const fetches = await checked(box, node('b.mjs', `await fetch('http://127.0.0.1:${down}')`)(box))
    expect(fetches.cause).toContain(`cannot reach 127.0.0.1:${down}`)
  })

  test('an error from before the handshake is not blamed for a later end', async ({ box }) => {
    const source = `
      console.error('Error: connect ECONNREFUSED 127.0.0.1:6379')
      require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
        const { id, method } = JSON.parse(line)
        const serverInfo = { name: 'tides', version: '1' }
        const result = { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo }
        if (method === 'initialize') setTimeout(() => console.log(JSON.stringify({ jsonrpc: '2.0', id, result })), 100)
        else if (id) process.exit(3)
      })
    `
    const found = await checked(box, node('a.cjs', source)(box))
    expect(found.cause).toBe('The server exited with code 3 during tools/list.')
  })

  test('errors that a server survives are no cause, whether it then works or dies', async ({ box }) => {
    const alarms = `
      try { require('tide-cache') } catch (error) { console.error(error) }
      console.error('Warning: TIDE_KEY is not set')
      console.error('ERROR connect ECONNREFUSED 127.0.0.1:6379')
    `
    expect(await checked(box, [...node('a.cjs', alarms + SOUND)(box), 'none'])).toEqual({ code: 0 })
    const found = await checked(box, node('b.cjs', `${alarms}null.depth`)(box))
    expect(found).toMatchObject({ name: 'unknown', cause: expect.stringMatching(/TypeError: .*depth/) })
    expect(found.evidence).toEqual([`At ${box.path('b.cjs')}:5`])
  })
})
