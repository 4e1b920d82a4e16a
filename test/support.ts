/** Real processes, files and sockets for the unit, end-to-end and speed tests. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

export const CLI = resolve('out/main/cli.cjs')
export const fixture = (name) => resolve('test/fixtures', name)
export const UNRULY = fixture('unruly-server.mjs')
export const official = (name) => resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`)

export const nodeServer = (name, ...args) => ({ name, transport: 'stdio', command: process.execPath, args })

export function isAlive(pid) {
  try {
    process.kill(pid, 0)
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'))
  } catch {
    return false
  }
}

export async function until(test) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(20)) {
    const value = await test()
    if (value) return value
  }
  throw new Error(`Never came true: ${test}`)
}

export async function freePort() {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

export const isListening = (port) =>
  new Promise((done) => {
    const socket = connect(port, '127.0.0.1', () => {
      socket.destroy()
      done(true)
    })
    socket.on('error', () => done(false))
  })

export const linesOf = (path) => readFileSync(path, 'utf8').split('\n').filter(Boolean)

/** A temporary folder with its own Wirescope data folder, and the processes that were started in it. */
export class Sandbox {
  dir = realpathSync(mkdtempSync(join(tmpdir(), 'wirescope-test-')))
  home = join(this.dir, 'data')
  /** No test may find the keychain, the proxy or the configs of whoever runs it. */
  env = {
    ...Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !/proxy|^XDG_|^CODEX|^CLAUDE|^FORCE_COLOR/i.test(name)),
    ),
    HOME: this.dir,
    WIRESCOPE_HOME: this.home,
    DBUS_SESSION_BUS_ADDRESS: 'unix:path=/nonexistent',
  }
  cleanups = []

  path = (...parts) => join(this.dir, ...parts)

  write(name, content) {
    const path = this.path(name)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(
      path,
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    )
    return path
  }

  read = (name) => readFileSync(resolve(this.dir, name), 'utf8')

  /** Saves servers. Each one's id is its name. */
  save(...servers) {
    this.write('data/servers.json', {
      wirescope: 1,
      servers: servers.map((server) => ({ id: server.name, ...server })),
    })
  }

  sessions = () =>
    readdirSync(join(this.home, 'sessions'))
      .filter((name) => name.endsWith('.jsonl'))
      .sort()
      .map((name) => join(this.home, 'sessions', name))

  /** Starts a program. `done` resolves with its exit code and all that it wrote. */
  spawn(command, args, { env, input } = {}) {
    const child = spawn(command, args, { cwd: this.dir, env: { ...this.env, ...env } })
    const [out, err] = [[], []]
    child.stdout.on('data', (chunk) => out.push(chunk))
    child.stderr.on('data', (chunk) => err.push(chunk))
    child.stdin.on('error', () => {})
    if (input !== undefined) child.stdin.end(input)
    const [stdout, stderr] = [out, err].map((chunks) => () => Buffer.concat(chunks).toString())
    const done = once(child, 'close').then(([code, signal]) => ({
      code,
      signal,
      bytes: Buffer.concat(out),
      stdout: stdout(),
      stderr: stderr(),
    }))
    this.cleanups.push(() => child.kill('SIGKILL'))
    return { child, done, stdout, stderr }
  }

  start = (args, options) => this.spawn(process.execPath, [CLI, ...args], options)

  cli = (args, options) => this.start(args, { input: '', ...options }).done

  /** Starts a Node script that prints its address on stderr. */
  async serve(args, options) {
    const started = this.spawn(process.execPath, args, options)
    const url = await until(
      () =>
        /https?:\/\/127\.0\.0\.1:\d+\S*/.exec(started.stderr())?.[0] ??
        (started.child.exitCode !== null && Promise.reject(new Error(started.stderr()))),
    )
    return { ...started, url }
  }

  async everything(mode) {
    const port = await freePort()
    const started = this.spawn(process.execPath, [official('everything'), mode], { env: { PORT: String(port) } })
    await until(() => isListening(port))
    return { ...started, url: `http://127.0.0.1:${port}/${mode === 'sse' ? 'sse' : 'mcp'}` }
  }

  /** Listens on loopback with a Node server, and gives its port. */
  async listen(server) {
    await once(server.listen(0, '127.0.0.1'), 'listening')
    this.cleanups.push(() => server.close().closeAllConnections?.())
    return server.address().port
  }

  async close() {
    for (const cleanup of this.cleanups.reverse()) await cleanup()
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 10 })
  }
}
