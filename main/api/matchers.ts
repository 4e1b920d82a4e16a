/** For `expect.extend`, in vitest and in Jest. */
import { isDeepStrictEqual } from 'node:util'
import { SEVERITIES } from '@shared/checks'
import { oneLine } from '@shared/format'
import { member } from '@shared/json/text'
import { requireKnownChecks } from '../check/check-session'
import { Checker } from '../check/checker'
import { validate } from '../schema/validate'
import { framesOf, redactionFor, withIndex } from './frames'
import type { Call, CheckResult, ConnectedServer, Failure, FindingOptions } from './types'

interface Verdict {
  pass: boolean
  message(): string
}

/** It throws, so that a wrong subject fails under `.not` as well. */
function callIn(received: unknown): Call {
  if (typeof (received as Partial<Call> | undefined)?.outcome === 'string') return received as Call
  throw new TypeError(
    `This matcher takes what server.call resolves with${received instanceof Promise ? '. Add await' : ''}.`,
  )
}

function about(call: Call, pass: boolean, wanted: string, more: string[] = []): Verdict {
  const { session, requestId, outcome } = call
  const message = (): string => {
    const redact = session ? redactionFor(session) : String
    const said = oneLine(redact(call.message ?? (outcome === 'ok' ? '' : call.text)), 600)
    const first = `Expected ${call.name ?? call.method} ${pass ? 'not ' : ''}${wanted}. Its outcome is ${outcome}${said ? `: ${said}` : '.'}`
    return [
      first,
      ...more.map((line) => redact(line)),
      ...(session && requestId ? ['', framesOf(session, requestId, redact)] : []),
    ].join('\n')
  }
  return { pass, message }
}

const hasText = (text: string, wanted: string | RegExp | undefined): boolean =>
  wanted === undefined || (typeof wanted === 'string' ? text.includes(wanted) : text.search(wanted) !== -1)

const ENDINGS = ['tool-error', 'error', 'timeout', 'cancelled', 'lost']

export const matchers = {
  toSucceed(received: unknown): Verdict {
    const call = callIn(received)
    return about(call, call.outcome === 'ok', 'to succeed')
  },

  toFailWith(received: unknown, wanted: Failure = {}): Verdict {
    const call = callIn(received)
    const isPattern = Object.prototype.toString.call(wanted) === '[object RegExp]'
    const parts: Exclude<Failure, string | number | RegExp> =
      typeof wanted === 'number'
        ? { code: wanted }
        : typeof wanted === 'string' && ENDINGS.includes(wanted)
          ? { outcome: wanted as Call['outcome'] }
          : typeof wanted === 'string' || isPattern
            ? { message: wanted as string | RegExp }
            : (wanted as object)
    const { outcome = call.outcome, code = call.error?.code, message, data = call.error?.data, ...others } = parts
    if (Object.keys(others).length > 0)
      throw new TypeError(
        `toFailWith takes outcome, code, message and data, and not ${Object.keys(others).join(', ')}.`,
      )
    const pass =
      call.outcome !== 'ok' &&
      call.outcome === outcome &&
      call.error?.code === code &&
      isDeepStrictEqual(call.error?.data, data) &&
      hasText(call.message ?? call.text, message)
    return about(
      call,
      pass,
      `to fail with ${isPattern ? String(wanted) : JSON.stringify(wanted, (_key, value: unknown) => (value instanceof RegExp ? String(value) : value))}`,
    )
  },

  toMatchOutputSchema(received: unknown, schema?: object): Verdict {
    const call = callIn(received)
    const content = call.outcome === 'ok' ? member(call.raw, 'structuredContent') : undefined
    if (content === undefined) return about(call, false, 'to match its outputSchema', ['It has no structuredContent.'])
    const wanted = schema ?? call.outputSchema
    if (wanted === undefined) throw new TypeError(`${call.name} declares no outputSchema. Pass the schema to match.`)
    const { problems, unchecked } = validate(JSON.stringify(wanted), content)
    if (unchecked) throw new TypeError(unchecked)
    return about(
      call,
      problems.length === 0,
      'to match its outputSchema',
      problems.map(({ pointer, message }) => `  ${oneLine(`${pointer || '/'}: ${message}`)}`),
    )
  },

  toHaveNoFindings(received: unknown, { severity = 'warning', mute = [] }: FindingOptions = {}): Verdict {
    requireKnownChecks(mute)
    if (!SEVERITIES.includes(severity)) throw new TypeError(`The severity is one of ${SEVERITIES.join(', ')}.`)
    const {
      session = received,
      findings: given,
      problems = [],
    } = Object(received) as Partial<ConnectedServer & CheckResult>
    if (typeof session !== 'string')
      throw new TypeError('toHaveNoFindings takes a connected server, a session’s path, or what check resolves with.')
    const all =
      given ??
      withIndex(session, (index) => {
        const checker = (index.observer = new Checker(index, mute))
        return () => (
          index.counts.damaged > 0 && problems.push('The session has damaged lines, which were not checked.'),
          checker.report().findings
        )
      })
    const findings = all.filter(
      (found) => !mute.includes(found.rule) && SEVERITIES.indexOf(found.severity) <= SEVERITIES.indexOf(severity),
    )
    const lines = [
      ...findings.map((found) =>
        oneLine(
          `${found.severity} ${found.rule}${found.line ? `, line ${found.line}` : ''}: ${found.message} ${found.fix}`,
          600,
        ),
      ),
      ...problems,
    ]
    const message = (): string =>
      lines.length === 0
        ? `Expected a finding in ${session}, and there is none.`
        : [`Expected no findings in ${session}:`, ...lines.map(redactionFor(session))].join('\n  ')
    return { pass: lines.length === 0, message }
  },
}
