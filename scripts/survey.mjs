// `npm run survey` tries Wirescope on real third-party servers that are too heavy for `npm test`.
import { join } from 'node:path'
import { installAndBuild, playwright, prepareElectron, runIsolated } from './setup.mjs'

installAndBuild()
const electron = await prepareElectron({ forTests: true })
const { fromConda, fromNpm } = await import('./outside.mjs')
process.env.PLAYWRIGHT_MCP = join(fromNpm('@playwright/mcp', '0.0.86'), 'cli.js')
process.env.FASTMCP_PYTHON = fromConda('python', 'python=3.12', 'fastmcp')
runIsolated(playwright('--config', 'test/survey', '--workers=1', ...process.argv.slice(2)), electron)
