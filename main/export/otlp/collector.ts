/** OTLP over HTTP, set up by the variables that OpenTelemetry's own exporters read. */
import { JsonTraceSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer'
import { splitAt } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { fetchOnce } from '../../transport/fetch-once'
import type { Span } from './spans'

export const SPANS_PER_REQUEST = 512
const WAIT_MS = 10_000

/** Sending the same spans again would not help. */
export class Rejected extends UserError {}

const setting = (name: string): string =>
  process.env[`OTEL_EXPORTER_OTLP_TRACES_${name}`] ?? process.env[`OTEL_EXPORTER_OTLP_${name}`] ?? ''

/** An address with no path is a collector's base address. */
export async function sendSpans(address: string, spans: Span[]): Promise<void> {
  const url = URL.canParse(address) && new URL(address).pathname === '/' ? new URL('/v1/traces', address).href : address
  const isJson = setting('PROTOCOL') === 'http/json'
  const serializer = isJson ? JsonTraceSerializer : ProtobufTraceSerializer
  const own = setting('HEADERS')
    .split(',')
    .filter((pair) => pair.includes('='))
    .map((pair) => splitAt(pair, '=').map((part) => decodeURIComponent(part.trim())))
  const headers = {
    ...(Object.fromEntries(own) as Record<string, string>),
    'Content-Type': isJson ? 'application/json' : 'application/x-protobuf',
  }
  const { status, body } = await fetchOnce(
    url,
    { method: 'POST', headers, body: serializer.serializeRequest(spans) },
    WAIT_MS,
  )
  const refusal = `The collector at ${new URL(url).host} answered with HTTP ${status}.`
  if ([429, 502, 503, 504].includes(status)) throw new UserError(refusal)
  if (status === 401 || status === 403) throw new Rejected(`${refusal} Give its key in OTEL_EXPORTER_OTLP_HEADERS.`)
  if (status < 200 || status >= 300)
    throw new Rejected(`${refusal} It must take OTLP over HTTP, which is most often on port 4318.`)
  let partial: { rejectedSpans?: number; errorMessage?: string } | undefined
  try {
    if (body.length > 0) partial = serializer.deserializeResponse(body).partialSuccess
  } catch {
    // The status has already said that the spans were taken.
  }
  const { rejectedSpans = 0, errorMessage = '' } = partial ?? {}
  if (Number(rejectedSpans) > 0)
    throw new Rejected(`The collector rejected ${rejectedSpans} of the spans. ${errorMessage}`)
}
