/** The command line of an installation for Windows, on Node for Windows, under Wine. */
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import { expect, test } from '@playwright/test'
import { Sandbox, UNRULY, until } from '../support'

const { node, installed } = JSON.parse(process.env.WINDOWS ?? '{}')
const USER = '张 三'
const HOME = `C:\\users\\${USER}`
const CLI = `${HOME}\\npm\\node_modules\\wirescope\\out\\main\\cli.cjs`
const PROJECT = `${HOME}\\我的 项目`
const SERVER = `${PROJECT}\\服务 器.cmd`

let box
let runs = 0
const unix = (path) => box.path('wine/drive_c', path.slice(3).replaceAll('\\', '/'))
const crlf = (text) => text.replaceAll('\n', '\r\n')
const write = (name, text) => box.write(unix(`${PROJECT}\\${name}`).slice(box.dir.length), crlf(text))
const read = (name) => readFileSync(unix(`${PROJECT}\\${name}`), 'utf8')

/** Wine cannot use a Unix pipe, so the three streams are files. */
async function wine(...words) {
  const name = box.path(`run-${++runs}`)
  const line = 'cd "$FOLDER" && exec wine "$@" </dev/null >"$0.out" 2>"$0.err"'
  const { code } = await box.spawn('sh', ['-c', line, name, ...words], { env: { FOLDER: unix(PROJECT) } }).done
  return { code, stdout: box.read(`${name}.out`), stderr: box.read(`${name}.err`) }
}

const cli = (...args) => wine('node', CLI, ...args)
const fine = (text) => ({ code: 0, stdout: expect.stringContaining(text) })

/** A host on the official SDK. It prints the answer to one call. */
async function asHost(entry, tool) {
  const { stdout, stderr } = await wine('node', `Z:${resolve('test/survey/sdk-host.mjs')}`, JSON.stringify(entry), tool)
  return stdout || stderr
}

/** Wine's processes are this system's too, under their Windows command lines. */
const running = (word) =>
  readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(word)
    } catch {
      return false
    }
  })

test.beforeAll(async () => {
  test.setTimeout(180_000)
  box = new Sandbox()
  delete box.env.WIRESCOPE_HOME
  Object.assign(box.env, {
    WINEPREFIX: box.path('wine'),
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
    WINEDEBUG: '-all',
    WINEPATH: `${HOME}\\nodejs`,
    LC_ALL: 'C.UTF-8',
    USER,
  })
  for (const words of [
    ['wineboot', '-i'],
    ['winecfg', '-v', 'win10'],
    ['wineserver', '-w'],
    ['wineserver', '-p'],
  ])
    execFileSync(words[0], words.slice(1), { env: box.env, stdio: 'ignore' })
  box.cleanups.push(() => execFileSync('wineserver', ['-k'], { env: box.env }))
  mkdirSync(unix(PROJECT), { recursive: true })
  symlinkSync(node, unix(`${HOME}\\nodejs`))
  cpSync(installed, unix(`${HOME}\\npm`), { recursive: true })
  cpSync(UNRULY, unix(`${PROJECT}\\${basename(UNRULY)}`))
  write('服务 器.cmd', `@echo off\nnode "%~dp0${basename(UNRULY)}" %*\n`)
})

test.afterAll(() => box.close())

test('call records a .cmd server in the user’s own folder, and replay passes it, also with CRLF', async () => {
  expect(await cli('call', 'echo_raw', '--args', '{"city":"北京 & co"}', '--', SERVER)).toMatchObject(fine('北京 & co'))
  expect(readdirSync(unix(`${HOME}\\AppData\\Local\\wirescope\\Data\\sessions`))).toHaveLength(1)
  expect(await cli('call', 'trickle', '--record', '会 话.jsonl', '--', SERVER)).toMatchObject(fine('北京'))
  write('crlf.jsonl', read('会 话.jsonl'))
  expect(await cli('replay', '会 话.jsonl', 'crlf.jsonl', '--junit', '报 告.xml', '--', SERVER)).toMatchObject(
    fine('1 same'),
  )
  expect(read('报 告.xml')).toContain('failures="0"')
  expect(await cli('export', '会 话.jsonl', '导 出.jsonl')).toMatchObject({ code: 0 })
  expect(await cli('call', 'x', '--', 'missing')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not found'),
  })
})

test('test runs a folder of scenarios with CRLF rows, and fails a wrong one', async () => {
  write('场 景\\行.csv', '\ufeffcity;n\n北京;1\nOslo;2\n')
  const scenario = (equals) =>
    `steps:\n  - call: echo_raw\n    each: 行.csv\n    args: { city: "\${city}" }\n    expect: { path: $.json.params.arguments.city, equals: "${equals}" }\n`
  write('场 景\\a.wirescope.yaml', scenario('${city}'))
  expect(await cli('test', '场 景', '--', SERVER)).toMatchObject(fine('2 passed'))
  write('场 景\\a.wirescope.yaml', scenario('Oslo'))
  expect(await cli('test', '场 景\\a.wirescope.yaml', '--', SERVER)).toMatchObject({ code: 1 })
})

test('import finds a host’s config, and its server runs by name and through the gateway', async () => {
  const config = { mcpServers: { 商店: { command: SERVER, env: { API_KEY: 'sesame-sesame' } } } }
  write('..\\AppData\\Roaming\\Claude\\claude_desktop_config.json', `\ufeff${JSON.stringify(config, null, 2)}`)
  // Wine 8 lacks a library that the keychain's module needs.
  expect(await cli('import', '--find', '--secrets', 'file')).toMatchObject(fine('商店'))
  expect(await cli('call', 'trickle', '--server', '商店')).toMatchObject(fine('北京'))
  const gateway = { command: 'node', args: [CLI, 'gateway', '--keep-names', '商店'] }
  expect(await asHost(gateway, 'trickle')).toContain('北京')
  expect(await cli('doctor')).toMatchObject(fine('~\\AppData\\Local\\wirescope\\Data ('))
})

test('a host starts a tapped config, the tap finds the app’s named pipe, and the config is restored', async () => {
  write('mcp.json', JSON.stringify({ mcpServers: { shop: { command: SERVER } } }, null, 2))
  const before = read('mcp.json')
  expect(await cli('tap-config', 'mcp.json')).toMatchObject({ code: 0 })
  write(
    'app.cjs',
    `const address = String.raw\`\\\\.\\pipe\\wirescope-test\`
     require('net').createServer((tap) => {
       tap.write('{"rules":[]}\\n')
       require('readline').createInterface(tap).on('line', (said) => said.includes('.jsonl') && (console.log(said), process.exit()))
     }).listen(address, () => require('fs').writeFileSync(process.env.LOCALAPPDATA + '/wirescope/Data/control', address))`,
  )
  const app = wine('node', 'app.cjs')
  await until(() => existsSync(unix(`${HOME}\\AppData\\Local\\wirescope\\Data\\control`)))
  expect(await asHost(JSON.parse(read('mcp.json')).mcpServers.shop, 'trickle')).toContain('北京')
  const [session] = JSON.parse((await app).stdout).sessions
  expect(readFileSync(unix(session), 'utf8')).toContain('北京')
  expect(await cli('restore-config', 'mcp.json')).toMatchObject({ code: 0 })
  expect(read('mcp.json')).toBe(before)
})

test('a file that another process has open is replaced once that lets go', async () => {
  write('held.xml', 'old')
  write(
    'hold.cjs',
    `const fs = require('fs'), held = fs.openSync('held.xml', 0x10000000) // UV_FS_O_EXLOCK
     const child = require('child_process').spawn('node', process.argv.slice(2), { stdio: 'inherit' })
     const look = setInterval(() => fs.readdirSync('.').some((name) => /held.*tmp/.test(name)) &&
       (clearInterval(look), setTimeout(() => (fs.closeSync(held), console.log('let go')), 300)), 10)
     child.on('exit', process.exit)`,
  )
  expect(
    await wine(
      'node',
      'hold.cjs',
      CLI,
      'check',
      '--junit',
      'held.xml',
      '--fail-on',
      'error',
      '--',
      'wirescope',
      'example',
      'repo-analyzer',
    ),
  ).toMatchObject(fine('let go'))
  expect(read('held.xml')).toContain('<testsuite')
})

/** It leaves a detached grandchild whose parent has gone, which no walk of the process tree can find. */
function leavingOrphan(mark) {
  const orphan = `require('fs').writeFileSync('${mark}', ''); setInterval(() => {}, 1000)`
  const parent = `require('child_process').spawn('node', ['-e', ${JSON.stringify(orphan)}], { detached: true, stdio: 'ignore' }).unref()`
  write(
    `${mark}.mjs`,
    `import { execFileSync } from 'node:child_process'
     import { existsSync } from 'node:fs'
     execFileSync('node', ['-e', ${JSON.stringify(parent)}], { stdio: 'ignore' })
     while (!existsSync('${mark}'));
     setInterval(() => {}, 1000)
     await import('./${basename(UNRULY)}')`,
  )
  write(`${mark}.cmd`, `@node "%~dp0${mark}.mjs"\n`)
  return `.\\${mark}.cmd`
}

test('a call leaves no process behind, not even an orphan', async () => {
  expect(await cli('call', 'trickle', '--', leavingOrphan('orphan-a'))).toMatchObject(fine('北京'))
  await expect.poll(() => running('orphan-a')).toEqual([])
})

for (const command of ['shell', 'tap'])
  test(`a killed ${command} leaves no process behind`, async () => {
    const mark = `orphan-${command}`
    write(
      'kill.cjs',
      `const child = require('child_process').spawn('node', ${JSON.stringify([CLI, command, '--', leavingOrphan(mark)])})
       setInterval(() => require('fs').existsSync('now-${mark}') && child.kill('SIGKILL'), 50)
       child.on('exit', () => process.exit())`,
    )
    const killer = wine('node', 'kill.cjs')
    await until(() => existsSync(unix(`${PROJECT}\\${mark}`)))
    expect(running(mark).length).toBeGreaterThanOrEqual(3)
    write(`now-${mark}`, '')
    await killer
    await expect.poll(() => running(mark)).toEqual([])
  })

test('the installer’s lines offer Wirescope for .jsonl, and leave the default alone', async () => {
  const script = box.write(
    'setup.nsi',
    `Target amd64-unicode
     OutFile "${unix(`${PROJECT}\\setup.exe`)}"
     SilentInstall silent
     InstallDir "C:\\Wirescope"
     !define APP_EXECUTABLE_FILENAME Wirescope.exe
     !include "${resolve('assets/installer.nsh')}"
     Section
     !insertmacro customInstall
     SectionEnd`,
  )
  execFileSync('makensis', [script], { env: box.env })
  const key = 'HKCU\\Software\\Classes\\.jsonl'
  await wine('reg', 'add', key, '/ve', '/d', 'editor', '/f')
  await wine('setup.exe')
  expect((await wine('reg', 'query', key, '/s')).stdout).toMatch(/editor[^]*OpenWithProgids[^]*Wirescope\.session/)
})
