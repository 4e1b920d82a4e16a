import type { Server } from '@shared/server'
import type { OwnServer } from '../operations/test-plan'
import { agreeTo } from '../run/agreements'
import { ScenarioFault } from '../scenario/file/source'
import { describeServerToApprove } from '../scenario/server-of-file'
import { agrees, indented } from './agreement'

/** A scenario's own server. One that the file brings needs --yes, or the user's word, which is remembered. */
export async function agreedServer(path: string, own: OwnServer): Promise<Server> {
  const refuse = (reason: string): ScenarioFault => new ScenarioFault(path, undefined, reason)
  if (!own) throw refuse('It names no server. Give a target: -- COMMAND ARG..., --url URL, or --server NAME.')
  if (own.isAgreed) return own.server
  const lines = describeServerToApprove(own.server)
  if (await agrees(path, 'a server', lines)) {
    await agreeTo(own.server)
    return own.server
  }
  throw refuse(
    `It brings a server with it, which is not run unasked. If you trust it, add --yes. Or give a target.\n${indented(lines)}`,
  )
}
