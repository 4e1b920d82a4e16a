/** The commands that talk to a server, and those that find and save servers. */
import { Argument, Option } from 'commander'
import { LIST_NAMES } from '@shared/lists'
import { ARGS_HELP, repeated, wholeNumber, withCalls, withModels, withTarget } from '../flags'
import { command, program } from '../program'

const REGISTRY_HELP = "a company's registry (default: the window's, or the official one)"

program.commandsGroup('Call a server:')

withTarget(
  command({
    usage: 'list',
    summary: "list a server's tools, resources or prompts",
    examples: ['list -- node server.js', 'list tools get_weather --server weather'],
    load: async () => (await import('../list')).list,
  })
    .addArgument(new Argument('[what]').choices(LIST_NAMES).default('tools'))
    .argument('[name]', 'print this one item whole')
    .option('--json', 'print the items as the server wrote them')
    .option('--answers <file>', 'list what a client with these answers is offered'),
)

withCalls(
  command({
    usage: 'call <tool> [NAME=VALUE...]',
    summary: 'call a tool and print its result',
    examples: ['call get_weather city=Oslo days=3 -- node server.js'],
    load: async () => (await import('../request')).call,
  })
    .option('--args <json>', ARGS_HELP)
    .option('--task', 'run it as a task (2025-11-25), also if it need not be one'),
)

withCalls(
  command({
    usage: 'read <uri>',
    summary: 'read a resource',
    examples: ['read weather://stations -- node server.js'],
    load: async () => (await import('../request')).read,
  }),
)

withCalls(
  command({
    usage: 'prompt <name> [NAME=VALUE...]',
    summary: 'get a prompt',
    examples: ['prompt forecast city=Oslo -- node server.js'],
    load: async () => (await import('../request')).prompt,
  }).option('--args <json>', ARGS_HELP),
)

withCalls(
  command({
    usage: 'shell',
    summary: 'make several calls on one connection, typed or piped',
    examples: ['shell -- node server.js'],
    load: async () => (await import('../shell')).shell,
  }),
)

withTarget(
  command({
    usage: 'send <frame>',
    summary: 'send any text as a frame, and print what comes back',
    examples: [`send '{"jsonrpc":"2.0","id":1,"method":"ping"}' -- node server.js`],
    load: async () => (await import('../send')).send,
  }).option('--no-handshake', 'send nothing before it'),
)

withTarget(
  command({
    usage: 'skills',
    summary: "list, read or verify a server's skills",
    examples: ['skills verify -- node server.js'],
    load: async () => (await import('../skills')).skills,
  })
    .addArgument(new Argument('[action]').choices(['list', 'read', 'verify']).default('list'))
    .argument('[skill]', 'its name or address')
    .argument('[file]', 'to read (default: SKILL.md)')
    .option('--json', 'print the entries, or the verdicts, as JSON'),
)

withCalls(
  withModels(
    command({
      usage: 'agent <task>',
      summary: "let a model do a task with a server's tools",
      examples: [`agent 'Will it rain in Oslo?' --allow get_weather -- node server.js`],
      load: async () => (await import('../agent')).agent,
    })
      .option('--allow <tool>', 'call this tool without asking; may be repeated', repeated)
      .option('--yes', 'call any tool without asking')
      .option('--search', 'give the model only search_tools and call_tool')
      .option('--max-steps <count>', 'how many turns the model gets', wholeNumber(1, 100), 10)
      .option('--json', 'print the reply, the calls and the tokens as JSON'),
  ),
)

program.commandsGroup('Save servers, and sign in:')

command({
  usage: 'import [files...]',
  summary: 'save the servers of config files, project folders, or - for stdin',
  examples: ['import .mcp.json', 'import --find'],
  load: async () => (await import('../import')).importServers,
})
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

command({
  usage: 'servers',
  summary: 'list the saved servers, or remove one',
  examples: ['servers', 'servers remove weather'],
  load: async () => (await import('../saved')).servers,
})
  .addArgument(new Argument('[action]').choices(['list', 'remove']).default('list'))
  .argument('[name]', 'the server to remove')
  .option('--json', 'print them as JSON, with a variable in place of each secret')

command({
  usage: 'registry [words...]',
  summary: 'search an MCP registry',
  examples: ['registry weather'],
  load: async () => (await import('../registry')).registry,
})
  .option('--registry <url>', REGISTRY_HELP)
  .option('--limit <count>', 'the most servers to print', wholeNumber(1, 10_000), 50)
  .option('--json', "print each one's server.json")

withTarget(
  command({
    usage: 'login',
    summary: 'sign in to a server with OAuth',
    examples: ['login --url https://example.com/mcp'],
    load: async () => (await import('../login')).login,
  }).addOption(new Option('--secrets <where>', 'with no keychain: keep the token in a private file').choices(['file'])),
)

withTarget(
  command({
    usage: 'logout',
    summary: "revoke and forget a server's tokens",
    examples: ['logout --url https://example.com/mcp'],
    load: async () => (await import('../login')).logout,
  }),
)
