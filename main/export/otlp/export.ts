/** A saved session's spans, to a file or to a collector. */
import { JsonTraceSerializer } from '@opentelemetry/otlp-transformer'
import type { Watch } from '@shared/ipc/jobs'
import type { Redaction } from '@shared/sessions'
import { Redactor } from '../../redact/redactor'
import type { Staying } from '../../redact/staying'
import { studySession } from '../../redact/study'
import { SessionReader } from '../../session/reader'
import { betweenBlocks, partOf } from '../../util/watch'
import { writeWholeFile } from '../../util/write-file'
import { checkTarget } from '../target'
import { sendSpans, SPANS_PER_REQUEST } from './collector'
import { type Span, SpanMaker } from './spans'

export interface SpanPlan extends Watch {
  path: string
  /** A file or an address. Without one, the spans are only counted. */
  target: string | undefined
  redaction: Redaction
  hasPayloads: boolean
  /** Told of each thing that the session lacks, and that the spans therefore lack too. */
  onDamage(damage: string): void
  /** Is shown the payloads as they go out. */
  staying?: Staying
  /** Told of the paths to redact that matched nothing. */
  onUnmatched?(paths: Set<string>): void
}

/** Resolves with the number of spans. A file has one request on each line, as the collector's own file exporter writes. */
export async function exportSpans(plan: SpanPlan): Promise<number> {
  const { path, target, redaction, hasPayloads } = plan
  const isFile = target !== undefined && !/^https?:\/\//i.test(target)
  if (isFile) await checkTarget(path, target, 'spans')
  const redactor = await Redactor.create(redaction)
  redactor.staying = plan.staying
  using reader = new SessionReader(path)
  await studySession(reader, redactor, partOf(plan, 0, 2))
  const maker = new SpanMaker(reader, redactor, hasPayloads)
  let count = 0
  async function* batches(): AsyncGenerator<Span[]> {
    for (let hasMore = true; hasMore;) {
      hasMore = reader.readOn((line, _place, number) => maker.take(line, number))
      if (!hasMore) maker.finish()
      while (maker.spans.length >= (hasMore ? SPANS_PER_REQUEST : 1)) {
        const batch = maker.spans.splice(0, SPANS_PER_REQUEST)
        count += batch.length
        yield batch
      }
      await betweenBlocks(partOf(plan, 1, 2), reader.progress)
    }
  }
  async function* lines(): AsyncGenerator<string | Uint8Array> {
    for await (const batch of batches()) yield* [JsonTraceSerializer.serializeRequest(batch) ?? '', '\n']
  }
  if (isFile) await writeWholeFile(target, lines(), { newMode: 0o600 })
  else for await (const batch of batches()) if (target) await sendSpans(target, batch)
  for (const problem of reader.problems) plan.onDamage(problem)
  plan.onUnmatched?.(redactor.unmatched)
  return count
}
