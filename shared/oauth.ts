import type { JsonText } from './json/text'
import { DEFAULT_CALLBACK_PORT, type OAuthSettings } from './server'

/** The step that ends a sign-in which failed. */
export const STOP_STEP = 'Stop'
/** A refusal that is part of DPoP, and not a failure. */
export const NONCE_STEP = 'Get a DPoP nonce'

export const REFRESH_STEP = 'Refresh the token'
export const REGISTER_STEP = 'Register the client'
export const CHALLENGE_STEP = 'Get the server’s challenge'

/** The step that asks for a token, by its grant type. */
export const GRANT_STEPS: Record<string, string | undefined> = {
  authorization_code: 'Exchange the code for a token',
  refresh_token: REFRESH_STEP,
  client_credentials: 'Get a token as the client',
  'urn:ietf:params:oauth:grant-type:jwt-bearer': 'Exchange the assertion for a token',
  'urn:ietf:params:oauth:grant-type:token-exchange': 'Exchange the ID token for a grant',
}

export const isTokenStep = (step: string): boolean => Object.values(GRANT_STEPS).includes(step)

/** One request of a sign-in, and its answer, with every secret masked. */
export interface OAuthStep {
  step: string
  request?: string
  status?: number
  response?: string
  /** Why the sign-in stopped here. */
  error?: string
}

export interface TokenFacts {
  issuer: string
  clientId?: string
  scope?: string
  /** Milliseconds since the epoch. */
  expiresAt?: number
  canRefresh: boolean
  /** DPoP binds the token to a key of ours. */
  isBound?: boolean
  /** What the user chose to send as the resource. */
  resource?: string
  /** Where the issuer's metadata is, when the user accepted that this is not the issuer's own address. */
  issuerAddress?: string
  /** The claims of a token that is a JWT. Its signature has not been checked: that is the server's job. */
  claims?: JsonText
}

/** Setting a server's `resource` to this leaves that parameter out. */
export const NO_RESOURCE = 'none'

/** A setting that would get past a failed sign-in. It gives up a protection, so it is for the user to make. */
export interface AuthChoice {
  setting: 'resource' | 'issuer'
  value: string
  reason: string
}

const LOOPBACK_ORIGIN = /^(http:\/\/(?:localhost|127\.0\.0\.1|\[::1\]))(:\d+)?(?=[/?]|$)/i

export const isLoopbackRedirect = (uri: string): boolean => LOOPBACK_ORIGIN.test(uri) && URL.canParse(uri)

/** The URI is spelt as it was registered, since an authorization server compares it as text. */
export function redirectUriOf({ redirectUri, callbackPort }: OAuthSettings): string {
  return (redirectUri || 'http://127.0.0.1/callback').replace(LOOPBACK_ORIGIN, (_whole, host: string, port?: string) =>
    callbackPort === undefined ? host + (port ?? `:${DEFAULT_CALLBACK_PORT}`) : `${host}:${callbackPort}`,
  )
}

/** An Authorization header with nothing in it, as a template or an unset variable leaves it. */
export const isEmptyAuthorization = (name: string, value: string): boolean =>
  name.toLowerCase() === 'authorization' && /^\s*(?:Bearer\s*)?$/i.test(value)

export interface AuthState {
  /** The server has refused us, and only the user can mend that. `scope` is what it lacks. */
  need?: { status: number; scope?: string }
  /** The address that the browser was sent to, while we wait for it to come back. */
  waitingAt?: string
  token?: TokenFacts
  choice?: AuthChoice
  steps: OAuthStep[]
}
