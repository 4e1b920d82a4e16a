/**
 * Setups, sound and broken, for the real hosts. None says what should happen: the hosts decide that.
 *
 * - `quirk` names the server's behaviour in quirky-server.mjs or quirky-http.mjs, and `isHttp` its transport.
 * - `entry(sound, { home, host })` gives members that replace those of a sound entry of the config file.
 * - `text(config, host)` changes the text of that file.
 * - `variables` are in the host's environment, and `scripts` are programs in its home folder.
 * - `mayHang` shortens the host's timeout by its own setting, because one of them waits for ten minutes.
 */
const stdio = (name, quirk, more) => ({ name: `stdio: ${name}`, quirk, ...more })
const http = (name, quirk, more) => ({ name: `HTTP: ${name}`, quirk, isHttp: true, ...more })
const start = (name, entry, more) => ({ name: `start: ${name}`, quirk: 'sound', entry, ...more })
const file = (name, more) => ({ name: `config: ${name}`, quirk: 'sound', ...more })

const mayHang = true
const RUNS_NODE = `exec "${process.execPath}" "$@"\n`
const tidectl = { scripts: { 'tools/tidectl': `#!/bin/sh\n${RUNS_NODE}` } }
const inHome = { scripts: { 'my tools/server.cjs': 'process.argv.splice(1, 1)\nimport(process.argv[1])\n' } }
const bearer = (token) => () => ({ headers: { Authorization: `Bearer ${token}` } })
const ofType = (type) => () => ({ type })

const STARTS = [
  start('a bare command on the PATH', () => ({ command: 'node' })),
  start('no such command', () => ({ command: 'tidectl' }), tidectl),
  start(
    'a command on the PATH of the entry',
    (_, { home }) => ({ command: 'tidectl', env: { PATH: `${home}/tools` } }),
    tidectl,
  ),
  start('a PATH in the entry that hides the command', (_, { home }) => ({
    command: 'node',
    env: { PATH: `${home}/tools` },
  })),
  start('a command relative to the project', () => ({ command: '../tools/tidectl' }), tidectl),
  start('~ in the command', () => ({ command: '~/tools/tidectl' }), tidectl),
  start('$HOME in the command', () => ({ command: '$HOME/tools/tidectl' }), tidectl),
  start('${HOME} in the command', () => ({ command: '${HOME}/tools/tidectl' }), tidectl),
  start('a whole command line as the command', ({ command, args }) => ({
    command: [command, ...args].join(' '),
    args: undefined,
  })),
  start('a missing interpreter', (_, { home }) => ({ command: `${home}/tools/tidectl` }), {
    scripts: { 'tools/tidectl': '#!/opt/none/python\n' },
  }),
  start('a script with no #! line', (_, { home }) => ({ command: `${home}/tools/tidectl` }), {
    scripts: { 'tools/tidectl': RUNS_NODE },
  }),
  start('a missing module', ({ args }) => ({ args: ['--require', 'tide-tables', ...args] })),
  start('a path with a space', ({ args }, { home }) => ({ args: [`${home}/my tools/server.cjs`, ...args] }), inHome),
  start(
    'a path that is split at its space',
    ({ args }, { home }) => ({ args: [`${home}/my`, 'tools/server.cjs', ...args] }),
    inHome,
  ),
  start('~ in an argument', ({ args }) => ({ args: ['~/my tools/server.cjs', ...args] }), inHome),
  start('a script relative to the project', ({ args }) => ({ args: ['../my tools/server.cjs', ...args] }), inHome),
  start(
    'a script relative to cwd',
    ({ args }, { home }) => ({ args: ['server.cjs', ...args], cwd: `${home}/my tools` }),
    inHome,
  ),
  start('a cwd that does not exist', (_, { home }) => ({ cwd: `${home}/gone` })),
  stdio('needs an inherited variable', 'needs-variable:HARBOUR', { variables: { HARBOUR: 'Brest' } }),
  stdio('needs an inherited secret', 'needs-variable:TIDE_API_KEY', { variables: { TIDE_API_KEY: 'sesame' } }),
  stdio('needs a secret that the entry sets', 'needs-variable:TIDE_API_KEY', {
    entry: () => ({ env: { TIDE_API_KEY: 'sesame' } }),
  }),
  stdio('needs a variable that env_vars names', 'needs-variable:TIDE_API_KEY', {
    variables: { TIDE_API_KEY: 'sesame' },
    entry: () => ({ env_vars: ['TIDE_API_KEY'] }),
  }),
  stdio('needs the PYTHONPATH of the entry', 'needs-variable:PYTHONPATH', {
    entry: () => ({ env: { PYTHONPATH: '/opt/tides' } }),
  }),
  ...['$PORT_NAME', '${PORT_NAME}', '${env:PORT_NAME}', '${UNSET:-Brest}'].map((form) =>
    stdio(`${form} in env`, 'needs-value:Brest', {
      variables: { PORT_NAME: 'Brest' },
      entry: () => ({ env: { HARBOUR: form } }),
    }),
  ),
  stdio('${PORT_NAME} in an argument', 'needs-argument:Brest', {
    variables: { PORT_NAME: 'Brest' },
    entry: ({ args }) => ({ args: [...args, '${PORT_NAME}'] }),
  }),
  stdio('a dollar sign in a password', 'needs-variable:HARBOUR', { entry: () => ({ env: { HARBOUR: '$ecret' } }) }),
  stdio('an unset variable that it does not need', 'sound', { entry: () => ({ env: { HARBOUR: '${UNSET}' } }) }),
  stdio('dies by a signal', 'killed'),
  stdio('serves HTTP', 'serves-http', { mayHang }),
  stdio('starts after 12 s', 'starts-after:12'),
  stdio('starts after 40 s', 'starts-after:40'),
]

const FILES = [
  file('a byte order mark', { text: (config) => `\uFEFF${config}` }),
  file('a comment', { text: (config, host) => `${host === 'codex' ? '#' : '//'} The tides.\n${config}` }),
  file('a trailing comma', { text: (config) => config.replace(/"(\s*)\]/, '",$1]') }),
  file('"servers" as the top member', { text: (config) => config.replace(/mcp_servers|mcpServers/, 'servers') }),
  file('a number in env', { entry: () => ({ env: { PORT: 8080 } }) }),
  file('a number in args', { entry: ({ args }) => ({ args: [...args, 8080] }) }),
  file('an unknown member', { entry: () => ({ autoApprove: ['tide'] }) }),
  file('disabled is true', { entry: () => ({ disabled: true }) }),
  file('enabled is false', { entry: () => ({ enabled: false }) }),
  file('a URL with no type', { isHttp: true, entry: ofType(undefined) }),
  file('the type streamable-http', { isHttp: true, entry: ofType('streamable-http') }),
  file('the type streamableHttp', { isHttp: true, entry: ofType('streamableHttp') }),
  file('the type sse for Streamable HTTP', { isHttp: true, entry: ofType('sse') }),
]

const ON_STDIO = [
  stdio('sound', 'sound'),
  stdio('speaks every revision', 'every-revision'),
  stdio('speaks only 2026-07-28', 'newest-only'),
  stdio('refuses all but 2025-11-25', 'only-revision:2025-11-25'),
  stdio('answers with 2024-11-05', 'answers-revision:2024-11-05'),
  stdio('answers with the revision 1.0', 'answers-revision:1.0'),
  stdio('exits on server/discover', 'exits-on:server/discover'),
  stdio('ignores server/discover', 'ignores:server/discover'),
  stdio('ignores the id 0', 'deaf-to-zero', { mayHang }),
  stdio('sends ids back as text', 'ids-as-text'),
  stdio('refuses ping', 'refuses:ping'),
  stdio('refuses a notification', 'refuses:notifications/initialized'),
  stdio('answers a notification', 'answers-notification'),
  stdio('has no version', 'no-server-version'),
  stdio('declares no tools', 'no-tools-capability'),
  stdio('refuses prompts/list', 'refuses:prompts/list'),
  stdio('fails resources/list', 'fails:resources/list'),
  stdio('true as a schema', 'true-as-schema'),
  stdio('a schema with no type', 'schema-without-type'),
  stdio('null as the next cursor', 'null-cursor'),
  stdio('a member beside result', 'member-beside-result', { mayHang }),
  stdio('logs to stdout before its greeting', 'log-before-greeting'),
  stdio('logs to stdout at every request', 'log-lines'),
  stdio('ends lines with CRLF', 'crlf'),
  stdio('writes a byte order mark', 'byte-order-mark', { mayHang }),
  stdio('does not flush stdout', 'unflushed', { mayHang }),
  stdio('frames with Content-Length', 'content-length', { mayHang }),
]

const ON_HTTP = [
  http('sound', 'sound'),
  http('answers with events', 'event-stream'),
  http('speaks only 2026-07-28', 'newest-only'),
  http('ignores the id 0', 'deaf-to-zero', { mayHang }),
  http('a redirect with 307', 'redirects:307'),
  http('a redirect with 301', 'redirects:301'),
  http('a notification gets 400', 'notification-status:400'),
  http('a notification gets an empty 200', 'notification-status:200'),
  http('a notification gets an error in a 200', 'notification-body'),
  http('server/discover gets 500', 'discover-status:500'),
  http('GET gets 404', 'get-status:404'),
  http('refuses its own session id', 'forgets-session'),
  http('JSON as text/plain', 'content-type:text/plain'),
  http('a web page', 'web-page'),
  http('refuses the Host header', 'refuses-host'),
  http('the right token', 'needs-token:sesame', { entry: bearer('sesame') }),
  http('a stale token', 'needs-token:sesame', { entry: bearer('barley') }),
  http('${TIDE_TOKEN} in a header', 'needs-token:sesame', {
    variables: { TIDE_TOKEN: 'sesame' },
    entry: bearer('${TIDE_TOKEN}'),
  }),
  http('HTTP+SSE, with the type sse', 'sse-only', { entry: ofType('sse') }),
  http('HTTP+SSE, with the type http', 'sse-only'),
  http('HTTP+SSE, with no type', 'sse-only', { entry: ofType(undefined) }),
]

/** These, and the next set, were each written after the hosts' profiles, to see what those missed. */
const SECOND_SET = [
  stdio('has its tool on a second page', 'tool-on-second-page'),
  stdio('has another tool with no schema', 'bad-neighbour-tool'),
  stdio('lists its tools as a bare array', 'list-as-array', { mayHang }),
  stdio('null as its instructions', 'null-instructions'),
  stdio('true as a capability', 'true-as-capability'),
  stdio('null as a capability', 'null-capability'),
  stdio('null as its prompts', 'null-prompts'),
  stdio('refuses _meta', 'refuses-meta'),
  stdio('needs params in tools/list', 'needs-params'),
  stdio('needs a client with elicitation', 'needs-capability:elicitation'),
  stdio('refuses everything after server/discover', 'refuses-all-after-discover'),
  stdio('waits for roots before it lists', 'asks-before-listing:roots/list', { mayHang }),
  stdio('waits for a ping before it lists', 'asks-before-listing:ping', { mayHang }),
  stdio('writes blank lines', 'blank-lines'),
  stdio('answers twice', 'answers-twice'),
  stdio('answers in an array', 'answers-in-array', { mayHang }),
  stdio('writes 1 MB to stderr', 'floods-stderr', { mayHang }),
  stdio('needs a file in the project', 'needs-file:tides.txt', { scripts: { 'project/tides.txt': '' } }),
  file('the tool is excluded', { entry: () => ({ excludeTools: ['tide'], disabled_tools: ['tide'] }) }),
  file('httpUrl in place of url', {
    isHttp: true,
    entry: ({ url }) => ({ type: undefined, url: undefined, httpUrl: url }),
  }),
  file('a URL with no scheme', { isHttp: true, entry: ({ url }) => ({ url: url.replace('http://', '') }) }),
  file('both a command and a URL', { isHttp: true, entry: () => ({ command: 'tidectl' }) }),
  file('a timeout of 1', { quirk: 'starts-after:3', entry: () => ({ timeout: 1, startup_timeout_sec: 1 }) }),
  http('a wrong path', 'sound', { entry: ({ url }) => ({ url: url.replace('/mcp', '/api') }) }),
  http('a token from bearer_token_env_var', 'needs-token:sesame', {
    variables: { TIDE_TOKEN: 'sesame' },
    entry: () => ({ bearer_token_env_var: 'TIDE_TOKEN' }),
  }),
  http('a redirect to another origin', 'redirects-to-other-origin'),
  http('needs the MCP-Protocol-Version header', 'needs-revision-header'),
  http('serves one request at a time', 'one-at-a-time', { mayHang }),
  http('an event with no blank line', 'unfinished-event', { mayHang }),
  http('an event with another name', 'misnamed-event', { mayHang }),
  http('leaves each stream open', 'stream-left-open', { mayHang }),
  http('GET gets a web page', 'get-web-page'),
  http('HTTP+SSE whose endpoint has a wrong path', 'sse-wrong-path', { entry: ofType('sse') }),
  http('HTTP+SSE whose endpoint has another origin', 'sse-other-origin', { entry: ofType('sse') }),
]

const THIRD_SET = [
  stdio('an empty next cursor', 'empty-cursor', { mayHang }),
  stdio('lists a tool twice', 'tool-twice'),
  stdio('an array as the output schema', 'array-as-output-schema'),
  stdio('a dangling reference in the output schema', 'dangling-reference'),
  stdio('true as "required"', 'required-is-true'),
  stdio('text as a hint', 'text-as-hint'),
  stdio('a number as its version', 'number-as-version'),
  stdio('gives an unknown method an empty result', 'empty-result-for-unknown'),
  stdio('refuses server/discover with the id null', 'refuses-with-null-id'),
  stdio('logs in notifications, from the start', 'logs-as-notifications'),
  stdio('exits on a notification', 'exits-on:notifications/initialized'),
  stdio('needs a client with roots', 'needs-capability:roots'),
  stdio('needs an inherited DATABASE_URL', 'needs-variable:DATABASE_URL', { variables: { DATABASE_URL: 'tides.db' } }),
  stdio('${TIDE_API_KEY} in env', 'needs-value:sesame', {
    variables: { TIDE_API_KEY: 'sesame' },
    entry: () => ({ env: { HARBOUR: '${TIDE_API_KEY}' } }),
  }),
  start(
    'a shell that expands ~',
    ({ args }) => ({ command: 'sh', args: ['-c', '~/tools/tidectl "$@"', 'sh', ...args] }),
    tidectl,
  ),
  start('quotes around an argument', ({ args: [script, ...rest] }) => ({ args: [`"${script}"`, ...rest] })),
  start('a space after the command', ({ command }) => ({ command: `${command} ` })),
  file('the type local', { entry: ofType('local') }),
  file('the command is an array', { entry: ({ command, args }) => ({ command: [command, ...args], args: undefined }) }),
  file('"environment" in place of env', {
    quirk: 'needs-variable:HARBOUR',
    entry: () => ({ environment: { HARBOUR: 'Brest' } }),
  }),
  file('serverUrl in place of url', { isHttp: true, entry: ({ url }) => ({ url: undefined, serverUrl: url }) }),
  http('a charset in its Content-Type', 'content-type:application/json; charset=utf-8'),
  http('events with CRLF', 'event-with-crlf'),
  http('a comment and an empty event before each answer', 'event-after-comment'),
  http('answers with the status 201', 'answer-status:201'),
  http('answers with the status 202', 'answer-status:202', { mayHang }),
  http('refuses any request with no session id', 'needs-session'),
  http('refuses an Origin header', 'refuses-origin-header'),
  http('fails prompts/list', 'fails:prompts/list'),
  http('$TIDE_TOKEN in a header', 'needs-token:sesame', {
    variables: { TIDE_TOKEN: 'sesame' },
    entry: bearer('$TIDE_TOKEN'),
  }),
]

export const SETUPS = [...STARTS, ...FILES, ...ON_STDIO, ...ON_HTTP, ...SECOND_SET, ...THIRD_SET]
