/** Claude Desktop, Cursor and VS Code. The survey can run none of them, so these come from source, docs and reports. */
import type { LimitSource } from '@shared/hosts'
import { type Profile, reported, SDK_REVISIONS, SDK_VARIABLES } from './profile'

const APPS = { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } }

const builtOnSdk = (host: string): LimitSource => ({
  version: `The TypeScript client 1.32, whose errors the logs of ${host} show`,
  how: 'source',
  url: 'https://github.com/modelcontextprotocol/typescript-sdk',
})

const sdkStrictness = (host: string): Profile['strictness'] => ({
  revisions: SDK_REVISIONS,
  takesIdsAsText: true,
  refuses: [
    'refused-notification',
    'content-type',
    'unfinished-event',
    'bad-envelope',
    'extra-member',
    'bom',
    'bad-greeting',
    'bad-tools',
  ],
  source: builtOnSdk(host),
})

const DESKTOP_LOG = reported('Claude Desktop 1.7196', 'modelcontextprotocol/servers#4153')
/** It adds every version of Node that nvm has, and so finds the oldest first. */
const DESKTOP_PATH = '~/.nvm/versions/node/*/bin /usr/local/bin /opt/homebrew/bin /usr/bin /bin /usr/sbin /sbin'

export const CLAUDE_DESKTOP: Profile = {
  file: {
    syntax: 'json',
    sections: ['mcpServers'],
    refuses: ['bom', 'comments', 'trailing-commas'],
    source: reported('Claude Desktop, July 2026', 'tradesdontlie/tradingview-mcp#406'),
  },
  entry: { transports: [], source: reported('Claude Desktop, April 2026', 'cboxdk/statamic-mcp#20') },
  variables: { forms: [], source: reported('Claude Desktop, July 2025', 'modelcontextprotocol/mcpb#37') },
  path: {
    // Windows gives a desktop program the same PATH as a terminal.
    folders: process.platform === 'win32' ? undefined : DESKTOP_PATH.split(' '),
    varies: true,
    source: reported('Claude Desktop, July 2025', 'directus/mcp#2'),
  },
  environment: {
    passes: SDK_VARIABLES,
    source: {
      version: 'The protocol’s guide to debugging',
      how: 'documented',
      url: 'https://modelcontextprotocol.io/docs/tools/debugging',
    },
  },
  folder: { start: 'root', source: reported('Claude Desktop, April 2026', 'anthropics/claude-code#44764') },
  greeting: {
    revision: '2025-11-25',
    firstId: 0,
    capabilities: { extensions: APPS },
    info: { name: 'claude-ai', version: '0.1.0' },
    source: DESKTOP_LOG,
  },
  requests: { lists: ['tools', 'prompts', 'resources'], params: {}, source: builtOnSdk('Claude Desktop') },
  timeout: { seconds: 60, source: DESKTOP_LOG },
  strictness: sdkStrictness('Claude Desktop'),
}

const CURSOR_DOCS: LimitSource = {
  version: 'Cursor, as its manual is quoted in 2026',
  how: 'documented',
  url: 'https://cursor.com/docs/mcp',
}
const CURSOR_SHELL = reported('Cursor, September 2026', 'anomalyco/opencode#49398')

export const CURSOR: Profile = {
  file: { syntax: 'json', sections: ['mcpServers'], refuses: [], source: CURSOR_DOCS },
  entry: { transports: ['http', 'sse'], splitsCommand: true, readsEnvFile: true, source: CURSOR_DOCS },
  variables: { forms: ['prefixed', 'editor'], varies: true, source: CURSOR_DOCS },
  path: { source: CURSOR_SHELL },
  environment: { source: CURSOR_SHELL },
  folder: {
    start: 'project or home',
    varies: true,
    source: reported('Cursor, September 2026', 'vectorize-io/hindsight#4530'),
  },
  greeting: {
    revision: '2025-11-25',
    firstId: 0,
    capabilities: { roots: { listChanged: false }, elicitation: { form: {} } },
    info: { name: 'cursor-vscode', version: '1.0.0' },
    source: reported('Cursor, March 2026', 'yuyuanweb/mcp-mianshiya-server#15'),
  },
  requests: { lists: ['tools', 'prompts', 'resources'], source: builtOnSdk('Cursor') },
  timeout: { seconds: 60, varies: true, source: builtOnSdk('Cursor') },
  strictness: sdkStrictness('Cursor'),
}

const inVsCode = (commit: string, file: string): LimitSource => ({
  version: `VS Code at commit ${commit.slice(0, 7)}`,
  how: 'source',
  url: `https://github.com/microsoft/vscode/blob/${commit}/src/vs/workbench/${file}`,
})
const VSCODE_START = inVsCode('0bc38f76d48a184973068d2fc8e52b8cf56dd6e4', 'api/node/extHostMcpNode.ts')
const VSCODE_CLIENT = inVsCode(
  '0f029917d60bee37795d1159f55344a1dc691929',
  'contrib/mcp/common/mcpServerRequestHandler.ts',
)
const VSCODE_DOCS: LimitSource = {
  version: 'VS Code, as its manual is quoted in 2026',
  how: 'documented',
  url: 'https://code.visualstudio.com/docs/agents/reference/mcp-configuration',
}

export const VSCODE: Profile = {
  file: {
    syntax: 'json',
    sections: ['servers', 'mcp', 'mcp.servers', 'customizations', 'settings'],
    refuses: [],
    source: VSCODE_DOCS,
  },
  entry: { transports: ['http', 'sse'], readsEnvFile: true, source: VSCODE_START },
  variables: { forms: ['prefixed', 'editor'], expandsHome: true, varies: true, source: VSCODE_START },
  path: { source: VSCODE_START },
  environment: { source: VSCODE_START },
  folder: { start: 'project or home', readsCwd: true, source: VSCODE_START },
  greeting: {
    revision: '2025-11-25',
    firstId: 1,
    capabilities: {
      roots: { listChanged: true },
      sampling: {},
      elicitation: { form: {}, url: {} },
      tasks: { list: {}, cancel: {}, requests: { sampling: { createMessage: {} }, elicitation: { create: {} } } },
      extensions: APPS,
    },
    info: { name: 'Visual Studio Code', version: '1.137.0' },
    source: VSCODE_CLIENT,
  },
  requests: { lists: ['prompts', 'tools'], params: {}, logLevel: 'info', source: VSCODE_CLIENT },
  timeout: { source: VSCODE_CLIENT },
  strictness: { refuses: [], source: VSCODE_CLIENT },
}
