/** mcpsnoop's session files, and its exports as JSON and as HAR. */
import type { Sender } from '@shared/frame'
import { otherSide } from '@shared/intercept'
import { elements, type JsonText, member, objectText, quote, stringAt } from '@shared/json/text'
import { outlineOf } from './cut-message'
import { given, isWholeRecord, numberIn, stringsIn, timeAt } from './fields'
import type { DocumentFormat, LineFormat } from './format'
import type { LogSink } from './sink'

const SENDERS: Record<string, Sender> = { c2s: 'client', s2c: 'server', stderr: 'stderr' }

function addRecord(session: LogSink, record: JsonText): void {
  session.at(timeAt(record, 'ts') ?? timeAt(record, 'timestamp'))
  const direction = stringAt(record, 'direction') ?? ''
  const raw = given(record, 'raw')
  const text = stringAt(record, 'text') ?? ''
  if (direction === 'meta') {
    session.startedBy(stringsIn(member(raw, 'command')))
    session.server.cwd = stringAt(raw, 'cwd')
    return
  }
  if (!Object.hasOwn(SENDERS, direction)) return session.unreadable('names no known direction')
  const from = SENDERS[direction]!
  const status = numberIn(record, 'status') ?? numberIn(record, 'http_status') ?? 0
  const redacted = member(record, 'redacted') === 'true' || undefined
  // The file does not say which request an HTTP response belongs to.
  if (status >= 300 && member(raw, 'jsonrpc') === undefined)
    session.note([`HTTP ${status}`, stringAt(record, 'auth_challenge'), raw ?? text].filter(Boolean).join(': '))
  else if (member(record, 'truncated') === 'true') session.frame(from, raw ?? text, { cut: outlineOf(raw ?? text) })
  else if (raw !== undefined) session.message(from, raw, { redacted })
  else if (text !== '') session.frame(from, text, { redacted })
}

export const mcpsnoopSession: LineFormat = {
  title: 'an mcpsnoop session',
  recognises(start) {
    const firstRecord = /^\{.*/m.exec(start)?.[0]
    return ['session_id', 'seq', 'direction'].every((key) => member(firstRecord, key) !== undefined)
  },
  reader: (session) => ({
    line(text) {
      if (text.trim() === '') return
      if (!isWholeRecord(text)) return session.unreadable('is not whole JSON')
      session.server.name ??= stringAt(text, 'server_label')
      session.server.transport ??= stringAt(text, 'transport')
      addRecord(session, text)
    },
  }),
}

export const mcpsnoopExport: DocumentFormat = {
  title: 'an mcpsnoop export',
  recognises: (start) => member(start, 'generated_at') !== undefined && member(start, 'session', 'label') !== undefined,
  read(text, session, lineOf) {
    session.server.name = stringAt(text, 'session', 'label')
    for (const record of elements(member(text, 'events'))) {
      session.line = lineOf(record)
      addRecord(session, record)
    }
  },
}

/** It has an entry for each call, with the params and the result alone, at `mcp://SERVER/METHOD/TOOL`. */
export const mcpsnoopHar: DocumentFormat = {
  title: 'an mcpsnoop HAR',
  recognises: (start) => stringAt(start, 'log', 'creator', 'name') === 'mcpsnoop',
  read(text, session, lineOf) {
    elements(member(text, 'log', 'entries')).forEach((entry, at) => {
      const [, name, path = ''] = /^mcp:\/\/([^/]*)\/(.*)/s.exec(stringAt(entry, 'request', 'url') ?? '') ?? []
      const method = path.startsWith('tools/call/') ? 'tools/call' : path
      const asker = /^(?:sampling|elicitation|roots)\//.test(method) ? 'server' : 'client'
      const line = lineOf(entry)
      const time = timeAt(entry, 'startedDateTime') ?? 0
      const params = stringAt(entry, 'request', 'postData', 'text') || undefined
      const body = stringAt(entry, 'response', 'content', 'text')
      const isError = numberIn(entry, 'response', 'status') === 500 && numberIn(body, 'code') !== undefined
      const message = (fields: Record<string, JsonText | undefined>): JsonText =>
        objectText({ jsonrpc: '"2.0"', id: String(at + 1), ...fields })
      session.server.name ??= name
      session.schedule(time, line, () => session.frame(asker, message({ method: quote(method), params })))
      if (body)
        session.schedule(time + (numberIn(entry, 'time') ?? 0), line, () =>
          session.frame(otherSide(asker), message({ [isError ? 'error' : 'result']: body })),
        )
    })
    session.writeScheduled()
    session.note('mcpsnoop leaves ids and notifications out of a HAR. The ids here are counted from 1.')
  },
}
