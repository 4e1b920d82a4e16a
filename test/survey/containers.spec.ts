/** The sandbox and the Dockerfile, in a real Podman. */
import { chmodSync, existsSync } from 'node:fs'
import { createServer } from 'node:net'
import { expect, test } from '../e2e/app'
import { UNRULY, until } from '../support'

const env = JSON.parse(process.env.PODMAN ?? '{}')
const inImage = (box, ...args) => ['--sandbox-image', 'localhost/base', '--cwd', box.dir, '--', 'node', ...args]
const containers = async (box) => (await box.spawn('podman', ['ps', '-q'], { env }).done).stdout

test.beforeEach(({ box }) => {
  // Writable by anyone, so that only the sandbox is in the way.
  chmodSync(box.dir, 0o777)
  box.write('unruly.mjs', box.read(UNRULY))
})

test('in a container a server works, has no network, and cannot write', async ({ box }) => {
  const port = await box.listen(createServer((socket) => socket.end()))
  box.write(
    'server.mjs',
    `import { once } from 'node:events'
     import { writeFile } from 'node:fs/promises'
     import { connect } from 'node:net'
     import { networkInterfaces } from 'node:os'
     const attempt = (work) => work.then(() => 'worked', (error) => error.code)
     console.error(await attempt(writeFile('made.txt', '')), await attempt(once(connect(${port}, '127.0.0.1'), 'connect')))
     if (process.cwd() === '/work') console.error(await attempt(writeFile('/made.txt', '')), Object.keys(networkInterfaces()).join(), process.getuid() + '', process.env.KEY)
     await import('./unruly.mjs')`,
  )
  expect(
    await box.cli(['call', 'trickle', '--env', 'KEY=given', ...inImage(box, 'server.mjs')], { env }),
  ).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('北京'),
    stderr: '[stderr] EROFS ECONNREFUSED\n[stderr] EROFS lo 65534 given\n',
  })
  expect(existsSync(box.path('made.txt'))).toBe(false)
  expect((await box.cli(['call', 'trickle', '--', 'node', 'server.mjs'])).stderr).toBe('[stderr] worked worked\n')
})

test('a server that ignores the end of its input and SIGTERM leaves no container, even if we are killed', async ({
  box,
}) => {
  box.write('deaf.mjs', `process.on('SIGTERM', () => {}); setInterval(() => {}, 1000); await import('./unruly.mjs')`)
  expect(await box.cli(['call', 'trickle', ...inImage(box, 'deaf.mjs')], { env })).toMatchObject({ code: 0 })
  expect(await containers(box)).toBe('')

  const { child } = box.start(['shell', ...inImage(box, 'deaf.mjs')], { env })
  await until(() => containers(box))
  child.kill('SIGKILL')
  await expect.poll(() => containers(box)).toBe('')
})

test('the Dockerfile’s image serves both examples', async ({ box }) => {
  box.write('shop/cart.py', 'total = 1\n')
  const run = [
    'podman',
    'run',
    '--rm',
    '-i',
    '--read-only',
    '--network',
    'none',
    '-v',
    `${box.dir}:/work:ro`,
    'localhost/examples',
  ]
  const analyzed = await box.cli(['call', 'analyze_codebase', '--args', '{"path":"shop"}', '--', ...run], { env })
  expect(analyzed).toMatchObject({ code: 0, stdout: expect.stringContaining('Python') })
  expect((await box.cli(['list', '--', ...run, 'dev-assistant'], { env })).stdout).toContain('read_file_safe')
})
