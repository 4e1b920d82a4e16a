// `npm run conformance` holds our client against the official suite, for each revision that has frozen requirements.
import { resolve } from 'node:path'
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

// The suite needs Node 22 or later, which Electron has.
process.env.ELECTRON_RUN_AS_NODE = '1'
const suite = [
  electron,
  '--import',
  'data:text/javascript,process.defaultApp=true',
  'node_modules/@modelcontextprotocol/conformance/dist/index.js',
]
for (const revision of process.argv[2] ? [process.argv[2]] : ['2025-11-25', '2026-07-28']) {
  const driver = `"${process.execPath}" out/conformance/driver.js`
  runIsolated([...suite, 'client', '--command', driver, '--requirements', revision, '--timeout', '120000'], electron)
}
