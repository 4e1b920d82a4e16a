// `npm run bench [-- NAME]` runs the benchmarks in test/bench.
import { installAndBuild, playwright, prepareElectron, runIsolated } from './setup.mjs'

installAndBuild()
const electron = await prepareElectron({ forTests: true })
runIsolated(playwright('--config', 'test/bench', ...process.argv.slice(2)), electron)
