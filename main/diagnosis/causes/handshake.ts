/** The server is reached, and the handshake or what follows it goes wrong. */
import { member, numberAt } from '@shared/json/text'
import { headerIn } from '../../logs/http-exchange'
import { asSentence, type Cause, clientOf, hopOf, wordsOf } from '../cause'
import { answerToNotification, refusedNotification } from '../notifications'
import type { HttpHop, Signs } from '../signs'

const METHOD_NOT_FOUND = -32601

const isRefused = ({ status = 0 }: HttpHop): boolean => status >= 400

/** A later hop of the same exchange, as after a sign-in, has the last word. */
const isLastHop = ({ hops }: Signs, hop: HttpHop): boolean => hops.findLast(({ http }) => http === hop.http) === hop

/** A session id that the server refused the first time that it was sent back. */
function refusedSession(signs: Signs): { given: HttpHop; refusal: HttpHop } | undefined {
  const { hops } = signs
  const given = hops.findLast((hop) => hop.rpcMethod === 'initialize' && headerIn(hop.headers, 'mcp-session-id'))
  if (!given) return undefined
  const sentBack = hops.filter(
    (hop) => hop.http > given.http && hop.method === 'POST' && headerIn(hop.requestHeaders, 'mcp-session-id'),
  )
  const refusal = sentBack
    .slice(0, 2)
    .find(
      (hop) =>
        isLastHop(signs, hop) &&
        (hop.status === 404 || (isRefused(hop) && /session|not initiali/i.test(hop.body ?? ''))),
    )
  return refusal && { given, refusal }
}

export const HANDSHAKE_CAUSES: Cause[] = [
  {
    name: 'session-refused-at-once',
    explains: ['start', 'request', 'notification', 'crash'],
    read(signs, { kind, request }) {
      const { refusal } = refusedSession(signs) ?? {}
      if (!refusal || (kind === 'request' && hopOf(signs, request)?.status !== refusal.status)) return undefined
      const evidence = [
        'The answer to initialize had an Mcp-Session-Id header.',
        `${refusal.rpcMethod} was sent with it, and got ${wordsOf(refusal)}`,
      ]
      if (/missing (?:mcp-)?session|session.id(?: header)? is (?:required|missing)/i.test(refusal.body ?? ''))
        return {
          cause:
            'The session id is sent back and the server does not get it, so something on the way drops that header.',
          fix: 'Have the proxy pass on Mcp-Session-Id. If there is none, read the header in any letter case.',
          evidence,
        }
      return {
        cause: 'The server gave a session id, and refused that same id as soon as it was sent back.',
        fix: 'Keep each session’s transport between requests, in a store that all workers share. Or run stateless, and give no id.',
        evidence,
      }
    },
  },
  {
    name: 'session-id-not-given',
    explains: ['start', 'request', 'notification'],
    read(signs, { kind, request }) {
      const greeting = signs.hops.findLast(({ rpcMethod, status }) => rpcMethod === 'initialize' && status === 200)
      const refusal = kind === 'request' ? hopOf(signs, request) : refusedNotification(signs)
      if (!greeting || headerIn(greeting.headers, 'mcp-session-id') || !refusal || !isRefused(refusal)) return undefined
      if (!/session[ _-]?id/i.test(refusal.body ?? '')) return undefined
      return {
        cause: 'The server wants a session id, and its answer to initialize had no Mcp-Session-Id header.',
        fix: 'Send that header with the answer, and see that no proxy takes it out. Or stop asking for it.',
        evidence: [`${refusal.rpcMethod} got ${wordsOf(refusal)}`],
      }
    },
  },
  {
    name: 'notification-refused',
    explains: ['start', 'notification'],
    read(signs) {
      const refusal = refusedNotification(signs)
      if (!refusal) return undefined
      return {
        cause: `The server refuses notifications/initialized with HTTP ${refusal.status}, and the official clients give up there.`,
        fix: 'Answer every message that has no id with 202 and no body, also one whose method the server does not know.',
        evidence: [`notifications/initialized got ${wordsOf(refusal)}`],
        hidesSymptom: true,
      }
    },
  },
  {
    name: 'notification-answered',
    explains: ['notification', 'refusal'],
    read(signs, { kind, symptom }) {
      const answer = answerToNotification(signs)
      if (!answer || (kind === 'refusal' && !/\bid\b/.test(symptom))) return undefined
      return {
        cause: `The server answers ${answer.afterNotification}, which is a notification, and hosts report that as an invalid message.`,
        fix: 'Send nothing back for a message that has no id, also when its method is not known.',
        evidence: [`The answer: ${answer.text}`],
        hidesSymptom: kind === 'notification',
      }
    },
  },
  {
    name: 'initialize-not-known',
    explains: ['start'],
    read(signs, { request }) {
      if (request?.method !== 'initialize' || numberAt(request.error, 'code') !== METHOD_NOT_FOUND) return undefined
      const discover = signs.failedRequests.find(({ method }) => method === 'server/discover')
      if (discover && numberAt(discover.error, 'code') === METHOD_NOT_FOUND)
        return {
          cause:
            'The program speaks JSON-RPC, but knows neither initialize nor server/discover, so it is no MCP server.',
          fix: 'See that this is the right command or address. If it is your own server, give it a handler for initialize.',
        }
      return {
        cause: `The server does not know initialize, with which ${clientOf(signs)} greeted it.`,
        fix: 'If it speaks only 2026-07-28, have it serve the earlier revisions too, as the official SDKs can. Otherwise give it a handler for initialize.',
      }
    },
  },
  {
    name: 'revision-mismatch',
    explains: ['start'],
    read(signs, { request, symptom }) {
      const isNamed =
        /(?:unsupported|not supported|invalid|mismatch).{0,40}version|version.{0,60}(?:not supported|mismatch)/i
      const isOurs = /(?:server speaks|does not speak) \d{4}-/.test(symptom)
      const words = request?.ending === 'error' ? request.message : ''
      if (!isOurs && !(isNamed.test(words) && /protocol|\d{4}-\d\d-\d\d/i.test(words))) return undefined
      const data = member(request?.error, 'data')
      const [sentence = ''] = symptom.split(' The server answered with')
      return {
        cause: isOurs
          ? sentence
          : `The server refuses the revision that ${clientOf(signs)} asked for: ${asSentence(words)}`,
        fix: symptom.includes('pinned')
          ? 'Pin the protocol to a revision that the server speaks, or leave it to be detected.'
          : 'Update the server’s SDK. A server that does not know a revision should answer initialize with one that it does know.',
        evidence: [data && `The error's data: ${data}`, ...symptom.slice(sentence.length).split('\n')],
        hidesSymptom: isOurs,
      }
    },
  },
  {
    name: 'message-refused-by-host',
    explains: ['refusal'],
    read: (signs, { request, symptom }) => ({
      cause: `${clientOf(signs)} refused ${request ? `the answer to ${request.subject}` : 'a message of the server’s'} as invalid: ${asSentence(symptom)}`,
      fix: 'Mend that part of the message. To see all that hosts refuse, run wirescope check on the server itself.',
      hidesSymptom: true,
    }),
  },
]
