/** The certificates that a connection trusts, and its client certificate. */
import { existsSync, readFileSync } from 'node:fs'
import * as tls from 'node:tls'
import { messageOf } from '@shared/errors'
import type { TlsSettings } from '@shared/server'
import { expandHome } from './launch'
import { LOSS_LABELS, Unreachable } from './transport'

const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem']

function systemRoots(): string[] {
  const { getCACertificates: roots } = tls as { getCACertificates?: (store: string) => string[] }
  if (roots) return [...roots('default'), ...roots('system')]
  // Node 20 cannot ask the system, so the command line reads its bundle.
  const bundles = [process.env.NODE_EXTRA_CA_CERTS, process.env.SSL_CERT_FILE ?? SYSTEM_BUNDLES.find(existsSync)]
  const found = bundles.filter((path) => path !== undefined).filter(existsSync)
  return [...tls.rootCertificates, ...found.map((path) => readFileSync(path, 'utf8'))]
}

export function secureContextOf({ caFile, certFile, keyFile, passphrase }: TlsSettings): tls.SecureContext {
  const read = (path: string | undefined): Buffer | undefined => (path ? readFileSync(expandHome(path)) : undefined)
  try {
    const ca = read(caFile)
    if (ca && !ca.includes('-----BEGIN CERTIFICATE')) throw new Error(`${caFile} holds no PEM certificate`)
    const identity = /\.(?:p12|pfx)$/i.test(certFile ?? '')
      ? { pfx: read(certFile) }
      : { cert: read(certFile), key: read(keyFile ?? certFile) }
    return tls.createSecureContext({ ca: [...systemRoots(), ...(ca ? [ca] : [])], ...identity, passphrase })
  } catch (error) {
    throw new Unreachable(`The TLS settings cannot be used: ${messageOf(error)}.`, 'bad TLS file')
  }
}

export const isSameFingerprint = (a = '', b = ''): boolean =>
  a !== '' && a.replace(/[:\s]/g, '').toLowerCase() === b.replace(/[:\s]/g, '').toLowerCase()

export function untrusted(host: string, reason: string, fingerprint: string): Unreachable {
  const message = `The certificate of ${host} is not trusted: ${reason}. Its SHA-256 fingerprint is ${fingerprint}`
  return new Unreachable(message, LOSS_LABELS.untrusted, fingerprint)
}
