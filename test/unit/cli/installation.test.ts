/** What concerns the installation, and no server: open, doctor, completion and the notices. */
import { chmodSync, cpSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { expect } from 'vitest'
import { cmdScript } from '../../../main/tap/launcher'
import { NOTICE_START, NOTICES_FILE } from '../../../shared/notices'
import { CLI } from '../../support'
import { test } from '../box'

const onUnix = test.skipIf(process.platform === 'win32')
const onLinux = test.runIf(process.platform === 'linux')

onLinux.for([
  [
    'echo "error while loading shared libraries: libnss3.so: no such file" >&2; exit 127',
    /code 127.*libnss3\.so is missing/,
  ],
  [
    'echo "FATAL: No usable sandbox!" >&2; kill -TRAP $$',
    /SIGTRAP.*sandbox could not start[^]*chmod 4755 .*chrome-sandbox/,
  ],
  ['sleep 0.3; echo out of luck >&2; exit 3', /code 3\. It said:\nout of luck/],
])('open says why the app died (%#)', async ([script, said], { box }) => {
  chmodSync(box.write('electron/electron', `#!/bin/sh\n${script}`), 0o755)
  const env = { ELECTRON_OVERRIDE_DIST_PATH: box.path('electron'), DISPLAY: ':0' }
  expect(await box.cli(['open'], { env })).toMatchObject({ code: 2, stderr: expect.stringMatching(said) })
})

onLinux('a download of Electron that fails gives its cause and the settings that help', async ({ box }) => {
  const port = await box.listen(createServer((_request, response) => response.writeHead(404).end()))
  for (const path of ['out/main', 'package.json']) cpSync(path, box.path('copy', path), { recursive: true })
  for (const file of ['install.js', 'package.json', 'checksums.json'])
    cpSync(`node_modules/electron/${file}`, box.path('copy/node_modules/electron', file))
  const env = {
    PATH: '/nonexistent',
    DISPLAY: ':0',
    ELECTRON_MIRROR: `http://127.0.0.1:${port}/`,
    NODE_PATH: `${process.cwd()}/node_modules/electron/node_modules:${process.cwd()}/node_modules`,
  }
  const { code, stderr } = await box.spawn(process.execPath, ['copy/out/main/cli.cjs', 'open'], { env }).done
  expect([code, stderr]).toEqual([
    2,
    expect.stringMatching(/could not be downloaded .*404.*Set ELECTRON_MIRROR[^\n]*\n$/),
  ])
  expect(stderr).not.toContain('micromamba')
})

test('doctor names the taps and the folders, and no secret', async ({ box }) => {
  const server = { command: 'node', args: ['s.js', 'sesame-1'], env: { PLAIN: 'sesame-2' } }
  const config = box.write('.cursor/mcp.json', {
    mcpServers: { shop: server, web: { url: 'http://127.0.0.1/sesame-3' } },
  })
  await box.cli(['import', config, '--secrets', 'file'])
  await box.cli(['tap-config', config, '--server', 'shop'])
  const env = {
    HTTPS_PROXY: 'http://me:sesame-4@127.0.0.1:9',
    USERPROFILE: box.dir,
    DOCKER_HOST: `unix://${box.path('none')}`,
  }
  const { stdout } = await box.cli(['doctor'], { env })
  for (const line of [
    /^Data folder +~.data \(.* free\)$/m,
    /^Saved servers +1 stdio, 1 /m,
    /^Taps +1 server in ~.\.cursor.mcp\.json: shop$/m,
    /\bHTTPS_PROXY$/m,
  ])
    expect(stdout).toMatch(line)
  expect(stdout).not.toContain('sesame')

  box.write('data/servers.json', '{"token": sesame-5}')
  expect(await box.cli(['doctor'], { env })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('servers.json cannot be read'),
  })
})

onUnix.for([
  ['rep', 'replay'],
  ['list ', 'tools resources templates prompts'],
  ['call x --sandb', '--sandbox --sandbox-image'],
  ['call x --transport s', 'sse'],
  ['call x --server ', String.raw`my\ shop \$\(touch\ x\)`],
  ['call x --transport = s', 'sse'],
  ['call x --transport=s', '--transport=sse'],
  ['call x --server "', 'my shop'],
  ['check --host code', 'codex'],
  ['compl', 'completion'],
  ['show ', ''],
  ['call x -- node --', ''],
])('bash completes "%s"', async ([line, words], { box }) => {
  box.save(...['my shop', '$(touch x)'].map((name) => ({ name, transport: 'stdio', command: 'node' })))
  const script = `wirescope() { "${process.execPath}" "${CLI}" "$@"; }
    eval "$(wirescope completion bash)"
    COMP_WORDS=(wirescope "$@"); COMP_CWORD=$#; _wirescope; echo "\${COMPREPLY[*]}"`
  expect((await box.spawn('bash', ['-c', script, '-', ...line.split(' ')]).done).stdout).toBe(`${words}\n`)
})

test('a launcher for cmd is ASCII when it can be, and otherwise changes the code page and back', () => {
  const folder = String.raw`C:\Users\张三\data\bin`
  const script = (program) => cmdScript(folder, { HOME: String.raw`C:\Users\张三\data` }, [program])
  expect(script(String.raw`C:\Users\张三\100%\node.exe`)).toContain(
    String.raw`set "HOME=%~dp0.."${'\r\n'}"%~dp0..\..\100%%\node.exe" %*`,
  )
  expect(script(String.raw`D:\工具\node.exe`)).toMatch(
    /^[ -~\r\n]*chcp 65001 <nul[^]*chcp %OLD_CODE_PAGE% <nul.*"D:\\工具/,
  )
})

test('each package that the source imports has its notice', async () => {
  const titles = readFileSync(NOTICES_FILE, 'utf8')
    .split(NOTICE_START)
    .slice(1)
    .map((notice) => notice.split(' ')[0])
  const sources = import.meta.glob('../../../{main,renderer,shared}/**/*.{ts,tsx,css}', { query: '?raw' })
  const imported = Object.keys(sources).flatMap((file) =>
    Array.from(
      readFileSync(file.slice(9), 'utf8').matchAll(
        /^(?:@?import (?!type)(?:[^']* from )?|.*\bimport\()'((?:@[\w-]+\/)?[\w-]+)[/']/gm,
      ),
      ([, name]) => name,
    ),
  )
  expect(imported).toContain('react')
  // radix-ui only exports again what the @radix-ui packages hold.
  const notBundled = /^(?:@shared\/|electron$|vitest$|radix-ui$)/
  expect([...new Set(imported)].filter((name) => !titles.includes(name) && !notBundled.test(name))).toEqual([])
})
