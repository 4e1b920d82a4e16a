/** What a test needs around it, from its file and from the caller: a setup command, and folders in place of its own. */
import { dirname } from 'node:path'
import { z } from 'zod'
import { UserError } from '@shared/errors'
import { oneLine } from '@shared/format'
import type { Surroundings } from '@shared/replay'
import { fill } from '@shared/variables'
import { agreeTo, hasAgreedTo } from '../run/agreements'
import { folderPair, Folders } from '../run/folders'
import type { RunnerOptions } from '../run/runner'
import { loginEnvironment } from '../transport/launch'
import type { Context } from './context'
import { flag } from './fields'

export const surroundings = {
  setup: z.string().optional().describe('A command that resets the server before each run, in place of the file’s.'),
  folders: z.record(z.string(), z.string()).optional().describe('By each folder of the test, the one to use here.'),
  allowCommands: flag('Lets the server and the setup command that a file brings with it run.'),
}

type Input = z.output<z.ZodObject<typeof surroundings>>

/** `own` is what `file` says. The caller's mapping of a folder wins over the file's. */
export async function foldersFor(file: string, own: Surroundings, input: Pick<Input, 'folders'>): Promise<Folders> {
  const pairs = new Map<string, string>()
  const given = Object.entries(input.folders ?? {}).map(([from, to]) => folderPair(from, to, '.'))
  const env = own.folders && (await loginEnvironment())
  for (const [from, to] of Object.entries(own.folders ?? {})) {
    const filled = fill(to, (variable, fallback) => {
      const value = (variable.startsWith('env:') ? env?.[variable.slice(4)] : undefined) || fallback
      if (value === undefined) throw new UserError(`${file} maps ${from} to \${${variable}}, which is not set.`)
      return value
    })
    pairs.set(...folderPair(from, filled, dirname(file)))
  }
  return new Folders([...new Map([...pairs, ...given])])
}

/** A command that the caller gives needs no agreement. One from a file does. */
async function setupFor(
  file: string,
  own: Surroundings,
  input: Input,
  context: Context,
): Promise<RunnerOptions['setup']> {
  if (!(input.setup ?? own.setup)) return undefined
  const { describeSetup, placeSetup, runSetup } = await import('../run/setup')
  const setup =
    own.setup && !input.setup ? placeSetup(own.setup, file) : { command: input.setup ?? '', cwd: process.cwd() }
  if (!input.setup && !input.allowCommands && !(await hasAgreedTo(setup))) {
    const lines = describeSetup(setup)
    if (!(await context.agreesToSetup?.(file, lines))) {
      const advice = context.howToAgree ? ` If you trust it, ${context.howToAgree}.` : ''
      const shown = lines.map((line) => `  ${oneLine(line, 2000)}`)
      throw new UserError([`${file} has a setup command, which is not run unasked.${advice}`, ...shown].join('\n'))
    }
    await agreeTo(setup)
  }
  return () => runSetup(setup, context.signal)
}

export async function surroundingsFor(
  file: string,
  own: Surroundings,
  input: Input,
  context: Context,
): Promise<Pick<RunnerOptions, 'setup' | 'folders'>> {
  return { folders: await foldersFor(file, own, input), setup: await setupFor(file, own, input, context) }
}
