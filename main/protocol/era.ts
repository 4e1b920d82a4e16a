import { type JsonText, member, members, objectText, quote, stringAt, withMembers } from '@shared/json/text'
import { version } from '../../package.json'

export interface Outgoing {
  method: string
  params?: JsonText
  headers?: Record<string, string>
  /** A whole request as the user typed it, to send in place of one that is built. */
  verbatim?: { id: JsonText; text: string }
}

/** A generation of the protocol: what differs between the revisions with a handshake and those, from 2026-07-28, without one. */
export interface Era {
  /** Adds what this revision wants on each message. */
  prepare(method: string, params: JsonText | undefined, identity?: Identity): Outgoing
  headers(): Record<string, string>
  /** On Streamable HTTP, a request is cancelled by closing its exchange rather than by a notification. */
  cancelsByClosing: boolean
  /** Takes note of a result that later requests depend on. */
  learn?(method: string, result: JsonText): void
  /** Whether this request's headers depend on a tool's definition that has not been seen. */
  lacksDefinition?(method: string, params: JsonText | undefined): boolean
}

/** What a server said of itself. */
export interface ServerInfo {
  revision: string
  name: string | undefined
  version: string | undefined
  instructions: string | undefined
  capabilities: JsonText
  /** The whole `initialize` or `server/discover` result. */
  json: JsonText
}

/** What we say of ourselves. */
export interface Identity {
  capabilities: JsonText
  info: JsonText
}

export const CLIENT_INFO = objectText({ name: quote('wirescope'), version: quote(version) })

export function greetingOf(revision: string, json: JsonText, info: JsonText | undefined): ServerInfo {
  const declared = member(json, 'capabilities') ?? '{}'
  const nulls = members(declared).filter(([, value]) => value === 'null')
  const isTidy = declared[0] === '{' && nulls.length === 0
  return {
    revision,
    name: stringAt(info, 'name'),
    version: stringAt(info, 'version'),
    instructions: stringAt(json, 'instructions'),
    capabilities: isTidy ? declared : withMembers(declared, Object.fromEntries(nulls.map(([key]) => [key, undefined]))),
    json,
  }
}
