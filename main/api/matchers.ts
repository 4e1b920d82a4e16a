/** For `expect.extend`, in vitest and in Jest. */
import { isDeepStrictEqual } from 'node:util'
import { isRegExp } from 'node:util/types'
import { type CheckReport, type Finding, reaches, SEVERITIES } from '@shared/checks'
import { oneLine } from '@shared/format'
import { member } from '@shared/json/text'
import { requireKnownChecks } from '../check/check-session'
import { Checker } from '../check/checker'
import { validate } from '../schema/validate'
import { SessionIndex } from '../session/session-index'
import { framesOf, redactionFor } from './frames'
import type { Call, Failure, FindingOptions } from './types'

interface Match {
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

function about(call: Call, pass: boolean, wanted: string, more: string[] = []): Match {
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

function partsOf(wanted: Failure): Exclude<Failure, string | number | RegExp> {
  if (typeof wanted === 'number') return { code: wanted }
  if (typeof wanted === 'string' && ENDINGS.includes(wanted)) return { outcome: wanted as Call['outcome'] }
  return typeof wanted === 'string' || isRegExp(wanted) ? { message: wanted } : wanted
}

/** Takes what `check` resolves with as it is, and checks the session of anything else. */
function reportOn(received: unknown, mute: string[]): CheckReport {
  const { session = received, verdict, findings } = Object(received) as Partial<CheckReport>
  if (typeof session !== 'string')
    throw new TypeError('toHaveNoFindings takes a connected server, a session’s path, or what check resolves with.')
  if (verdict && findings) return received as CheckReport
  using index = new SessionIndex(session)
  const checker = new Checker(index, mute)
  index.observer = checker
  while (index.readOn());
  return checker.report()
}

const describeFinding = ({ severity, rule, line, message, fix }: Finding): string =>
  `${severity} ${rule}${line ? `, line ${line}` : ''}: ${message} ${fix}`

export const matchers = {
  toSucceed(received: unknown): Match {
    const call = callIn(received)
    return about(call, call.outcome === 'ok', 'to succeed')
  },

  toFailWith(received: unknown, wanted: Failure = {}): Match {
    const call = callIn(received)
    const parts = partsOf(wanted)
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
    const shown = JSON.stringify(wanted, (_key, value: unknown) => (isRegExp(value) ? String(value) : value))
    return about(call, pass, `to fail with ${isRegExp(wanted) ? String(wanted) : shown}`)
  },

  toMatchOutputSchema(received: unknown, schema?: object): Match {
    const call = callIn(received)
    const content = call.outcome === 'ok' ? member(call.raw, 'structuredContent') : undefined
    if (content === undefined) return about(call, false, 'to match its outputSchema', ['It has no structuredContent.'])
    const wanted = schema ?? call.outputSchema
    if (wanted === undefined) throw new TypeError(`${call.name} declares no outputSchema. Pass the schema to match.`)
    const { problems, unchecked } = validate(JSON.stringify(wanted), content)
    if (unchecked) throw new TypeError(unchecked)
    const lines = problems.map(({ pointer, message }) => `  ${oneLine(`${pointer || '/'}: ${message}`)}`)
    return about(call, problems.length === 0, 'to match its outputSchema', lines)
  },

  toHaveNoFindings(received: unknown, { severity = 'warning', mute = [] }: FindingOptions = {}): Match {
    requireKnownChecks(mute)
    if (!SEVERITIES.includes(severity)) throw new TypeError(`The severity is one of ${SEVERITIES.join(', ')}.`)
    const { session, findings, verdict } = reportOn(received, mute)
    const failing = findings.filter((finding) => reaches(finding, severity) && !mute.includes(finding.rule))
    const lines = [...verdict.unexamined.map((reason) => `Not checked: ${reason}`), ...failing.map(describeFinding)]
    const message = (): string => {
      if (lines.length === 0) return `Expected a finding in ${session}, and there is none.`
      const redacted = lines.map(redactionFor(session)).map((line) => oneLine(line, 600))
      return [`Expected no findings in ${session}:`, ...redacted].join('\n  ')
    }
    return { pass: lines.length === 0, message }
  },
}
