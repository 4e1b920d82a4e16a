import type { ProbeRequest, ProbeResult } from '@shared/checks'
import { type JsonObject, printJson } from '@shared/json/value'
import { callTool } from '../../client/call'
import type { Connection } from '../../client/connection'
import type { RequestResult } from '../../client/peer'

export interface Probing {
  connection: Connection
  request: ProbeRequest
  signal?: AbortSignal
}

export type Conclusion = Pick<ProbeResult, 'outcome' | 'message'>

/** A probe that is ready to run. */
export interface Plan extends Pick<ProbeResult, 'probe' | 'tool'> {
  /** All that it will do. */
  lines: string[]
  run(): Promise<Conclusion>
}

export const ASIDE = 'A probe.'

export function call({ connection, signal }: Probing, name: string, args: JsonObject): Promise<RequestResult> {
  return callTool(connection, name, printJson(args), { signal, aside: ASIDE })
}

export const isAccepted = (outcome: RequestResult): boolean => outcome.status === 'result' && !outcome.isError

export const inconclusive = (message: string): Conclusion => ({ outcome: 'inconclusive', message })

/** Writes a finding into the session, where the check with the name `rule` finds it. */
export function found(probing: Probing, rule: string, subject: string, id: string, message: string): Conclusion {
  probing.connection.session.event({ event: 'probe', rule, subject, id, message })
  return { outcome: 'found', message }
}
