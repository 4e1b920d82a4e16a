/** The library as it is published, in a project that has nothing else. */
import { cpSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { expect, vi } from 'vitest'
import { connect } from '@main/api'
import { isAlive, linesOf, UNRULY } from '../../support'
import { test } from '../box'

const EXAMPLES = Array.from(
  readFileSync('docs/reference/library.md', 'utf8').matchAll(/```js\n(.*?)```/gs),
  ([, code]) => code,
)

function install(box) {
  const { files } = JSON.parse(readFileSync('package.json', 'utf8'))
  for (const name of ['package.json', ...files.filter((file) => file !== 'out/renderer')])
    cpSync(name, box.path('node_modules/wirescope', name), { recursive: true })
  box.write('src/cart.py', 'total = 1\n')
}

test('the manual’s examples run where there is no Electron, and their types hold', async ({ box }) => {
  install(box)
  expect(EXAMPLES).toHaveLength(10)
  const required = `const { connect } = require('wirescope')
    connect({ command: 'wirescope', args: ['example', 'repo-analyzer'] }).then(async (server) => {
      if ((await server.list()).outcome !== 'ok') process.exitCode = 1
      await server.close()
    })`
  const scripts = [...EXAMPLES.map((code, at) => box.write(`${at}.mjs`, code)), box.write('required.cjs', required)]
  for (const script of scripts)
    expect(await box.spawn(process.execPath, [script], { input: '' }).done, script).toMatchObject({
      code: 0,
      stderr: '',
    })

  const misuse = `import { connect } from 'wirescope'
    export async function main() {
      await using server = await connect({ url: 'http://127.0.0.1/mcp' })
      // @ts-expect-error
      if ((await server.call('add')).outcome === 'fine') return
      // @ts-expect-error
      await connect({ adress: 'here' })
    }`
  const compilerOptions = {
    module: 'nodenext',
    target: 'es2022',
    strict: true,
    noEmit: true,
    allowJs: true,
    checkJs: true,
    types: ['node'],
    typeRoots: [resolve('node_modules/@types')],
  }
  const files = [...scripts, box.write('misuse.mts', misuse), box.write('misuse.cts', misuse)]
  const project = box.write('tsconfig.json', { compilerOptions, files })
  const { stdout } = await box.spawn(process.execPath, [resolve('node_modules/typescript/bin/tsc'), '-p', project]).done
  expect(stdout).toBe('')
})

test('a call resolves for every outcome, and keeps the server’s spelling', async ({ box }) => {
  vi.stubEnv('WIRESCOPE_HOME', box.home)
  const server = await connect({ command: process.execPath, args: [UNRULY, '--page', '3'] })
  const { pid } = JSON.parse(linesOf(server.session)[1])
  expect((await server.list()).json).toHaveLength(12)
  expect((await server.call('exact_numbers')).raw).toContain('"big":9007199254740993,"price":1.10')
  expect((await server.call('echo_raw', { id: 9007199254740993n })).text).toContain('{"id":9007199254740993}')
  expect(await server.call('missing')).toMatchObject({ outcome: 'error', error: { code: -32602 } })
  expect((await server.call('hang', {}, { timeoutSeconds: 0.01 })).outcome).toBe('timeout')
  expect((await server.call('hang', {}, { signal: AbortSignal.timeout(1) })).outcome).toBe('cancelled')
  await expect(server.call('echo_raw', '{"a":')).rejects.toThrow('The arguments cannot be sent.')
  expect(await server.call('crash')).toMatchObject({ outcome: 'lost', message: expect.stringContaining('KeyError') })
  expect((await server.call('echo_raw')).outcome).toBe('lost')
  await server.close()
  expect(isAlive(pid)).toBe(false)
})

test.for([
  [{}, 'exactly one of'],
  [{ command: 'node', url: 'http://127.0.0.1/' }, 'exactly one of'],
  [{ command: 'node', arg: [] }, 'takes no "arg"'],
  [{ command: 'node', args: 'server.js' }, '"args" is not valid'],
  [{ command: 'no-such-command' }, 'no-such-command'],
  [{ server: 'nobody' }, 'nobody'],
])('the target %j is refused with its cause', async ([target, cause], { box }) => {
  vi.stubEnv('WIRESCOPE_HOME', box.home)
  await expect(connect(target)).rejects.toThrow(cause)
})
