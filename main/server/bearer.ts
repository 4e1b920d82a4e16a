import { createHash, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'

export const digestOf = (token: string): string => createHash('sha256').update(token).digest('hex')

/** Whether a request carries the token with this digest. The time that it takes tells nothing of the token. */
export function bears({ headers }: IncomingMessage, digest: string): boolean {
  const [, token] = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '') ?? []
  if (token === undefined || digest.length !== 64) return false
  return timingSafeEqual(Buffer.from(digestOf(token)), Buffer.from(digest))
}
