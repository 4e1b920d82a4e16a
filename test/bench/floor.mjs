// The least that a Node program can do for each job. It prints how many milliseconds the job took.
//   floor.mjs flood COUNT SERVER    read a flood, and parse each line
//   floor.mjs calls COUNT SERVER    start the server, and send the calls one after another
//   floor.mjs paced COUNT SERVER    the median of single calls, with a pause before each
//   floor.mjs read FILE             read a session file, and parse each line
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createReadStream } from 'node:fs'
import { createInterface } from 'node:readline'

const [job, amount, script] = process.argv.slice(2)
const count = Number(amount)

async function connect() {
  const server = spawn(process.execPath, [script], { stdio: ['pipe', 'pipe', 'inherit'] })
  let [id, answered] = [0, undefined]
  createInterface({ input: server.stdout }).on('line', (line) => JSON.parse(line).id === id && answered())
  const request = (method, params) =>
    new Promise((resolve) => {
      answered = resolve
      server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })}\n`)
    })
  await request('initialize', {})
  return (name, args) => request('tools/call', { name, arguments: args })
}

const call = job !== 'read' && (await connect())
if (job === 'paced') {
  const times = []
  for (let n = 0; n < count; n++) {
    await new Promise((resolve) => setTimeout(resolve, 200))
    const sent = performance.now()
    await call('echo_raw', {})
    times.push(performance.now() - sent)
  }
  console.log(String(times.sort((a, b) => a - b)[count >> 1]))
  process.exit()
}
const start = performance.now()
if (!call) await once(createInterface({ input: createReadStream(amount) }).on('line', JSON.parse), 'close')
else if (job === 'flood') await call('flood', { count })
else for (let n = 0; n < count; n++) await call('echo_raw', { n })
console.log(String(performance.now() - start))
process.exit()
