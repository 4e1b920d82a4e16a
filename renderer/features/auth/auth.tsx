import { type ReactNode, useEffect, useState } from 'react'
import { syntaxProblem } from '@shared/form/draft'
import { formatDuration } from '@shared/format'
import { prettyJson } from '@shared/json/format'
import { NO_RESOURCE, NONCE_STEP, type OAuthStep, STOP_STEP, type TokenFacts } from '@shared/oauth'
import type { SavedServer } from '@shared/server'
import { call } from '../../bridge'
import { Button } from '../../ui/button'
import { Facts } from '../../ui/facts'
import { JsonTree } from '../../ui/json-tree'
import { useConnection } from '../client/store'
import { signIn } from './banners'

export function Auth({ server }: { server: SavedServer }): ReactNode {
  const { token, steps = [] } = useConnection(server.id)?.auth ?? {}
  return (
    <div className="scroll">
      <div className="stack server-page">
        <div className="row">
          <h2>{token ? 'Signed in' : 'Not signed in'}</h2>
          <Button onClick={() => void signIn(server.id)}>{token ? 'Sign in again' : 'Sign in'}</Button>
          {token && <Button onClick={() => void call('connections.signOut', server.id)}>Sign out</Button>}
        </div>
        {token ? <Token token={token} /> : <p className="muted">Requests go out with no token.</p>}
        <AuthSteps steps={steps} />
      </div>
    </div>
  )
}

function Token({
  token: { issuer, clientId, scope, expiresAt, canRefresh, claims, resource, issuerAddress, isBound },
}: {
  token: TokenFacts
}): ReactNode {
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000)
    return () => clearInterval(timer)
  }, [])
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

const laidOut = (text: string): string =>
  syntaxProblem(text) ? text.replace(/[?&](?=\w+=)/g, '\n  $&') : prettyJson(text)

export function AuthSteps({ steps }: { steps: OAuthStep[] }): ReactNode {
  if (steps.length === 0) return null
  return (
    <ol className="auth-steps" aria-label="Sign-in steps">
      {steps.map(({ step, request = '', status, response, error }, at) => {
        const [line = '', ...body] = request.split('\n')
        const hasFailed = error !== undefined || steps[at + 1]?.step === STOP_STEP
        const tone = hasFailed ? 'bad' : status && status >= 400 && step !== NONCE_STEP ? 'warn' : 'ok'
        return (
          <li key={at}>
            <details open={hasFailed}>
              <summary className="ellipsis">
                <span className={`mono ${tone}`}>{status ?? (hasFailed ? '✗' : '✓')}</span> {step}{' '}
                <span className="mono muted">{line.split('?')[0]}</span>
              </summary>
              {line && (
                <pre className="quoted" tabIndex={0}>
                  → {[line, ...body].flatMap((part) => (part ? laidOut(part) : [])).join('\n')}
                </pre>
              )}
              {response && (
                <pre className="quoted" tabIndex={0}>
                  ← {laidOut(response)}
                </pre>
              )}
              {error && <p className="bad">{error}</p>}
            </details>
          </li>
        )
      })}
    </ol>
  )
}
