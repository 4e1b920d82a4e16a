import { execFileSync } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import { expect, test } from '../e2e/app'
import { recordAndReplay } from '../e2e/installed'

test('the packaged app holds only what it needs, and does the main job from another folder', async ({ app, box }) => {
  test.skip(process.platform !== 'linux')
  test.setTimeout(240_000)
  execFileSync(process.execPath, ['scripts/package.mjs', '--dir', `-c.directories.output=${box.path('built app')}`])
  const resources = box.path('built app/linux-unpacked/resources')
  symlinkSync(`${resources}/bin/wirescope`, box.path('wirescope'))
  const list = `console.log(fs.readdirSync('${resources}/app.asar').join(), fs.readdirSync('${resources}/app.asar/node_modules').join())`
  const { stdout } = await box.spawn(`${resources}/../wirescope-app`, ['-e', list], {
    env: { ELECTRON_RUN_AS_NODE: '1' },
  }).done
  expect(stdout).toBe('LICENSE,assets,node_modules,out,package.json @napi-rs\n')
  await recordAndReplay(app, box.path('wirescope'))
})
