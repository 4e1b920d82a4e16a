// The least that an edit-and-run loop can do: rerun.mjs FILE FOLDER COMMAND ARG…
// On each change of FILE it kills the server, starts it, calls echo, and prints the time and the answer.
import { spawn } from 'node:child_process'
import { watch } from 'node:fs'
import { createInterface } from 'node:readline'

const [file, cwd, command, ...args] = process.argv.slice(2)
let server, timer

function run() {
  server?.kill('SIGKILL')
  const { stdin, stdout } = (server = spawn(command, args, { cwd, stdio: ['pipe', 'pipe', 'ignore'] }))
  const send = (message) => stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  const clientInfo = { name: 'rerun', version: '1' }
  send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo } })
  createInterface({ input: stdout }).on('line', (line) => {
    const { id, result } = JSON.parse(line)
    if (id === 2) console.log(`${Date.now()} ${result.content[0].text}`)
    if (id !== 1) return
    send({ method: 'notifications/initialized' })
    send({ id: 2, method: 'tools/call', params: { name: 'echo', arguments: { message: 'hi' } } })
  })
}

// One save is two events.
watch(file, () => {
  clearTimeout(timer)
  timer = setTimeout(run, 2)
})
run()
