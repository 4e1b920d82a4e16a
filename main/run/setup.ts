/** The command that resets a server's state before a run. */
import { statSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { setupLine } from '@shared/command-line'
import { messageOf, UserError } from '@shared/errors'
import { oneLine } from '@shared/format'
import type { Setup } from '@shared/replay'
import { isSecretName } from '@shared/secrets'
import { Redactor } from '../redact/redactor'
import { shellEnvironment } from '../transport/launch'
import { runCommand } from '../transport/run-command'

const DEFAULT_SECONDS = 120
const LINES_SHOWN = 10

/** A setup whose folder is absolute. */
export type PlacedSetup = Setup & { cwd: string }

/** `file` is the one that holds the setup. */
export function placeSetup({ command, args, cwd = '.', timeout }: Setup, file: string): PlacedSetup {
  return { command, args, cwd: resolve(dirname(file), cwd.replaceAll('\\', '/')), timeout }
}

/** All that the user is agreeing to, a line for each part. */
export const describeSetup = (setup: PlacedSetup): string[] => [
  ...setupLine(setup).trim().split('\n'),
  `in ${setup.cwd}`,
]

/** Throws unless the command ends with 0, so that no call is made to a server in an unknown state. */
export async function runSetup(setup: PlacedSetup, stop: AbortSignal | undefined): Promise<void> {
  const env = await shellEnvironment()
  const refusal = async (cause: string, output = ''): Promise<UserError> => {
    const secrets = Object.entries(env).flatMap(([name, value]) => (value && isSecretName(name) ? value : []))
    const redactor = await Redactor.create({ secrets, tokens: true, paths: [] })
    const said = redactor.text(stripVTControlCharacters(output)).trim().split(/\r?\n/).slice(-LINES_SHOWN)
    const shown = [redactor.text(setupLine(setup)), ...said].filter(Boolean).map((line) => `  ${oneLine(line, 500)}`)
    return new UserError([`The setup command ${cause}, so no call was made.`, ...shown].join('\n'))
  }
  if (!statSync(setup.cwd, { throwIfNoEntry: false })?.isDirectory())
    throw await refusal(`is to run in ${setup.cwd}, which is not a folder`)

  const seconds = setup.timeout ?? DEFAULT_SECONDS
  const late = AbortSignal.timeout(Math.ceil(seconds * 1000))
  const signal = stop ? AbortSignal.any([stop, late]) : late
  const { failure, stdout, stderr } = await runCommand(setup, env, signal).catch(async (error: unknown) => {
    if (late.aborted) throw await refusal(`did not end within its "timeout" of ${seconds} s`)
    throw await refusal(signal.aborted ? 'was stopped' : `could not be started (${messageOf(error)})`)
  })
  if (failure) throw await refusal(`ended with ${failure}`, (stderr.length > 0 ? stderr : stdout).toString())
}
