/** One request to a service that is no MCP server, through the same proxies and with the same words for a failure. */
import type { IncomingHttpHeaders } from 'node:http'
import { messageOf, UserError } from '@shared/errors'
import { readUpTo } from '../util/bytes'
import { decodedBody } from './content-coding'
import { type HttpRequest, Network } from './network'

const MOST_BYTES = 16 * 1024 * 1024

export async function fetchOnce(
  url: string,
  request: Pick<HttpRequest, 'method' | 'headers' | 'body'>,
  waitMs: number,
): Promise<{ status: number; headers: IncomingHttpHeaders; body: Buffer }> {
  const network = new Network({ name: '', transport: 'http', url })
  const signal = AbortSignal.timeout(waitMs)
  try {
    const response = await network.request(network.url, {
      ...request,
      headers: { 'User-Agent': 'wirescope', ...request.headers },
      signal,
    })
    const body = await readUpTo(decodedBody(response), MOST_BYTES)
    if (body.length > MOST_BYTES) throw new UserError(`Its answer is over the limit of ${MOST_BYTES / 2 ** 20} MiB.`)
    return { status: response.statusCode ?? 0, headers: response.headers, body }
  } catch (error) {
    throw new UserError(
      signal.aborted ? `${network.url.host} did not answer within ${waitMs / 1000} s.` : messageOf(error),
    )
  } finally {
    network.close()
  }
}
