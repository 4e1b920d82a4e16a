/** Claude Code, Codex and Gemini CLI. The survey runs these three, and holds each prediction against them. */
import type { LimitSource } from '@shared/hosts'
import { type Profile, reported, SDK_REVISIONS, SDK_VARIABLES } from './profile'

const observed = (version: string, repository: string): LimitSource => ({
  version,
  how: 'observed',
  url: `https://github.com/${repository}`,
})

export const CLAUDE_CODE_RUN = observed('Claude Code 2.1.358', 'anthropics/claude-code')
export const CODEX_RUN = observed('Codex 0.177.3', 'openai/codex')
export const GEMINI_RUN = observed('Gemini CLI 0.72.0', 'google-gemini/gemini-cli')
const GEMINI_SOURCE: LimitSource = { ...GEMINI_RUN, how: 'source' }

const ELICITATION = { form: {}, url: {} }

export const CLAUDE_CODE: Profile = {
  file: {
    syntax: 'json',
    sections: ['mcpServers', 'projects'],
    refuses: ['comments', 'trailing-commas'],
    disabledIn: {
      config: '.mcp.json',
      files: ['.claude/settings.json', '.claude/settings.local.json'],
      key: 'disabledMcpjsonServers',
    },
    source: CLAUDE_CODE_RUN,
  },
  entry: {
    keys: 'type command args env url headers headersHelper oauth'.split(' '),
    transports: ['http', 'sse'],
    types: ['http', 'streamable-http', 'sse'],
    checksCommandType: true,
    fallsBackToSse: true,
    needsText: ['args', 'env'],
    source: CLAUDE_CODE_RUN,
  },
  variables: { forms: ['braced'], keepsUnset: true, source: CLAUDE_CODE_RUN },
  path: { needsShebang: true, source: CLAUDE_CODE_RUN },
  environment: { source: CLAUDE_CODE_RUN },
  folder: { start: 'project', source: CLAUDE_CODE_RUN },
  greeting: {
    revision: '2025-11-25',
    probe: { id: 'server-discover-probe-1', waitSeconds: 3, restartsAfter: 'exit' },
    firstId: 0,
    capabilities: { roots: { listChanged: true }, elicitation: ELICITATION },
    info: { name: 'claude-code', title: 'Claude Code', version: '2.1.358' },
    source: CLAUDE_CODE_RUN,
  },
  requests: { lists: ['tools', 'prompts', 'resources'], source: CLAUDE_CODE_RUN },
  timeout: { seconds: 30, settings: [{ name: 'MCP_TIMEOUT', isVariable: true, unitMs: 1 }], source: CLAUDE_CODE_RUN },
  strictness: {
    takesIdsAsText: true,
    revisions: SDK_REVISIONS,
    refuses: [
      'refused-notification',
      'content-type',
      'unfinished-event',
      'bad-envelope',
      'extra-member',
      'answer-in-202',
      'bad-greeting',
      'bad-annotations',
    ],
    source: CLAUDE_CODE_RUN,
  },
}

const CODEX_KEYS =
  'command args env env_vars cwd url http_headers env_http_headers bearer_token_env_var enabled enabled_tools disabled_tools'

export const CODEX: Profile = {
  file: { syntax: 'toml', sections: ['mcp_servers'], refuses: [], source: CODEX_RUN },
  entry: { keys: CODEX_KEYS.split(' '), transports: ['http'], needsText: ['args', 'env'], source: CODEX_RUN },
  variables: { forms: [], source: CODEX_RUN },
  path: { needsShebang: true, source: CODEX_RUN },
  environment: { passes: [...SDK_VARIABLES, 'LANG', 'LC_ALL', 'TMPDIR', 'TZ'], source: CODEX_RUN },
  folder: { start: 'project', readsCwd: true, source: CODEX_RUN },
  greeting: {
    revision: '2025-06-18',
    probe: { waitSeconds: 10, halvesShortLimit: true, isOnlyOnStdio: true, restartsAfter: 'refusal' },
    firstId: 0,
    capabilities: {
      experimental: { 'codex/auth-change': {} },
      extensions: { 'codex/connection-lease': {} },
      elicitation: ELICITATION,
    },
    httpCapabilities: { elicitation: ELICITATION },
    info: { name: 'codex-mcp-client', title: 'Codex', version: '0.177.3' },
    source: CODEX_RUN,
  },
  requests: { lists: ['tools'], alwaysListsTools: true, params: { _meta: { progressToken: 0 } }, source: CODEX_RUN },
  timeout: {
    seconds: 30,
    settings: [
      { name: 'startup_timeout_sec', unitMs: 1000 },
      { name: 'startup_timeout_ms', unitMs: 1 },
    ],
    source: CODEX_RUN,
  },
  strictness: {
    takesIdsAsText: true,
    takesNull: true,
    refuses: [
      'refused-notification',
      'empty-200',
      'foreign-redirect',
      'repeated-answer',
      'content-type',
      'unfinished-event',
      'bad-envelope',
      'answer-in-202',
      'bad-greeting',
      'bad-annotations',
      'repeated-cursor',
    ],
    source: CODEX_RUN,
  },
}

const SECRET_WORD = /TOKEN|SECRET|PASSW(?:OR)?D|KEY|AUTH|CREDENTIAL|CREDS|PRIVATE|CERT/i
const SECRET_NAME =
  /^(?:CLIENT_ID|DB_URI|CONNECTION_STRING|DATABASE_URL|AWS_DEFAULT_REGION|AZURE_(?:CLIENT|TENANT)_ID|SLACK_WEBHOOK_URL|TWILIO_ACCOUNT_SID|GOOGLE_CLOUD_(?:PROJECT|ACCOUNT)|FIREBASE_PROJECT_ID)$/i
const SECRET_VALUE =
  /(?:https?|ftp|smtp):\/\/[^:/\s]{1,200}:[^@\s]{1,200}@|\b(?:gh[pousr]_|github_pat_|[sr]k_(?:live|test)_|xox[abpr]-)/
/** These make an interpreter or the loader run other code. */
const LOADS_CODE =
  /^(?:NODE_(?:OPTIONS|PATH)|ELECTRON_RUN_AS_NODE|PYTHON(?:PATH|STARTUP)|RUBY(?:OPT|LIB)|PERL5(?:OPT|LIB|DB)|LD_(?:PRELOAD|AUDIT|LIBRARY_PATH)|DYLD_\w+|BASH_ENV|ENV|JAVA_TOOL_OPTIONS|_JAVA_OPTIONS|CLASSPATH|DOTNET_STARTUP_HOOKS)$/

export const GEMINI_CLI: Profile = {
  file: { syntax: 'json', sections: ['mcpServers'], refuses: ['bom', 'trailing-commas'], source: GEMINI_RUN },
  entry: {
    keys: 'type command args env cwd url httpUrl headers oauth includeTools excludeTools'.split(' '),
    transports: ['http', 'sse'],
    needsText: ['env'],
    source: GEMINI_RUN,
  },
  variables: { forms: ['braced', 'bare'], source: GEMINI_RUN },
  path: { source: GEMINI_RUN },
  environment: {
    withholds: (name, value) =>
      !/^(?:GEMINI_CLI|GIT_CONFIG)_/.test(name) &&
      (SECRET_WORD.test(name) || SECRET_NAME.test(name) || SECRET_VALUE.test(value)),
    dropsFromEntry: LOADS_CODE,
    source: GEMINI_SOURCE,
  },
  folder: { start: 'project', readsCwd: true, source: GEMINI_RUN },
  greeting: {
    revision: '2025-11-25',
    omitsRevisionHeader: true,
    firstId: 0,
    capabilities: { roots: { listChanged: true } },
    info: { name: 'gemini-cli-mcp-client', version: '0.72.0' },
    source: GEMINI_RUN,
  },
  requests: {
    lists: ['prompts', 'tools', 'resources'],
    needsEveryList: true,
    readsOnePage: true,
    params: {},
    source: GEMINI_RUN,
  },
  ping: {
    sender: 'gemini mcp list',
    consequence: 'its older versions show the server as disconnected',
    source: reported('Gemini CLI, April 2026', 'google-gemini/gemini-cli#25599'),
  },
  timeout: { seconds: 600, settings: [{ name: 'timeout', unitMs: 1 }], source: GEMINI_SOURCE },
  strictness: {
    takesIdsAsText: true,
    revisions: SDK_REVISIONS,
    refuses: [
      'refused-notification',
      'content-type',
      'unfinished-event',
      'bad-envelope',
      'extra-member',
      'bom',
      'answer-in-202',
      'bad-greeting',
      'bad-tools',
      'bad-other-list',
      'stray-output',
      'foreign-redirect',
    ],
    source: GEMINI_RUN,
  },
}
