/** A session's requests as spans, by OpenTelemetry's semantic conventions for MCP. */
import { createHash } from 'node:crypto'
import type { JsonTraceSerializer } from '@opentelemetry/otlp-transformer'
import { bodyText, type Envelope, messageText } from '@shared/envelope'
import { GATEWAY_SERVER } from '@shared/hub'
import { type JsonText, member, stringAt } from '@shared/json/text'
import { META } from '@shared/meta'
import { version } from '../../../package.json'
import { headerIn } from '../../logs/http-exchange'
import type { Call, Exchange } from '../../protocol/call'
import { CallTracker } from '../../protocol/call-tracker'
import type { Redactor } from '../../redact/redactor'
import type { FrameLine, SessionLine } from '../../session/decode'
import { describeHiddenOutcome, hidesOutcome } from '../../session/omissions'
import type { SessionReader } from '../../session/reader'

export type Span = Parameters<typeof JsonTraceSerializer.serializeRequest>[0][number]

type Attributes = Record<string, string | number | undefined>

const KIND = { server: 1, client: 2 }
const STATUS = { unset: 0, error: 2 }
/** A span with no status is shown as a success, so one whose answer cannot be read has this as its error. */
const OUTCOME_UNKNOWN = 'outcome_unknown'
const LONGEST_PAYLOAD = 64 * 1024
const TRACEPARENT = /^[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-[\da-f]{2}/
const SCOPE = { name: 'wirescope', version }

/** Ids come from the session, so exporting it again gives the same spans. */
const idOf = (seed: string, length: 16 | 32): string => createHash('sha256').update(seed).digest('hex').slice(0, length)

const hrTimeOf = (ms: number): [number, number] => [Math.floor(ms / 1000), Math.round((ms % 1000) * 1000) * 1000]

const errorIn = (answer: Envelope | undefined): JsonText | undefined =>
  answer?.error === 'present' ? member(messageText(answer), 'error') : undefined

function errorTypeOf(answer: Envelope): string | undefined {
  if (answer.error === 'present') return member(errorIn(answer), 'code') ?? '_OTHER'
  return answer.isError ? 'tool_error' : undefined
}

export class SpanMaker {
  /** The spans that are ready. Whoever sends them takes them out. */
  readonly spans: Span[] = []
  private readonly changed: Exchange[] = []
  private readonly calls = new CallTracker((exchange) => {
    this.changed.push(exchange)
    this.reader.noteOutcome(exchange)
  })
  /** The first span of a task, or of a call with rounds of input, waits to be given the outcome of the whole call. */
  private readonly firstSpans = new WeakMap<Call, Span>()
  /** The requests that have no span yet, with their params where those go out. */
  private readonly open = new WeakMap<Exchange, JsonText | undefined>()
  private readonly common: Attributes
  private readonly resource: Span['resource']
  private readonly startedAt: number

  constructor(
    private readonly reader: SessionReader,
    private readonly redactor: Redactor,
    private readonly hasPayloads: boolean,
  ) {
    const { server, kind, host, startedAt } = reader.header
    const url = server.url && URL.canParse(server.url) ? new URL(server.url) : undefined
    this.startedAt = Date.parse(startedAt)
    const pipe = server.transport === 'stdio' && !this.isGatewayFront ? 'pipe' : undefined
    this.common = {
      'network.transport': url ? 'tcp' : pipe,
      'network.protocol.name': url && 'http',
      'server.address': url?.hostname,
      'server.port': url && Number(url.port || (url.protocol === 'https:' ? 443 : 80)),
      'wirescope.server': server.name,
      'wirescope.caller': host,
    }
    const name =
      process.env.OTEL_SERVICE_NAME || (kind === 'tap' || kind === 'gateway' ? `wirescope-${kind}` : 'wirescope')
    const attributes = { 'service.name': name }
    this.resource = { attributes, merge: () => this.resource, getRawAttributes: () => Object.entries(attributes) }
  }

  take(line: SessionLine, lineNumber: number): void {
    if (line.kind === 'frame')
      for (const envelope of line.envelopes ?? [undefined]) this.takeMessage(line, envelope, lineNumber)
    if (line.kind !== 'event') return
    const { event } = line
    if ('headers' in event)
      this.common['mcp.session.id'] = headerIn(event.headers, 'mcp-session-id') ?? this.common['mcp.session.id']
    this.calls.event(event, line.t)
    this.endChanged()
  }

  /** Makes the spans of the requests that the session leaves unanswered. */
  finish(): void {
    this.calls.end()
    this.endChanged()
  }

  private get isGatewayFront(): boolean {
    return this.reader.header.kind === 'gateway' && this.reader.header.server.name === GATEWAY_SERVER.name
  }

  /** The user's paths lead from the top of a message. */
  private redactedBody(envelope: Envelope, key: 'params' | 'result'): JsonText | undefined {
    const redacted = this.redactor.frame(envelope.bytes.subarray(envelope.start, envelope.end), true)
    return redacted ? member(redacted.toString(), key) : bodyText(envelope)
  }

  private takeMessage(frame: FrameLine, envelope: Envelope | undefined, lineNumber: number): void {
    const { role, exchange } = this.calls.message(frame, envelope)
    if (envelope && role === 'request' && !exchange.call.isAside) {
      const hasPayload = this.hasPayloads && exchange.method === 'tools/call'
      this.open.set(exchange, hasPayload ? this.redactedBody(envelope, 'params') : undefined)
    } else if (envelope && role === 'answer') {
      if (exchange.method === 'initialize')
        this.common['mcp.protocol.version'] = stringAt(bodyText(envelope), 'protocolVersion')
      const isHidden = hidesOutcome(frame, envelope, exchange.method)
      if (isHidden) this.reader.noteProblem(describeHiddenOutcome(lineNumber))
      const errorType = isHidden ? OUTCOME_UNKNOWN : errorTypeOf(envelope)
      this.endSpan(exchange, errorType, envelope)
      if (isHidden) this.releaseFirstSpan(exchange.call, errorType)
    }
    this.endChanged()
  }

  private endChanged(): void {
    for (const exchange of this.changed.splice(0)) {
      const { call, method, outcome } = exchange
      // A subscription that was acknowledged is meant to stay unanswered.
      const isStream = method === 'subscriptions/listen' && call.outcome === 'ok'
      if (outcome !== 'pending') this.endSpan(exchange, isStream ? undefined : outcome)
      if (call.outcome === 'ok') this.releaseFirstSpan(call, undefined)
      else if (call.outcome !== 'pending') this.releaseFirstSpan(call, call.outcome.replace('-', '_'))
    }
  }

  private releaseFirstSpan(call: Call, errorType: string | undefined): void {
    const span = this.firstSpans.get(call)
    this.firstSpans.delete(call)
    if (!span) return
    const attributes = { ...span.attributes, 'error.type': errorType }
    this.spans.push(errorType ? { ...span, attributes, status: { code: STATUS.error } } : span)
  }

  /** The hops of one call through the gateway share a trace, and the gateway's own span is the parent of the others. */
  private idsOf(exchange: Exchange): { traceId: string; spanId: string; parentId?: string } {
    const { call } = exchange
    const { startedAt, pid, server } = this.reader.header
    const seedOf = ({ sent, id }: Exchange): string => `${startedAt} ${pid} ${server.name} ${sent.order} ${id}`
    const [, traceId = idOf(`trace ${call.hop ?? seedOf(call.first)}`, 32), given] =
      TRACEPARENT.exec(stringAt(exchange.meta?.get('traceparent') ?? call.first.meta?.get('traceparent')) ?? '') ?? []
    const hopId = call.hop && idOf(call.hop, 16)
    const firstId = (this.isGatewayFront && hopId) || idOf(seedOf(call.first), 16)
    if (exchange !== call.first) return { traceId, spanId: idOf(seedOf(exchange), 16), parentId: firstId }
    return { traceId, spanId: firstId, parentId: (!this.isGatewayFront && hopId) || given }
  }

  private endSpan(exchange: Exchange, errorType: string | undefined, answer?: Envelope): void {
    const params = this.open.get(exchange)
    if (!this.open.delete(exchange)) return
    const { method, call, id, outcome, sent, meta, links } = exchange
    const { t } = this.calls.now
    const safe = (text: string | undefined): string | undefined =>
      text && this.redactor.text(text).slice(0, LONGEST_PAYLOAD)
    const error = errorIn(answer)
    // An older server refuses this probe as a matter of course.
    if (method === 'server/discover' && outcome !== 'ok') return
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
      'rpc.response.status_code': member(error, 'code'),
      'error.type': errorType,
      'gen_ai.tool.call.arguments': member(params, 'arguments')?.slice(0, LONGEST_PAYLOAD),
      'gen_ai.tool.call.result':
        params && answer && !errorType ? this.redactedBody(answer, 'result')?.slice(0, LONGEST_PAYLOAD) : undefined,
    }
    const { traceId, spanId, parentId } = this.idsOf(exchange)
    const span: Span = {
      name: name ? `${method} ${name}` : method,
      kind: (call.from === 'client') === this.isGatewayFront ? KIND.server : KIND.client,
      spanContext: () => ({ traceId, spanId, traceFlags: 1 }),
      parentSpanContext: parentId ? { traceId, spanId: parentId, traceFlags: 1 } : undefined,
      startTime: hrTimeOf(this.startedAt + sent.t),
      endTime: hrTimeOf(this.startedAt + Math.max(t, sent.t)),
      duration: hrTimeOf(Math.max(0, t - sent.t)),
      status: errorType ? { code: STATUS.error, message: safe(stringAt(error, 'message')) } : { code: STATUS.unset },
      attributes: Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== undefined)),
      resource: this.resource,
      instrumentationScope: SCOPE,
      links: [],
      events: [],
      ended: true,
      droppedAttributesCount: 0,
      droppedEventsCount: 0,
      droppedLinksCount: 0,
    }
    if (exchange === call.first && exchange.sequel) this.firstSpans.set(call, span)
    else this.spans.push(span)
  }
}
