/** DPoP (RFC 9449): tokens that are bound to a key of ours, which is kept with them. */
import { createHash, generateKeyPairSync, type JsonWebKey } from 'node:crypto'
import { DpopSession } from '@modelcontextprotocol/client'

const CURVE = { name: 'ECDSA', namedCurve: 'P-256' }

export const newDpopKey = (): JsonWebKey => generateKeyPairSync('ec', CURVE).privateKey.export({ format: 'jwk' })

export async function dpopSessionOf({ crv, kty, x, y, d }: JsonWebKey): Promise<DpopSession> {
  // RFC 7638 wants these members, in this order.
  const publicJwk = { crv, kty, x, y }
  const keyPair = {
    privateKey: await crypto.subtle.importKey('jwk', { ...publicJwk, d }, CURVE, false, ['sign']),
    publicKey: await crypto.subtle.importKey('jwk', publicJwk, CURVE, true, ['verify']),
    publicJwk,
    thumbprint: createHash('sha256').update(JSON.stringify(publicJwk)).digest('base64url'),
    alg: 'ES256' as const,
  }
  return DpopSession.create({ keyPair })
}
