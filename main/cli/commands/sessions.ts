/** The commands that read and write sessions, and those that record a host's traffic. */
import { Option } from 'commander'
import { port, repeated, withOtlp, withTarget } from '../flags'
import { command, program } from '../program'

const OTLP_HELP = 'send each call to this OpenTelemetry collector, as a span'

program.commandsGroup('Work with sessions:')

command({
  usage: 'sessions',
  summary: 'list the recorded sessions, newest first',
  examples: ['sessions'],
  load: async () => (await import('../saved')).sessions,
}).option('--json', 'print them as JSON')

command({
  usage: 'show <file>',
  summary: "print a session's traffic, or a host's log",
  examples: ['show last --filter is:error', 'show mcp.log#weather'],
  load: async () => (await import('../show')).show,
})
  .option('--filter <query>', 'as in the window, such as "method:tools/call is:error"')
  .addOption(new Option('--json', 'one JSON object for each row, on a line of its own').conflicts(['raw', 'count']))
  .addOption(new Option('--raw', "each frame's exact bytes and a newline").conflicts('count'))
  .option('--count', 'only the number of rows')

withOtlp(
  command({
    usage: 'export <file> [target]',
    summary: 'write a session for others, with secrets redacted: as .jsonl, .har, a scenario or spans',
    examples: ['export last tests/weather.jsonl --as-test', 'export last tests/weather.wirescope.yaml'],
    load: async () => (await import('../export')).exportFile,
  })
    .option('--filter <query>', 'only the rows that match')
    .option(
      '--redact <jsonpath>',
      'redact this in every message too, or a place that --dry-run lists; may be repeated',
      repeated,
    )
    .option('--keep-tokens', 'leave values that only look like tokens')
    .option('--dry-run', 'only list what would be redacted, and the random-looking values that would stay')
    .option('--as-test', 'make it ready for CI, and print the command that replays it')
    .option('--server <name>', 'for a scenario: the saved server that it is to name'),
  'file|url',
  'in place of a target: write the calls as OpenTelemetry spans',
)

command({
  usage: 'audit [files...]',
  summary: 'list every tool call of the saved sessions, or of these',
  examples: ['audit --filter caller:cursor --csv'],
  load: async () => (await import('../audit')).audit,
})
  .option('--filter <query>', 'as in the window, such as "caller:cursor is:error"')
  .addOption(new Option('--csv', 'for a spreadsheet').conflicts('json'))
  .option('--json', 'one JSON object on each line')

command({
  usage: 'mock <file>',
  summary: 'serve a session as an MCP server, on stdio or loopback HTTP',
  examples: ['mock weather.jsonl --port 3000'],
  load: async () => (await import('../mock')).mock,
})
  .option('--port <number>', 'serve HTTP on this port; 0 takes a free one', port)
  .option('--delays', 'take as long as the server did')

program.commandsGroup('Stand between a host and its servers:')

withTarget(
  withOtlp(
    command({
      usage: 'tap',
      summary: 'stand between a host and its server, and record them',
      examples: ['tap --name weather -- node server.js'],
      load: async () => (await import('../tap')).tap,
    })
      .option('--port <number>', 'listen for the host on loopback HTTP; 0 takes a free port', port)
      .option(
        '--watch <glob>',
        'restart the server when these files change, and keep the host connected; may be repeated',
        repeated,
      )
      .option('--name <name>', 'what to call the server')
      .option('--host <name>', 'what to call the host (default: what it calls itself)'),
    'url',
    OTLP_HELP,
  ),
)

const configCommands = [
  command({
    usage: 'tap-config <file>',
    summary: "put a tap before the servers in a host's config",
    examples: ['tap-config .mcp.json --server weather'],
    load: async () => (await import('../tap-config')).tapConfig,
  }),
  command({
    usage: 'restore-config <file>',
    summary: "take the taps out of a host's config",
    examples: ['restore-config .mcp.json'],
    load: async () => (await import('../tap-config')).restoreConfig,
  }),
]
for (const declared of configCommands)
  declared
    .option('--server <name>', 'only this one; may be repeated', repeated)
    .option('--dry-run', 'only print the change')

withOtlp(
  command({
    usage: 'gateway',
    summary: 'offer many servers as one, on stdio or loopback HTTP',
    examples: ['gateway --config .mcp.json'],
    load: async () => (await import('../gateway')).gateway,
  })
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
    ),
  'url',
  OTLP_HELP,
)
