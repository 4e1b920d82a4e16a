import { installAndBuild, prepareElectron, run } from './setup.mjs'

installAndBuild()
const { hasDisplay } = await import('../out/main/electron.cjs')

if (hasDisplay()) {
  await prepareElectron({ forTests: false })
  run(process.execPath, ['out/main/cli.cjs', 'open', '--wait', ...process.argv.slice(2)])
} else {
  console.log('There is no display, so no window can open. Here is the same journey in the terminal.')
  await import('./tour.mjs')
}
