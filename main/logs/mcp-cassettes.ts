/** The cassettes of the tools that record MCP itself. They hold messages parsed, so spacing and HTTP headers are gone. */
import { otherSide } from '@shared/intercept'
import { elements, type JsonText, member, members, stringAt, withMembers } from '@shared/json/text'
import { given, numberIn, stringsIn, timeAt } from './fields'
import type { DocumentFormat } from './format'
import type { LogSink } from './sink'

const firstOf = (text: JsonText, key: string): JsonText | undefined => elements(member(text, key))[0]

/** Takes the server and the starting time from a cassette's metadata, and returns that time. */
function readMetadata(session: LogSink, about: JsonText | undefined): number {
  const url = stringAt(about, 'server_url') || undefined
  Object.assign(session.server, { name: stringAt(about, 'server_info', 'name'), url, transport: url && 'http' })
  const began = timeAt(about, 'recorded_at') ?? session.fileTime
  session.at(began)
  return began
}

export const mcpRecorder: DocumentFormat = {
  title: 'an mcp-recorder cassette',
  recognises: (start) =>
    /^(?:jsonrpc_request|notification|lifecycle)$/.test(stringAt(firstOf(start, 'interactions'), 'type') ?? ''),
  read(text, session, lineOf) {
    let time = readMetadata(session, member(text, 'metadata'))
    for (const entry of elements(member(text, 'interactions'))) {
      session.line = lineOf(entry)
      const request = given(entry, 'request')
      const response = given(entry, 'response')
      const id = member(request, 'id')
      const status = numberIn(entry, 'response_status') ?? 200
      session.message('client', request)
      time += numberIn(entry, 'latency_ms') ?? 0
      session.at(time)
      if (!request && stringAt(entry, 'type') !== 'lifecycle') session.unreadable('holds no request')
      else if (!request)
        session.note(`${stringAt(entry, 'http_method')} ${stringAt(entry, 'http_path')}: HTTP ${status}`)
      else if (status < 300 || member(response, 'jsonrpc') !== undefined) session.message('server', response)
      else if (id !== undefined)
        session.event({ event: 'abandoned', id, reason: 'refused', message: `HTTP ${status} ${response ?? ''}`.trim() })
    }
  },
}

/** A message that went through a data model may have null for each member that it did not have. */
function asSent(holder: JsonText | undefined, ...path: string[]): JsonText | undefined {
  const message = given(holder, ...path)
  const absent = members(message).filter(([key, value]) => value === 'null' && key !== 'id')
  return message && withMembers(message, Object.fromEntries(absent.map(([key]) => [key, undefined])))
}

export const agentVcr: DocumentFormat = {
  title: 'an Agent VCR recording',
  recognises: (start) => member(start, 'session', 'initialize_request') !== undefined,
  read(text, session, lineOf) {
    const recorded = member(text, 'session')
    let time = readMetadata(session, member(text, 'metadata'))
    session.line = lineOf(recorded ?? '')
    session.message('client', asSent(recorded, 'initialize_request'))
    session.message('server', asSent(recorded, 'initialize_response'))
    for (const entry of elements(member(recorded, 'interactions'))) {
      session.line = lineOf(entry)
      const asker = stringAt(entry, 'direction') === 'server_to_client' ? 'server' : 'client'
      const answerer = otherSide(asker)
      time = timeAt(entry, 'timestamp') ?? time
      session.at(time)
      session.requiredMessage(asker, asSent(entry, 'request'))
      for (const notification of elements(member(entry, 'notifications')))
        session.message(answerer, asSent(notification))
      session.at(time + (numberIn(entry, 'latency_ms') ?? 0))
      session.message(answerer, asSent(entry, 'response'))
    }
  },
}

/** mcp-cassette writes JSON and mcp-vcr writes YAML. Each is a list of messages, with a sender and a time. */
export const messageCassette: DocumentFormat = {
  title: 'an MCP cassette',
  recognises: (start) =>
    (/^messages:/m.test(start) && /^[\s-]+dir: ["']?(?:c2s|s2c)/m.test(start)) ||
    member(firstOf(start, 'messages'), 't_offset_ms') !== undefined,
  read(text, session, lineOf) {
    const began = readMetadata(session, member(text, 'meta') ?? text)
    session.startedBy(stringsIn(member(text, 'meta', 'server_command')))
    for (const entry of elements(member(text, 'messages'))) {
      session.line = lineOf(entry)
      session.at(began + (numberIn(entry, 't_offset_ms') ?? numberIn(entry, 't') ?? 0))
      const sender = stringAt(entry, 'sender') ?? stringAt(entry, 'dir') ?? ''
      const from = /^(?:client|c2s)$/.test(sender) ? 'client' : 'server'
      const payload = given(entry, 'payload')
      const extras = { redacted: member(entry, 'redacted') === 'true' || undefined }
      const line = stringAt(payload)
      if (!/^(?:client|c2s|server|s2c)$/.test(sender)) session.unreadable('names no known sender')
      else if (line === undefined) session.requiredMessage(from, payload, extras)
      else session.frame(from, line, extras)
    }
  },
}
