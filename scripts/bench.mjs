// `npm run bench [-- NAME]` runs the benchmarks in test/bench.
import { installAndBuild, prepareElectron, runIsolated } from './setup.mjs'

installAndBuild()
const electron = await prepareElectron({ forTests: true })
const args = ['test', '--config', 'test/bench/playwright.config.ts', ...process.argv.slice(2)]
runIsolated('node_modules/@playwright/test/cli.js', args, electron)
