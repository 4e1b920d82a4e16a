/** The loopback address to which the browser brings the outcome of one sign-in. */
import { randomUUID } from 'node:crypto'
import type { RequestListener } from 'node:http'
import { UserError } from '@shared/errors'
import { isLoopbackRedirect, redirectUriOf } from '@shared/oauth'
import { DEFAULT_CALLBACK_PORT, type OAuthSettings } from '@shared/server'
import { type Listener, listenOnLoopback } from '../../transport/loopback'

export interface Callback {
  url: string
  state: string
  /** The query of the first visit that carries our state. */
  outcome: Promise<URLSearchParams>
  close(): Promise<void>
}

/** A port that the user has set is registered somewhere, so no other will do. */
export async function openCallback(settings: OAuthSettings = {}): Promise<Callback> {
  const wanted = redirectUriOf(settings)
  if (!isLoopbackRedirect(wanted))
    throw new UserError(
      `Wirescope cannot listen at the redirect URI ${wanted}. Register one that begins http://localhost or http://127.0.0.1.`,
    )
  const { hostname, pathname, port } = new URL(wanted)
  const state = randomUUID()
  let settle: (query: URLSearchParams) => void
  const outcome = new Promise<URLSearchParams>((resolve) => (settle = resolve))
  const handle: RequestListener = ({ url = '' }, response) => {
    const visited = URL.canParse(url, wanted) ? new URL(url, wanted) : undefined
    const isOurs = visited?.pathname === pathname && visited.searchParams.get('state') === state
    response.writeHead(isOurs ? 200 : 400, { 'Content-Type': 'text/plain; charset=utf-8', Connection: 'close' })
    if (!isOurs) response.end('This is not the sign-in that Wirescope is waiting for.')
    else response.end('Wirescope has the answer. You can close this tab.', () => settle(visited.searchParams))
  }
  const listen = (at: number): Promise<Listener> =>
    listenOnLoopback(at, handle, hostname === '[::1]' ? '::1' : undefined)
  const isFixed =
    settings.callbackPort !== undefined || /^http:\/\/[^/]*:\d+(?:[/?]|$)/i.test(settings.redirectUri ?? '')
  const listening = isFixed ? listen(Number(port || 80)) : listen(DEFAULT_CALLBACK_PORT).catch(() => listen(0))
  const { url, close } = await listening
  return { url: redirectUriOf({ ...settings, callbackPort: Number(new URL(url).port || 80) }), state, outcome, close }
}
