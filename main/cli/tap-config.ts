import { createPatch } from 'diff'
import { UserError } from '@shared/errors'
import { printable } from '@shared/format'
import { serversIn } from '../config/find-server'
import { applyTap, isTapped, planTap } from '../tap/config'
import { WriteFailure } from '../util/write-file'
import { EXIT, type ExitCode, print, say } from './output'

interface Options {
  server?: string[]
  dryRun?: boolean
}

export const tapConfig = (file: string, options: Options): Promise<ExitCode> => change(file, options, true)

export const restoreConfig = (file: string, options: Options): Promise<ExitCode> => change(file, options, false)

async function change(file: string, { server: names, dryRun }: Options, wantsTap: boolean): Promise<ExitCode> {
  const all = await serversIn(file, say)
  const missing = names?.find((name) => !all.some((server) => server.name === name))
  if (missing !== undefined || all.length === 0)
    throw new UserError(
      `${file} has no server${missing ? ` "${missing}". It has: ${all.map(({ name }) => name).join(', ')}` : ''}.`,
    )
  let code: ExitCode = EXIT.fine
  const backups: string[] = []
  for (const server of all.filter(({ name }) => names?.includes(name) ?? true)) {
    try {
      if ((await isTapped(server)) === wantsTap) {
        say(`${server.name} is ${wantsTap ? 'tapped already' : 'not tapped'}.`)
        continue
      }
      const { path, before, after, warning } = await planTap(server)
      // The lines around a change hold other servers, and their secrets.
      if (dryRun) await print(printable(createPatch(path, before, after, '', '', { context: 0 }).replaceAll('\r', '')))
      else backups.push(await applyTap(server, before))
      if (!dryRun) say(`${wantsTap ? 'Tapped' : 'Restored'} ${server.name}.`)
      if (warning) say(`${server.name}: ${warning}`)
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      say(`${server.name} was left as it is. ${error.message}`)
      if (error instanceof WriteFailure) code = EXIT.couldNotBegin
      else code ||= EXIT.failed
    }
  }
  if (backups[0])
    say(`The file as it was is kept as ${backups[0]}\nRestart the host, or its servers, for this to take effect.`)
  return code
}
