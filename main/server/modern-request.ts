/** What 2026-07-28 has a server refuse, before it looks at what is asked. */
import type { IncomingHttpHeaders } from 'node:http'
import { bodyText, type Envelope } from '@shared/envelope'
import { isObjectText, type JsonText, members, stringAt } from '@shared/json/text'
import { META } from '@shared/meta'
import { isModern, isRevision, MODERN_REVISION, REVISIONS } from '@shared/revisions'
import type { BodyHeaders } from '../protocol/body-headers'
import { errorReply, type Reply } from '../protocol/reply'
import { HEADER_MISMATCH } from '../protocol/results'

export const VERSION_KEY = `${META}protocolVersion`
export const CAPABILITIES_KEY = `${META}clientCapabilities`
const REMOVED = new Set(['initialize', 'ping', 'logging/setLevel', 'resources/subscribe', 'resources/unsubscribe'])

export const metaOf = ({ links }: Envelope): Map<string, JsonText> => new Map(members(links?._meta))

function lackingMeta(meta: Map<string, JsonText>): Reply | undefined {
  const refusal = (key: string): Reply => errorReply(-32602, `The request's _meta has no valid "${key}".`)
  if (stringAt(meta.get(VERSION_KEY)) === undefined) return refusal(VERSION_KEY)
  return isObjectText(meta.get(CAPABILITIES_KEY)) ? undefined : refusal(CAPABILITIES_KEY)
}

export const unsupportedVersion = (requested: string, supported: readonly string[]): Reply =>
  errorReply(-32022, 'Unsupported protocol version', JSON.stringify({ supported, requested }))

export function modernRefusal(method: string, meta: Map<string, JsonText>): Reply | undefined {
  const requested = stringAt(meta.get(VERSION_KEY))
  if (requested !== undefined && requested !== MODERN_REVISION) return unsupportedVersion(requested, REVISIONS)
  return lackingMeta(meta) ?? (REMOVED.has(method) ? errorReply(-32601, 'Method not found') : undefined)
}

/** Whether a request that has no session says, in its header or its body, that it is of 2026-07-28 or later. */
export function claimsModern(request: Envelope, headers: IncomingHttpHeaders): boolean {
  const version = headers['mcp-protocol-version']?.toString()
  const isClaimed = request.links?._meta?.includes('protocolVersion') === true && metaOf(request).has(VERSION_KEY)
  // Some older clients name their newest revision in the header of the handshake too.
  if (request.method === 'initialize') return isClaimed && version !== undefined && isModern(version)
  return isClaimed || (version !== undefined && (!isRevision(version) || isModern(version)))
}

/** What only the HTTP side can see. The rest is for the service, which may be another server, to judge. */
export function httpRefusal(request: Envelope, headers: IncomingHttpHeaders, known: BodyHeaders): Reply | undefined {
  const { method = '' } = request
  const meta = metaOf(request)
  const inHeader = headers['mcp-protocol-version'] ?? 'missing'
  const inBody = stringAt(meta.get(VERSION_KEY))
  if (inBody !== undefined && inHeader !== inBody)
    return errorReply(HEADER_MISMATCH, `The header MCP-Protocol-Version is ${inHeader}, and the body has ${inBody}.`)
  const lacking = lackingMeta(meta)
  if (lacking) return lacking
  const problem = known.mismatchIn(headers, method, bodyText(request))
  if (problem) return errorReply(HEADER_MISMATCH, `The header ${problem}`)
  // A server on stdio would take `initialize` for the start of an older session, and stay in that.
  return method === 'initialize' ? modernRefusal(method, meta) : undefined
}
