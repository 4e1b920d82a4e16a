import { execFileSync } from 'node:child_process'
import { X509Certificate } from 'node:crypto'

/** Makes NAME.pem and NAME.key in the sandbox: self-signed, or signed by an earlier one. */
export function certificate(box, name, signer) {
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`]
  const names = ['-subj', `/CN=${name}`, '-addext', 'subjectAltName=IP:127.0.0.1,DNS:mcp.test']
  const signing = signer ? ['-CA', `${signer}.pem`, '-CAkey', `${signer}.key`] : []
  execFileSync('openssl', ['req', '-x509', '-days', '2', ...key, ...names, ...signing, '-out', `${name}.pem`], {
    cwd: box.dir,
    stdio: 'pipe',
  })
  const cert = box.read(`${name}.pem`)
  return { cert, key: box.read(`${name}.key`), fingerprint: new X509Certificate(cert).fingerprint256 }
}
