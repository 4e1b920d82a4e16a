/** Revision 2026-07-28, which has no handshake: each request says who is asking, and how. */
import { type JsonText, member, quote } from '@shared/json/text'
import { META, withMeta } from '@shared/meta'
import { MODERN_REVISION } from '@shared/revisions'
import { BodyHeaders } from './body-headers'
import { type Era, greetingOf, type Identity, type ServerInfo } from './era'

const metaOf = ({ capabilities, info }: Identity): Record<string, JsonText> => ({
  [`${META}protocolVersion`]: quote(MODERN_REVISION),
  [`${META}clientInfo`]: info,
  [`${META}clientCapabilities`]: capabilities,
})

export function modernEra(usual: Identity): Era {
  const bodyHeaders = new BodyHeaders()
  const headers = (): Record<string, string> => ({ 'MCP-Protocol-Version': MODERN_REVISION })
  const meta = metaOf(usual)
  return {
    prepare: (method, params, identity) => ({
      method,
      params: method.startsWith('notifications/') ? params : withMeta(params, identity ? metaOf(identity) : meta),
      headers: { ...headers(), ...bodyHeaders.of(method, params) },
    }),
    headers,
    cancelsByClosing: true,
    learn: (method, result) => bodyHeaders.learn(method, result),
    lacksDefinition: (method, params) => bodyHeaders.lacksDefinition(method, params),
  }
}

export function modernGreeting(result: JsonText): ServerInfo {
  return greetingOf(MODERN_REVISION, result, member(result, '_meta', `${META}serverInfo`))
}
