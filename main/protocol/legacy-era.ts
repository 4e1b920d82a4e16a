/** Revisions 2024-11-05 to 2025-11-25, which open with `initialize`. */
import { type JsonText, member, objectText, quote, stringAt } from '@shared/json/text'
import { type Era, greetingOf, type Identity, type Outgoing, type ServerInfo } from './era'

export function initializeRequest(revision: string, { capabilities, info }: Identity): Outgoing {
  const params = objectText({ protocolVersion: quote(revision), capabilities, clientInfo: info })
  return { method: 'initialize', params }
}

export function legacyGreeting(asked: string, result: JsonText): ServerInfo {
  return greetingOf(stringAt(result, 'protocolVersion') || asked, result, member(result, 'serverInfo'))
}

export function legacyEra(revision: string): Era {
  // The header came with 2025-06-18. The revision is the server's word, so it may not be fit for a header.
  const hasHeader = /^[\w.-]+$/.test(revision) && revision >= '2025-06-18'
  const headers = (): Record<string, string> => (hasHeader ? { 'MCP-Protocol-Version': revision } : {})
  return { prepare: (method, params) => ({ method, params, headers: headers() }), headers, cancelsByClosing: false }
}
