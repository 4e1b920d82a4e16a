/** What is said of a failure that no row of the table fits: what happened, with the words that tell the most. */
import { formatDuration } from '@shared/format'
import { member } from '@shared/json/text'
import { asSentence, clientOf, errorLineIn, type Explanation, hopOf, isOnStdio, wordsOf } from './cause'
import { fatalErrorOf, hasHung, howItEnded, isOnlyExit, placeOf, stdoutOf } from './process'
import type { FailedRequest, Failure, HttpHop, Signs } from './signs'

const LAST_LINES = 3
const ANSWER_ALWAYS = 'Answer on every path, also with an error, and report progress during long work.'
const ADVICE = /(?<=[.?] )(?:Add|Check|Choose|Create|Give|Install|Is it|Make|Put|Run|Set|Sign in|Start|Try|Use) /

function lastLinesOf(signs: Signs): string[] {
  const last = (lines: string[], channel: string): string[] =>
    lines
      .filter((line) => line.trim() !== '')
      .slice(-LAST_LINES)
      .map((line) => `${channel}: ${line.trim()}`)
  return [...last(stdoutOf(signs), 'stdout'), ...last(signs.stderr, 'stderr')]
}

function ended(signs: Signs, failure: Failure): Explanation {
  const error = fatalErrorOf(signs)
  const evidence = [...lastLinesOf(signs), ...signs.hostErrors.slice(0, 2)]
  const hidesSymptom = isOnlyExit(failure)
  if (!error || (!error.isMarked && signs.exit?.code === 0)) {
    const fix = 'It gave no reason. Have it write its errors to stderr, and look for a call that ends the process.'
    return { cause: `${howItEnded(signs, failure)}.`, fix, evidence, hidesSymptom }
  }
  const { line, outer, messages, isMarked } = error
  if (!isMarked)
    return {
      cause: `${howItEnded(signs, failure)}, and the last that it wrote was: ${asSentence(line)}`,
      fix: 'If that does not say why, have it write its errors to stderr, and look for a call that ends the process.',
      evidence: evidence.filter((text) => !text.endsWith(line)),
      hidesSymptom,
    }
  const said = outer ? `${line} (which led to ${outer})` : line
  const at = messages.findIndex((message) => message.includes(line))
  const rest = messages.slice(at + 1, at + 1 + LAST_LINES).filter((message) => !/^\s*(?:\}|Node\.js v)/.test(message))
  const toMend =
    failure.kind === 'start'
      ? 'Mend what it reports. To see the same outside a host, run its command in a terminal.'
      : 'Catch this error in the server, and answer with it, so that one failure does not end the connection.'
  return {
    cause: `${howItEnded(signs, failure)}: ${asSentence(said)}`,
    fix: toMend,
    evidence: [placeOf(error), ...(outer ? [] : rest)],
    hidesSymptom,
  }
}

/** A host's log shows that the process ended, and has nothing that it wrote. */
function endedUnheard(signs: Signs, failure: Failure): Explanation {
  const elsewhere = /Its stderr is not in this log.*/.exec(failure.symptom)?.[0]
  return {
    cause: `${howItEnded(signs, failure)}, and the log does not say why.`,
    fix: elsewhere
      ? `${elsewhere} Check that file.`
      : 'Run wirescope check on the server’s command, to see its stderr and exit code.',
    evidence: signs.hostErrors.slice(0, 2),
  }
}

function refusedByServer(signs: Signs, { subject, message, error }: FailedRequest): Explanation {
  const code = member(error, 'code')
  const data = member(error, 'data')
  const logged = errorLineIn(signs.stderr)
  return {
    cause: `The server refused ${subject}${code ? ` with error ${code}` : ''}: ${asSentence(message)}`,
    fix: `Mend what the server reports, in its handler for ${subject} or in the settings that it is given.`,
    evidence: [data && `The error's data: ${data}`, logged && `stderr: ${logged}`],
  }
}

function timedOut(signs: Signs, { subject, sentAt, endedAt }: FailedRequest): Explanation {
  const error = fatalErrorOf(signs)
  const silence = `${subject} got no answer in the ${formatDuration(endedAt - sentAt)} that ${clientOf(signs)} waited`
  return {
    cause: error?.isMarked ? `${silence}, and the server logged: ${asSentence(error.line)}` : `${silence}.`,
    fix: ANSWER_ALWAYS,
    evidence: error?.isMarked ? [placeOf(error)] : lastLinesOf(signs),
  }
}

function silentAtStart(signs: Signs, request: FailedRequest): Explanation {
  const { cause, evidence } = timedOut(signs, request)
  if (signs.lastAnswerAt !== undefined) {
    const fix = `The server has answered another request, so look at its handler for ${request.method}.`
    return { cause, fix, evidence }
  }
  if (!isOnStdio(signs))
    return { cause, fix: 'See that the server finishes its response, and that no proxy buffers it.', evidence }
  const fix =
    'See that it serves on stdio and not on HTTP, begins that before any slow work, reads stdin by lines, and flushes stdout.'
  return { cause: `The server started, but ${cause}`, fix, evidence, experiment: 'content-length' }
}

/** A host's log may tell of a timeout, and not of its request. */
function timedOutInLog(signs: Signs, { kind, symptom }: Failure): Explanation {
  const error = fatalErrorOf(signs)
  const silence = `${clientOf(signs)} got no answer in time${kind === 'start' ? ' as the server started' : ''}`
  return {
    cause: error?.isMarked
      ? `${silence}, and the server logged: ${asSentence(error.line)}`
      : `${silence}: ${asSentence(symptom)}`,
    fix:
      kind === 'start'
        ? 'Run wirescope check on the server itself, which tells a slow start from a server that never answers.'
        : ANSWER_ALWAYS,
    evidence: error?.isMarked ? [placeOf(error)] : lastLinesOf(signs),
  }
}

function refusedOverHttp({ subject }: FailedRequest, hop: HttpHop): Explanation {
  return {
    cause: `The server refused ${subject} with ${wordsOf(hop)}`,
    fix: 'Look up this request in the log of the server, and of any proxy before it.',
  }
}

/** Wirescope's own messages say first what happened, and then what to do. */
function fromSymptom(signs: Signs, { kind, symptom, request }: Failure): Explanation {
  const [first = '', ...more] = symptom.split('\n')
  const adviceAt = first.search(ADVICE)
  const what = adviceAt === -1 ? first : first.slice(0, adviceAt).trimEnd()
  const logged = errorLineIn(signs.stderr)
  let lead = kind === 'request' && request ? `${request.subject} got no answer. ` : ''
  // A host's words seldom say whose they are.
  if (signs.isLog && !what.includes(clientOf(signs))) {
    if (kind === 'start') lead = `${clientOf(signs)} could not connect to the server: `
    if (kind === 'crash') lead = `${clientOf(signs)} lost the server: `
  }
  const toFindOut = signs.isLog
    ? 'Run wirescope check on the server itself, which shows more than this log.'
    : 'Mend that, and try again.'
  return {
    cause: lead + what,
    fix: adviceAt === -1 ? toFindOut : first.slice(adviceAt),
    evidence: [...more, logged && `stderr: ${logged}`, ...signs.hostErrors.slice(0, 2)],
    hidesSymptom: true,
  }
}

export function plainExplanation(signs: Signs, failure: Failure): Explanation {
  const { kind, request } = failure
  const ending = request?.ending
  const hop = hopOf(signs, request)
  if (request && hop && (hop.status ?? 0) >= 300) return refusedOverHttp(request, hop)
  if (request && ending === 'error') return refusedByServer(signs, request)
  if (request && ending === 'timeout')
    return kind === 'start' ? silentAtStart(signs, request) : timedOut(signs, request)
  if (signs.isLog && !request && hasHung(failure)) return timedOutInLog(signs, failure)
  const isEnd = kind === 'start' || kind === 'crash'
  // A log may give no exit code, and yet show that the process was there.
  const hasEnded = signs.exit !== undefined || (signs.isLog && signs.stderr.length > 0)
  if (isEnd && hasEnded && (ending === undefined || ending === 'closed')) return ended(signs, failure)
  const isClosed = (ending === undefined || ending === 'closed') && /\b(?:closed|exited)\b/i.test(failure.symptom)
  if (isEnd && isClosed && signs.isLog && isOnStdio(signs)) return endedUnheard(signs, failure)
  return fromSymptom(signs, failure)
}
