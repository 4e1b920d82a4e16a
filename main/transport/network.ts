/** One server's sockets: its proxy, its trust, and words for why a request failed. */
import * as http from 'node:http'
import * as https from 'node:https'
import type { Socket } from 'node:net'
import { type SecureContext, TLSSocket } from 'node:tls'
import { getProxyForUrl } from 'proxy-from-env'
import { codeOf, messageOf } from '@shared/errors'
import type { HeaderList } from '@shared/frame'
import type { RemoteServer } from '@shared/server'
import { isWebUrl } from '@shared/url'
import { loginEnvironment } from './launch'
import { isSameFingerprint, secureContextOf, untrusted } from './tls'
import { LOSS_LABELS, Unreachable } from './transport'

/**
 * Servers close a socket that has been idle for as little as 2 s, and a request that crosses the close is lost. It
 * cannot be sent again, since it may have run. So a socket is used again only this soon after its last request began.
 */
const REUSE_MS = 1000

export interface HttpRequest {
  method: string
  headers: http.OutgoingHttpHeaders
  body?: Uint8Array | string
  signal?: AbortSignal
  /** This is called with the headers as they go out, and the proxy that they go through. */
  onSend?(headers: HeaderList, proxy: string | undefined): void
}

interface Route {
  agent: http.Agent
  proxy?: URL
  secureContext?: SecureContext
}

export const isLoopback = ({ hostname }: URL): boolean =>
  /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname)

export class Network {
  readonly url: URL
  isClosed = false
  private readonly routes = new Map<string, Promise<Route>>()
  private readonly requests = new Set<http.ClientRequest>()
  private readonly usedAt = new WeakMap<Socket, number>()
  private readonly accepted = new WeakSet<TLSSocket>()

  constructor(private readonly server: RemoteServer) {
    if (!isWebUrl(server.url)) {
      const message = `"${server.url}" is not an address. It should look like http://localhost:3000/mcp.`
      throw new Unreachable(message, 'bad URL')
    }
    this.url = new URL(server.url)
  }

  /** Resolves when the answer's headers are in. Rejects with an Unreachable. */
  async request(url: URL, { method, headers, body, signal, onSend }: HttpRequest): Promise<http.IncomingMessage> {
    if (!this.routes.has(url.origin)) this.routes.set(url.origin, this.routeTo(url))
    const { agent, proxy, secureContext } = await this.routes.get(url.origin)!
    if (this.isClosed) throw new Unreachable('The connection was closed.', 'closed')
    const exception = this.server.tls?.fingerprint
    const now = performance.now()
    // The agent's own timeout would not do: a busy process sends the next request before that timer fires.
    for (const socket of Object.values(agent.freeSockets).flat())
      if (socket && now - (this.usedAt.get(socket) ?? 0) > REUSE_MS) socket.destroy()

    return new Promise((resolve, reject) => {
      const options = { method, headers, agent, signal, secureContext, rejectUnauthorized: !exception }
      const request = (secureContext ? https : http).request(url, options, resolve)
      let tlsSocket: TLSSocket | undefined
      let fingerprint = ''
      const refusal = (reason: string): Unreachable => untrusted(url.host, reason, fingerprint)
      this.requests.add(request)
      request.on('close', () => this.requests.delete(request))
      request.on('error', (error) =>
        reject(tlsSocket?.authorizationError && !exception ? refusal(error.message) : explain(url, proxy, error)),
      )
      onSend?.(
        request.getRawHeaderNames().map((name) => [name, String(request.getHeader(name))]),
        proxy && `${proxy.protocol}//${proxy.host}`,
      )

      // With an exception, nothing is written until the certificate has been seen to be a trusted one, or that one.
      const isHeld = secureContext !== undefined && exception !== undefined
      if (!isHeld) request.end(body)
      request.once('socket', (socket) => {
        this.usedAt.set(socket, now)
        if (!(socket instanceof TLSSocket) || this.accepted.has(socket)) {
          if (isHeld) request.end(body)
          return
        }
        tlsSocket = socket
        socket.prependOnceListener('secure', () => (fingerprint = socket.getPeerCertificate().fingerprint256))
        socket.once('secureConnect', () => {
          if (socket.authorized || isSameFingerprint(fingerprint, exception)) {
            this.accepted.add(socket)
            if (isHeld) request.end(body)
          } else request.destroy(refusal('it is not the one that the exception was made for'))
        })
      })
    })
  }

  /** Cuts every request that is still open. */
  close(): void {
    this.isClosed = true
    for (const request of this.requests) request.destroy()
    for (const route of this.routes.values()) route.then(({ agent }) => agent.destroy()).catch(() => {})
  }

  private async routeTo(url: URL): Promise<Route> {
    const { tls = {} } = this.server
    // The client certificate is a credential, and so stays with the origin that it was given for.
    const settings = url.origin === this.url.origin ? tls : { caFile: tls.caFile }
    const secureContext = url.protocol === 'https:' ? secureContextOf(settings) : undefined
    const proxy = await this.proxyFor(url)
    return { secureContext, proxy, agent: await agentFor(proxy, secureContext !== undefined) }
  }

  private async proxyFor(url: URL): Promise<URL | undefined> {
    let address = this.server.proxy
    if (address === undefined && !isLoopback(url)) {
      // A desktop starts the app without the variables that the user's shell sets.
      for (const [name, value] of Object.entries(await loginEnvironment()))
        if (/_proxy$/i.test(name)) process.env[name] = value
      address = getProxyForUrl(url.href)
    }
    if (!address || address.toLowerCase() === 'none') return undefined
    if (/^(?:https?|socks(?:4a?|5h?)?):\/\//i.test(address) && URL.canParse(address)) return new URL(address)
    throw new Unreachable(`The proxy "${address}" is not an http, https or socks address.`, 'bad proxy')
  }
}

async function agentFor(proxy: URL | undefined, isSecure: boolean): Promise<http.Agent> {
  // A resumed TLS session shows no certificate. An agent skips destroyed sockets only at the front of its queue.
  const options = { keepAlive: true, maxCachedSessions: 0, scheduling: 'fifo' } as const
  if (!proxy) return isSecure ? new https.Agent(options) : new http.Agent(options)
  if (proxy.protocol.startsWith('socks')) return new (await import('socks-proxy-agent')).SocksProxyAgent(proxy, options)
  if (isSecure) return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options)
  return new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options)
}

export const headerList = (raw: string[]): HeaderList =>
  raw.flatMap((name, at): HeaderList => (at % 2 === 0 ? [[name, raw[at + 1] ?? '']] : []))

function explain({ host, hostname }: URL, proxy: URL | undefined, error: Error): Unreachable {
  if (error instanceof Unreachable) return error
  const code = codeOf(error) ?? ''
  const peer = proxy ? `The proxy ${proxy.host}` : host
  if (code === 'ECONNREFUSED') return new Unreachable(`${peer} refused the connection.`, 'refused')
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') {
    const missing = 'hostname' in error ? String(error.hostname) : hostname
    return new Unreachable(`The host ${missing} was not found.`, 'no host')
  }
  if (/CERTIFICATE_REQUIRED|BAD_CERTIFICATE|UNKNOWN_CA/.test(code)) {
    const message = `${host} wants a client certificate that it trusts.`
    return new Unreachable(message, 'no certificate')
  }
  // The other failures of a TLS handshake have this code too.
  if (
    code === 'EPROTO' &&
    /wrong version number|packet length too long|record layer failure/i.test(error.message.replaceAll('_', ' '))
  )
    return new Unreachable(`${host} does not speak TLS.`, 'no TLS')
  const route = proxy ? `${host}, through the proxy ${proxy.host},` : host
  const label = code === 'ECONNRESET' ? LOSS_LABELS.cut : 'failed'
  return new Unreachable(`The request to ${route} failed: ${messageOf(error) || code}.`, label)
}
