/** What an operation that judges returns. Every report, exit code, matcher and colour comes from here. */
import { causeIn, FIX_LEAD } from './diagnosis'
import { UserError } from './errors'
import { oneLine, printable } from './format'

/** Each entry is a sentence or a phrase for the user. */
export interface Evidence {
  /** What was looked at, such as "12 steps". Without any of this there is no pass. */
  examined: string[]
  /** What was found to be wrong. */
  failures: string[]
  /** What was asked for and could not be examined, each with its reason. Any of these rules out a pass. */
  unexamined: string[]
  /** What lies outside the question and was not examined. A pass may stand beside these. */
  remarks: string[]
}

/** `not-begun` is about the user's side: a file, a flag or a server that cannot be reached. */
export type VerdictStatus = 'passed' | 'failed' | 'inconclusive' | 'not-begun'

export interface Verdict extends Evidence {
  status: VerdictStatus
  /** Why it did not pass. A report puts this on its first line. */
  reason?: string
}

export interface VerdictPresentation {
  passed: boolean
  word: string
  exitCode: 0 | 1 | 2
  /** The element of a JUnit case. A pass has none. */
  junit?: 'failure' | 'error'
  tone: 'ok' | 'bad' | 'warn'
}

const PRESENTATIONS: Record<VerdictStatus, VerdictPresentation> = {
  passed: { passed: true, word: 'PASS', exitCode: 0, tone: 'ok' },
  failed: { passed: false, word: 'FAIL', exitCode: 1, junit: 'failure', tone: 'bad' },
  inconclusive: { passed: false, word: 'INCONCLUSIVE', exitCode: 1, junit: 'failure', tone: 'warn' },
  'not-begun': { passed: false, word: 'FAIL', exitCode: 2, junit: 'error', tone: 'bad' },
}

export function presentVerdict({ status }: Pick<Verdict, 'status'>): VerdictPresentation {
  return PRESENTATIONS[status]
}

/** A verdict starts as inconclusive, and only evidence makes it a pass. */
export function verdictOf({ examined = [], failures = [], unexamined = [], remarks = [] }: Partial<Evidence>): Verdict {
  const evidence = { examined, failures, unexamined, remarks }
  // What cut the evidence short is often the cause of the failures, so it comes first.
  const [failure] = failures
  if (failure !== undefined) return { status: 'failed', reason: causeIn(unexamined[0] ?? failure), ...evidence }
  if (unexamined.length > 0) return { status: 'inconclusive', reason: causeIn(unexamined[0]!), ...evidence }
  if (examined.length === 0) return { status: 'inconclusive', reason: 'Nothing was examined.', ...evidence }
  return { status: 'passed', ...evidence }
}

export function notBegun(reason: string): Verdict {
  return { ...verdictOf({ unexamined: [reason] }), status: 'not-begun' }
}

/** An error that has `wasReached` came from a server that was there, and failed. */
export function isServersFault(error: unknown): error is UserError {
  return error instanceof UserError && 'wasReached' in error && error.wasReached === true
}

export function verdictOfError(error: UserError): Verdict {
  const { message } = error
  return isServersFault(error) ? verdictOf({ failures: [message] }) : notBegun(message)
}

/** The first line of a report that did not pass. */
export function headlineOf(verdict: Verdict): string {
  return `${presentVerdict(verdict).word}  ${oneLine(verdict.reason ?? '', 1000)}`
}

/** The reason, and where it is the cause in a diagnosis, the fix and the evidence after it. */
export function wholeReasonOf({ reason = '', unexamined, failures }: Verdict): string {
  return [...unexamined, ...failures].find((text) => text.startsWith(reason + FIX_LEAD)) ?? reason
}

/** The lines with which a report that did not pass begins. */
export function leadOf(verdict: Verdict): string {
  return headlineOf(verdict) + printable(wholeReasonOf(verdict).slice(verdict.reason?.length))
}

/** One verdict for several, such as those of the files in a folder. It passes only if each of them does. */
export function combine(verdicts: Verdict[]): Verdict {
  const all = verdictOf({
    examined: verdicts.flatMap(({ examined }) => examined),
    failures: verdicts.flatMap(({ failures }) => failures),
    unexamined: verdicts.flatMap(({ unexamined }) => unexamined),
    remarks: verdicts.flatMap(({ remarks }) => remarks),
  })
  for (const status of ['not-begun', 'failed', 'inconclusive']) {
    const worst = verdicts.find((verdict) => verdict.status === status)
    if (worst) return { ...all, status: worst.status, reason: worst.reason }
  }
  return all
}
