// `npm run package [-- ARG…]` builds this system's installers into dist/. The arguments go to electron-builder.
import { readFileSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { installAndBuild, isOnPath, prepareElectron, run } from './setup.mjs'

installAndBuild()
const electron = await prepareElectron({ forTests: false })
const args = ['--publish', 'never', ...process.argv.slice(2)]
if (process.platform === 'linux' && !electron.startsWith(resolve('node_modules'))) {
  const version = readFileSync(join(dirname(electron), 'version'), 'utf8').trim()
  args.push(`-c.electronDist=${dirname(electron)}`, `-c.electronVersion=${version}`)
}
run(process.execPath, ['node_modules/electron-builder/cli.js', ...args])

if (process.platform === 'linux' && !args.includes('--dir')) {
  const output = args.map((word) => /^-c\.directories\.output=(.+)/.exec(word)?.[1]).find(Boolean) ?? 'dist'
  const folder = join(output, process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`)
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'))
  const archive = join(output, `wirescope-${version}-linux-${process.arch}.tar.gz`)
  const inside = ['--owner=0', '--group=0', '--transform=s,^[^/]*,wirescope,', '-C', output, basename(folder)]
  run('tar', ['-czf', archive, ...inside])
  console.log(archive)
  if (isOnPath('dpkg-deb')) console.log((await import('./deb.mjs')).makeDeb(folder, output))
  else console.error('There is no dpkg-deb here, so no deb was made.')
}
