/** The loopback address to which the browser brings the outcome of one sign-in. */
import { randomUUID } from 'node:crypto'
import { DEFAULT_CALLBACK_PORT } from '@shared/server'
import { listenOnLoopback } from '../../transport/loopback'

export interface Callback {
  url: string
  state: string
  /** The query of the first visit that carries our state. */
  outcome: Promise<URLSearchParams>
  close(): Promise<void>
}

/** A port that the user has set is registered somewhere, so no other will do. */
export async function openCallback(port: number | undefined): Promise<Callback> {
  const state = randomUUID()
  let settle: (query: URLSearchParams) => void
  const outcome = new Promise<URLSearchParams>((resolve) => (settle = resolve))
  const listen = (at: number): ReturnType<typeof listenOnLoopback> =>
    listenOnLoopback(at, ({ url = '' }, response) => {
      const query = new URLSearchParams(url.split('?')[1])
      const isOurs = url.startsWith('/callback?') && query.get('state') === state
      response.writeHead(isOurs ? 200 : 400, { 'Content-Type': 'text/plain; charset=utf-8', Connection: 'close' })
      if (!isOurs) response.end('This is not the sign-in that Wirescope is waiting for.')
      else response.end('Wirescope has the answer. You can close this tab.', () => settle(query))
    })
  const { url, close } = await (port === undefined
    ? listen(DEFAULT_CALLBACK_PORT).catch(() => listen(0))
    : listen(port))
  return { url: new URL('/callback', url).href, state, outcome, close }
}
