// `npm run bench [-- NAME]` runs the benchmarks in test/bench. The peers and what they need are installed on demand.
import { join } from 'node:path'
import { installAndBuild, installSystemPackages, isOnPath, playwright, prepareElectron, runIsolated } from './setup.mjs'

installAndBuild()
const electron = await prepareElectron({ forTests: true })
const { fromConda, fromNpm } = await import('./outside.mjs')
const [major, minor] = process.versions.node.split('.').map(Number)
if (!isOnPath('chromium')) installSystemPackages(['chromium'])
process.env.PEER_NODE = major * 100 + minor >= 2219 ? process.execPath : fromConda('node', 'nodejs=22')
process.env.INSPECTOR = join(fromNpm('@modelcontextprotocol/inspector', '2.12.0'), 'clients/launcher/build/index.js')
process.env.MCPJAM = join(fromNpm('@mcpjam/inspector', '1.0.24', '--ignore-scripts'), 'bin/start.js')
process.env.MCPC = join(fromNpm('@apify/mcpc', '0.2.6', '--ignore-scripts'), 'bin/mcpc')
process.env.FASTMCP_PYTHON = fromConda('python', 'python=3.12', 'fastmcp', 'debugpy')
runIsolated(playwright('--config', 'test/bench', ...process.argv.slice(2)), electron)
