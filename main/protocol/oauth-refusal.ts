/** What an authorization server said when it refused a step of a sign-in. */
import { isTokenStep, type OAuthStep, REGISTER_STEP } from '@shared/oauth'
import { oauthWords, serverWords } from '../util/http-words'

/** The browser comes back with a query, and so with no status. */
const queryOf = ({ status, response = '' }: OAuthStep): URLSearchParams =>
  new URLSearchParams(status === undefined ? response : '')

function isRefused(taken: OAuthStep): boolean {
  const { step, status = 0, response = '' } = taken
  if (step !== REGISTER_STEP && !isTokenStep(step)) return queryOf(taken).has('error')
  // Some, such as GitHub's, refuse with 200.
  return status >= 400 || (/"error"\s{0,9}:/.test(response) && !response.includes('"access_token"'))
}

/** The first refusal that no later success has made good. The SDK asks again after one, and the second answer says less. */
export function refusedStep(steps: OAuthStep[]): OAuthStep | undefined {
  const lastGranted = steps.findLastIndex((step) => isTokenStep(step.step) && step.status === 200 && !isRefused(step))
  return steps.slice(lastGranted + 1).find(isRefused)
}

export function wordsOfStep(taken: OAuthStep): string {
  const { status, response = '' } = taken
  const query = queryOf(taken)
  if (status === undefined) return oauthWords(query.get('error'), query.get('error_description'))
  const words = serverWords(response)
  return response.includes('"error"') ? words : oauthWords(`HTTP ${status}`, words)
}
