/** Whether the server says things when it may. */

import { formatDuration } from '@shared/format'
import { member, members, numberAt, stringAt } from '@shared/json/text'
import { META } from '@shared/meta'
import { type Exchange, isHandshake, subjectOf } from '../../protocol/call'
import type { Check } from '../check'
import { isModernRequest } from '../session-state'
import { FAILURE_CHECKS } from './failures'

/** A host that gives up sooner than this was perhaps only impatient. */
const LONG_WAIT_MS = 30_000

const NOTICE_NEEDS = new Map([
  ['notifications/message', 'logging'],
  ['notifications/tools/list_changed', 'tools'],
  ['notifications/prompts/list_changed', 'prompts'],
  ['notifications/resources/list_changed', 'resources'],
  ['notifications/resources/updated', 'resources'],
])

const lacks = (capabilities: string | undefined, method: string): string | undefined => {
  const needed = /^(sampling|elicitation|roots)\//.exec(method)?.[1]
  return capabilities !== undefined && needed && member(capabilities, needed) === undefined ? needed : undefined
}

const isOwedAnswer = ({ call, method, outcome, isAnswered }: Exchange): boolean =>
  call.from === 'client' &&
  !isAnswered &&
  outcome !== 'cancelled' &&
  method !== 'subscriptions/listen' &&
  !isHandshake(method)

export const SEQUENCE_CHECKS: Check[] = [
  ...Object.values(FAILURE_CHECKS),
  {
    name: 'unanswered-request',
    severity: 'warning',
    mayBeError: true,
    section: 'responses',
    consequence: 'The user waits until the host gives up.',
    fix: 'Answer on every path, also with an error, and report progress during long work.',
    // A request that timed out or was lost is a failure, and gets this finding from its diagnosis.
    event: (event, state, exchanges) => {
      if (event.event !== 'close' || event.error !== undefined || state.isTamperedWith) return undefined
      const oldest = exchanges.find((exchange) => isOwedAnswer(exchange) && !state.wasDelayed(exchange))
      const waited = oldest ? state.calls.now.t - oldest.sent.t : 0
      if (!oldest || waited <= LONG_WAIT_MS) return undefined
      const subject = subjectOf(oldest)
      const message = `${subject} got no answer: it had waited for ${formatDuration(waited)} at the end.`
      return { subject, row: oldest.row, message }
    },
  },
  {
    name: 'lifecycle-order',
    severity: 'warning',
    mayBeError: true,
    section: 'lifecycle',
    consequence: 'The host is not ready for the request, and may ignore it or fail.',
    fix: 'Ask nothing but ping before notifications/initialized. From 2026-07-28, ask through an input_required result.',
    message: ({ kind, method }, { phase, isModern, isTamperedWith }) => {
      if (kind !== 'request') return undefined
      const sent = `The server sent the request ${method}`
      if (isModern) return { severity: 'error', message: `${sent}, and this revision has no requests from servers.` }
      const isEarly = (phase === 'initializing' || phase === 'answered') && method !== 'ping'
      return isEarly && !isTamperedWith && `The server sent ${method} before the handshake was over.`
    },
  },
  {
    name: 'undeclared-capability',
    severity: 'error',
    section: 'capabilities',
    consequence: 'Hosts go by what was declared: they never list the feature, or refuse the message.',
    fix: 'Declare each capability that the server uses, and use only those that the client has declared.',
    message: ({ kind, method = '' }, { serverCapabilities, clientCapabilities }) => {
      const own = NOTICE_NEEDS.get(method)
      if (own && serverCapabilities?.has(own) === false)
        return { subject: own, message: `The server sent ${method}, and has not declared ${own}.` }
      const missing = kind === 'request' && lacks(clientCapabilities, method)
      if (!missing) return undefined
      return { subject: missing, message: `The server sent ${method}, and the client has not declared ${missing}.` }
    },
    answer: ({ request, result }, { serverCapabilities }) => {
      const { method, meta } = request
      const own = /^(tools|prompts|resources)\/list$/.exec(method)?.[1]
      if (own && serverCapabilities?.has(own) === false && /^\[\s*\{/.test(member(result, own) ?? ''))
        return { subject: own, message: `The server lists ${own}, and has not declared that capability.` }
      if (!isModernRequest(request) || !result?.includes('"inputRequests"')) return undefined
      const declared = meta?.get(`${META}clientCapabilities`)
      const asked = members(member(result, 'inputRequests')).map(([, input]) => stringAt(input, 'method') ?? '')
      const missing = asked.map((wanted) => lacks(declared, wanted)).find(Boolean)
      if (!missing) return undefined
      return { subject: missing, message: `The server asked for ${missing}, which the client has not declared.` }
    },
  },
  {
    name: 'progress-without-token',
    severity: 'error',
    section: 'progress',
    consequence: 'The host cannot tie the report to a call, and some log an error for each.',
    fix: 'Report progress only under the progressToken of a request, and only until it is answered.',
    message: ({ method, envelope, exchange }, { revision, isTamperedWith, isProgressUnsure }) => {
      if (method !== 'notifications/progress' || !envelope || isTamperedWith) return undefined
      const token = envelope.links?.progressToken ?? 'null'
      if (token === 'null') return 'A progress notification has no progressToken.'
      if (revision === undefined || exchange || isProgressUnsure) return undefined
      return `A progress notification has the token ${token.slice(0, 80)}, which no open request has.`
    },
  },
  {
    name: 'progress-backwards',
    severity: 'error',
    section: 'progress',
    consequence: 'The host’s progress bar jumps back or stands still.',
    fix: 'Make "progress" larger with each notification, also when the total is unknown.',
    message: ({ method, envelope, exchange }, { progress, isProgressUnsure }) => {
      if (method !== 'notifications/progress' || !exchange || isProgressUnsure) return undefined
      const value = numberAt(envelope?.links?.progress) ?? Infinity
      const last = progress.get(exchange) ?? -Infinity
      return value <= last && value !== Infinity && `Progress went from ${last} to ${value}.`
    },
  },
  {
    name: 'cursor-loop',
    severity: 'warning',
    section: 'pagination',
    consequence: 'A host that reads every page never finishes.',
    fix: 'Give a new nextCursor with each page, and leave it out of the last.',
    answer: ({ request, result }, state) => {
      const { method } = request
      const cursor = method.endsWith('/list') ? member(result, 'nextCursor') : undefined
      if (!cursor || cursor === '""' || !state.listingOf(request).pages.cursors.has(cursor)) return undefined
      return { subject: method, message: `${method} gave the cursor ${cursor.slice(0, 80)} twice.` }
    },
  },
]
