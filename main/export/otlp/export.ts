/** A saved session's spans, to a file or to a collector. */
import { JsonTraceSerializer } from '@opentelemetry/otlp-transformer'
import type { Watch } from '@shared/ipc/jobs'
import type { Redaction } from '@shared/sessions'
import { Redactor } from '../../redact/redactor'
import { studySession } from '../../redact/study'
import { SessionReader } from '../../session/reader'
import { betweenBlocks } from '../../util/watch'
import { writeWholeFile } from '../../util/write-file'
import { sendSpans, SPANS_PER_REQUEST } from './collector'
import { type Span, SpanMaker } from './spans'

export interface SpanPlan extends Watch {
  path: string
  /** A file or an address. Without one, the spans are only counted. */
  target: string | undefined
  redaction: Redaction
  hasPayloads: boolean
  onDamage(damage: string): void
}

/** Resolves with the number of spans. A file has one request on each line, as the collector's own file exporter writes. */
export async function exportSpans({
  path,
  target,
  redaction,
  hasPayloads,
  onDamage,
  signal,
}: SpanPlan): Promise<number> {
  const redactor = await Redactor.create(redaction)
  const { lastOffset } = await studySession(path, redactor, { onDamage, signal })
  const reader = new SessionReader(path)
  const maker = new SpanMaker(reader.header, redactor, hasPayloads)
  let count = 0
  async function* batches(): AsyncGenerator<Span[]> {
    const spans: Span[] = []
    for (let hasMore = true; hasMore; await betweenBlocks({ signal }, reader.progress)) {
      hasMore = reader.readOn(
        (line, { offset }) => offset <= lastOffset && maker.take(line).forEach((span) => spans.push(span)),
      )
      if (!hasMore) maker.finish().forEach((span) => spans.push(span))
      while (spans.length >= (hasMore ? SPANS_PER_REQUEST : 1)) {
        count += Math.min(spans.length, SPANS_PER_REQUEST)
        yield spans.splice(0, SPANS_PER_REQUEST)
      }
    }
  }
  async function* lines(): AsyncGenerator<string | Uint8Array> {
    for await (const batch of batches()) yield* [JsonTraceSerializer.serializeRequest(batch) ?? '', '\n']
  }
  try {
    if (target !== undefined && !/^https?:\/\//i.test(target)) await writeWholeFile(target, lines(), { newMode: 0o600 })
    else for await (const batch of batches()) if (target) await sendSpans(target, batch)
    return count
  } finally {
    reader.close()
  }
}
