import { spawnSync } from 'node:child_process'
import { chmodSync, existsSync } from 'node:fs'
import { createServer } from 'node:net'
import { expect } from 'vitest'
import { CLI, UNRULY } from '../../support'
import { onNode, test } from '../box'

const hasBubblewrap =
  spawnSync('bwrap', ['--ro-bind', '/', '/', '--proc', '/proc', '--unshare-all', 'true']).status === 0

test.runIf(hasBubblewrap)(
  'under bubblewrap a server works, and can neither write, connect, nor read our data',
  async ({ box }) => {
    const port = await box.listen(createServer((socket) => socket.end()))
    box.write('data/secrets.json', '{}')
    const script = box.write(
      'server.mjs',
      `import { existsSync } from 'node:fs'
     import { writeFile } from 'node:fs/promises'
     import { connect } from 'node:net'
     import { once } from 'node:events'
     const attempt = (work) => work.then(() => 'worked', (error) => error.code)
     console.error(await attempt(writeFile('made.txt', '')), await attempt(once(connect(${port}, '127.0.0.1'), 'connect')), String(existsSync('data/secrets.json')))
     await import('./unruly.mjs')`,
    )
    box.write('unruly.mjs', box.read(UNRULY))
    expect(await box.cli(['list', '--sandbox', ...onNode(script)])).toMatchObject({
      code: 0,
      stderr: '[stderr] EROFS ECONNREFUSED false\n',
    })
    expect((await box.cli(['list', ...onNode(script)])).stderr).toBe('[stderr] worked worked true\n')
    expect(
      (await box.cli(['list', '--sandbox', '--cwd', process.cwd(), ...onNode(CLI, 'example', 'dev-assistant')])).stdout,
    ).toContain('read_file_safe')
  },
)

test.for([['--sandbox'], ['--sandbox-image', 'node:22']])(
  'with no sandbox to be had, the server does not start (%#)',
  async (flags, { box }) => {
    const starter = onNode('-e', 'require("fs").writeFileSync("started", "")')
    expect(await box.cli(['list', ...flags, '--env', 'PATH=/nonexistent', ...starter])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('so it was not started'),
    })
    expect(existsSync(box.path('started'))).toBe(false)
  },
)

test('a docker client with no engine is passed over for Podman, and named when it is alone', async ({ box }) => {
  const list = () => box.cli(['list', '--sandbox-image', 'node:22', '--env', `PATH=${box.path('bin')}`, '--', 'node'])
  chmodSync(box.write('bin/docker', '#!/bin/sh\necho Cannot connect to the Docker daemon >&2; exit 1'), 0o755)
  expect(await list()).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/no container engine is running.*\n.*docker: Cannot connect to the Docker daemon/s),
  })
  chmodSync(box.write('bin/podman', '#!/bin/sh\necho podman "$1" >&2'), 0o755)
  expect((await list()).stderr).toContain('[stderr] podman run\n')
})

test('a container engine is told every limit, and no value of a variable', async ({ box }) => {
  chmodSync(box.write('bin/podman', '#!/bin/sh\necho "$@" >&2'), 0o755)
  const { stderr } = await box.cli([
    'list',
    '--sandbox-image',
    'node:22',
    '--env',
    `PATH=${box.path('bin')}`,
    '--env',
    'KEY=sesame',
    '--',
    'node',
    's.js',
  ])
  expect(stderr).toMatch(
    /run --rm -i .*--read-only --network none --user 65534:65534 .*--env KEY --entrypoint node node:22 s\.js\n/,
  )
})
