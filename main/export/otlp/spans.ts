/** A session's requests as spans, by OpenTelemetry's semantic conventions for MCP. */
import { createHash } from 'node:crypto'
import type { JsonTraceSerializer } from '@opentelemetry/otlp-transformer'
import { bodyText, type Envelope, messageText } from '@shared/envelope'
import type { SessionEvent, SessionHeader } from '@shared/frame'
import { GATEWAY_SERVER } from '@shared/hub'
import { type JsonText, member, stringAt } from '@shared/json/text'
import { META } from '@shared/meta'
import { version } from '../../../package.json'
import type { Exchange } from '../../protocol/call'
import { CallTracker } from '../../protocol/call-tracker'
import type { Redactor } from '../../redact/redactor'
import type { SessionLine } from '../../session/decode'
import { headerIn } from '../../logs/http-exchange'

export type Span = Parameters<typeof JsonTraceSerializer.serializeRequest>[0][number]

type Attributes = Record<string, string | number | undefined>

const KIND = { server: 1, client: 2 }
const STATUS = { unset: 0, error: 2 }
const LONGEST_PAYLOAD = 64 * 1024
const TRACEPARENT = /^[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-[\da-f]{2}/
const SCOPE = { name: 'wirescope', version }

/** Ids come from the session, so exporting it again gives the same spans. */
const idOf = (seed: string, length: 16 | 32): string => createHash('sha256').update(seed).digest('hex').slice(0, length)

const contextOf = (traceId: string, spanId: string): ReturnType<Span['spanContext']> => ({
  traceId,
  spanId,
  traceFlags: 1,
})

const hrTimeOf = (ms: number): [number, number] => [Math.floor(ms / 1000), Math.round((ms % 1000) * 1000) * 1000]

export class SpanMaker {
  private readonly ended: Exchange[] = []
  private readonly calls = new CallTracker((exchange) => this.ended.push(exchange))
  /** The requests that have no span yet, with their params where those go out. */
  private readonly open = new WeakMap<Exchange, JsonText | undefined>()
  private readonly common: Attributes
  private readonly resource: Span['resource']
  private readonly startedAt: number

  constructor(
    private readonly header: SessionHeader,
    private readonly redactor: Redactor,
    private readonly hasPayloads: boolean,
  ) {
    const { server, kind, host } = header
    const url = server.url && URL.canParse(server.url) ? new URL(server.url) : undefined
    this.startedAt = Date.parse(header.startedAt)
    this.common = {
      'network.transport': url ? 'tcp' : server.transport === 'stdio' && !this.isGatewayFront ? 'pipe' : undefined,
      'network.protocol.name': url && 'http',
      'server.address': url?.hostname,
      'server.port': url && Number(url.port || (url.protocol === 'https:' ? 443 : 80)),
      'wirescope.server': server.name,
      'wirescope.caller': host,
    }
    const name =
      process.env.OTEL_SERVICE_NAME || (kind === 'tap' || kind === 'gateway' ? `wirescope-${kind}` : 'wirescope')
    const attributes = { 'service.name': name }
    const resource: Span['resource'] = {
      attributes,
      merge: () => resource,
      getRawAttributes: () => Object.entries(attributes),
    }
    this.resource = resource
  }

  /** Returns the spans that this line ends. */
  take(line: SessionLine): Span[] {
    if (line.kind === 'event') return this.takeEvent(line.event, line.t)
    if (line.kind !== 'frame') return []
    return (line.envelopes ?? [undefined]).flatMap((envelope) => {
      const { role, exchange } = this.calls.message(line, envelope)
      if (envelope && role === 'request' && !exchange.call.isAside)
        this.open.set(
          exchange,
          this.hasPayloads && exchange.method === 'tools/call' ? this.redactedBody(envelope, 'params') : undefined,
        )
      if (envelope && role === 'answer' && exchange.method === 'initialize')
        this.common['mcp.protocol.version'] = stringAt(bodyText(envelope), 'protocolVersion')
      const answered = envelope && role === 'answer' ? this.spanOf(exchange, line.t, envelope) : []
      return [...answered, ...this.drain(line.t)]
    })
  }

  /** The spans of the requests that the session leaves unanswered. */
  finish(): Span[] {
    return this.takeEvent({ event: 'close' }, this.calls.now.t)
  }

  private get isGatewayFront(): boolean {
    return this.header.kind === 'gateway' && this.header.server.name === GATEWAY_SERVER.name
  }

  /** The user's paths lead from the top of a message. */
  private redactedBody(envelope: Envelope, key: 'params' | 'result'): JsonText | undefined {
    const redacted = this.redactor.frame(envelope.bytes.subarray(envelope.start, envelope.end), true)
    return redacted ? member(redacted.toString(), key) : bodyText(envelope)
  }

  private takeEvent(event: SessionEvent, t: number): Span[] {
    if ('headers' in event)
      this.common['mcp.session.id'] = headerIn(event.headers, 'mcp-session-id') ?? this.common['mcp.session.id']
    this.calls.event(event, t)
    return this.drain(t)
  }

  private drain(t: number): Span[] {
    return this.ended.splice(0).flatMap((exchange) => (exchange.outcome === 'pending' ? [] : this.spanOf(exchange, t)))
  }

  /** The hops of one call through the gateway share a trace, and the gateway's own span is the parent of the others. */
  private placeOf(exchange: Exchange): { traceId: string; spanId: string; parentId?: string } {
    const { call } = exchange
    const { startedAt, pid, server } = this.header
    const seedOf = ({ sent, id }: Exchange): string => `${startedAt} ${pid} ${server.name} ${sent.order} ${id}`
    const [, traceId = idOf(`trace ${call.hop ?? seedOf(call.first)}`, 32), given] =
      TRACEPARENT.exec(stringAt(exchange.meta?.get('traceparent') ?? call.first.meta?.get('traceparent')) ?? '') ?? []
    const hopId = call.hop && idOf(call.hop, 16)
    const firstId = (this.isGatewayFront && hopId) || idOf(seedOf(call.first), 16)
    if (exchange !== call.first) return { traceId, spanId: idOf(seedOf(exchange), 16), parentId: firstId }
    return { traceId, spanId: firstId, parentId: (!this.isGatewayFront && hopId) || given }
  }

  private spanOf(exchange: Exchange, t: number, answer?: Envelope): Span[] {
    const params = this.open.get(exchange)
    if (!this.open.delete(exchange)) return []
    const { method, call, id, outcome, sent, meta, links } = exchange
    const safe = (text: string | undefined): string | undefined =>
      text && this.redactor.text(text).slice(0, LONGEST_PAYLOAD)
    const error = answer?.error === 'present' ? member(messageText(answer), 'error') : undefined
    // An older server refuses this probe as a matter of course.
    if (method === 'server/discover' && outcome !== 'ok') return []
    const code = member(error, 'code')
    const isStream = method === 'subscriptions/listen' && !error
    const errorType = code ?? (answer?.isError ? 'tool_error' : !answer && !isStream ? outcome : error && '_OTHER')
    const isTool = method === 'tools/call'
    const name = isTool || method === 'prompts/get' ? call.name : undefined
    const attributes: Attributes = {
      ...this.common,
      'mcp.method.name': method,
      'mcp.protocol.version': stringAt(meta?.get(`${META}protocolVersion`)) ?? this.common['mcp.protocol.version'],
      'jsonrpc.request.id': stringAt(id) ?? id,
      [isTool ? 'gen_ai.tool.name' : 'gen_ai.prompt.name']: name,
      'gen_ai.operation.name': isTool ? 'execute_tool' : undefined,
      'mcp.resource.uri': safe(stringAt(links?.uri)),
      'rpc.response.status_code': code,
      'error.type': errorType,
      'gen_ai.tool.call.arguments': member(params, 'arguments')?.slice(0, LONGEST_PAYLOAD),
      'gen_ai.tool.call.result':
        params && answer && !errorType ? this.redactedBody(answer, 'result')?.slice(0, LONGEST_PAYLOAD) : undefined,
    }
    const { traceId, spanId, parentId } = this.placeOf(exchange)
    return [
      {
        name: name ? `${method} ${name}` : method,
        kind: (call.from === 'client') === this.isGatewayFront ? KIND.server : KIND.client,
        spanContext: () => contextOf(traceId, spanId),
        parentSpanContext: parentId ? contextOf(traceId, parentId) : undefined,
        startTime: hrTimeOf(this.startedAt + sent.t),
        endTime: hrTimeOf(this.startedAt + Math.max(t, sent.t)),
        duration: hrTimeOf(Math.max(0, t - sent.t)),
        status: errorType ? { code: STATUS.error, message: safe(stringAt(error, 'message')) } : { code: STATUS.unset },
        attributes: Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== undefined)),
        resource: this.resource,
        instrumentationScope: SCOPE,
        ...NOTHING_MORE,
      },
    ]
  }
}

const NOTHING_MORE = {
  links: [],
  events: [],
  ended: true,
  droppedAttributesCount: 0,
  droppedEventsCount: 0,
  droppedLinksCount: 0,
}
