/** What a refusal over HTTP says. The table of causes says what to do about it. */
import { oneLine } from '@shared/format'
import { serverWords } from '../util/http-words'
import type { Incoming } from './http-dialer'

/** `page` is the start of the body. */
export function describeRefusal({ status, url, response }: Incoming, page: Buffer): string {
  const { headers, statusMessage = '' } = response
  const words = oneLine(serverWords(page.toString('utf8', 0, 4000), headers['www-authenticate']), 400)
  const heading = `HTTP ${status} ${statusMessage}`.trim()
  const sentences = [(words ? `${heading}: ${words}` : heading).replace(/\.?$/, '.')]
  if (status < 400 && headers.location) sentences.push(`${url.pathname} has moved to ${headers.location}`)
  if (status === 404) sentences.push(`The path was ${url.pathname}.`)
  if (headers['retry-after']) sentences.push(`Its Retry-After is ${headers['retry-after']}.`)
  return sentences.join(' ')
}
