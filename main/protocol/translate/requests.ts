/** A client's request, for a server of the other era. */
import { type JsonText, withMembers } from '@shared/json/text'
import { META, withoutMeta } from '@shared/meta'

/** The keys of `_meta` with which each request of 2026-07-28 describes its client. */
export const IDENTITY_KEYS = ['protocolVersion', 'clientInfo', 'clientCapabilities'].map((key) => META + key)

/** Takes out what only the client's era has. The connection adds what the server's era wants. */
export function paramsAcrossEras(params: JsonText): JsonText {
  const common = withMembers(params, { task: undefined, requestState: undefined, inputResponses: undefined })
  return withoutMeta(common, [...IDENTITY_KEYS, `${META}logLevel`])
}
