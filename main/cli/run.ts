import { CommanderError } from 'commander'
import { codeOf, UserError } from '@shared/errors'
import { printable } from '@shared/format'
import { ownWords, program } from './commands'
import { EXIT } from './output'

// A reader such as `head` has had enough.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') console.error(`Cannot write the output: ${error.message}`)
  process.exit(codeOf(error) === 'EPIPE' ? undefined : EXIT.couldNotBegin)
})

program.parseAsync(ownWords, { from: 'node' }).catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.fine : EXIT.couldNotBegin
  else {
    // What the system refused is no fault of ours, so it needs no stack.
    const isExplained = error instanceof UserError || (error instanceof Error && 'syscall' in error)
    console.error(isExplained ? printable(error.message) : error)
    const wasReached = error instanceof UserError && 'wasReached' in error && error.wasReached === true
    process.exitCode ||= wasReached ? EXIT.failed : EXIT.couldNotBegin
  }
})
