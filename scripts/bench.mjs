// `npm run bench [-- NAME]` runs the benchmarks in test/bench. The peer and what it needs are installed on demand.
import { join } from 'node:path'
import { installAndBuild, installSystemPackages, isOnPath, playwright, prepareElectron, runIsolated } from './setup.mjs'

installAndBuild()
const electron = await prepareElectron({ forTests: true })
const { fromConda, fromNpm } = await import('./outside.mjs')
const [major, minor] = process.versions.node.split('.').map(Number)
if (!isOnPath('chromium')) installSystemPackages(['chromium'])
process.env.PEER_NODE = major * 100 + minor >= 2219 ? process.execPath : fromConda('node', 'nodejs=22')
process.env.PEER = join(fromNpm('@modelcontextprotocol/inspector', '2.12.0'), 'clients/launcher/build/index.js')
process.env.FASTMCP_PYTHON = fromConda('python', 'python=3.12', 'fastmcp', 'debugpy')
runIsolated(playwright('--config', 'test/bench', ...process.argv.slice(2)), electron)
