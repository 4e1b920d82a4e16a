import { oneLine } from '@shared/format'
import type { Server } from '@shared/server'
import type { OwnServer } from '../operations/test-plan'
import { ScenarioFault } from '../scenario/file/source'
import { agreeTo, describeServerToApprove } from '../scenario/server-of-file'
import { interruption, say } from './output'
import { Terminal } from './terminal'

/** A scenario's own server. One that the file brings needs --yes, or the user's word, which is remembered. */
export async function agreedServer(path: string, own: OwnServer): Promise<Server> {
  const refuse = (reason: string): ScenarioFault => new ScenarioFault(path, undefined, reason)
  if (!own) throw refuse('It names no server. Give a target: -- COMMAND ARG..., --url URL, or --server NAME.')
  if (own.isAgreed) return own.server
  const what = describeServerToApprove(own.server)
    .map((line) => `  ${oneLine(line, 2000)}`)
    .join('\n')
  const terminal = new Terminal()
  if (terminal.isInteractive) {
    say(`${path} brings a server with it, which runs as you:\n${what}`)
    const answer = await terminal.ask('Run it? [y/N] ', interruption()).finally(() => terminal.close())
    if (/^y/i.test(answer ?? '')) {
      await agreeTo(own.server)
      return own.server
    }
  }
  throw refuse(
    `It brings a server with it, which is not run unasked. If you trust it, add --yes. Or give a target.\n${what}`,
  )
}
