import { oneLine } from '@shared/format'
import type { Server } from '@shared/server'
import type { ScenarioFile } from '../scenario/file/model'
import { ScenarioFault } from '../scenario/file/source'
import { say } from './output'
import { type TargetOptions, withOptions } from './target'
import { Terminal } from './terminal'

/** The file's own server. One that it brings needs --yes, or the user's word, which is remembered. */
export async function agreedServer(file: ScenarioFile, options: TargetOptions & { yes?: boolean }): Promise<Server> {
  const { agreeTo, describeBrought, serverOfFile } = await import('../scenario/server-of-file')
  const own = await serverOfFile(file)
  if (!own)
    throw new ScenarioFault(
      file.path,
      undefined,
      'It names no server. Give a target: -- COMMAND ARG..., --url URL, or --server NAME.',
    )
  if (own.isAgreed || options.yes) return withOptions(own.server, options)
  const what = describeBrought(own.server)
    .map((line) => `  ${oneLine(line, 2000)}`)
    .join('\n')
  const terminal = new Terminal()
  if (terminal.isInteractive) {
    say(`${file.path} brings a server with it, which runs as you:\n${what}`)
    const answer = await terminal.ask('Run it? [y/N] ', new AbortController().signal).finally(() => terminal.close())
    if (/^y/i.test(answer ?? '')) return (await agreeTo(own.server), withOptions(own.server, options))
  }
  throw new ScenarioFault(
    file.path,
    undefined,
    `It brings a server with it, which is not run unasked. If you trust it, add --yes. Or give a target.\n${what}`,
  )
}
