/** Messages that Wirescope's own client reads, and that the official clients refuse. */
import { bodyText } from '@shared/envelope'
import { formatBytes } from '@shared/format'
import { elements, member, stringAt } from '@shared/json/text'
import { isRevision, MODERN_REVISION, NEWEST_LEGACY_REVISION, REVISIONS } from '@shared/revisions'
import { type Call, subjectOf } from '../../protocol/call'
import type { Check } from '../check'
import { clientsSpeaking, hostsOn, OFFICIAL_CLIENTS } from '../official-clients'
import { isClientMethod, paramsShape } from '../shapes/messages'
import { misfitOf } from '../shapes/shape'

/** The clients also take a draft that came before the first revision. */
const CLIENTS_REVISIONS = [...REVISIONS.filter((revision) => revision !== MODERN_REVISION), '2024-10-07']

// These are the clients' defaults, which a host can change.
const LONGEST_LINE = 10 * 1024 * 1024
const MOST_PAGES = 64
const MOST_ROUNDS = 10

const roundsOf = new WeakMap<Call, number>()

export const REFUSAL_CHECKS: Check[] = [
  {
    name: 'extra-member',
    severity: 'error',
    section: 'responses',
    consequence: 'The official clients take it for no JSON-RPC message at all, so the user sees only a timeout.',
    fix: 'Send only jsonrpc, id, and either result, error, or method with params. Put anything else in _meta, inside the result or the params.',
    message: ({ kind, envelope, frame }, state) => {
      const key = envelope?.extraMember
      if (key === undefined || kind === 'other' || state.isRefusal(frame)) return undefined
      const own = envelope?.method === undefined ? `"${envelope?.hasResult ? 'result' : 'error'}"` : '"method"'
      const seen = `${envelope?.method ?? 'An answer'} has the member "${key.slice(0, 80)}" beside ${own}.`
      const effect = kind === 'answer' ? 'drop the answer, and the request times out' : 'drop the message'
      return { subject: key.slice(0, 80), message: seen + hostsOn(clientsSpeaking(state.revision), effect) }
    },
  },
  {
    name: 'params-shape',
    severity: 'error',
    section: 'schema',
    consequence: 'The user never sees the notification or the question, and a call that waits for the reply fails.',
    fix: 'Give the params the members that this revision’s schema requires, and leave unused ones out rather than null.',
    message: ({ kind, method, envelope }, { revision = NEWEST_LEGACY_REVISION, isModern }) => {
      if (method === undefined || !envelope || (kind === 'request' && isModern)) return undefined
      const params = bodyText(envelope) ?? ''
      // Other checks report these two.
      if (params === 'null' || envelope.links?._meta === 'null') return undefined
      const misfit = misfitOf(paramsShape(method), params, revision, clientsSpeaking(revision))
      if (!misfit) return undefined
      const effect = kind === 'request' ? 'refuse the request' : 'drop the notification'
      return { subject: method, message: `In ${method}, params${misfit.problem}.${hostsOn(misfit.refusedBy, effect)}` }
    },
  },
  {
    name: 'unknown-request',
    severity: 'warning',
    section: 'requests',
    consequence: 'Only a host that was written for this server can answer it.',
    fix: 'Check the method’s spelling. Send a notification with no id.',
    message: ({ kind, method = '' }, { isModern }) =>
      kind === 'request' &&
      !isModern &&
      !isClientMethod(method) && {
        subject: method,
        message: `The server sent "${method.slice(0, 80)}" with an id, and clients have no such method.${hostsOn(OFFICIAL_CLIENTS, 'answer "Method not found"')}`,
      },
  },
  {
    name: 'unknown-revision',
    severity: 'error',
    section: 'lifecycle',
    consequence: 'The host disconnects, and says that the server’s protocol version is not supported.',
    fix: `Name a revision of MCP, not the server’s own version. In answer to initialize, that is the client’s if the server speaks it, and at most ${NEWEST_LEGACY_REVISION}.`,
    answer: ({ request: { method }, result }, { askedRevision }) => {
      if (method === 'initialize') {
        const given = stringAt(result, 'protocolVersion')
        if (given === undefined || given === askedRevision || CLIENTS_REVISIONS.includes(given)) return undefined
        const seen = `The server answered initialize with the revision "${given.slice(0, 40)}".`
        return seen + hostsOn(OFFICIAL_CLIENTS, 'do not connect')
      }
      const offered = method === 'server/discover' ? member(result, 'supportedVersions') : undefined
      if (offered?.[0] !== '[' || elements(offered).some((item) => isRevision(stringAt(item)))) return undefined
      const seen = `The server’s supportedVersions are ${offered.slice(0, 80)}, with no known revision.`
      return seen + hostsOn(['client'], 'connect only if it also answers initialize')
    },
  },
  {
    name: 'client-limit',
    severity: 'error',
    section: 'transports',
    consequence: 'The request fails in every host that has not raised the limit.',
    fix: 'Send a large result as a resource link or in parts, put more items on each page, and ask several questions in one round.',
    message: ({ frame }, { header, revision }) =>
      frame.bytes.length >= LONGEST_LINE &&
      frame.http === undefined &&
      header.server.transport === 'stdio' && {
        subject: 'line',
        message: `A message on stdout has ${formatBytes(frame.bytes.length)}.${hostsOn(clientsSpeaking(revision), 'close the connection at a line of over 10 MiB')}`,
      },
    answer: ({ request, result }, state) => {
      const { call, method, sequel } = request
      const subject = subjectOf(request)
      if (sequel === 'round') {
        const rounds = (roundsOf.get(call) ?? 0) + 1
        roundsOf.set(call, rounds)
        const seen = `${subject} asked for input more than ${MOST_ROUNDS} times.`
        return rounds === MOST_ROUNDS + 1 && { subject, message: seen + hostsOn(['client'], 'fail the call') }
      }
      if (!method.endsWith('/list') || state.listingOf(request).pages.cursors.size !== MOST_PAGES - 1) return undefined
      const seen = `${method} has more than ${MOST_PAGES} pages.`
      return stringAt(result, 'nextCursor') && { subject, message: seen + hostsOn(['client'], 'refuse the whole list') }
    },
  },
]
