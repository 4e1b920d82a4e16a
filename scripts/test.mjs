// `npm test` runs all but the slow repeats, which SURVEY=1 adds.
// `npm test -- unit|e2e [ARG…]` runs one part, and passes the rest to its runner.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { installAndBuild, npm, playwright, prepareElectron, runIsolated } from './setup.mjs'

const [part, ...args] = process.argv.slice(2)
if (![undefined, 'unit', 'e2e'].includes(part)) {
  console.error('Usage: npm test [-- unit|e2e [ARG…]]')
  process.exit(2)
}

installAndBuild()
const electron = await prepareElectron({ forTests: true })

if (part === 'unit')
  runIsolated([process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--project', 'unit', ...args], electron)
else if (part === 'e2e') runIsolated(playwright(...args), electron)
else {
  for (const check of ['lint', 'typecheck']) npm('run', check)
  // The suite starts some forty clients at once, which would starve any test beside it.
  npm('run', 'conformance', ...(process.env.SURVEY ? [] : ['--', 'required']))
  // Only on Linux does each part get a display, and so a keyboard and a clipboard, of its own.
  const shards = process.platform === 'linux' ? ['1/6', '2/6', '3/6', '4/6', '5/6', '6/6'] : ['1/1']
  await runThreeAtOnce([
    ['scripts/test.mjs', 'unit'],
    ['node_modules/prettier/bin/prettier.cjs', '--check', '--log-level', 'warn', '.'],
    ...shards.map((shard, at) => ['scripts/test.mjs', 'e2e', `--shard=${shard}`, `--output=test-results/${at + 1}`]),
  ])
}

/** Each job's output is printed whole, and that of the failed ones last. */
async function runThreeAtOnce(jobs) {
  const failed = []
  const work = async () => {
    for (let job; (job = jobs.shift());) {
      console.log(`Started: ${job.join(' ')}`)
      const child = spawn(process.execPath, job, { stdio: ['ignore', 'pipe', 'pipe'] })
      const output = []
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => output.push(chunk))
      const [code] = await once(child, 'close')
      if (code === 0) process.stdout.write(Buffer.concat(output))
      else failed.push(`${Buffer.concat(output)}Failed: ${job.join(' ')}`)
    }
  }
  await Promise.all([work(), work(), work()])
  console.log(failed.length === 0 ? 'All passed.' : failed.join('\n'))
  process.exitCode = failed.length === 0 ? 0 : 1
}
