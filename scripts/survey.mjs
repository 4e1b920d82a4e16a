// `npm run survey [-- NAME]` runs what is too heavy for `npm test`: third-party servers, and installs from outside.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import {
  installAndBuild,
  installSystemPackages,
  isOnPath,
  npm,
  playwright,
  prepareElectron,
  run,
  runIsolated,
} from './setup.mjs'

installAndBuild()
const electron = await prepareElectron({ forTests: true })
const { fromConda, fromNpm, nodeForWindows } = await import('./outside.mjs')
const args = process.argv.slice(2)
process.env.SURVEY = '1'
process.env.PLAYWRIGHT_MCP = join(fromNpm('@playwright/mcp', '0.0.86'), 'cli.js')
process.env.FASTMCP_PYTHON = fromConda('python', 'python=3.12', 'fastmcp', 'debugpy')
process.env.INSTALLED = JSON.stringify(args.length === 0 || args.includes('install') ? installOutside() : {})
const isWanted = (name) => args.length === 0 || args.some((word) => word.includes(name))
if (isWanted('otlp')) process.env.OTLP_PYTHON = fromConda('python', 'opentelemetry-proto=1.45.1')
if (isWanted('apps')) {
  const examples = ['basic-vanillajs', 'basic-react', 'budget-allocator', 'cohort-heatmap']
  const folderOf = (name) => fromNpm(`@modelcontextprotocol/server-${name}`, '2.0.3', '--ignore-scripts')
  process.env.EXAMPLE_APPS = JSON.stringify(Object.fromEntries(examples.map((name) => [name, folderOf(name)])))
}
if (isWanted('checks')) {
  const { installHosts, installServers } = await import('../test/survey/checks/install.mjs')
  process.env.THIRD_PARTY_SERVERS = JSON.stringify(installServers())
  process.env.REAL_HOSTS = JSON.stringify(installHosts())
}
const need = (packages) => installSystemPackages(Object.keys(packages).filter((name) => !isOnPath(packages[name])))
if (isWanted('windows')) {
  need({ wine: 'wine', wine64: 'wineserver', nsis: 'makensis' })
  const installed = install(packed(), '--os=win32', '--cpu=x64', '--ignore-scripts')
  process.env.WINDOWS = JSON.stringify({ node: nodeForWindows(), installed })
}
if (isWanted('containers')) {
  need({ podman: 'podman', runc: 'runc', catatonit: 'catatonit' })
  process.env.PODMAN = JSON.stringify((await import('../test/survey/images.mjs')).buildImages(temporaryFolder()))
}
if (isWanted('shells')) {
  need({ zsh: 'zsh', fish: 'fish', expect: 'expect' })
  process.env.PWSH = fromConda('pwsh', 'powershell')
}
if (isWanted('proxies')) process.env.NGINX = isOnPath('nginx') ? 'nginx' : unpackedNginx()
if (isWanted('packaged')) process.env.ACTIONLINT = fromConda('actionlint', 'actionlint')
runIsolated(playwright('--config', 'test/survey', '--workers=1', ...args), electron, {
  staysRoot: isWanted('containers'),
})
if (args.length === 0) run(process.execPath, ['scripts/test.mjs'])

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'wirescope-survey-'))
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }))
  return folder
}

/** Installing Debian's package would start it as a service. */
function unpackedNginx() {
  const folder = temporaryFolder()
  run('apt-get', ['update', '-qq'])
  run('apt-get', ['download', '-qq', 'nginx'], { cwd: folder })
  run('dpkg', ['-x', readdirSync(folder)[0], 'root'], { cwd: folder })
  return join(folder, 'root/usr/sbin/nginx')
}

function packed() {
  const folder = temporaryFolder()
  npm('pack', '--silent', '--pack-destination', folder)
  return join(folder, readdirSync(folder)[0])
}

function install(source, ...flags) {
  const prefix = temporaryFolder()
  npm('install', '--prefix', prefix, '--no-audit', '--no-fund', '--loglevel=error', ...flags, source)
  return prefix
}

/** The tests have no network, so this is done for them, and with an empty cache Electron is fetched as on first use. */
function installOutside() {
  process.env.INSTALLED_CACHE = temporaryFolder()
  const sources = { 'npm pack': packed(), 'a git URL': `git+${pathToFileURL('.')}` }
  const installed = Object.entries(sources).map(([name, source]) => {
    const prefix = install(source)
    const fetchElectron = `require(${JSON.stringify(join(prefix, 'node_modules/wirescope/out/main/electron.cjs'))}).ensureElectron()`
    run(process.execPath, ['-e', fetchElectron], {
      env: { ...process.env, XDG_CACHE_HOME: process.env.INSTALLED_CACHE },
    })
    return [name, join(prefix, 'node_modules/.bin/wirescope')]
  })
  return Object.fromEntries(installed)
}
