import type { ReactNode } from 'react'
import { syntaxProblem } from '@shared/form/draft'
import { formatDuration } from '@shared/format'
import { prettyJson } from '@shared/json/format'
import { NO_RESOURCE, NONCE_STEP, type OAuthStep, STOP_STEP, type TokenFacts } from '@shared/oauth'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Facts } from '../../ui/facts'
import { JsonTree } from '../../ui/json-tree'
import { Page } from '../../ui/layout'
import { useNow } from '../../ui/use-now'
import { useConnection } from '../client/store'
import { signIn } from './banners'

export function Auth({ server }: { server: SavedServer }): ReactNode {
  const { token, steps = [] } = useConnection(server.id)?.auth ?? {}
  return (
    <Page>
      <div className="row">
        <h2>{token ? 'Signed in' : 'Not signed in'}</h2>
        <Button onClick={() => signIn(server.id)}>{token ? 'Sign in again' : 'Sign in'}</Button>
        {token && <Button onClick={() => call('connections.signOut', server.id)}>Sign out</Button>}
      </div>
      {token ? <Token token={token} /> : <p className="muted">Requests go out with no token.</p>}
      <AuthSteps steps={steps} />
    </Page>
  )
}

function Token({ token }: { token: TokenFacts }): ReactNode {
  const { issuer, clientId, scope, expiresAt, canRefresh, claims, resource, issuerAddress, isBound } = token
  const now = useNow(1000)
  const span =
    expiresAt && (expiresAt > now ? `in ${formatDuration(expiresAt - now)}` : `${formatDuration(now - expiresAt)} ago`)
  return (
    <Facts
      rows={[
        ['Issuer', issuerAddress ? `${issuer}, accepted by exception at ${issuerAddress}` : issuer],
        ['Resource', resource === NO_RESOURCE ? 'left out, by your choice' : resource],
        ['Client', clientId],
        ['Scope', scope],
        ['Bound', isBound ? 'to a key of Wirescope’s, by DPoP' : undefined],
        ['Expiry', expiresAt ? `${new Date(expiresAt).toLocaleString()}, ${span}` : 'not stated'],
        ['Refresh', canRefresh ? 'when the server refuses the token' : 'no refresh token was given'],
        ['Claims', claims ? <JsonTree key={claims} text={claims} /> : 'none to show: the token is no JWT'],
      ]}
    />
  )
}

const formatBody = (text: string): string =>
  syntaxProblem(text) ? text.replace(/[?&](?=\w+=)/g, '\n  $&') : prettyJson(text)

const quoted = (arrow: string, parts: string[]): ReactNode => (
  <pre className="quoted" tabIndex={0}>
    {arrow} {parts.map(formatBody).join('\n')}
  </pre>
)

export function AuthSteps({ steps }: { steps: OAuthStep[] }): ReactNode {
  if (steps.length === 0) return null
  return (
    <ol className="auth-steps" aria-label="Sign-in steps">
      {steps.map(({ step, request = '', status, response, error }, at) => {
        const [line = '', ...body] = request.split('\n')
        const hasFailed = error !== undefined || steps[at + 1]?.step === STOP_STEP
        const isRefused = status !== undefined && status >= 400 && step !== NONCE_STEP
        const toneOfAnswer = isRefused ? 'warn' : 'ok'
        return (
          <li key={at}>
            <details open={hasFailed}>
              <summary className="ellipsis">
                <span className={`mono ${hasFailed ? 'bad' : toneOfAnswer}`}>{status ?? (hasFailed ? '✗' : '✓')}</span>{' '}
                {step} <span className="mono muted">{line.split('?')[0]}</span>
              </summary>
              {line && quoted('→', [line, ...body].filter(Boolean))}
              {response && quoted('←', [response])}
              {error && <p className="bad">{error}</p>}
            </details>
          </li>
        )
      })}
    </ol>
  )
}
