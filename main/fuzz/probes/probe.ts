import type { ProbeRequest, ProbeResult } from '@shared/checks'
import { objectText, quote } from '@shared/json/text'
import { type JsonObject, printJson } from '@shared/json/value'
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
  return connection.request('tools/call', objectText({ name: quote(name), arguments: printJson(args) }), {
    signal,
    aside: ASIDE,
  })
}

export const isAccepted = (outcome: RequestResult): boolean => outcome.status === 'result' && !outcome.isError

export const inconclusive = (message: string): Conclusion => ({ outcome: 'inconclusive', message })

export function found(
  { connection }: Probing,
  rule: string,
  subject: string,
  { id }: RequestResult,
  message: string,
): Conclusion {
  connection.session.event({ event: 'probe', rule, subject, id, message })
  return { outcome: 'found', message }
}
