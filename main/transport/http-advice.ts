/** What a refusal over HTTP means, and what to do about it. */
import { formatDuration, oneLine } from '@shared/format'
import type { Incoming } from './http-dialer'

function waitAskedFor(retryAfter = ''): string {
  const ms = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now()
  if (Number.isNaN(ms)) return 'It does not say for how long.'
  return `It asks for a wait of ${formatDuration(Math.max(0, ms))} (Retry-After).`
}

export function adviceOn({ status, url, response: { headers } }: Incoming): string | undefined {
  const challenge = headers['www-authenticate']
  const said = challenge ? ` Its challenge is: ${oneLine(challenge, 400)}` : ''
  const wait = waitAskedFor(headers['retry-after'])
  if (status === 401) return `The server wants credentials: sign in, or set a bearer token or a header.${said}`
  if (status === 403 && challenge?.includes('insufficient_scope'))
    return `The token is good, but lacks a scope. Sign in again to ask for it.${said}`
  if (status === 403) return `The server does not accept these credentials, or this origin.${said}`
  if (status === 407) return 'The proxy wants credentials. Put them in its address, as http://user:password@host:port.'
  if (status === 429) return `The server is limiting requests. ${wait} Nothing is retried unasked.`
  if ([502, 503, 504].includes(status))
    return `The server is down, or a proxy before it cannot reach it.${headers['retry-after'] ? ` ${wait}` : ''}`
  const hasMoved = status >= 300 && status < 400 && headers.location
  return hasMoved ? `${url.pathname} has moved to ${headers.location}. Use that address.` : undefined
}

/** `page` is the start of the body. */
export function explainRefusal(incoming: Incoming, page: Buffer): string {
  const { status, type, url, response } = incoming
  const text = page.toString('utf8', 0, 4000).trim()
  const title = /<title[^>]{0,200}>([^<]{1,200})/i.exec(text)?.[1]?.trim()
  const said = type === 'text/html' ? `a web page${title ? ` titled "${title}"` : ''}` : text
  const heading = `HTTP ${status} ${response.statusMessage ?? ''}`.trim()
  const byStatus: Record<number, string | undefined> = {
    404: `Nothing is served at ${url.pathname}. Check the path; /mcp and /sse are common.`,
    405: `${url.pathname} does not take this method. Check the path, and try the other HTTP transport.`,
  }
  const sentence = [heading, oneLine(said, 200)].filter(Boolean).join(': ').replace(/\.?$/, '.')
  return `${sentence} ${byStatus[status] ?? adviceOn(incoming) ?? ''}`.trim()
}
