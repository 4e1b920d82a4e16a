/** Whether the server says things when it may. */
import { idKey } from '@shared/envelope'
import { formatDuration } from '@shared/format'
import { member, members, stringAt } from '@shared/json/text'
import { META } from '@shared/meta'
import { progressIn, type Request } from '../conversation'
import type { Hit, Rule } from '../rule'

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

const isOwedAnswer = ({ method, isCancelled }: Request): boolean =>
  !isCancelled && method !== 'subscriptions/listen' && method !== 'server/discover'

function unanswered(request: Request | undefined, why: string): Hit {
  if (!request || !isOwedAnswer(request)) return undefined
  const subject = [request.method, request.name].filter(Boolean).join(' ')
  return { subject, row: request.row, message: `${subject} got no answer: ${why}` }
}

export const SEQUENCE_RULES: Rule[] = [
  {
    name: 'unanswered-request',
    severity: 'warning',
    section: 'responses',
    consequence: 'The user waits until the host gives up.',
    fix: 'Answer on every path, also with an error, and report progress during long work.',
    event: (event, { pending, t, isTamperedWith }) => {
      if (isTamperedWith) return undefined
      if (event.event === 'abandoned') {
        const isSilence = event.reason === 'timeout' || event.message.includes('without an answer')
        return isSilence && unanswered(pending.get(idKey(event.id)), event.message)
      }
      if (event.event !== 'exit' && event.event !== 'close') return undefined
      const oldest = [...pending.values()].find(isOwedAnswer)
      if (event.event === 'exit')
        return Boolean(event.code) && unanswered(oldest, `the server exited with code ${event.code}.`)
      return (
        oldest &&
        t - oldest.t > LONG_WAIT_MS &&
        unanswered(oldest, `it had waited for ${formatDuration(t - oldest.t)} at the end.`)
      )
    },
  },
  {
    name: 'lifecycle-order',
    severity: 'warning',
    section: 'lifecycle',
    consequence: 'The host is not ready for the request, and may ignore it or fail.',
    fix: 'Ask nothing but ping before notifications/initialized. From 2026-07-28, ask through an input_required result.',
    message: ({ kind, method }, { phase, isModern }) => {
      if (kind !== 'request') return undefined
      if (isModern)
        return {
          severity: 'error',
          message: `The server sent the request ${method}, and this revision has no requests from servers.`,
        }
      return (
        (phase === 'initializing' || phase === 'answered') &&
        method !== 'ping' &&
        `The server sent ${method} before the handshake was over.`
      )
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
      if (own)
        return (
          serverCapabilities?.has(own) === false && {
            subject: own,
            message: `The server sent ${method}, and has not declared ${own}.`,
          }
        )
      const missing = kind === 'request' && lacks(clientCapabilities, method)
      return (
        missing && {
          subject: missing,
          message: `The server sent ${method}, and the client has not declared ${missing}.`,
        }
      )
    },
    answer: ({ request: { method, params, isModern }, result }, { serverCapabilities }) => {
      const own = /^(tools|prompts|resources)\/list$/.exec(method)?.[1]
      if (own && serverCapabilities?.has(own) === false && /^\[\s*\{/.test(member(result, own) ?? ''))
        return { subject: own, message: `The server lists ${own}, and has not declared that capability.` }
      if (!isModern || !result?.includes('"inputRequests"')) return undefined
      const declared = member(params, '_meta', `${META}clientCapabilities`)
      const [missing] = members(member(result, 'inputRequests')).flatMap(
        ([, asked]) => lacks(declared, stringAt(asked, 'method') ?? '') ?? [],
      )
      return (
        missing && { subject: missing, message: `The server asked for ${missing}, which the client has not declared.` }
      )
    },
  },
  {
    name: 'progress-without-token',
    severity: 'error',
    section: 'progress',
    consequence: 'The host cannot tie the report to a call, and some log an error for each.',
    fix: 'Report progress only under the progressToken of a request, and only until it is answered.',
    message: ({ method, envelope }, { progress, revision, isTamperedWith }) => {
      if (method !== 'notifications/progress' || !envelope || isTamperedWith) return undefined
      const { token } = progressIn(envelope)
      if (token === 'null') return 'A progress notification has no progressToken.'
      return (
        revision !== undefined &&
        !progress.has(token) &&
        `A progress notification has the token ${token.slice(0, 80)}, which no open request has.`
      )
    },
  },
  {
    name: 'progress-backwards',
    severity: 'error',
    section: 'progress',
    consequence: 'The host’s progress bar jumps back or stands still.',
    fix: 'Make "progress" larger with each notification, also when the total is unknown.',
    message: ({ method, envelope }, { progress }) => {
      if (method !== 'notifications/progress' || !envelope) return undefined
      const { token, value = Infinity } = progressIn(envelope)
      const last = progress.get(token) ?? -Infinity
      return value <= last && value !== Infinity && `Progress went from ${last} to ${value}.`
    },
  },
  {
    name: 'cursor-loop',
    severity: 'warning',
    section: 'pagination',
    consequence: 'A host that reads every page never finishes.',
    fix: 'Give a new nextCursor with each page, and leave it out of the last.',
    answer: ({ request: { method }, result }, { cursors }) => {
      const cursor = cursors.has(method) ? stringAt(result, 'nextCursor') : undefined
      return (
        cursor !== undefined &&
        cursors.get(method)?.has(cursor) && {
          subject: method,
          message: `${method} gave the cursor "${cursor.slice(0, 80)}" twice.`,
        }
      )
    },
  },
]
