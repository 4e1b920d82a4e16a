// The window's main journey, on the command line. It works in a temporary folder and leaves nothing behind.
import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'

const cli = resolve('out/main/cli.cjs')
const folder = mkdtempSync(join(tmpdir(), 'wirescope-tour-'))
process.on('exit', () => rmSync(folder, { recursive: true, force: true }))

function write(file, text) {
  writeFileSync(join(folder, file), text)
}

function step(title, args, expectedCode = 0) {
  console.log(`\n# ${title}\n$ wirescope ${args.map((arg) => (/[{ ]/.test(arg) ? `'${arg}'` : arg)).join(' ')}`)
  const env = { ...process.env, WIRESCOPE_HOME: join(folder, 'home') }
  const { status } = spawnSync(process.execPath, [cli, ...args], { cwd: folder, env, stdio: 'inherit' })
  if (status === expectedCode) return
  console.error(`That ended with exit code ${status}, not ${expectedCode}.`)
  process.exit(1)
}

const analyzer = { command: 'wirescope', args: ['example', 'repo-analyzer'] }
write('claude_desktop_config.json', JSON.stringify({ mcpServers: { analyzer } }))
mkdirSync(join(folder, 'shop'))
write('shop/cart.py', 'def total(items):\n\n    return sum(items)  # TODO: add tax\n')

const server = ['--server', 'analyzer']
step('Import a config that names the bundled example server', ['import', 'claude_desktop_config.json'])
step('List its tools', ['list', ...server])
const call = ['call', 'analyze_codebase', '--args', '{"path":"shop"}', '--record', 'shop.jsonl']
step('Call one, and record the session', [...call, ...server])
step('See everything that crossed the wire', ['show', 'shop.jsonl'])
step('Replay it: nothing has changed', ['replay', 'shop.jsonl', ...server])
write('shop/cart.py', 'def total(items):\n\n    return sum(items) * 1.2\n')
step('The TODO has been done now. Replay again', ['replay', 'shop.jsonl', ...server], 1)
console.log('\nTo go on: npx wirescope --help')
