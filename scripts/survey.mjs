// `npm run survey [-- NAME]` runs what is too heavy for `npm test`: third-party servers, and installs from outside.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { installAndBuild, npm, playwright, prepareElectron, run, runIsolated } from './setup.mjs'

installAndBuild()
const electron = await prepareElectron({ forTests: true })
const { fromConda, fromNpm } = await import('./outside.mjs')
const args = process.argv.slice(2)
process.env.PLAYWRIGHT_MCP = join(fromNpm('@playwright/mcp', '0.0.86'), 'cli.js')
process.env.FASTMCP_PYTHON = fromConda('python', 'python=3.12', 'fastmcp', 'debugpy')
process.env.INSTALLED = JSON.stringify(args.length === 0 || args.includes('install') ? installOutside() : {})
if (args.length === 0 || args.some((word) => word.includes('checks'))) {
  const { installHosts, installServers } = await import('../test/survey/checks/install.mjs')
  process.env.THIRD_PARTY_SERVERS = JSON.stringify(installServers())
  process.env.REAL_HOSTS = JSON.stringify(installHosts())
}
runIsolated(playwright('--config', 'test/survey', '--workers=1', ...args), electron)

/** The tests have no network, so this is done for them, and with an empty cache Electron is fetched as on first use. */
function installOutside() {
  const work = mkdtempSync(join(tmpdir(), 'wirescope-install-'))
  process.on('exit', () => rmSync(work, { recursive: true, force: true }))
  process.env.INSTALLED_CACHE = join(work, 'cache')
  npm('pack', '--silent', '--pack-destination', work)
  const sources = { 'npm pack': join(work, readdirSync(work)[0]), 'a git URL': `git+${pathToFileURL('.')}` }
  const installed = Object.entries(sources).map(([name, source], at) => {
    const prefix = join(work, String(at))
    npm('install', '--prefix', prefix, '--no-audit', '--no-fund', '--loglevel=error', source)
    const fetchElectron = `require(${JSON.stringify(join(prefix, 'node_modules/wirescope/out/main/electron.cjs'))}).ensureElectron()`
    run(process.execPath, ['-e', fetchElectron], {
      env: { ...process.env, XDG_CACHE_HOME: process.env.INSTALLED_CACHE },
    })
    return [name, join(prefix, 'node_modules/.bin/wirescope')]
  })
  return Object.fromEntries(installed)
}
