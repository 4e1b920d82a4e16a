/** The commands about Wirescope itself. */
import { Argument } from 'commander'
import { port, SHELLS } from '../flags'
import { command, program } from '../program'

program.commandsGroup('Other:')

command({
  usage: 'open [files...]',
  summary: 'open the desktop app, with any sessions or configs; switches for Electron go after --',
  examples: ['open .mcp.json', 'open last'],
  load: async () => (await import('../open')).open,
}).option('--wait', 'stay until the app quits')

command({
  usage: 'example <name>',
  summary: 'run a bundled example server: repo-analyzer or dev-assistant',
  examples: ['list -- wirescope example repo-analyzer'],
  load: async () => (await import('../../examples/serve')).serveExample,
})
  .option('--port <number>', 'serve HTTP on this port; with EXAMPLE_TOKEN set, it wants that bearer token', port)
  .option('--root <folder>', 'the folder that dev-assistant may read (default: this one)')

command({
  usage: 'doctor',
  summary: 'describe this installation, with no secret, for a bug report',
  examples: ['doctor'],
  load: async () => (await import('../doctor')).doctor,
})

command({
  usage: 'completion',
  summary: "print a script that completes wirescope's words in a shell",
  examples: ['completion bash >> ~/.bashrc'],
  load: async () => (await import('../completion')).printScript,
}).addArgument(new Argument('<shell>').choices(SHELLS))

command({ usage: 'complete', examples: [], load: async () => (await import('../completion')).completerOf(program) })

program.helpCommand(true)
