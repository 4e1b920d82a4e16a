// `npm run conformance` holds our client, and all that we serve, against the official suite.
// `npm run conformance -- server|client` runs one side, and `required` or `extensions` one part of the client's.
import { resolve } from 'node:path'
import { REVISIONS, SUITE, UNSCORED } from '../test/conformance/suite.mjs'
import { installAndBuild, prepareElectron, runIsolated } from './setup.mjs'

installAndBuild()
const electron = await prepareElectron({ forTests: true })

const { build } = await import('vite')
await build({
  configFile: false,
  logLevel: 'warn',
  resolve: {
    alias: { '@shared': resolve('shared'), '@main': resolve('main'), 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  },
  ssr: { noExternal: true, external: ['@napi-rs/keyring'] },
  build: { ssr: 'test/conformance/driver.ts', outDir: 'out/conformance' },
})

const [side] = process.argv.slice(2)
if (side === undefined || side === 'server')
  runIsolated([process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--project', 'conformance'], electron)
if (side === 'server') process.exit(0)

process.env.ELECTRON_RUN_AS_NODE = '1'
const required = REVISIONS.map((revision) => ['--requirements', revision])
// The requirements run some of these without scoring them.
const extensions = UNSCORED.map((scenario) => ['--scenario', scenario])
for (const run of { required, extensions }[side] ?? [...required, ...extensions]) {
  const driver = `"${process.execPath}" out/conformance/driver.js`
  const flags = ['--command', driver, ...run, '--timeout', '120000']
  runIsolated([electron, ...SUITE, 'client', ...flags], electron)
}
