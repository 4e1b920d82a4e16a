/** What Wirescope's own client goes past, and other hosts may not. */
import { unicodeEscape } from '@shared/format'
import type { Quirk } from '@shared/frame'
import { member, members, stringAt } from '@shared/json/text'
import { headerIn } from '../../logs/http-exchange'
import { taskIn } from '../../protocol/results'
import type { Check } from '../check'

const noted =
  (quirk: Quirk): Check['event'] =>
  (event) =>
    event.event === 'note' && event.quirk === quirk && event.message

const visible = (text: string): string => text.replace(/[^!-~]/g, unicodeEscape)

export const QUIRK_CHECKS: Check[] = [
  {
    name: 'content-coding',
    needs: 'http',
    severity: 'error',
    section: 'http',
    consequence: 'Hosts unpack a body as its header says, so they may fail to read the message.',
    fix: 'Name the coding that was applied, and use only one that the request’s Accept-Encoding lists.',
    event: noted('content-coding'),
  },
  {
    name: 'content-type',
    needs: 'http',
    severity: 'error',
    section: 'http',
    consequence: 'Hosts read a body as its Content-Type says, so they find no message in it.',
    fix: 'Send one JSON message as application/json, and events as text/event-stream.',
    event: noted('content-type'),
  },
  {
    name: 'marked-frame',
    severity: 'error',
    section: 'transports',
    consequence: 'Many hosts cannot parse the message, so the call times out.',
    fix: 'Write UTF-8 with no byte order mark, and keep colours and other terminal codes off stdout.',
    message: ({ envelope }) => {
      if (!envelope?.isMarked) return undefined
      const { bytes, start, end } = envelope
      const [where, marks] = start > 0 ? ['before', bytes.subarray(0, start)] : ['after', bytes.subarray(end)]
      return `A message has ${visible(Buffer.from(marks).toString())} ${where} its JSON.`
    },
  },
  {
    name: 'unfinished-event',
    needs: 'http',
    severity: 'error',
    section: 'http',
    consequence: 'Readers of server-sent events drop an event that is not finished, so the call gets no answer.',
    fix: 'End each event with a blank line.',
    event: noted('unfinished-event'),
  },
  {
    name: 'empty-cursor',
    severity: 'warning',
    section: 'pagination',
    consequence:
      'An empty string is a cursor. Some hosts follow it, and list items twice or for ever; others stop at it.',
    fix: 'Leave nextCursor out of the last page, and give the other pages one that is not empty.',
    answer: ({ request: { method }, result }) =>
      method.endsWith('/list') &&
      member(result, 'nextCursor') === '""' && { subject: method, message: `${method} gave "" as its nextCursor.` },
  },
  {
    name: 'empty-for-absent',
    severity: 'warning',
    section: 'schema',
    consequence: 'Hosts that validate refuse the message, and others take the value for a real one.',
    fix: 'Leave out a member or a header that has no value.',
    message: ({ envelope }) =>
      envelope?.emptyMember && {
        subject: envelope.emptyMember,
        message: envelope.emptyMember === 'id' ? `${envelope.method} has "id":null.` : 'An answer has "method":"".',
      },
    answer: ({ request: { method, sequel }, result }) => {
      if (result === undefined) return undefined
      if (method === 'initialize' && stringAt(result, 'protocolVersion') === '')
        return { subject: 'protocolVersion', message: 'The answer to initialize has "protocolVersion":"".' }
      const isGreeting = method === 'initialize' || method === 'server/discover'
      if (!isGreeting && method !== 'tasks/get' && sequel !== 'task') return undefined
      const what = isGreeting ? 'The capabilities have' : 'A task has'
      const json = isGreeting ? member(result, 'capabilities') : taskIn(result)
      // A task's lifetime is null when it has no limit.
      const [key] = members(json).find(([name, value]) => value === 'null' && !name.startsWith('ttl')) ?? []
      return key !== undefined && { subject: what, message: `${what} "${key}":null.` }
    },
    event: (event, ...rest) => {
      const message = noted('empty-oauth-value')?.(event, ...rest)
      return typeof message === 'string' && { subject: message, message }
    },
  },
  {
    name: 'discover-refused',
    needs: 'http',
    severity: 'warning',
    section: 'lifecycle',
    consequence: 'A host that begins with server/discover asks its user for a sign-in that is not needed.',
    fix: 'Answer a method that the server does not know with "Method not found", not with 401.',
    event: noted('discover-refused'),
  },
  {
    name: 'dropped-subscription',
    severity: 'note',
    section: 'transports',
    consequence: 'A host cannot tell this from a fault, and misses what happens until it listens again.',
    fix: 'Answer subscriptions/listen with a result before its stream ends, and keep proxies from cutting it.',
    event: noted('dropped-subscription'),
  },
  {
    name: 'session-cookie',
    needs: 'http',
    severity: 'note',
    section: 'http',
    consequence: 'Most hosts send no cookies back. If a load balancer routes by this one, they lose their session.',
    fix: 'Route by the Mcp-Session-Id header, or share sessions between the nodes.',
    event: (event, { posts }) => {
      if (event.event !== 'http-response') return undefined
      if (!headerIn(event.headers, 'mcp-session-id') || !headerIn(event.headers, 'set-cookie')) return undefined
      return { row: posts.get(event.http)?.row, message: 'A response with a session id also sets a cookie.' }
    },
  },
]
