/** One row of the table of signs and causes, and what many rows need. */
import type { Diagnosis } from '@shared/diagnosis'
import { headerIn } from '../logs/http-exchange'
import { serverWords } from '../util/http-words'
import { fatalErrorIn } from './fatal-error'
import type { FailedRequest, Failure, FailureKind, HttpHop, Signs } from './signs'

export type ExperimentName = 'end-stdin' | 'content-length' | 'drop-stream'

/**
 * The cause is one sentence that names the thing, and the fix says what to change. Texts are given whole, because
 * their secrets are masked before they are cut to length. The client's own symptom is added to the evidence.
 */
export interface Explanation extends Pick<Diagnosis, 'cause' | 'fix'> {
  evidence?: Array<string | undefined | false>
  isGuess?: boolean
  /** What `check` may try, to be sure. */
  experiment?: ExperimentName
  /** The cause and the evidence already say all that the symptom does. */
  hidesSymptom?: boolean
}

export interface Cause {
  name: string
  explains: FailureKind[]
  /** Returns nothing unless its signs are there. */
  read(signs: Signs, failure: Failure): Explanation | undefined | false
}

/** Who was the client, for the start of a sentence. */
export const clientOf = ({ host }: Signs): string => host ?? 'Wirescope'

export const isOnStdio = ({ hops, server }: Signs): boolean => hops.length === 0 && server.url === undefined

/** The last hop of the HTTP exchange that carried a request. */
export const hopOf = ({ hops }: Signs, request: FailedRequest | undefined): HttpHop | undefined =>
  request?.http === undefined ? undefined : hops.findLast(({ http }) => http === request.http)

/** A response's status and the server's own words, as in `HTTP 400: Bad session.` */
export function wordsOf({ status, statusText = '', body = '', headers }: HttpHop): string {
  const said = serverWords(body, headerIn(headers, 'www-authenticate'))
  return asSentence(said ? `HTTP ${status}: ${said}` : `HTTP ${status} ${statusText}`)
}

/** Whether the server answered in an experiment. Undefined if that was not tried. */
export const triedIn = ({ experiments }: Signs, name: ExperimentName): boolean | undefined =>
  experiments.find((experiment) => experiment.name === name)?.worked

/** Ends a text that came from elsewhere as a sentence. */
export const asSentence = (text: string): string => (/[.!?…]$/.test(text.trim()) ? text.trim() : `${text.trim()}.`)

/** The line of a program's output that names the error which it did not get past. */
export function errorLineIn(lines: string[]): string | undefined {
  const error = fatalErrorIn(lines)
  return error?.isMarked ? error.line : undefined
}
