/** Declares the commands. Each one's code is loaded only when it runs. */
import { Argument, Command, Option } from 'commander'
import { HOST_NAMES, PROBES, SEVERITIES } from '@shared/checks'
import { LIST_NAMES } from '@shared/lists'
import { version } from '../../package.json'
import {
  lowerCase,
  numberWithin,
  port,
  repeated,
  SHELLS,
  wholeNumber,
  withCalls,
  withModels,
  withOtlp,
  withTarget,
} from './flags'
import { type ExitCode, finalCode } from './output'

// What follows the first `--` is the server's own command line.
const dashes = process.argv.indexOf('--', 2)
export const ownWords = dashes === -1 ? process.argv : process.argv.slice(0, dashes)
const serverCommand = dashes === -1 ? undefined : process.argv.slice(dashes + 1)

export const program = new Command('wirescope')
  .description('Inspects, records and replays MCP servers. With no command, opens the desktop app.')
  .version(version)
  .exitOverride()
  .showSuggestionAfterError()
  .addHelpText('after', '\nExit codes: 0 fine; 1 the server failed or differed; 2 Wirescope could not begin.')

/** `load` gives the command's function, which takes the arguments and then the options. Help leaves out one with no description. */
function command(
  usage: string,
  description: string,
  load: () => Promise<(...given: never[]) => Promise<ExitCode | number>>,
): Command {
  return program
    .command(usage, { isDefault: usage.startsWith('open'), hidden: description === '' })
    .description(description)
    .action(async function (this: Command) {
      const given = [...this.processedArgs, { ...this.opts<Record<string, unknown>>(), serverCommand }] as never[]
      process.exitCode = finalCode(await (await load())(...given))
    })
}

const REGISTRY_HELP = "a company's registry (default: the window's, or the official one)"
const OTLP_HELP = 'send each call to this OpenTelemetry collector, as a span'
const ARGS_HELP = 'a JSON object, @FILE, or - for stdin'

command(
  'open [files...]',
  'open the desktop app, with any sessions or configs; switches for Electron go after --',
  async () => (await import('./open')).open,
).option('--wait', 'stay until the app quits')

withTarget(
  command('list', "list a server's tools, resources or prompts", async () => (await import('./list')).list)
    .addArgument(new Argument('[what]').choices(LIST_NAMES).default('tools'))
    .argument('[name]', 'print this one item whole'),
)
  .option('--json', 'print the items as the server wrote them')
  .option('--answers <file>', 'list what a client with these answers is offered')

withCalls(
  command(
    'call <tool> [NAME=VALUE...]',
    'call a tool and print its result',
    async () => (await import('./request')).call,
  ),
)
  .option('--args <json>', ARGS_HELP)
  .option('--task', 'run it as a task (2025-11-25)')

withCalls(command('read <uri>', 'read a resource', async () => (await import('./request')).read))

withCalls(
  command('prompt <name> [NAME=VALUE...]', 'get a prompt', async () => (await import('./request')).prompt),
).option('--args <json>', ARGS_HELP)

withCalls(
  command('shell', 'make several calls on one connection, typed or piped', async () => (await import('./shell')).shell),
)

withTarget(
  command(
    'send <frame>',
    'send any text as a frame, and print what comes back',
    async () => (await import('./send')).send,
  ),
).option('--no-handshake', 'send nothing before it')

withTarget(command('login', 'sign in to a server with OAuth', async () => (await import('./login')).login)).addOption(
  new Option('--secrets <where>', 'with no keychain: keep the token in a private file').choices(['file']),
)

withTarget(command('logout', "revoke and forget a server's tokens", async () => (await import('./login')).logout))

command('show <file>', "print a session's traffic", async () => (await import('./show')).show)
  .option('--filter <query>', 'as in the window, such as "method:tools/call is:error"')
  .addOption(new Option('--raw', "each frame's exact bytes and a newline").conflicts('count'))
  .option('--count', 'only the number of rows')

command(
  'import [files...]',
  'save the servers of config files, project folders, or - for stdin',
  async () => (await import('./import')).importServers,
)
  .option('--find', "look in each host's usual places on this computer")
  .option('--from-registry <name>', 'a server of a registry, or NAME@VERSION; may be repeated', repeated)
  .option('--registry <url>', REGISTRY_HELP)
  .option('--dry-run', 'save nothing')
  .option('--json', 'print the servers as the file has them, secrets included')
  .option('--replace', 'a changed server replaces its namesake, rather than join it')
  .option('--allow-headers-helper', 'let these servers run the commands that they name to get their headers')
  .addOption(
    new Option('--secrets <where>', 'with no keychain: keep them in a private file, or not at all').choices([
      'file',
      'none',
    ]),
  )

command('registry [words...]', 'search an MCP registry', async () => (await import('./registry')).registry)
  .option('--registry <url>', REGISTRY_HELP)
  .option('--limit <count>', 'the most servers to print', wholeNumber(1, 10_000), 50)
  .option('--json', "print each one's server.json")

withTarget(
  command('skills', "list, read or verify a server's skills", async () => (await import('./skills')).skills)
    .addArgument(new Argument('[action]').choices(['list', 'read', 'verify']).default('list'))
    .argument('[skill]', 'its name or address')
    .argument('[file]', 'to read (default: SKILL.md)'),
).option('--json', 'print the entries, or the verdicts, as JSON')

withTarget(
  command(
    'replay <sessions...>',
    'run recorded sessions again and compare the answers',
    async () => (await import('./replay')).replay,
  ),
)
  .option('--junit <file>', 'write a JUnit XML report')
  .option('--html <file>', 'write a self-contained HTML report')
  .option('--json', 'print the report as JSON')
  .addOption(new Option('--update', 'put the answers that changed in the session').conflicts(['steps', 'learn']))
  .addOption(new Option('--learn', 'first run at least twice, and add rules for what varies').conflicts('steps'))
  .option('--steps <list>', 'only these steps, such as 1,4-6')
  .option('--timing', 'keep the recorded gaps between calls')
  .option('--strict', 'fail if any value is taken on trust')
  .option('--notifications', 'compare the notifications from the server too')

withModels(
  withTarget(
    command('test [files...]', 'run scenario files, or folders of them', async () => (await import('./test')).test),
  ),
)
  .option('--var <K=V>', "a variable, in place of the file's; may be repeated", repeated)
  .option('--grep <text>', 'only the scenarios or steps with this in their name')
  .option('--watch', 'run again when a file changes')
  .option('--jobs <count>', 'how many files to run side by side', wholeNumber(1, 64), 1)
  .option('--junit <file>', 'write a JUnit XML report')
  .option('--html <file>', 'write a self-contained HTML report')
  .option('--json', 'print the report as JSON')
  .option('--min-coverage <percent>', 'fail if less of the server is used', numberWithin(0, 100, 'a percentage'))
  .option('--yes', 'run the server that a file brings with it')
  .optionsGroup('Generated inputs, in place of files:')
  .addOption(
    new Option('--generate <tools...>', 'call these tools for real, with valid and invalid arguments').conflicts([
      'var',
      'grep',
      'watch',
      'jobs',
      'junit',
      'html',
      'minCoverage',
      'model',
    ]),
  )
  .option('--args <json>', `arguments that work, for the control call: ${ARGS_HELP}`)
  .option('--runs <count>', 'the most inputs for each tool (default: 100)', wholeNumber(1, 100_000))
  .option('--seed <number>', 'make the inputs of an earlier run again', wholeNumber(0, 2 ** 31 - 1))
  .option('--out <folder>', 'where to write a scenario for each fault (default: wirescope-faults)')

withModels(
  withCalls(
    command('agent <task>', "let a model do a task with a server's tools", async () => (await import('./agent')).agent),
  ),
)
  .option('--allow <tool>', 'call this tool without asking; may be repeated', repeated)
  .option('--yes', 'call any tool without asking')
  .option('--search', 'give the model only search_tools and call_tool')
  .option('--max-steps <count>', 'how many turns the model gets', wholeNumber(1, 100), 10)
  .option('--json', 'print the reply, the calls and the tokens as JSON')

command('diff <before> <after>', 'compare the answers of two sessions', async () => (await import('./diff')).diff)
  .option('--json', 'print the report as JSON')
  .option('--strict', 'fail if any value is taken on trust')
  .option('--notifications', 'compare the notifications from the server too')

command(
  'mock <file>',
  'serve a session as an MCP server, on stdio or loopback HTTP',
  async () => (await import('./mock')).mock,
)
  .option('--port <number>', 'serve HTTP on this port; 0 takes a free one', port)
  .option('--delays', 'take as long as the server did')

withOtlp(
  withTarget(
    command('tap', 'stand between a host and its server, and record them', async () => (await import('./tap')).tap),
  ),
  'url',
  OTLP_HELP,
)
  .option('--port <number>', 'listen for the host on loopback HTTP; 0 takes a free port', port)
  .option(
    '--watch <glob>',
    'restart the server when these files change, and keep the host connected; may be repeated',
    repeated,
  )
  .option('--name <name>', 'what to call the server')
  .option('--host <name>', 'what to call the host (default: what it calls itself)')

for (const [name, description, load] of [
  [
    'tap-config',
    "put a tap before the servers in a host's config",
    async () => (await import('./tap-config')).tapConfig,
  ],
  ['restore-config', "take the taps out of a host's config", async () => (await import('./tap-config')).restoreConfig],
] as const)
  command(`${name} <file>`, description, load)
    .option('--server <name>', 'only this one; may be repeated', repeated)
    .option('--dry-run', 'only print the change')

withTarget(
  command(
    'check [file]',
    'say what is wrong in a session, or with a server',
    async () => (await import('./check')).check,
  ),
)
  .option('--json', 'print the findings as JSON')
  .option('--sarif <file>', 'write a SARIF report')
  .option('--junit <file>', 'write a JUnit XML report')
  .addOption(
    lowerCase(new Option('--fail-on <severity>', 'exit with 1 from this severity up').default('error'), SEVERITIES),
  )
  .option('--mute <check>', 'leave this check out; may be repeated', repeated)
  .option('--host <names...>', `say what these would do to the tools: ${HOST_NAMES.join(', ')}, or all`)
  .addOption(new Option('--probe <names...>', 'make real calls to test the server').choices(PROBES))
  .option('--tool <name>', 'a tool that probes may call; may be repeated', repeated)
  .option('--args <json>', 'the arguments that probes start from')
  .option('--path-root <folder>', 'the folder that the path probe expects the tools to stay inside')
  .option('--dry-run', 'only print what the probes would do')

withOtlp(
  command(
    'gateway',
    'offer many servers as one, on stdio or loopback HTTP',
    async () => (await import('./gateway')).gateway,
  ),
  'url',
  OTLP_HELP,
)
  .option('--config <file>', 'any host\'s config, with an optional "gateway" member (default: the saved servers)')
  .option('--server <name>', 'offer only this one; may be repeated', repeated)
  .option('--search', 'list only search_tools and call_tool')
  .option('--keep-names <name>', "give this server's tools and prompts no prefix; may be repeated", repeated)
  .option('--allow-headers-helper', "run the commands that the config names to get servers' headers")
  .option('--port <number>', 'serve HTTP on this port; 0 takes a free one', port)
  .option(
    '--client <name>',
    'name the stdio client, or make an HTTP client with a token for this run; may be repeated',
    repeated,
  )

command(
  'audit [files...]',
  'list every tool call of the saved sessions, or of these',
  async () => (await import('./audit')).audit,
)
  .option('--filter <query>', 'as in the window, such as "caller:cursor is:error"')
  .addOption(new Option('--csv', 'for a spreadsheet').conflicts('json'))
  .option('--json', 'one JSON object on each line')

withOtlp(
  command(
    'export <file> [target]',
    'write a session for others, with secrets redacted',
    async () => (await import('./export')).exportFile,
  ),
  'file|url',
  'in place of a target: write the calls as OpenTelemetry spans',
)
  .option('--filter <query>', 'only the rows that match')
  .option('--redact <jsonpath>', 'redact this in every message too; may be repeated', repeated)
  .option('--keep-tokens', 'leave values that only look like tokens')
  .option('--dry-run', 'only list what would be redacted')
  .option('--as-test', 'make it ready for CI, and print the command that replays it')

command(
  'example <name>',
  'run a bundled example server: repo-analyzer or dev-assistant',
  async () => (await import('../examples/serve')).serveExample,
)
  .option('--port <number>', 'serve HTTP on this port; with EXAMPLE_TOKEN set, it wants that bearer token', port)
  .option('--root <folder>', 'the folder that dev-assistant may read (default: this one)')

command(
  'doctor',
  'describe this installation, with no secret, for a bug report',
  async () => (await import('./doctor')).doctor,
)

command(
  'completion',
  "print a script that completes wirescope's words in a shell",
  async () => (await import('./completion')).printScript,
).addArgument(new Argument('<shell>').choices(SHELLS))

command('complete', '', async () => (await import('./completion')).completerOf(program))
