// `npm run package [-- ARG…]` builds this system's installers into dist/. The arguments go to electron-builder.
import { readFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { installAndBuild, prepareElectron, run } from './setup.mjs'

installAndBuild()
const electron = await prepareElectron({ forTests: false })
const args = ['--publish', 'never', ...process.argv.slice(2)]
if (!electron.startsWith(resolve('node_modules'))) {
  console.error(
    'Electron is not from GitHub, where the tools for installers are too, so only the app’s folder is built.',
  )
  const version = readFileSync(join(dirname(electron), 'version'), 'utf8').trim()
  args.push('--dir', `-c.electronDist=${dirname(electron)}`, `-c.electronVersion=${version}`)
}
run(process.execPath, ['node_modules/electron-builder/cli.js', ...args])
