// `npm test` runs everything. `npm test -- unit|e2e [ARG…]` runs one part, and passes the rest to its runner.
import { installAndBuild, npm, playwright, prepareElectron, runIsolated } from './setup.mjs'

const [part, ...args] = process.argv.slice(2)
if (![undefined, 'unit', 'e2e'].includes(part)) {
  console.error('Usage: npm test [-- unit|e2e [ARG…]]')
  process.exit(2)
}

installAndBuild()
const electron = await prepareElectron({ forTests: true })

if (!part) for (const check of ['format:check', 'lint', 'typecheck']) npm('run', check)
if (part !== 'e2e') runIsolated([process.execPath, 'node_modules/vitest/vitest.mjs', 'run', ...args], electron)
if (part !== 'unit') runIsolated(playwright(...args), electron)
if (!part) npm('run', 'conformance')
