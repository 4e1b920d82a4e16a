/** Lays a setup out in a scratch home, and gives what a real host does with it, or what `check --host` says of it. */
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { quirkyHttp } from './quirky-http.mjs'
import { CONFIGS, environmentIn, runWithConfig, writeInto } from './run-host.mjs'
import { APIS, scriptedModel } from './scripted-model.mjs'

const STDIO_SERVER = fileURLToPath(new URL('quirky-server.mjs', import.meta.url))

/** Each host's own setting for a timeout of 15 s, which is longer than any of them waits for server/discover. */
const SHORT_TIMEOUT = {
  'claude-code': { variables: { MCP_TIMEOUT: '15000' } },
  codex: { entry: { startup_timeout_sec: 15, tool_timeout_sec: 15 } },
  'gemini-cli': { entry: { timeout: 15_000 } },
}

/** Calls `use` with the text of the host's config file and its variables, while a server on HTTP is listening. */
async function withSetup(setup, { host, home }, use) {
  const { quirk, isHttp, entry, text = (config) => config, scripts = {} } = setup
  const record = join(home, 'received.jsonl')
  writeInto(home, { ...scripts, 'project/README.md': '' })
  for (const path of Object.keys(scripts)) chmodSync(join(home, path), 0o755)

  const server = isHttp ? quirkyHttp(quirk, record).listen(0, '127.0.0.1') : undefined
  if (server) await once(server, 'listening')
  const sound = server
    ? { type: 'http', url: `http://127.0.0.1:${server.address().port}/mcp` }
    : { command: process.execPath, args: [STDIO_SERVER, quirk, record] }
  const timeout = setup.mayHang ? SHORT_TIMEOUT[host] : {}
  const srv = { ...sound, ...timeout.entry, ...entry?.(sound, { home, host }) }
  try {
    return await use({
      config: text(CONFIGS[host].write({ srv }), host),
      variables: { ...setup.variables, ...timeout.variables },
      wasCalled: () => existsSync(record) && readFileSync(record, 'utf8').includes('"method":"tools/call"'),
    })
  } finally {
    server?.close().closeAllConnections()
  }
}

/** A setup works if the model is offered the server's tool, and its call reaches the server. */
export const outcomeOf = (setup, { host, home, program }) =>
  withSetup(setup, { host, home }, async ({ config, variables, wasCalled }) => {
    const decided = new AbortController()
    const callTide = scriptedModel(host, [[/tide$/, {}]])
    let works = false
    const model = (body, tools, response) => {
      works ||= tools.length > 0 && wasCalled()
      callTide(body, tools, response)
      // Codex lingers for seconds after its last turn.
      if (body.tools && (tools.length === 0 || APIS[host].results(body).length > 0)) decided.abort()
    }
    const options = { program, home, name: 'srv', config, variables, signal: decided.signal }
    const { said } = await runWithConfig(host, options, model)
    return { works, said }
  })

/** `works` is undefined if `check` gives no trial, which matches no outcome. */
export const predictionOf = (setup, { host, home, cli }) =>
  withSetup(setup, { host, home }, async ({ config, variables }) => {
    writeInto(home, { [CONFIGS[host].path]: config })
    const args = [cli, 'check', '--json', '--host', host, '--config', join(home, CONFIGS[host].path), '--server', 'srv']
    const options = { cwd: join(home, 'project'), env: { ...environmentIn(home), ...variables } }
    const { stdout, stderr } = await new Promise((resolve) =>
      execFile(process.execPath, args, options, (_error, out, err) => resolve({ stdout: out, stderr: err })),
    )
    const trial = stdout ? JSON.parse(stdout).trials?.find((each) => each.host === host) : undefined
    return { works: trial?.works, said: trial ? JSON.stringify(trial) : stderr }
  })
