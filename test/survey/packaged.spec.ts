import { execFileSync, spawnSync } from 'node:child_process'
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses'
import { expect, test } from '../e2e/app'
import { recordAndReplay } from '../e2e/installed'
import { Sandbox } from '../support'

test.skip(process.platform !== 'linux')

let built
test.beforeAll(() => {
  test.setTimeout(400_000)
  built = new Sandbox()
  execFileSync(process.execPath, ['scripts/package.mjs', `-c.directories.output=${built.path('built app')}`])
})
test.afterAll(() => built.close())

const made = (ending) =>
  built.path(
    'built app',
    readdirSync(built.path('built app')).find((name) => name.endsWith(ending)),
  )

test('the archive holds only what it needs, has its fuses set, and does the main job', async ({ app, box }) => {
  execFileSync('tar', ['-xf', made('.tar.gz'), '--transform=s,^wirescope,the app,'], { cwd: box.dir })
  const resources = box.path('the app/resources')
  symlinkSync(`${resources}/bin/wirescope`, box.path('wirescope'))
  const list = `console.log(fs.readdirSync('${resources}/app.asar').join(), fs.readdirSync('${resources}/app.asar/node_modules').join())`
  const { stdout } = await box.spawn(`${resources}/../wirescope-app`, ['-e', list], {
    env: { ELECTRON_RUN_AS_NODE: '1' },
  }).done
  expect(stdout).toBe('LICENSE,assets,node_modules,out,package.json @napi-rs,koffi\n')
  expect(readFileSync(`${resources}/THIRD-PARTY-NOTICES.txt`, 'utf8')).toContain('SIL OPEN FONT LICENSE')
  for (const name of ['LICENSE.electron.txt', 'LICENSES.chromium.html'])
    expect(existsSync(box.path('the app', name))).toBe(true)
  const fuses = await getCurrentFuseWire(`${resources}/../wirescope-app`)
  const names = ['RunAsNode', 'OnlyLoadAppFromAsar', 'EnableNodeCliInspectArguments']
  expect(names.map((name) => String.fromCharCode(fuses[FuseV1Options[name]]))).toEqual(['1', '1', '0'])
  await recordAndReplay(app, box.path('wirescope'))
})

test('the deb installs into a folder, and its command does the main job', async ({ app, box }) => {
  expect(execFileSync('dpkg-deb', ['-c', made('.deb')], { encoding: 'utf8' })).toMatch(
    /^-rwsr-xr-x root\/root .*chrome-sandbox$/m,
  )
  execFileSync('dpkg-deb', ['-x', made('.deb'), box.path('root')])
  await recordAndReplay(app, box.path('root/opt/Wirescope/resources/bin/wirescope'))
})

test('with no user namespaces, open says the cause and the remedy, and does not switch the sandbox off', async ({
  box,
}) => {
  chmodSync(box.dir, 0o777)
  const restricted = ['--dev-bind', '/', '/', '--unshare-user', '--disable-userns', '--uid', '1000', '--gid', '1000']
  const open = [...restricted, built.path('built app/linux-unpacked/resources/bin/wirescope'), 'open']
  for (const flags of [[], ['--wait']])
    expect(await box.spawn('bwrap', [...open, ...flags]).done).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/sandbox could not start[^]*sudo chmod 4755 '.*built app.*chrome-sandbox'/),
    })
})

test('a build for another architecture is refused, since its keychain module is missing', () => {
  const other = process.arch === 'x64' ? 'arm64' : 'x64'
  const words = ['scripts/package.mjs', '--dir', `--${other}`, `-c.directories.output=${built.path('other')}`]
  const { status, stdout, stderr } = spawnSync(process.execPath, words, { encoding: 'utf8' })
  expect([status, stdout + stderr]).toEqual([1, expect.stringContaining(`keyring-linux-${other} is not installed`)])
})

test('the release workflow passes actionlint', () => {
  expect(spawnSync(process.env.ACTIONLINT, { encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' })
})
