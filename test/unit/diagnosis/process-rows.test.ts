/** The rows about a process, on invented lines in the layouts of programs and systems that a test cannot count on. */
import { describe, expect, test } from 'vitest'
import { diagnose } from '../../../main/diagnosis/diagnose'

/** A host's log of a server that wrote `stderr` and ended. */
function diagnosed(
  stderr,
  { line = '', ending = 'closed', kind = 'start', symptom = 'Stopped.', hasRequest = true, ...more } = {},
) {
  const [command, ...args] = line === '' ? [] : line.split(' ')
  const lists = { strays: [], hostErrors: [], failedRequests: [], hops: [], oauth: [], quirks: [], experiments: [] }
  const server = { name: 'tides', transport: 'stdio', command, args }
  const signs = { server, host: 'Harbour', isLog: true, stderr: stderr.split('\n'), ...lists, ...more }
  const method = kind === 'start' ? 'initialize' : 'tools/call'
  const request = { id: '0', method, subject: method, ending, message: '', sentAt: 0, endedAt: 60_000 }
  const { diagnosis } = diagnose(
    { signs, failure: { kind, symptom, request: hasRequest ? request : undefined } },
    (text) => text,
  )
  return { ...diagnosis, said: [diagnosis.cause, diagnosis.fix, ...diagnosis.evidence].join('\n') }
}

const inNode = (error, file = '/srv/tides/index.js') =>
  `${error}\n    at main (${file}:7:3)\n    at Module._load (node:internal/modules/cjs/loader:1:1)\n\nNode.js v22.1.0`
const inPython = (error) =>
  `Traceback (most recent call last):\n  File "/srv/tides.py", line 7, in <module>\n    main()\n${error}`
const noScript = (path) =>
  `Error: Cannot find module '${path}'\n    at Module._load (node:internal/modules/cjs/loader:1:1) {\n  code: 'MODULE_NOT_FOUND',\n}`
const npm = (...lines) =>
  [...lines, 'A complete log of this run can be found in: /l.log'].map((line) => `npm error ${line}`).join('\n')
const exit = (code, signal) => ({ exit: { code, signal } })
const host = (error) => ({ hostErrors: [error] })

describe('each row names the thing', () => {
  test.for([
    ['command-not-found', '', host('spawn uvx ENOENT'), /"uvx".*Harbour[^]*which uvx.*comes with uv/],
    ['command-not-found', '', host('spawn npx ENOENT\n at r (C:\\Host\\a.js:1:1)'), /command cmd/],
    ['command-not-found', '', host('spawn C:\\Program Files\\tides.exe ENOENT'), /Files\\tides.exe was not/],
    ['command-line-as-command', '', host('spawn /opt/bin/node /srv/a.js ENOENT'), /\["\/srv\/a.js"\]/],
    ['command-not-runnable', '', host('spawn /srv/tides EACCES'), /\/srv\/tides cannot be run/],
    [
      'inner-command-not-found',
      "'npx' is not recognized as an internal or external command,\noperable program or batch file.",
      host('spawn cmd ENOENT'),
      /"npx"/,
    ],
    [
      'inner-command-not-found',
      'error: Failed to spawn: `tides`\n  Caused by: program not found',
      { line: 'uv run tides' },
      /--directory/,
    ],
    [
      'command-split-at-space',
      "'C:\\Program' is not recognized as an internal or external command,\noperable program or batch file.",
      {},
      /at its space/,
    ],
    ['interpreter-not-found', 'env: node: No such file or directory', {}, /interpreter node,/],
    [
      'interpreter-not-found',
      'Python was not found; run without arguments to install from the Microsoft Store',
      {},
      /Python/,
    ],
    ['home-not-expanded', noScript('/~/tides/a.js'), {}, /~ in ~\/tides\/a.js/],
    [
      'variable-not-expanded',
      npm('code ENOENT', "enoent ENOENT: no such file or directory, lstat 'C:\\Host\\${APPDATA}'"),
      {},
      /Add APPDATA/,
    ],
    ['placeholder-path', noScript('/path/to/tides/build/index.js'), {}, /placeholder/],
    ['backslashes-lost', noScript('C:\\Host\\C:Usersannindex.js'), {}, /backslashes/],
    [
      'arguments-in-one',
      noScript('/srv/a.js --deep'),
      { launch: { command: 'node', args: ['/srv/a.js --deep'], env: {} } },
      /\["\/srv\/a.js","--deep"\]/,
    ],
    [
      'relative-path',
      "python3: can't open file '//tides.py': [Errno 2] No such file or directory",
      { line: 'python3 tides.py' },
      /full path/,
    ],
    [
      'relative-path',
      'error: Failed to spawn: `tides.py`\n  Caused by: No such file or directory (os error 2)',
      { line: 'uv run tides.py' },
      /--directory/,
    ],
    [
      'file-not-found',
      `[05/04/26 09:00:00] ERROR    File not found:        filesystem.py:68\n${' '.repeat(29)}/srv/gone/a.py`,
      {},
      /^\/srv\/gone\/a.py does/,
    ],
    ['not-built', 'Error: Unable to access jarfile /srv/tides/target/a.jar', {}, /not been built/],
    [
      'file-not-found',
      'error: No such file or directory (os error 2)',
      { line: 'uv --directory /srv/gone run a.py' },
      /\/srv\/gone/,
    ],
    [
      'file-not-found',
      '2026/05/04 09:00:00 open /etc/tides/a.yaml: no such file or directory',
      {},
      /\/etc\/tides\/a.yaml/,
    ],
    [
      'missing-module',
      inPython("ModuleNotFoundError: No module named 'dotenv'"),
      { line: 'uvx tides' },
      /--with.*python-dotenv/,
    ],
    [
      'missing-module',
      'Exception in thread "main" java.lang.NoClassDefFoundError: a/Tide\n\tat a.Main.main(Main.java:3)\nCaused by: java.lang.ClassNotFoundException: a.Tide\n\t... 1 more',
      {},
      /class a\.Tide/,
    ],
    [
      'missing-module',
      "Unhandled exception. System.IO.FileNotFoundException: Could not load file or assembly 'Tides.Core, Version=1.0.0.0'. The system cannot find the file specified.\n   at Program.Main(String[] args)",
      {},
      /assembly Tides\.Core/,
    ],
    [
      'missing-library',
      './tides: error while loading shared libraries: libtide.so.3: cannot open shared object file: No such file or directory',
      {},
      /libtide\.so\.3/,
    ],
    [
      'native-code-mismatch',
      inNode(
        "Error: The module '/srv/tide.node'\nwas compiled against a different Node.js version using\nNODE_MODULE_VERSION 115. This version of Node.js requires\nNODE_MODULE_VERSION 127. Please try re-compiling or re-installing\nthe module (for instance, using `npm rebuild` or `npm install`).",
      ),
      {},
      /tide\.node was built for another version/,
    ],
    [
      'native-code-mismatch',
      inPython(
        "ImportError: dlopen(/srv/_tide.so, 0x0002): tried: '/srv/_tide.so' (mach-o file, but is an incompatible architecture (have 'x86_64', need 'arm64'))",
      ),
      {},
      /_tide\.so.*processor/,
    ],
    [
      'module-shadowed',
      inPython("ModuleNotFoundError: No module named 'mcp.server'; 'mcp' is not a package"),
      {},
      /mcp\.py hides/,
    ],
    ['relative-import', inPython('ImportError: attempted relative import with no known parent package'), {}, /-m /],
    [
      'package-version-mismatch',
      inPython("TypeError: FastMCP.__init__() got an unexpected keyword argument 'depth'"),
      {},
      /MCP SDK.*'depth'/,
    ],
    ['package-version-mismatch', inPython("ModuleNotFoundError: No module named 'mcp.server.fastmcp'"), {}, /MCP SDK/],
    [
      'runtime-too-old',
      inNode('ReferenceError: File is not defined').replace('22.1.0', '18.2.0'),
      {},
      /18\.2\.0, is too old[^]*20 at/,
    ],
    [
      'runtime-too-old',
      "/a.js:1\nx?.y\n  ^\nSyntaxError: Unexpected token '.'\n    at Loader.moduleStrategy (internal/modules/esm/translators.js:1:1)",
      {},
      /too old/,
    ],
    [
      'runtime-too-old',
      inPython("TypeError: unsupported operand type(s) for |: 'type' and 'NoneType'"),
      {},
      /Python.*too old/,
    ],
    [
      'runtime-too-old',
      'Error: LinkageError occurred while loading main class a.Main\n\tjava.lang.UnsupportedClassVersionError: a/Main has been compiled by a more recent version of the Java Runtime (class file version 65.0), this version',
      {},
      /Java 21/,
    ],
    [
      'runtime-too-old',
      "You must install or update .NET to run this application.\nFramework: 'Microsoft.NETCore.App', version '9.0.0' (x64)",
      {},
      /\.NET 9\.0\.0/,
    ],
    [
      'typescript-run-by-node',
      inNode('TypeError [ERR_UNKNOWN_FILE_EXTENSION]: Unknown file extension ".ts" for /srv/a.ts'),
      {},
      /a\.ts is TypeScript/,
    ],
    ['wrong-interpreter', inNode('SyntaxError: Unexpected identifier'), { line: 'node tides.py' }, /command python3/],
    [
      'package-not-found',
      npm(
        'code E404',
        '404 Not Found - GET https://packages.example/tide',
        "404  'tide@*' is not in this registry.",
        '404 Note that you can also install from a',
      ),
      {},
      /no package tide\./,
    ],
    [
      'package-not-found',
      '  × No solution found when resolving tool dependencies:\n  ╰─▶ Because tide was not found in the package registry and you require tide',
      {},
      /no package tide\./,
    ],
    [
      'package-has-no-executable',
      npm('could not determine executable to run'),
      { line: 'cmd /c npx -y tide' },
      /package tide has/,
    ],
    [
      'registry-unreachable',
      npm(
        'code EAI_AGAIN',
        'request to https://packages.example/tide failed, reason: getaddrinfo EAI_AGAIN packages.example',
      ),
      {},
      /from packages\.example/,
    ],
    [
      'package-build-failed',
      npm('code 1', 'path /c/node_modules/tide-db', 'command failed', 'gyp ERR! find VS could not find it'),
      {},
      /package tide-db/,
    ],
    [
      'dependency-conflict',
      '  × No solution found when resolving dependencies:\n  ╰─▶ Because a depends on b<2 and you require b>2',
      {},
      /b<2/,
    ],
    [
      'broken-package-cache',
      npm(
        'code ENOTEMPTY',
        "ENOTEMPTY: directory not empty, rename '/u/.npm/_npx/0a1b/node_modules/t' -> '/u/.npm/_npx/0a1b/node_modules/.t'",
      ),
      {},
      /Delete \/u\/\.npm\/_npx\/0a1b,/,
    ],
    ['no-project', 'error: could not find `Cargo.toml` in `/` or any parent directory', {}, /no Cargo\.toml/],
    [
      'slow-install',
      'Downloading tide-model (310MiB)',
      { line: 'uvx tides', ending: 'timeout' },
      /tides was still being downloaded/,
    ],
    [
      'no-container-engine',
      "docker: Cannot connect to the Docker daemon at unix:///run/docker.sock. Is the docker daemon running?\nRun 'docker run --help' for more information",
      {},
      /not running/,
    ],
    [
      'image-not-found',
      "Unable to find image 'tides:latest' locally\ndocker: Error response from daemon: pull access denied for tides, repository does not exist",
      {},
      /image tides /,
    ],
    [
      'container-name-in-use',
      'docker: Error response from daemon: Conflict. The container name "/tides" is already in use by container "0a".',
      {},
      /named tides/,
    ],
    ['container-with-terminal', 'the input device is not a TTY', {}, /-it/],
    ['container-without-stdin', 'Tides server running on stdio', { line: 'docker run --rm tides' }, /without -i/],
    [
      'missing-setting',
      'Error: TIDE_KEY environment variable is required\nUsage: tides [options]',
      { line: 'docker run -i tides' },
      /-e TIDE_KEY/,
    ],
    [
      'missing-setting',
      'Missing required environment variables:\n  - TIDE_KEY\n  - TIDE_URL',
      {},
      /variables TIDE_KEY, TIDE_URL,/,
    ],
    ['missing-setting', 'Please set TIDE_KEY', {}, /variable TIDE_KEY,/],
    [
      'missing-setting',
      inPython(
        'pydantic_core.ValidationError: 1 validation error for Settings\ntide_key\n  Field required [type=missing, input_value={}]',
      ),
      {},
      /TIDE_KEY/,
    ],
    ['credentials-refused', inNode('Error: Request failed with status 401'), {}, /401/],
    [
      'port-in-use',
      "ERROR:    [Errno 48] error while attempting to bind on address ('127.0.0.1', 8000): address already in use\nINFO:     Application shutdown complete.",
      {},
      /port 8000/,
    ],
    ['locked-by-another-copy', inPython('sqlite3.OperationalError: database is locked'), {}, /other copy/],
    ['cannot-write', inPython("OSError: [Errno 30] Read-only file system: 'logs'"), {}, /logs, in its working folder/],
    [
      'cannot-write',
      inNode("Error: ENOENT: no such file or directory, mkdir '/.tides'"),
      {},
      /\/\.tides, in its working folder/,
    ],
    ['untrusted-certificate', inNode('Error: self-signed certificate in certificate chain'), {}, /NODE_EXTRA_CA_CERTS/],
    [
      'backend-unreachable',
      'panic: dial tcp 127.0.0.1:5432: connect: connection refused\n\ngoroutine 1 [running]:\nmain.main()\n\t/srv/main.go:12 +0x1d\nexit status 2',
      {},
      /reach 127.0.0.1:5432[^]*At \/srv\/main\.go:12/,
    ],
    [
      'text-encoding',
      inPython("UnicodeEncodeError: 'charmap' codec can't encode character '\\u2705' in position 0"),
      {},
      /PYTHONUTF8/,
    ],
    [
      'unknown-time-zone',
      `${inPython("FileNotFoundError: [Errno 2] No such file or directory: '/v/zoneinfo/EDT'")}\nDuring handling of the above exception, another exception occurred:\n${inPython("zoneinfo.ZoneInfoNotFoundError: 'No time zone found with key EDT'")}`,
      {},
      /zone "EDT"/,
    ],
    ['no-browser', inNode("browserType.launch: Executable doesn't exist at /c/chrome"), {}, /playwright install/],
    [
      'unreadable-settings',
      inPython('json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)'),
      {},
      /cannot parse/,
    ],
    [
      'inner-command-not-found',
      inPython(
        `  File "/usr/lib/python3.12/subprocess.py", line 9, in _execute_child\nFileNotFoundError: [Errno 2] No such file or directory: 'ffmpeg'`,
      ),
      {},
      /command "ffmpeg"/,
    ],
    [
      'crashed-on-message',
      inPython(
        "pydantic_core.ValidationError: 5 validation errors for ClientNotification\nProgressNotification.method\n  Input should be 'notifications/progress' [type=literal_error, input_value='notifications/cancelled', input_type=str]\nProgressNotification.params.progress\n  Field required [type=missing]",
      ),
      { kind: 'crash' },
      /during tools\/call.*notifications\/cancelled/,
    ],
    [
      'command-not-found',
      '',
      host('Connection failed (ENOENT): Executable not found in $PATH: "stdio"'),
      /^The server's command was/,
    ],
    ['command-not-found', 'Failed to spawn process: No such file or directory', { line: 'uvx tides' }, /"uvx"/],
    ['missing-setting', 'Loading tides\nFatal: TIDE_KEY is missing, shutting down', {}, /TIDE_KEY/],
    [
      'cannot-write',
      inPython("OSError: [Errno 30] Read-only file system: 'logs'"),
      { line: 'bwrap -- tides' },
      /sandbox/,
    ],
    ['disk-full', inPython('OSError: [Errno 28] No space left on device'), {}, /full/],
    ['nested-event-loop', inPython('RuntimeError: Already running asyncio in this thread'), {}, /run_async/],
    [
      'capability-not-declared',
      inNode('Error: Server does not support tools (required for tools/list)'),
      {},
      /tools: \{\}/,
    ],
    ['registered-twice', inNode('Error: Tool tide is already registered'), {}, /Tool tide is/],
    [
      'wrong-arguments',
      'Usage:\n  tides [command]\n\nAvailable Commands:\n  stdio       Serve on stdio',
      exit(0),
      /subcommand "stdio"/,
    ],
    ['waits-for-a-person', 'Need to install the following packages:\nOk to proceed? (y) ', { ending: 'timeout' }, /-y/],
    [
      'waits-for-sign-in',
      'Authorize this app by visiting this URL: https://id.example/a',
      { ending: 'timeout' },
      /sign-in/,
    ],
    [
      'client-run-as-server',
      '',
      { line: 'npx @modelcontextprotocol/inspector node a.js', ending: 'timeout' },
      /is a client/,
    ],
    [
      'out-of-memory',
      'FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory',
      exit(null, 'SIGABRT'),
      /out of memory/,
    ],
    ['ended-by-signal', '', { ...exit(137), kind: 'crash' }, /137 during tools\/call, which means SIGKILL.*memory/],
    ['ended-by-signal', '', exit(3221225477), /0xC0000005, a crash in native code/],
    ['ended-by-signal', '', exit(-1073741515), /0xC0000135, a DLL/],
    ['ended-by-signal', '', exit(null, 'SIGILL'), /instruction/],
  ])('%s (%#)', ([name, stderr, signs, words]) => {
    expect(diagnosed(stderr, signs)).toMatchObject({ name, isGuess: false, said: expect.stringMatching(words) })
  })
})

test.for([
  ['wrote-to-closed-pipe', inNode('Error: write EPIPE'), { kind: 'crash' }],
  ['spring-without-stdio', 'INFO a.Tides : Started TidesApplication in 2.1 seconds', { ending: 'timeout' }],
  ['telling-exit-code', '', exit(243)],
  ['slow-install', '', { line: 'npx -y tides@latest', ending: 'timeout' }],
  ['no-shebang', '/srv/tides: 3: Syntax error: Unterminated quoted string', {}],
])('%s is called a guess', ([name, stderr, signs]) => {
  expect(diagnosed(stderr, signs)).toMatchObject({ name, isGuess: true })
})

describe('an error that no row knows is given by its innermost cause, and the user’s own line', () => {
  const group = [
    '  + Exception Group Traceback (most recent call last):',
    '  |   File "/srv/tides.py", line 30, in <module>',
    '  | ExceptionGroup: unhandled errors in a TaskGroup (1 sub-exception)',
    '  +-+---------------- 1 ----------------',
    '    | Traceback (most recent call last):',
    '    |   File "/srv/tides.py", line 9, in load',
    '    |   File "/v/site-packages/table.py", line 4, in read',
    '    | table.LowWater: no depth',
    '    +------------------------------------',
  ]
  test.for([
    ['Python', group.join('\n'), 'table.LowWater: no depth.', '/srv/tides.py:9'],
    [
      'Node',
      `Fatal error in main(): ${inNode('RangeError: no depth')}\nFailed to start server`,
      'Fatal error in main(): RangeError: no depth.',
      '/srv/tides/index.js:7',
    ],
    [
      'Java',
      'Exception in thread "main" a.Wrap: one\n\tat a.Main.main(Main.java:3)\nCaused by: a.Wrap: two\n\tat a.B.c(B.java:4)\nCaused by: a.LowWater: no depth\n\tat java.base/java.util.List.of(List.java:1)\n\tat a.Tide.read(Tide.java:9)',
      'a.LowWater: no depth (which',
      'Tide.java:9',
    ],
    [
      '.NET',
      'Unhandled exception. System.AggregateException: One or more errors occurred.\n ---> Tides.LowWaterException: no depth\n   at Tides.Read() in /srv/Tides.cs:line 9\n   --- End of inner exception stack trace ---\n   at Program.Main() in /srv/Program.cs:line 2',
      'Tides.LowWaterException: no depth (which',
      '/srv/Tides.cs:9',
    ],
    [
      'Rust',
      "thread 'main' panicked at src/main.rs:9:5:\nno depth\nnote: run with `RUST_BACKTRACE=1` environment variable to display a backtrace",
      "thread 'main' panicked at src/main.rs:9:5: no depth.",
      'src/main.rs:9',
    ],
    [
      'anyhow',
      'Error: reading the table\n\nCaused by:\n    0: row 2\n    1: no depth',
      'no depth (which led to Error: reading the table)',
      undefined,
    ],
  ])('%s', ([, stderr, said, place]) => {
    const { name, cause, evidence } = diagnosed(stderr)
    expect(name).toBe('unknown')
    expect(cause).toContain(`before it answered: ${said}`)
    expect(evidence.find((line) => line.startsWith('At '))).toBe(place && `At ${place}`)
  })
})

describe('what is not the cause', () => {
  test.for([
    'Warning: TIDE_KEY is not set',
    '2026-05-04 09:00:00 INFO cache: connect ECONNREFUSED 127.0.0.1:6379',
    '{"level":40,"msg":"TIDE_KEY is not set"}',
    "npm warn cleanup [Error: EPERM: operation not permitted, rmdir 'C:\\c\\_npx\\0a\\node_modules']",
    "No module named 'numpy', falling back to lists",
    `${inPython("ModuleNotFoundError: No module named 'numpy'")}\nTides server running on stdio`,
    `WARNING:tides:no cache:\n${inPython('sqlite3.OperationalError: database is locked')}`,
  ])('a warning, or an error that was survived (%#)', (stderr) => {
    expect(diagnosed(stderr, exit(1))).toMatchObject({
      name: 'unknown',
      cause: 'The server exited with code 1 before it answered.',
    })
  })

  test.for([
    inNode('ReferenceError: API_KEY is not defined'),
    inPython("TypeError: Tides.__init__() missing 1 required positional argument: 'api_key'"),
    inNode('Error: LOW_WATER: harbour not found'),
    'Error: harbour: not found',
  ])('words that only look like a row’s (%#)', (stderr) => {
    expect(diagnosed(stderr).name).toBe('unknown')
  })

  test('a last line that is no error, and a host’s timeout that names no request', () => {
    expect(diagnosed('Reading 12 tables', exit(1)).cause).toMatch(/the last that it wrote was: Reading 12 tables/)
    const { cause } = diagnosed('Reading 12 tables', { hasRequest: false, symptom: 'Request timed out' })
    expect(cause).toMatch(/^Harbour got no answer in time/)
  })

  test('a flag that comes after the image, and is the server’s own', () => {
    expect(diagnosed('', { line: 'docker run -e A --rm -i tides -d' }).name).toBe('unknown')
  })

  test('the source code that a trace quotes', () => {
    const stderr = inPython('ZeroDivisionError: division by zero').replace(
      'main()',
      'fail("TIDE_KEY is required", 1 / 0)',
    )
    expect(diagnosed(stderr).name).toBe('unknown')
  })

  test('a Node that is new enough, and a signal with which the client ended a silent server', () => {
    expect(diagnosed(inNode('ReferenceError: fetch is not defined')).name).toBe('unknown')
    expect(diagnosed('', { ...exit(null, 'SIGKILL'), ending: 'timeout' }).name).toBe('unknown')
  })

  test('a module that npx’s copy lacks is only a guess at its cache', () => {
    const found = diagnosed(
      inNode("Error: Cannot find package 'z' imported from /u/.npm/_npx/0a1b/node_modules/t/a.js"),
    )
    expect(found).toMatchObject({ name: 'broken-package-cache', isGuess: true })
  })

  test('an error after which the server lived on is only a guess', () => {
    const found = diagnosed('Error: connect ECONNREFUSED 127.0.0.1:5432', { ending: 'timeout' })
    expect(found).toMatchObject({ name: 'backend-unreachable', isGuess: true })
  })
})
