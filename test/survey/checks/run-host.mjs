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

const inCodexWords = ({ url, headers, ...rest }) => (url ? { url, http_headers: headers } : rest)

/** For each host: its config files, its command line, and where the tools stand in a request to its model. */
const HOSTS = {
  'claude-code': ({ name, server, model }) => ({
    files: { 'project/.mcp.json': JSON.stringify({ mcpServers: { [name]: server } }) },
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
  codex: ({ name, server, model }) => ({
    files: {
      '.codex/config.toml': [
        'model = "stand-in"\nmodel_provider = "stand-in"',
        `[model_providers.stand-in]\nname = "stand-in"\nbase_url = "${model}/v1"\nwire_api = "responses"`,
        stringify({
          mcp_servers: {
            [name]: {
              ...inCodexWords(server),
              required: true,
              startup_timeout_sec: 60,
              default_tools_approval_mode: 'approve',
            },
          },
        }),
      ].join('\n'),
    },
    args: ['exec', '--skip-git-repo-check', 'hello'],
    toolsIn: ({ tools = [] }) =>
      tools
        .filter((group) => group.type === 'namespace' && group.name.startsWith('mcp__'))
        .flatMap((group) => group.tools)
        .map((tool) => ({ name: tool.name, description: tool.description, schema: tool.parameters })),
  }),
  'gemini-cli': ({ name, server, model }) => ({
    files: {
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        mcpServers: { [name]: server },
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

/** The host gets an empty environment and `home` as its own. */
export async function runHost(host, { program, home, name, server }, model) {
  requireLoopbackOnly()
  const requests = []
  const listener = createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}))
    requests.push(body)
    ;(/count_?tokens/i.test(request.url) ? refuse : model)(body, toolsIn(body), response)
  })
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  const { files, args, env, toolsIn } = HOSTS[host]({
    name,
    server,
    model: `http://127.0.0.1:${listener.address().port}`,
  })
  const cwd = join(home, 'project')
  mkdirSync(cwd, { recursive: true })
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true })
    writeFileSync(join(home, path), text)
  }
  const child = spawn(program, args, {
    cwd,
    env: { HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 240_000,
  })
  let said = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (said += chunk))
  await once(child, 'exit')
  listener.close().closeAllConnections()
  // Codex does not start at all when it cannot read the list of a server that it requires.
  if (said.includes('required MCP servers failed to initialize')) return { requests, tools: [] }
  if (!requests.some(({ tools }) => tools)) throw new Error(`${host} offered its model no tools. It said: ${said}`)
  return { requests, tools: requests.map(toolsIn).find((tools) => tools.length > 0) ?? [] }
}
