/** Follows sessions as they are written, and sends their spans. No call ever waits for this thread. */
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '@shared/errors'
import { countOf } from '@shared/format'
import type { Watch } from '@shared/ipc/jobs'
import { Redactor } from '../../redact/redactor'
import { studyLine } from '../../redact/study'
import { mayHaveNoted } from '../../secrets/noted-secrets'
import { SessionReader } from '../../session/reader'
import { backOffMs } from '../../util/back-off'
import { emitToParent, serveTasks } from '../../util/thread'
import { Rejected, sendSpans, SPANS_PER_REQUEST } from './collector'
import { type Span, SpanMaker } from './spans'

const POLL_MS = 200
const RETRY_MS = { least: 500, most: 30_000 }
/** While the collector is away, the oldest spans past these numbers are dropped. */
const MOST_QUEUED = { plain: 20_000, withPayloads: 2000 }

const followed = new Set<{ reader: SessionReader; maker: SpanMaker; redactor: Redactor }>()
const paths: string[] = []
const queue: Span[] = []
let dropped = 0

const say = (message: string): void => emitToParent('warning', message)

/** Returns whether there was anything new. */
async function readSessions(hasPayloads: boolean, isEnding: boolean): Promise<boolean> {
  for (let path = paths.shift(); path !== undefined; path = paths.shift()) {
    const reader = new SessionReader(path)
    const redactor = await Redactor.create({ secrets: [], tokens: true, paths: [] })
    followed.add({ reader, redactor, maker: new SpanMaker(reader, redactor, hasPayloads) })
  }
  let hasRead = false
  for (const session of followed) {
    const { reader, maker, redactor } = session
    const isNew = reader.readOn((line, _place, number, bytes) => {
      if (hasPayloads || mayHaveNoted(bytes)) studyLine(redactor, line, bytes)
      maker.take(line, number)
      if (line.kind === 'event' && line.event.event === 'close') followed.delete(session)
    })
    hasRead ||= isNew
    if (isEnding && !isNew) followed.delete(session)
    if (!followed.has(session)) {
      maker.finish()
      for (const problem of reader.problems) say(`Spans may be missing. ${reader.path}: ${problem}`)
      reader.close()
    }
    for (const span of maker.spans.splice(0)) queue.push(span)
  }
  dropped += queue.splice(0, queue.length - MOST_QUEUED[hasPayloads ? 'withPayloads' : 'plain']).length
  return hasRead
}

/** Sends spans until its signal says that the command is ending, and then sends what is left. */
async function send(this: Watch, { address, hasPayloads }: { address: string; hasPayloads: boolean }): Promise<void> {
  let failures = 0
  let retryAt = 0
  for (;;) {
    const isLast = this.signal?.aborted === true
    let hasRead = false
    try {
      hasRead = await readSessions(hasPayloads, isLast)
    } catch (error) {
      say(messageOf(error))
    }
    while (queue.length > 0 && (isLast || performance.now() >= retryAt)) {
      const batch = queue.splice(0, SPANS_PER_REQUEST)
      try {
        await sendSpans(address, batch)
        reportDropped()
        failures = 0
      } catch (error) {
        if (failures === 0 || isLast) say(`Spans are not being sent. ${messageOf(error)} Calls go on.`)
        if (isLast) return
        if (error instanceof Rejected) dropped += batch.length
        else queue.unshift(...batch)
        retryAt = performance.now() + backOffMs(failures++, RETRY_MS)
      }
    }
    if (isLast && !hasRead) return reportDropped()
    if (!hasRead) await sleep(this.signal?.aborted ? 0 : POLL_MS)
  }
}

function reportDropped(): void {
  if (dropped > 0) say(`${countOf(dropped, 'span')} did not reach the collector.`)
  dropped = 0
}

const tasks = { send, follow: (path: string) => paths.push(path) }

export type SpanTasks = typeof tasks

serveTasks(tasks)
