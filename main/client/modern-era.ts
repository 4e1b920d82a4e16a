/** Revision 2026-07-28, which has no handshake: each request says who is asking, and how. */
import { elements, type JsonText, member, numberAt, quote, stringAt } from '@shared/json/text'
import { META, withMeta } from '@shared/meta'
import { MODERN_REVISION } from '@shared/revisions'
import { type Era, type Greeting, greetingOf, type Identity } from './era'
import { BodyHeaders } from './body-headers'
import type { Outcome } from './peer'

const UNSUPPORTED_VERSION = -32022

export function modernEra({ capabilities, info }: Identity): Era {
  const bodyHeaders = new BodyHeaders()
  const headers = (): Record<string, string> => ({ 'MCP-Protocol-Version': MODERN_REVISION })
  const meta = {
    [`${META}protocolVersion`]: quote(MODERN_REVISION),
    [`${META}clientInfo`]: info,
    [`${META}clientCapabilities`]: capabilities,
  }
  return {
    dress: (method, params) => ({
      method,
      params: method.startsWith('notifications/') ? params : withMeta(params, meta),
      headers: { ...headers(), ...bodyHeaders.of(method, params) },
    }),
    headers,
    cancelsByClosing: true,
    learn: (method, result) => bodyHeaders.learn(method, result),
  }
}

export function modernGreeting(result: JsonText): Greeting {
  return greetingOf(MODERN_REVISION, result, member(result, '_meta', `${META}serverInfo`))
}

/** The revisions that a server named in answer to `server/discover`; undefined if it did not know the request. */
export function offeredRevisions(outcome: Outcome): string[] | undefined {
  if (outcome.status === 'failed') return undefined
  const list =
    outcome.status === 'result'
      ? member(outcome.json, 'supportedVersions')
      : numberAt(outcome.json, 'code') === UNSUPPORTED_VERSION
        ? member(outcome.json, 'data', 'supported')
        : undefined
  return list === undefined ? undefined : elements(list).flatMap((item) => stringAt(item) ?? [])
}
