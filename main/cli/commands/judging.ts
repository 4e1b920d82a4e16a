/** The commands that give a verdict. */
import { Option } from 'commander'
import { HOST_NAMES, PROBES, SEVERITIES } from '@shared/checks'
import {
  ARGS_HELP,
  lowerCase,
  numberWithin,
  repeated,
  wholeNumber,
  withModels,
  withReports,
  withTarget,
} from '../flags'
import { command, program } from '../program'

const STRICT_HELP = 'has no effect: a value taken on trust always fails'
const NOTIFICATIONS_HELP = 'compare the notifications from the server too'
const SETUP_HELP = 'a command that resets the server before each run'
const MAP_FOLDER_HELP = 'use the folder TO where the test has FROM; may be repeated'
const SEED_HELP = 'make the random values or generated inputs of an earlier run again'
const NOT_WITH_GENERATE = [
  'setup',
  'mapFolder',
  'var',
  'grep',
  'watch',
  'jobs',
  'junit',
  'html',
  'verbose',
  'minCoverage',
  'model',
]

program.commandsGroup('Find faults, and test:')

withTarget(
  command({
    usage: 'check [file]',
    summary: 'say what is wrong in a session, or with a server',
    examples: ['check -- node server.js', 'check --host all -- node server.js', 'check --config .mcp.json'],
    load: async () => (await import('../check')).check,
  })
    .option('--json', 'print the findings as JSON')
    .option('--sarif <file>', 'write a SARIF report')
    .option('--junit <file>', 'write a JUnit XML report')
    .addOption(
      lowerCase(new Option('--fail-on <severity>', 'exit with 1 from this severity up').default('error'), SEVERITIES),
    )
    .option('--mute <check>', 'leave this check out; may be repeated', repeated)
    .option(
      '--host <names...>',
      `try it as these would, and say what they do to its tools: ${HOST_NAMES.join(', ')}, or all`,
    )
    .addOption(new Option('--probe <names...>', 'make real calls to test the server').choices(PROBES))
    .option('--tool <name>', 'a tool that probes may call; may be repeated', repeated)
    .option('--args <json>', 'the arguments that probes start from')
    .option('--path-root <folder>', 'the folder that the path probe expects the tools to stay inside')
    .option('--dry-run', 'only print what the probes would do'),
)

withTarget(
  withReports(
    command({
      usage: 'replay <sessions...>',
      summary: 'run recorded sessions again and compare the answers',
      examples: ['replay last -- node server.js', 'replay tests --junit results.xml -- node server.js'],
      load: async () => (await import('../replay')).replay,
    }),
  )
    .addOption(new Option('--update', 'put the answers that changed in the session').conflicts(['steps', 'learn']))
    .addOption(new Option('--learn', 'first run 3 to 8 times, and add rules for what varies').conflicts('steps'))
    .option('--steps <list>', 'only these steps, such as 1,4-6')
    .option('--seed <number>', 'make the random values of an earlier run again', wholeNumber(0, 2 ** 31 - 1))
    .option('--setup <command>', SETUP_HELP)
    .option('--map-folder <FROM=TO>', MAP_FOLDER_HELP, repeated)
    .option('--yes', 'run the setup command of a rules file')
    .option('--timing', 'keep the recorded gaps between calls')
    .option('--strict', STRICT_HELP)
    .option('--notifications', NOTIFICATIONS_HELP),
)

withTarget(
  withModels(
    withReports(
      command({
        usage: 'test [files...]',
        summary: 'run scenario files, or folders of scenarios and saved tests',
        examples: ['test tests --junit results.xml', 'test --generate get_weather -- node server.js'],
        load: async () => (await import('../test')).test,
      }),
    )
      .option('--var <K=V>', "a variable, in place of the file's; may be repeated", repeated)
      .option('--grep <text>', 'only the scenarios or steps with this in their name')
      .option('--seed <number>', SEED_HELP, wholeNumber(0, 2 ** 31 - 1))
      .option('--watch', 'run again when a file changes')
      .option('--jobs <count>', 'how many files to run side by side', wholeNumber(1, 64), 1)
      .option('--min-coverage <percent>', 'fail if less of the server is used', numberWithin(0, 100, 'a percentage'))
      .option('--setup <command>', SETUP_HELP)
      .option('--map-folder <FROM=TO>', MAP_FOLDER_HELP, repeated)
      .option('--yes', 'run the server and the setup command that a file brings with it'),
  )
    .optionsGroup('Generated inputs, in place of files:')
    .addOption(
      new Option('--generate <tools...>', 'call these tools for real, with valid and invalid arguments').conflicts(
        NOT_WITH_GENERATE,
      ),
    )
    .option('--args <json>', `arguments that work, for the control call: ${ARGS_HELP}`)
    .option('--runs <count>', 'the most inputs for each tool (default: 100)', wholeNumber(1, 100_000))
    .option('--out <folder>', 'where to write a scenario for each fault (default: wirescope-faults)'),
)

withReports(
  command({
    usage: 'diff <before> <after>',
    summary: 'compare the answers of two sessions',
    examples: ['diff monday.jsonl last'],
    load: async () => (await import('../diff')).diff,
  }),
)
  .option('--map-folder <FROM=TO>', 'the second session has the folder TO where the first has FROM', repeated)
  .option('--strict', STRICT_HELP)
  .option('--notifications', NOTIFICATIONS_HELP)
