/** Runs a real host against a server, and gives what it sends to its model. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { networkInterfaces } from 'node:os'
import { dirname, join } from 'node:path'
import { json } from 'node:stream/consumers'
import { stringify } from 'smol-toml'

export function requireLoopbackOnly() {
  const outward = Object.values(networkInterfaces())
    .flat()
    .filter(({ internal }) => !internal)
  if (outward.length > 0) throw new Error('Third-party programs run only in a network namespace with loopback alone.')
}

const inCodexWords = ({ type: _type, headers, ...rest }) => ({
  ...rest,
  http_headers: headers,
  default_tools_approval_mode: 'approve',
})

/** For each host: the file in the scratch home that holds its servers, and how that file is written. */
export const CONFIGS = {
  'claude-code': { path: 'project/.mcp.json', write: (servers) => JSON.stringify({ mcpServers: servers }, null, 2) },
  codex: {
    path: '.codex/config.toml',
    write: (servers) =>
      stringify({
        mcp_servers: Object.fromEntries(Object.entries(servers).map(([name, server]) => [name, inCodexWords(server)])),
      }),
  },
  'gemini-cli': {
    path: 'project/.gemini/settings.json',
    write: (servers) => JSON.stringify({ mcpServers: servers }, null, 2),
  },
}

/** For each host: its other files, its command line, and where the tools stand in a request to its model. */
const HOSTS = {
  'claude-code': ({ name, model }) => ({
    args: ['-p', 'hello', '--mcp-config', '.mcp.json', '--strict-mcp-config', '--allowedTools', `mcp__${name}`],
    env: {
      ANTHROPIC_API_KEY: 'none',
      ANTHROPIC_BASE_URL: model,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      ENABLE_TOOL_SEARCH: 'false',
    },
    toolsIn: ({ tools = [] }) =>
      tools
        .filter((tool) => tool.name.startsWith('mcp__'))
        .map((tool) => ({ name: tool.name, description: tool.description, schema: tool.input_schema })),
  }),
  codex: ({ name, model }) => ({
    args: [
      'exec',
      '--skip-git-repo-check',
      '--config=model="stand-in"',
      '--config=model_provider="stand-in"',
      `--config=model_providers.stand-in={name="stand-in",base_url="${model}/v1",wire_api="responses"}`,
      // Otherwise its first turn goes without a server that is still starting.
      `--config=mcp_servers.${name}.required=true`,
      'hello',
    ],
    toolsIn: ({ tools = [] }) =>
      tools
        .filter((group) => group.type === 'namespace' && group.name.startsWith('mcp__'))
        .flatMap((group) => group.tools)
        .map((tool) => ({ name: tool.name, description: tool.description, schema: tool.parameters })),
  }),
  'gemini-cli': ({ model }) => ({
    files: {
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      }),
    },
    args: ['-m', 'gemini-2.5-flash', '--yolo', '-p', 'hello'],
    env: { GEMINI_API_KEY: 'none', GOOGLE_GEMINI_BASE_URL: model },
    toolsIn: ({ tools = [] }) =>
      tools
        .flatMap(({ functionDeclarations = [] }) => functionDeclarations)
        .filter((tool) => tool.name.startsWith('mcp_'))
        .map((tool) => ({ name: tool.name, description: tool.description, schema: tool.parametersJsonSchema })),
  }),
}

const refuse = (_body, _tools, response) =>
  response.writeHead(400, { 'content-type': 'application/json' }).end('{"error":{"code":400,"message":"No model."}}')

/** Its model refuses every request, so it calls no tool. */
export const toolsSentBy = async (host, options) => (await runHost(host, options, refuse)).tools

/** Runs the host with one server, which must not keep the host from asking its model. */
export async function runHost(host, { server, ...options }, model) {
  const patience = host === 'codex' ? { startup_timeout_sec: 60 } : {}
  const config = CONFIGS[host].write({ [options.name]: { ...server, ...patience } })
  const { requests, tools, said } = await runWithConfig(host, { ...options, config }, model)
  // Codex does not start at all when it cannot read the list of a server that it requires.
  if (said.includes('required MCP servers failed to initialize')) return { requests, tools: [] }
  if (!requests.some((request) => request.tools))
    throw new Error(`${host} offered its model no tools. It said: ${said}`)
  return { requests, tools }
}

/** All that a host inherits, apart from the settings of its model. */
export const environmentIn = (home) => ({ HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` })

export function writeInto(home, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true })
    writeFileSync(join(home, path), text)
  }
}

/** The host gets `home` as its own, `config` as the text of its config file, and `variables` in an empty environment. */
export async function runWithConfig(host, { program, home, name, config, variables, signal }, model) {
  requireLoopbackOnly()
  const requests = []
  const listener = createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}))
    requests.push(body)
    ;(/count_?tokens/i.test(request.url) ? refuse : model)(body, toolsIn(body), response)
  })
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  const { files, args, env, toolsIn } = HOSTS[host]({ name, model: `http://127.0.0.1:${listener.address().port}` })
  const cwd = join(home, 'project')
  mkdirSync(cwd, { recursive: true })
  writeInto(home, { ...files, [CONFIGS[host].path]: config })
  const child = spawn(program, args, {
    cwd,
    env: { ...environmentIn(home), ...variables, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 240_000,
  })
  signal?.addEventListener('abort', () => child.kill())
  let said = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (said += chunk))
  await once(child, 'exit')
  listener.close().closeAllConnections()
  return { requests, said, tools: requests.map(toolsIn).find((tools) => tools.length > 0) ?? [] }
}
