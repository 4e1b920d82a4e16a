/** Requests to a service that is not an MCP server, such as a registry. They use the same proxies and the same errors. */
import type { IncomingMessage } from 'node:http'
import { messageOf, UserError } from '@shared/errors'
import type { RemoteServer } from '@shared/server'
import { readUpTo } from '../util/bytes'
import { decodedBody } from './content-coding'
import { type HttpRequest, Network } from './network'

type Answer = Pick<IncomingMessage, 'headers' | 'rawHeaders'> & { status: number; body: Buffer }

/** With a `server`, the request goes through that server's own proxy and trust. */
export async function fetchOnce(
  url: string,
  request: HttpRequest & { server?: RemoteServer },
  waitMs: number,
  maxMiB = 16,
): Promise<Answer> {
  const network = new Network(request.server ?? { name: '', transport: 'http', url })
  const signal = AbortSignal.timeout(waitMs)
  try {
    const headers = { 'User-Agent': 'wirescope', ...request.headers }
    const response = await network.request(new URL(url), { ...request, headers, signal })
    const body = await readUpTo(decodedBody(response), maxMiB * 2 ** 20)
    if (body.length > maxMiB * 2 ** 20) throw new UserError(`The answer is over the limit of ${maxMiB} MiB.`)
    return { status: response.statusCode ?? 500, headers: response.headers, rawHeaders: response.rawHeaders, body }
  } catch (error) {
    if (signal.aborted) throw new UserError(`${new URL(url).host} did not answer within ${waitMs / 1000} s.`)
    throw error instanceof UserError ? error : new UserError(messageOf(error))
  } finally {
    network.close()
  }
}
