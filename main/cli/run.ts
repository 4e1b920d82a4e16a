import { CommanderError } from 'commander'
import { codeOf, UserError } from '@shared/errors'
import { verdictOfError } from '@shared/verdict'
import './commands/servers'
import './commands/judging'
import './commands/sessions'
import './commands/installation'
import { ownWords, program } from './program'
import { EXIT, type ExitCode, exitCodeOf, say, wasInterrupted } from './output'

// A reader such as `head` has had enough.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') console.error(`Cannot write the output: ${error.message}`)
  process.exit(codeOf(error) === 'EPIPE' ? undefined : EXIT.couldNotBegin)
})

async function exitCodeAfter(error: unknown): Promise<ExitCode> {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.fine : EXIT.couldNotBegin
  if (wasInterrupted()) return EXIT.interrupted
  if (error instanceof UserError) {
    say(error.message)
    return exitCodeOf(verdictOfError(error))
  }
  // What the system refused is no fault of ours, so it needs no stack.
  if (error instanceof Error && 'syscall' in error) say(error.message)
  else console.error(error)
  return EXIT.couldNotBegin
}

void program.parseAsync(ownWords, { from: 'node' }).catch(async (error: unknown) => {
  process.exitCode = await exitCodeAfter(error)
})
