import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { UserError } from '@shared/errors'
import { installedPath } from '../util/paths'
import { ensureElectron, hasDisplay, sandboxFlags } from './electron-binary'
import { EXIT, type ExitCode } from './output'

export async function open(
  files: string[],
  { wait, serverCommand: switches = [] }: { wait?: boolean; serverCommand?: string[] },
): Promise<ExitCode> {
  const missing = files.find((file) => !existsSync(file))
  if (missing !== undefined) throw new UserError(`"${missing}" is neither a file nor a command. See wirescope --help.`)
  if (!hasDisplay())
    throw new UserError(
      'There is no display, so no window can open. The other commands need none: see wirescope --help.',
    )

  const app = installedPath().endsWith('.asar') ? [] : [installedPath()]
  const child = spawn(
    ensureElectron(),
    [...app, ...sandboxFlags(), ...switches, ...files.map((file) => resolve(file))],
    {
      env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
      stdio: wait ? 'inherit' : 'ignore',
      detached: !wait,
    },
  )
  if (wait) return (await once(child, 'exit'))[0] === 0 ? EXIT.fine : EXIT.couldNotBegin
  await once(child, 'spawn')
  child.unref()
  return EXIT.fine
}
