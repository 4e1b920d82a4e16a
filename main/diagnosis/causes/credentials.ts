/** A server that refuses a request for its credentials, or for the lack of them. */
import type { Quirk } from '@shared/frame'
import { stringAt } from '@shared/json/text'
import { isTokenStep } from '@shared/oauth'
import { isSecretName } from '@shared/secrets'
import { headerIn } from '../../logs/http-exchange'
import { challengeValue } from '../../util/http-words'
import { type Attempt, headerOf, remoteCause } from '../attempt'
import { asSentence, type Cause, clientOf } from '../cause'
import { lineWith } from '../logged-http'
import type { Signs } from '../signs'

const TO_CHECK_TOKEN =
  'Compare the audience, the issuer and the keys that the server checks with the token’s, and see that no proxy drops the Authorization header.'

/** The notes on a JWT end with its claims, so those before the claims of an earlier one are about another token. */
function noteOf({ quirks }: Signs, wanted: Quirk): string | undefined {
  const ends = quirks.flatMap(({ quirk }, at) => (quirk === 'token-claims' ? [at + 1] : []))
  return quirks.slice(ends.at(-2) ?? 0).findLast(({ quirk }) => quirk === wanted)?.message
}

const challengeOf = (attempt: Attempt): string | undefined => headerOf(attempt, 'www-authenticate')

const hasToken = ({ hop }: Attempt): boolean => headerIn(hop.requestHeaders, 'authorization') !== undefined

/** RFC 6750 has a server answer 400 to a header that it cannot read. */
const isRefused = ({ status, body }: Attempt): boolean =>
  status === 401 ||
  (status === 400 && /"error_description".{0,200}(?:token|authorization|bearer)/i.test(body)) ||
  (status === 403 && /invalid_token|expired/i.test(body))

/** Ends a cause with the server's own words, unless they only repeat its status. */
const withWords = (cause: string, { words }: Attempt): string =>
  /^(?:40[13] )?(?:unauthorized|forbidden|authorization required)?\.?$/i.test(words)
    ? `${cause}.`
    : `${cause}. It says: ${asSentence(words)}`

export function howToSignIn({ host, hops }: Signs, again = ''): string {
  if (host || hops.length === 0) return `Sign in to the server${again} from the host`
  return `Sign in${again} (wirescope login, or --sign-in)`
}

export const CREDENTIAL_CAUSES: Cause[] = [
  {
    name: 'headers-helper-not-allowed',
    explains: ['start'],
    read: (_signs, { symptom }) =>
      symptom.startsWith('This server gets its headers from a command, which has not been allowed') && {
        cause: symptom,
        fix: 'Read the command, and allow it if you trust it (--allow-headers-helper).',
        hidesSymptom: true,
      },
  },
  remoteCause('bridge-awaits-sign-in', ({ log = '' }, signs) => {
    const asked = log.lastIndexOf('Please authorize this client')
    if (asked === -1 || /Auth code received|Authorization completed/.test(log.slice(asked))) return undefined
    return {
      cause: `The bridge to the server was waiting for a sign-in in the browser when ${clientOf(signs)} gave up.`,
      fix: 'Run the bridge’s command once in a terminal and finish the sign-in there, so that it has a token. Then restart the host.',
      evidence: ['It wrote: Please authorize this client'],
      hidesHops: true,
    }
  }),
  remoteCause('insufficient-scope', (attempt, signs) => {
    const challenge = challengeOf(attempt)
    if (attempt.status < 400 || !/insufficient_scope|after trying upscoping/.test(`${challenge} ${attempt.body}`))
      return undefined
    const scope = challengeValue(challenge, 'scope')
    const isFixed = noteOf(signs, 'fixed-authorization') !== undefined
    return {
      cause: `The token lacks ${scope ? `the scope "${scope}", which` : 'a scope that'} ${attempt.subject} needs.`,
      fix: isFixed
        ? 'Put a token with that scope in the Authorization header, or take the header out and sign in.'
        : `${howToSignIn(signs, ' again')} to ask for it. If it is not granted, allow it for this client at the authorization server.`,
      evidence: [noteOf(signs, 'token-claims')],
    }
  }),
  remoteCause('fixed-header-refused', (attempt, signs) => {
    if (!isRefused(attempt) || !hasToken(attempt) || !noteOf(signs, 'fixed-authorization')) return undefined
    const mistake = noteOf(signs, 'malformed-token')
    const flaw = mistake ?? noteOf(signs, 'expired-token') ?? noteOf(signs, 'foreign-token')
    if (!flaw && /\b(?:missing|no) (?:authori[sz]ation|bearer|token)|header is missing/i.test(attempt.words))
      return {
        cause: withWords('The request had an Authorization header, and the server did not get it', attempt),
        fix: 'Have the proxy or gateway before the server pass that header on.',
      }
    const refuses = 'The server refuses the Authorization header that is fixed in its settings'
    const mend = mistake
      ? 'Write the header as "Bearer", a space and the token itself.'
      : 'Put a new token for this server in the header.'
    const offersSignIn = challengeValue(challengeOf(attempt), 'resource_metadata') !== undefined
    return {
      cause: flaw ? `${refuses}. ${flaw}` : withWords(refuses, attempt),
      fix: `${mend} Or${offersSignIn ? '' : ', if the server has OAuth,'} take the header out and sign in: while it is set, no sign-in is used and no token is refreshed.`,
      evidence: [noteOf(signs, 'foreign-token'), noteOf(signs, 'token-claims')],
    }
  }),
  remoteCause('new-token-refused', (attempt, signs) => {
    const logged = attempt.log && lineWith(attempt.log, /401 after (?:successful |re-)authentication/)
    const isNew = signs.oauth.findLast(({ step }) => isTokenStep(step))?.status === 200
    if (!logged && !(isNew && isRefused(attempt) && hasToken(attempt))) return undefined
    const foreign = noteOf(signs, 'foreign-token')
    const expired = noteOf(signs, 'expired-token')
    const refuses = 'The sign-in worked, and the server refuses the token that it gave'
    let fix = TO_CHECK_TOKEN
    if (foreign)
      fix =
        'Have the authorization server put the requested resource in the token’s audience, or have the server accept the audience that it gives.'
    if (expired) fix = 'Set the clocks of the authorization server and of this machine.'
    const flaw = expired ?? foreign
    return {
      cause: flaw ? `${refuses}. ${flaw}` : withWords(refuses, attempt),
      fix: `${fix} Another sign-in will not help.`,
      evidence: [logged, noteOf(signs, 'token-claims')],
    }
  }),
  remoteCause('token-refused', (attempt, signs) => {
    const isOfToken =
      attempt.log !== undefined && /invalid.{0,20}token|expired/i.test(attempt.words) && !/missing/i.test(attempt.words)
    if (!isRefused(attempt) || !(hasToken(attempt) || isOfToken)) return undefined
    const expired = noteOf(signs, 'expired-token')
    const ifFixed =
      signs.host || attempt.log ? ' If its config has an Authorization header, renew that or take it out.' : ''
    return {
      cause: expired ? `${expired} It came with no refresh token.` : withWords('The server refuses the token', attempt),
      fix: `${howToSignIn(signs, ' again')}.${ifFixed}`,
      evidence: [noteOf(signs, 'foreign-token'), noteOf(signs, 'token-claims')],
    }
  }),
  remoteCause('sign-in-needed', (attempt, signs) => {
    const challenge = challengeOf(attempt)
    const logged =
      attempt.log &&
      attempt.status === 0 &&
      lineWith(attempt.log, /\bUnauthorized(?:Error)?\b|\bAuth(?:entication)? ?required/i)
    if (logged || (attempt.log !== undefined && attempt.status === 401))
      return {
        cause: withWords('The server wants credentials, and got none that it accepts', attempt),
        fix: `${howToSignIn(signs)}, or put its token or key in a header in the config.`,
        evidence: [logged],
      }
    if (attempt.status !== 401 || !/\b(?:Bearer|DPoP)\b/i.test(challenge ?? '')) return undefined
    const metadata = challengeValue(challenge, 'resource_metadata')
    return {
      cause: 'The server wants a sign-in, and the request had no token.',
      fix: `${howToSignIn(signs)}. If you were given a token, send it in an Authorization header.`,
      evidence: [
        metadata
          ? `Its OAuth metadata is at ${metadata}`
          : 'Its challenge names no resource_metadata, so clients look for that under /.well-known/.',
      ],
    }
  }),
  remoteCause('key-needed', (attempt, signs) => {
    if (attempt.status !== 401) return undefined
    const challenge = challengeOf(attempt)
    const [key] = attempt.hop.requestHeaders.find(([name]) => isSecretName(name) && !/cookie|proxy/i.test(name)) ?? []
    if (key)
      return {
        cause: withWords(`The server does not accept the ${key} header`, attempt),
        fix: 'Check the key, and the name of the header in which the server wants it.',
      }
    if (challenge)
      return {
        cause: `The server wants ${challenge.split(' ')[0]} authentication, which is not the OAuth of MCP.`,
        fix: 'Send those credentials in an Authorization header, or exempt the MCP path in the proxy that asks for them.',
        evidence: [`Its challenge: ${challenge}`],
      }
    const renamed = headerOf(attempt, 'x-amzn-remapped-www-authenticate')
    return {
      cause: withWords(
        'The server wants credentials, and its HTTP 401 has no WWW-Authenticate header to say which',
        attempt,
      ),
      fix: `Send its key or token in a header (--header). ${howToSignIn(signs)} if it has OAuth, and have it send that challenge.`,
      evidence: [renamed && `A gateway has renamed the challenge to X-Amzn-Remapped-WWW-Authenticate: ${renamed}`],
    }
  }),
  remoteCause(
    'forbidden',
    (attempt, signs) =>
      attempt.status === 403 && {
        cause: withWords(`${attempt.place} forbids ${attempt.subject}`, attempt),
        fix: hasToken(attempt)
          ? 'Give this account or token the right to it, or use another. See also that no rule of a proxy blocks the request.'
          : 'Send the key or token that it wants in a header, and see that no rule of a proxy blocks this address. A server that wants a sign-in must answer 401.',
        evidence: [
          noteOf(signs, 'malformed-token'),
          noteOf(signs, 'expired-token'),
          noteOf(signs, 'foreign-token'),
          noteOf(signs, 'token-claims'),
        ],
      },
  ),
  remoteCause(
    'refused-with-description',
    (attempt) =>
      attempt.status >= 400 &&
      stringAt(attempt.body, 'error_description') !== undefined && {
        cause: withWords(`The server refused ${attempt.subject}`, attempt),
        fix: 'Mend what it reports, in the request or in the server’s settings.',
      },
  ),
]
