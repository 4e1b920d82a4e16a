/** One HTTP request and its response, as a capture holds them. */
import { createParser } from 'eventsource-parser'
import type { Frame, HeaderList } from '@shared/frame'

export interface HttpExchange {
  /** Where it stands in the file. */
  line: number
  /** Milliseconds since the epoch: the request, the response's headers, and the end of its body. */
  started: number
  responded: number
  ended: number
  method: string
  url: string
  requestHeaders: HeaderList
  requestBody: Buffer | undefined
  /** 0 when no response came. */
  status: number
  statusText: string
  responseHeaders: HeaderList
  /** Undefined when the capture did not keep it. */
  responseBody: Buffer | undefined
  mimeType?: string
  error?: string
}

/** An event of a stream that holds no frame. */
export type StreamEvent = { name?: string; id?: string; data?: string; comment?: string }

export type BodyPart = Pick<Frame, 'bytes' | 'sse'> | StreamEvent

export const headerIn = (headers: HeaderList, wanted: string): string | undefined =>
  headers.find(([name]) => name.toLowerCase() === wanted)?.[1]

export const typeOf = ({ responseHeaders, mimeType = '' }: HttpExchange): string =>
  (headerIn(responseHeaders, 'content-type') ?? mimeType).split(';')[0]!.trim().toLowerCase()

/** A response's body, divided as the transport divides it. An error page has no parts. */
export function partsOf(exchange: HttpExchange): BodyPart[] {
  const { responseBody: body, status } = exchange
  const type = typeOf(exchange)
  if (!body?.length) return []
  if (type !== 'text/event-stream')
    return type === 'application/json' || (status === 200 && type !== 'text/html') ? [{ bytes: body }] : []
  const parts: BodyPart[] = []
  const parser = createParser({
    onEvent({ event, id, data }) {
      const sse = (event ?? id) === undefined ? undefined : { event, id }
      const isMessage = data !== '' && (event ?? 'message') === 'message'
      parts.push(isMessage ? { bytes: Buffer.from(data), sse } : { name: event, id, data })
    },
    onComment: (comment) => parts.push({ comment }),
    onError: ({ line = '' }) => parts.push({ bytes: Buffer.from(line) }),
  })
  // Some tools trim the blank line that ends the last event.
  parser.feed(`${body.toString()}\n\n`)
  return parts
}
