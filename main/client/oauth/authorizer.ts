import type { IncomingMessage } from 'node:http'
import { messageOf } from '@shared/errors'
import { type AuthState, type OAuthStep, STOP_STEP } from '@shared/oauth'
import type { RemoteServer } from '@shared/server'
import type { SessionWriter } from '../../session/writer'
import type { Credentials } from '../../transport/http-dialer'
import { Network } from '../../transport/network'
import { LOSS_LABELS, Unreachable } from '../../transport/transport'
import type { SecretStore } from '../options'
import type { Flow } from './flow'
import { factsOf, forgetGrants, grantInUse, type Grants, readGrants, secretsIn, writeGrants } from './grants'

const MOST_STEPS = 200

type Flows = typeof import('./flow')

/** A token that the user has set by hand is not ours to renew. */
export const usesOAuth = ({ headers = {} }: RemoteServer): boolean =>
  !Object.keys(headers).some((name) => name.toLowerCase() === 'authorization')

/** One connection's OAuth. It renews a token by itself, and opens the browser only when it is told to. */
export class Authorizer implements Credentials {
  readonly state: AuthState = { steps: [] }
  private grants: Grants | undefined
  private challenge: string | undefined
  /** Flows run one at a time: a refresh token is often good for one use. */
  private turn: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly server: RemoteServer,
    private readonly session: Pick<SessionWriter, 'event' | 'masker'>,
    private readonly store: SecretStore,
    private readonly onChange: (state: AuthState) => void = () => {},
  ) {}

  async authorization(): Promise<string | undefined> {
    const grant = grantInUse(this.grants ?? (await this.load()))
    return grant?.tokens && `Bearer ${grant.tokens.access_token}`
  }

  async onRefusal(
    { statusCode: status = 0, headers }: IncomingMessage,
    sent: string | undefined,
    mayRenew: boolean,
  ): Promise<boolean> {
    const challenge = headers['www-authenticate'] ?? ''
    const lacksScope = challenge.includes('insufficient_scope')
    if (status === 403 && !lacksScope) return false
    this.challenge = challenge
    this.report({
      step: 'Get the server’s challenge',
      status,
      response: challenge && `WWW-Authenticate: ${challenge}`,
    })

    const isMachine = this.server.oauth?.grant === 'client_credentials'
    const renewing = async (flows: Flows, flow: Flow): Promise<boolean> => {
      // Another request, or another process, may have renewed it meanwhile.
      if ((await this.authorization()) !== sent) return true
      const canRefresh = !lacksScope && grantInUse(flow.grants)?.tokens?.refresh_token !== undefined
      return (isMachine || canRefresh) && flows.renew(flow)
    }
    const isRenewed =
      mayRenew && (await this.run(renewing).catch((error: unknown) => (isMachine ? Promise.reject(error) : false)))
    const scope = lacksScope ? /\bscope="([^"]*)"/.exec(challenge)?.[1] : undefined
    this.update({ need: isRenewed || isMachine ? undefined : { status, scope } })
    return isRenewed
  }

  /** The server has let us in, so an earlier refusal needs no sign-in. */
  accepted(): void {
    if (this.state.need) this.update({ need: undefined })
  }

  /** Rejects with an Unreachable that says what failed. Calls that overlap share one visit to the browser. */
  async signIn(browse: (url: string) => Promise<void>, signal: AbortSignal): Promise<void> {
    const before = await this.authorization()
    await this.run(async (flows, flow) => {
      if ((await this.authorization()) !== before) return
      if (this.server.oauth?.grant === 'client_credentials') return void (await flows.renew(flow))
      await flows.signIn(flow, (url) => (this.update({ waitingAt: url }), browse(url)), signal)
    })
    this.update({ need: undefined })
  }

  /** The tokens are forgotten here, whatever the authorization server answers. */
  async signOut(): Promise<void> {
    await this.run((flows, flow) => flows.revoke(flow)).catch(() => {})
    await forgetGrants(this.store, this.server)
    await this.load()
  }

  private run<Result>(work: (flows: Flows, flow: Flow) => Promise<Result>): Promise<Result> {
    const running = this.turn.then(async () => {
      const { server, challenge } = this
      const [grants, network] = [await this.load(), new Network(server)]
      const before = JSON.stringify(grants)
      try {
        const report = (step: OAuthStep): void => this.report(step)
        return await work(await import('./flow'), {
          server,
          grants,
          network,
          masker: this.session.masker,
          report,
          challenge,
        })
      } catch (error) {
        const reason = explain(error)
        const { step = 'Begin' } = this.state.steps.at(-1) ?? {}
        this.report({ step: STOP_STEP, error: reason })
        const { fingerprint } = error instanceof Error && error.cause instanceof Unreachable ? error.cause : {}
        throw new Unreachable(`The sign-in failed at "${step}". ${reason}`, LOSS_LABELS.signIn, fingerprint)
      } finally {
        network.close()
        if (JSON.stringify(grants) !== before) await writeGrants(this.store, server, grants)
        this.update({ waitingAt: undefined, token: factsOf(grants) })
      }
    })
    this.turn = running.catch(() => {})
    return running
  }

  private async load(): Promise<Grants> {
    const grants = (this.grants = await readGrants(this.store, this.server))
    this.session.masker.learn(secretsIn(grants))
    this.update({ token: factsOf(grants) })
    return grants
  }

  private report(given: OAuthStep): void {
    const step = this.session.masker.step(given)
    this.session.event({ event: 'oauth', ...step })
    this.update({ steps: [...this.state.steps, step].slice(-MOST_STEPS) })
  }

  private update(changes: Partial<AuthState>): void {
    this.onChange(Object.assign(this.state, changes))
  }
}

function explain(error: unknown): string {
  const message = messageOf(error).slice(0, 600).replace(/\.?$/, '.')
  return /dynamic client registration/i.test(message)
    ? `${message} Register Wirescope there by hand, and give its client id in the server's OAuth settings.`
    : message
}
