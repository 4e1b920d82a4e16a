/** A sign-in or a refresh that failed, from the steps in the session or from a host's own words. */
import { commandLine } from '@shared/command-line'
import { elements, member, stringAt } from '@shared/json/text'
import { CHALLENGE_STEP, isTokenStep, type OAuthStep, REFRESH_STEP, REGISTER_STEP, STOP_STEP } from '@shared/oauth'
import { refusedStep, wordsOfStep } from '../../protocol/oauth-refusal'
import { bare, remoteCause, urlOf } from '../attempt'
import { asSentence, type Cause, clientOf, type Explanation } from '../cause'
import { lineWith } from '../logged-http'
import type { Signs } from '../signs'
import { howToSignIn } from './credentials'

const LOGGED =
  /Incompatible auth server|Protected resource \S+ does not match|Issuer mismatch|Invalid OAuth error response|trying to load .{0,60}metadata|Client Registration (?:rejected|failed)|\binvalid_(?:grant|client|scope|target|redirect_uri)|Invalid(?:Grant|Client|Scope|ClientMetadata)Error|redirect_uri[ _].{0,60}(?:mismatch|not |invalid)|refresh.{0,30}(?:failed|invalid|expired)|(?:failed to|could not) refresh/i
const STOPPED = /The sign-in failed at "([^"]{1,80})"\. (.*)/
const OWN_CLIENT = 'give its client id in the server’s OAuth settings'

interface Stop {
  /** The name of the step that failed. A log does not give it. */
  at: string | undefined
  /** The authorization server's words, or else the client's. */
  words: string
  /** The steps of the sign-in that failed. */
  steps: OAuthStep[]
  refused: OAuthStep | undefined
  isLogged: boolean
}

/** The steps since the challenge that began the last sign-in or refresh that got anywhere. */
function lastRun({ oauth }: Signs): OAuthStep[] {
  const end = oauth.findLastIndex(({ step }) => step !== CHALLENGE_STEP) + 1
  const start = oauth.slice(0, end).findLastIndex(({ step }) => step === CHALLENGE_STEP)
  return oauth.slice(start + 1, end).filter(({ step }) => step !== STOP_STEP)
}

function stopOf(signs: Signs, symptom: string, status: number, log: string | undefined): Stop | undefined {
  const logged = log && lineWith(log, LOGGED)
  if (logged) return { at: undefined, words: logged, steps: [], refused: undefined, isLogged: true }
  const steps = lastRun(signs)
  const refused = refusedStep(steps)
  const [, at, words] = STOPPED.exec(symptom) ?? []
  if (words) return { at, words, steps, refused, isLogged: false }
  // A refused refresh ends the sign-in quietly, and the request fails with its 401.
  if (status !== 401 || refused?.step !== REFRESH_STEP) return undefined
  return { at: REFRESH_STEP, words: wordsOfStep(refused), steps, refused, isLogged: false }
}

function lineOf({ request = '', status, step }: OAuthStep): string {
  const [method, address] = request.split(/\s/)
  const url = urlOf(address)
  return `${step}: ${method} ${url ? bare(url) : ''}${status ? ` got HTTP ${status}.` : ''}`
}

/** A parameter that the refused step sent, in its query, its form or its JSON. */
function sentIn({ refused }: Stop, name: string): string | undefined {
  const [line = '', body = ''] = refused?.request?.split('\n') ?? []
  const inJson = stringAt(body, name) ?? stringAt(elements(member(body, `${name}s`))[0])
  return urlOf(line.split(' ')[1])?.searchParams.get(name) ?? inJson ?? new URLSearchParams(body).get(name) ?? undefined
}

const metadataIn = ({ steps }: Stop): OAuthStep[] => steps.filter(({ step }) => step.endsWith('metadata'))

const saidIn = ({ refused, words }: Stop): string => asSentence(refused ? wordsOfStep(refused) : words)

function signInCause(name: string, read: (stop: Stop, signs: Signs) => Explanation | undefined | false): Cause {
  return remoteCause(name, ({ status, log }, signs, { symptom }) => {
    const stop = stopOf(signs, symptom, status, log)
    const explanation = stop && read(stop, signs)
    if (!stop || !explanation) return undefined
    const { evidence = [stop.refused && lineOf(stop.refused)] } = explanation
    return { ...explanation, evidence: [...evidence, stop.isLogged && stop.words], hidesHops: true }
  })
}

/** A bridge signs in as itself, whoever has started it. */
const signerOf = ({ isLogged }: Stop, signs: Signs): string =>
  isLogged && signs.stderr.length > 0 ? 'the bridge' : clientOf(signs)

/** Wirescope's own flags are of no use to a host. */
const ownFlag = ({ isLogged }: Stop, ...words: string[]): string => (isLogged ? '' : ` (${commandLine(words)})`)

export const SIGN_IN_CAUSES: Cause[] = [
  signInCause('refresh-failed', (stop, signs) => {
    if (stop.at !== REFRESH_STEP && !(stop.isLogged && /refresh/i.test(stop.words))) return undefined
    const { refused, steps, words } = stop
    const isPassing = words.includes('kept for the next try')
    const said = refused ? saidIn(stop) : (steps.at(-1)?.error ?? asSentence(words))
    return {
      cause: `The token is no longer accepted, and could not be refreshed: ${said}`,
      fix: isPassing
        ? 'Try again when the authorization server is back. The sign-in has been kept.'
        : `${howToSignIn(signs, ' again')}. If this keeps happening, look at how long refresh tokens last, and whether two programs share one that rotates.`,
    }
  }),
  signInCause('resource-mismatch', (stop) => {
    const [, named, address] =
      /Protected resource (\S+) does not match expected (\S+)/.exec(stop.words) ??
      /names the resource (\S+), and its address is (\S+)\.$/.exec(stop.words) ??
      []
    if (!named) return undefined
    return {
      cause: `The server’s metadata names the resource ${named}, and the server was reached at ${address}.`,
      fix: `Set the server’s public address as its resource, or connect by the address that it names.${stop.isLogged ? '' : ` Accept that resource${ownFlag(stop, '--resource', named)} only if you know that the two are one, since the server could use the token there.`}`,
    }
  }),
  signInCause('issuer-mismatch', (stop) => {
    const [, expected, received] =
      /Issuer mismatch.{0,100}expected "([^"]*)", received "([^"]*)"/.exec(stop.words) ?? []
    if (received === undefined) return undefined
    if (!stop.words.includes('metadata'))
      return {
        cause: `The sign-in began at the issuer ${expected}, and the browser came back from ${received}.`,
        fix: 'Have the authorization server send its metadata’s issuer as iss, letter for letter.',
        evidence: [],
      }
    return {
      cause: `The server names the authorization server ${expected}, whose metadata calls it ${received}.`,
      fix: `Make authorization_servers and issuer the same, letter for letter.${stop.isLogged ? '' : ` Accept that issuer${ownFlag(stop, '--issuer', received)} only if you know that the two are one, since it may be posing as another.`}`,
    }
  }),
  signInCause('no-oauth-metadata', (stop) => {
    const read = metadataIn(stop)
    const isFound = ({ status, response = '' }: OAuthStep): boolean =>
      status === 200 && response.trimStart().startsWith('{')
    const isMissing = stop.isLogged
      ? /HTTP 40[45]: Invalid OAuth error response|trying to load/.test(stop.words)
      : read.length > 0 && !read.some((step) => isFound(step) || step.error)
    return (
      isMissing && {
        cause:
          'The server wants credentials, and publishes no OAuth metadata that could be read, so there is nowhere to sign in.',
        fix: 'If it takes a token or a key, send that in a header. If it has OAuth, serve /.well-known/oauth-protected-resource with no sign-in, and have any proxy pass that path on.',
        evidence: read.map(lineOf),
      }
    )
  }),
  signInCause('no-dynamic-registration', (stop, signs) => {
    const isAbsent = stop.at === REGISTER_STEP && [404, 405].includes(stop.refused?.status ?? 0)
    return (
      (isAbsent ||
        /does not support dynamic client registration|registration (?:failed: |rejected \()HTTP 40[45]/i.test(
          stop.words,
        )) && {
        cause: `The authorization server does not let clients register themselves, and ${signerOf(stop, signs)} has no client id there.`,
        fix: `Register ${signerOf(stop, signs)} there by hand, and ${OWN_CLIENT}${ownFlag(stop, '--client-id', 'ID')}. Or send a token in an Authorization header.`,
      }
    )
  }),
  signInCause('redirect-uri-refused', (stop) => {
    const isLeft = stop.words.includes('did not come back')
    if (!isLeft && !/redirect.?ur[il]/i.test(stop.refused || stop.isLogged ? saidIn(stop) : '')) return undefined
    const sent = sentIn(stop, 'redirect_uri')
    return {
      cause: isLeft
        ? `${stop.words} An authorization server that refuses the redirect URI or the client says so only in the browser.`
        : `The authorization server refuses the redirect URI${sent ? ` ${sent}` : ''}: ${saidIn(stop)}`,
      fix: `Allow that URI for the client, letter for letter, or use one that is registered${ownFlag(stop, '--redirect-uri', 'URI')}. To it, localhost and 127.0.0.1 differ.`,
      isGuess: isLeft,
    }
  }),
  signInCause('scope-refused', (stop) => {
    if (!/invalid_?scope/i.test(saidIn(stop))) return undefined
    const sent = sentIn(stop, 'scope')
    const offered = metadataIn(stop)
      .map(({ response }) => member(response, 'scopes_supported'))
      .findLast(Boolean)
    return {
      cause: `The authorization server refuses the scope${sent ? ` "${sent}"` : ''}: ${saidIn(stop)}`,
      fix: `Ask only for scopes that this client may have${ownFlag(stop, '--scope', 'SCOPES')}, and have the server list only those in scopes_supported.`,
      evidence: [stop.refused && lineOf(stop.refused), offered && `The metadata offers the scopes ${offered}`],
    }
  }),
  signInCause('resource-refused', (stop) => {
    const said = saidIn(stop)
    if (!/invalid_target/.test(said) && !(stop.refused && /\bresource\b/i.test(said))) return undefined
    const sent = sentIn(stop, 'resource')
    return {
      cause: `The authorization server refuses the resource${sent ? ` ${sent}` : ''}: ${said}`,
      fix: `Register the server’s address there as a resource.${stop.isLogged ? '' : ' Or leave the parameter out (--no-resource), though the token may then be good for other servers too.'}`,
    }
  }),
  signInCause(
    'registration-refused',
    (stop, signs) =>
      (stop.refused?.step === REGISTER_STEP ||
        /Registration (?:rejected|failed)|InvalidClientMetadata/i.test(stop.words)) && {
        cause: `The authorization server refuses to register ${signerOf(stop, signs)}: ${saidIn(stop)}`,
        fix: `Open its registration to public clients, or register one by hand and ${OWN_CLIENT}${ownFlag(stop, '--client-id', 'ID')}.`,
      },
  ),
  signInCause('client-refused', (stop) => {
    if (!/(?:invalid|unauthorized)_?client|incorrect_client/i.test(saidIn(stop))) return undefined
    const sent = sentIn(stop, 'client_id')
    return {
      cause: `The authorization server refuses the client${sent ? ` ${sent}` : ''}: ${saidIn(stop)}`,
      fix: 'Check the client’s id and its secret or key, and that it may use this grant. If it registered itself, sign out, so that it registers again.',
    }
  }),
  signInCause('sign-in-failed', (stop) => {
    const { at, words, refused, steps } = stop
    const last = refused ?? steps.at(-1)
    let fix = 'Mend that at the authorization server, or in the server’s OAuth settings, and sign in again.'
    if (last?.error)
      fix = 'See that this address is right in the server’s metadata, and that this machine can reach it.'
    if (words.includes('is not trusted'))
      fix = 'Give the file of its CA (--ca FILE), or make an exception for this one certificate (--trust FINGERPRINT).'
    if (words.includes('access_denied'))
      fix = 'Sign in again and allow the access, with an account that may use this server.'
    if (words.includes('It was cancelled')) fix = 'Sign in again when you are ready.'
    if (refused && isTokenStep(refused.step))
      fix = 'Look up this request in the log of the authorization server, and sign in again.'
    return {
      cause: at ? `The sign-in failed at "${at}". ${words}` : `The sign-in failed: ${asSentence(words)}`,
      fix,
      evidence: [last?.request && lineOf(last)],
    }
  }),
]
