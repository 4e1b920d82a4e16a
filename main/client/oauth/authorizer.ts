import type { IncomingMessage } from 'node:http'
import { numberAt } from '@shared/json/text'
import {
  type AuthState,
  CHALLENGE_STEP,
  isEmptyAuthorization,
  NONCE_STEP,
  type OAuthStep,
  STOP_STEP,
} from '@shared/oauth'
import type { RemoteServer } from '@shared/server'
import { challengeValue } from '../../util/http-words'
import { refusedStep } from '../../protocol/oauth-refusal'
import { claimsOf } from '../../util/jwt'
import type { Credentials, Remedy } from '../../transport/http-dialer'
import { LOSS_LABELS, Unreachable } from '../../transport/transport'
import type { SecretStore } from '../options'
import type { Browse } from './browser'
import { factsOf, grantInUse, type Grants, isBound, secretsIn, SharedGrants } from './grants'
import type { Flow } from './traced-fetch'

const MOST_STEPS = 200

type Flows = typeof import('./flow')

/** A token that the user has set by hand is not ours to renew. */
export const usesOAuth = ({ headers = {} }: RemoteServer): boolean =>
  !Object.entries(headers).some(
    ([name, value]) => name.toLowerCase() === 'authorization' && !isEmptyAuthorization(name, value),
  )

function bearerOf(grants: Grants): string | undefined {
  const tokens = grantInUse(grants)?.tokens
  return tokens && `${isBound(grants) ? 'DPoP' : 'Bearer'} ${tokens.access_token}`
}

const hasIdToken = ({ idToken }: Grants): boolean =>
  idToken !== undefined && (numberAt(claimsOf(idToken), 'exp') ?? 0) * 1000 > Date.now()

/** One connection's OAuth. It renews a token by itself, and opens the browser only when it is told to. */
export class Authorizer implements Credentials {
  readonly state: AuthState = { steps: [] }
  /** How many sign-ins it has completed. */
  signIns = 0
  private readonly grants: SharedGrants
  private readonly isMachine: boolean
  private nonce: string | undefined
  private challenge: string | undefined
  private refusedHeader: string | undefined
  /** Visits to the browser are made one at a time. */
  private turn: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly server: RemoteServer,
    private readonly session: Flow['session'],
    store: SecretStore,
    private readonly onChange: (state: AuthState) => void = () => {},
  ) {
    this.grants = new SharedGrants(store, server, (grants) => this.take(grants))
    const { grant, idToken } = server.oauth ?? {}
    this.isMachine = grant === 'enterprise' ? idToken !== undefined : grant !== undefined
  }

  async authorization(): Promise<string | undefined> {
    return bearerOf(await this.grants.current())
  }

  async proof(method: string, url: URL, authorization: string): Promise<string | undefined> {
    const { dpopKey } = authorization.startsWith('DPoP ') ? await this.grants.current() : {}
    if (!dpopKey) return undefined
    const { dpopSessionOf } = await import('./dpop')
    const accessToken = authorization.slice('DPoP '.length)
    return (await dpopSessionOf(dpopKey)).buildProof({ htm: method, htu: url, accessToken, nonce: this.nonce })
  }

  wantsNonce({ statusCode: status, headers }: IncomingMessage): boolean {
    const { 'dpop-nonce': nonce, 'www-authenticate': challenge = '' } = headers
    if (typeof nonce !== 'string') return false
    this.nonce = nonce
    const isWanted = status === 401 && challenge.includes('use_dpop_nonce')
    if (isWanted)
      this.report({ step: NONCE_STEP, status, response: `WWW-Authenticate: ${challenge}\nDPoP-Nonce: ${nonce}` })
    return isWanted
  }

  async onRefusal(response: IncomingMessage, sent: string | undefined, mayRenew: boolean): Promise<Remedy> {
    const { statusCode: status = 0, headers } = response
    const challenge = headers['www-authenticate'] ?? ''
    const lacksScope = challenge.includes('insufficient_scope')
    if (status === 403 && !lacksScope) return undefined
    this.challenge = challenge
    this.report({ step: CHALLENGE_STEP, status, response: challenge && `WWW-Authenticate: ${challenge}` })

    const canRenew = (grants: Grants): boolean =>
      mayRenew &&
      (this.isMachine ||
        hasIdToken(grants) ||
        (!lacksScope && !this.server.oauth?.grant && grantInUse(grants)?.tokens?.refresh_token !== undefined))
    // Another request, or another process, may have renewed it meanwhile.
    const isReplaced = (grants: Grants): boolean => bearerOf(grants) !== sent && bearerOf(grants) !== undefined
    const renew = async (grants: Grants): Promise<Remedy> => {
      if (isReplaced(grants)) return 'replaced'
      return canRenew(grants) && (await this.run(grants, (flows, flow) => flows.renew(flow))) ? 'renewed' : undefined
    }
    let remedy: Remedy
    try {
      const held = await this.grants.current()
      remedy = await (canRenew(held) ? this.grants.change(renew) : renew(held))
      return remedy
    } finally {
      const scope = lacksScope ? challengeValue(challenge, 'scope') : undefined
      this.refusedHeader = sent
      this.update({ need: remedy || this.isMachine ? undefined : { status, scope } })
    }
  }

  /** The server has let us in, so an earlier refusal needs no sign-in. */
  accepted(): void {
    if (this.state.need) this.update({ need: undefined })
  }

  /**
   * Rejects with an Unreachable that says what failed. Calls that overlap share one visit to the browser.
   * Unless the user has asked for it, a token that another process has got since the refusal is enough.
   */
  signIn(browse: Browse, signal: AbortSignal, isAskedFor = false): Promise<void> {
    const before = this.signIns
    const signingIn = this.turn.then(async () => {
      const held = await this.authorization()
      if (this.signIns > before || (!isAskedFor && held !== undefined && held !== this.refusedHeader)) return
      try {
        if (this.isMachine) await this.grants.change((grants) => this.run(grants, (flows, flow) => flows.renew(flow)))
        else await this.inBrowser(browse, signal)
        this.signIns++
        this.update({ need: undefined })
      } finally {
        // The wait ends only once the new token is stored, so that the next call carries it.
        this.update({ waitingAt: undefined })
      }
    })
    this.turn = signingIn.catch(() => {})
    return signingIn
  }

  /** The tokens are forgotten here, whatever the authorization server answers. */
  signOut(): Promise<void> {
    return this.grants.forget((grants) => this.run(grants, (flows, flow) => flows.revoke(flow)).catch(() => {}))
  }

  /** A user may take minutes, so this works on a copy, and others can refresh meanwhile. */
  private async inBrowser(browse: Browse, signal: AbortSignal): Promise<void> {
    const copy = structuredClone(await this.grants.current())
    const visit = (url: string): Promise<void> => {
      this.update({ waitingAt: url })
      return browse(url)
    }
    try {
      await this.run(copy, (flows, flow) => flows.signIn(flow, visit, signal))
    } catch (error) {
      // A new registration is worth keeping, but not in place of the client that a working token belongs to.
      await this.grants.change((latest) => {
        if (!bearerOf(latest) && !bearerOf(copy)) Object.assign(latest, copy)
      })
      throw error
    }
    await this.grants.change((latest) => {
      const byIssuer = { ...latest.byIssuer, [copy.issuer ?? '']: grantInUse(copy) }
      Object.assign(latest, copy, { byIssuer })
    })
  }

  private async run<Result>(grants: Grants, work: (flows: Flows, flow: Flow) => Promise<Result>): Promise<Result> {
    const { server, challenge, session } = this
    const flows = await import('./flow')
    const taken: OAuthStep[] = []
    const report = (step: OAuthStep): void => {
      taken.push(step)
      this.report(step)
    }
    const flow: Flow = { server, grants, challenge, session, report }
    this.update({ choice: undefined })
    try {
      return await work(flows, flow)
    } catch (error) {
      const { reason, choice } = flows.whyStopped(error, flow, taken)
      const { step = 'Begin' } = refusedStep(taken) ?? this.state.steps.at(-1) ?? {}
      this.report({ step: STOP_STEP, error: reason })
      this.update({ choice })
      const { fingerprint } = error instanceof Error && error.cause instanceof Unreachable ? error.cause : {}
      throw new Unreachable(`The sign-in failed at "${step}". ${reason}`, LOSS_LABELS.signIn, fingerprint)
    }
  }

  private take(grants: Grants): void {
    this.session.masker.learn(secretsIn(grants))
    const isMended = this.state.need?.status === 401 && ![undefined, this.refusedHeader].includes(bearerOf(grants))
    this.update({ token: factsOf(grants), ...(isMended && { need: undefined }) })
  }

  private report(given: OAuthStep): void {
    const step = this.session.masker.step(given)
    this.session.event({ event: 'oauth', ...step })
    this.update({ steps: [...this.state.steps, step].slice(-MOST_STEPS) })
  }

  private update(changes: Partial<AuthState>): void {
    Object.assign(this.state, changes)
    this.onChange(this.state)
  }
}
