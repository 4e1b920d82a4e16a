/** The program that the commands are declared on. A command's code is loaded only when it runs. */
import { Command } from 'commander'
import { version } from '../../package.json'
import { finalCode } from './output'

// What follows the first `--` is the server's own command line.
const dashes = process.argv.indexOf('--', 2)
export const ownWords = dashes === -1 ? process.argv : process.argv.slice(0, dashes)
const serverCommand = dashes === -1 ? undefined : process.argv.slice(dashes + 1)

export const program = new Command('wirescope')
  .description('Inspects, records and replays MCP servers. With no command, opens the desktop app.')
  .version(version)
  .exitOverride()
  .showSuggestionAfterError()
  .addHelpText(
    'after',
    [
      '\nWherever a session is wanted, "last" is the newest one.',
      'Exit codes: 0 fine; 1 the server failed or differed, or a part could not be examined; 2 Wirescope could not begin.',
    ].join('\n'),
  )

interface Declaration {
  usage: string
  /** Help leaves out a command that has none. */
  summary?: string
  /** The words after `wirescope`. */
  examples: string[]
  /** Gives the command's function, which takes the arguments and then the options, and resolves with the exit code. */
  load(): Promise<(...given: never[]) => Promise<number>>
}

export function command({ usage, summary, examples, load }: Declaration): Command {
  const lines = examples.map((example) => `  wirescope ${example}`)
  return program
    .command(usage, { isDefault: usage.startsWith('open'), hidden: summary === undefined })
    .summary(summary ?? '')
    .description([summary, '', lines.length > 1 ? 'Examples:' : 'Example:', ...lines].join('\n'))
    .action(async function (this: Command) {
      const given = [...this.processedArgs, { ...this.opts<Record<string, unknown>>(), serverCommand }] as never[]
      const run = await load()
      process.exitCode = finalCode(await run(...given))
    })
}
