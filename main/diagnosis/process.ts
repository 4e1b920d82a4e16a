/** What the rows about a server's process share: its command line, how it ended, and the error that it ended with. */
import { type Cause, type Explanation, isOnStdio } from './cause'
import { type FatalError, fatalErrorIn, LONGEST_READ } from './fatal-error'
import type { Failure, Signs } from './signs'

export const baseName = (path: string): string => path.split(/[\\/]/).at(-1) ?? path

/** A log may give neither. */
export const commandOf = ({ launch, server }: Signs): string | undefined => launch?.command ?? server.command
export const argumentsOf = ({ launch, server }: Signs): string[] => launch?.args ?? server.args ?? []

/** The program's name, as in `npx`, and its arguments. A `cmd /c` before it is left out. */
export function programOf(signs: Signs): { name: string; args: string[] } {
  const words = [commandOf(signs) ?? '', ...argumentsOf(signs)]
  const nameOf = (word = ''): string => baseName(word.toLowerCase()).replace(/\.(?:exe|cmd|bat)$/, '')
  const [program, ...args] = nameOf(words[0]) === 'cmd' && /^\/c$/i.test(words[1] ?? '') ? words.slice(2) : words
  return { name: nameOf(program), args }
}

/** In Wirescope's sandbox a server can neither write nor reach the network. */
export function sandboxAdvice(signs: Signs): string | undefined {
  const { name, args } = programOf(signs)
  const isSandboxed = name === 'bwrap' || args.some((arg) => /^wirescope-\d+-/.test(arg))
  return isSandboxed
    ? 'It runs in a sandbox, which is read-only and has no network. Run it without the sandbox.'
    : undefined
}

/** The process ended of itself, and not because the client had stopped waiting. */
export const hasEnded = ({ request, symptom }: Failure): boolean =>
  request ? request.ending === 'closed' : !/timed? ?out|waiting for/i.test(symptom)

/** The client stopped waiting, and no answer came afterwards. */
export const hasHung = (failure: Failure): boolean =>
  failure.request
    ? failure.request.ending === 'timeout' && failure.request.answeredAt === undefined
    : !hasEnded(failure)

/** What the server wrote to stdout that is not a message, since its last answer. */
export const stdoutOf = ({ strays, lastAnswerAt = -Infinity }: Signs): string[] =>
  strays
    .filter(({ kind, http, t }) => kind === 'text' && http === undefined && t >= lastAnswerAt)
    .map(({ text }) => text)

export const outputOf = (signs: Signs): string[] => [...stdoutOf(signs), ...signs.stderr]

/** Some fifty rows ask for it. */
const errorBySigns = new WeakMap<Signs, FatalError | undefined>()

export function fatalErrorOf(signs: Signs): FatalError | undefined {
  if (!errorBySigns.has(signs)) {
    const onStderr = fatalErrorIn(signs.stderr)
    // A log has only the host's complaint about a line on stdout.
    const onStdout = onStderr?.isMarked || signs.isLog ? undefined : fatalErrorIn(stdoutOf(signs))
    errorBySigns.set(signs, onStdout?.isMarked ? onStdout : onStderr)
  }
  return errorBySigns.get(signs)
}

export interface Match {
  line: string
  /** The first group of the pattern that matched, which names the thing. */
  name: string
}

/** The last of the lines that fits one of the patterns. An earlier pattern wins over a later one. */
export function matchIn(lines: string[], ...patterns: RegExp[]): Match | undefined {
  for (const pattern of patterns)
    for (const line of lines.toReversed()) {
      const found = pattern.exec(line.slice(0, LONGEST_READ))
      if (found) return { line: line.trim(), name: found.slice(1).find(Boolean) ?? '' }
    }
  return undefined
}

export function howItEnded({ exit }: Signs, { kind, request }: Failure): string {
  let how = 'ended'
  if (exit) how = exit.signal ? `was ended by ${exit.signal}` : `exited with code ${exit.code}`
  if (kind === 'start') return `The server ${how} before it answered`
  return `The server ${how} ${request ? `during ${request.subject}` : 'after the handshake'}`
}

export const isOnlyExit = ({ symptom }: Failure): boolean =>
  /^The server (?:exited with code -?\d+|was ended by \w+)\.$/.test(symptom)

export const placeOf = (error: FatalError | undefined): string | undefined => error?.place && `At ${error.place}`

/** A row that reads the error with which a process ended. If the process lived on, the row is a guess. */
export function errorRow(
  name: string,
  read: (error: FatalError, signs: Signs) => Explanation | undefined | false,
): Cause {
  return {
    name,
    explains: ['start', 'crash'],
    read(signs, failure) {
      const isEnd = hasEnded(failure)
      const error = isOnStdio(signs) && (isEnd || hasHung(failure)) ? fatalErrorOf(signs) : undefined
      const explanation = error && read(error, signs)
      if (!explanation) return undefined
      const { cause, evidence = [], isGuess } = explanation
      const isCrash = failure.kind === 'crash'
      return {
        ...explanation,
        cause: isCrash ? `${howItEnded(signs, failure)}. ${cause}` : cause,
        evidence: [error.line, error.outer, ...evidence, placeOf(error)],
        isGuess: isGuess === true || !isEnd,
        experiment: isEnd ? undefined : 'content-length',
        hidesSymptom: isCrash && isOnlyExit(failure),
      }
    },
  }
}
