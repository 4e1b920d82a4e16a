/** Requests to a service that is not an MCP server, such as a registry. They use the same proxies and the same errors. */
import type { IncomingMessage } from 'node:http'
import { messageOf, UserError } from '@shared/errors'
import { readUpTo } from '../util/bytes'
import { decodedBody } from './content-coding'
import { type HttpRequest, Network } from './network'

const MAX_ANSWER_MIB = 16

type Answer = Pick<IncomingMessage, 'headers' | 'rawHeaders'> & { status: number; body: Buffer }

export async function fetchWhole(network: Network, url: URL, request: HttpRequest, maxMiB: number): Promise<Answer> {
  const response = await network.request(url, {
    ...request,
    headers: { 'User-Agent': 'wirescope', ...request.headers },
  })
  const body = await readUpTo(decodedBody(response), maxMiB * 2 ** 20)
  if (body.length > maxMiB * 2 ** 20) throw new UserError(`The answer is over the limit of ${maxMiB} MiB.`)
  return { status: response.statusCode ?? 500, headers: response.headers, rawHeaders: response.rawHeaders, body }
}

export async function fetchOnce(url: string, request: HttpRequest, waitMs: number): Promise<Answer> {
  const network = new Network({ name: '', transport: 'http', url })
  const signal = AbortSignal.timeout(waitMs)
  try {
    return await fetchWhole(network, network.url, { ...request, signal }, MAX_ANSWER_MIB)
  } catch (error) {
    const silence = `${network.url.host} did not answer within ${waitMs / 1000} s.`
    throw new UserError(signal.aborted ? silence : messageOf(error))
  } finally {
    network.close()
  }
}
