import type { JsonText } from './json/text'

/** The step that ends a sign-in which failed. */
export const STOP_STEP = 'Stop'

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
  /** Of a token that is a JWT. Its signature has not been checked: that is the server's job. */
  claims?: JsonText
}

export interface AuthState {
  /** The server has refused us, and only the user can mend that. `scope` is what it lacks. */
  need?: { status: number; scope?: string }
  /** The address that the browser was sent to, while we wait for it to come back. */
  waitingAt?: string
  token?: TokenFacts
  steps: OAuthStep[]
}
