import type { LoadProgress } from '@shared/hub'
import type { JsonText } from '@shared/json/text'
import { batched } from '../util/batched'
import { makeCall } from './call'
import type { Connection } from './connection'

const PROGRESS_MS = 100

export interface LoadRun {
  method: string
  params: JsonText
  count: number
  concurrency: number
}

/** Repeats one call, with so many under way at a time. */
export async function runLoad(
  connection: Connection,
  { method, params, count, concurrency }: LoadRun,
  signal: AbortSignal,
  onProgress: (progress: LoadProgress) => void,
): Promise<LoadProgress> {
  const progress: LoadProgress = { latencies: [], errors: 0, tookMs: 0 }
  const startedAt = performance.now()
  const announce = batched(() => onProgress(progress), PROGRESS_MS)
  let sent = 0
  const lane = async (): Promise<void> => {
    // Each lane has a signal of its own, because Node warns of a leak when one signal has many listeners.
    const own = AbortSignal.any([signal])
    while (sent++ < count && !signal.aborted && connection.isOpen) {
      const outcome = await makeCall(connection, method, params, { signal: own, aside: 'A load run.' })
      if (outcome.status !== 'failed') progress.latencies.push(outcome.tookMs)
      if (outcome.status === 'failed' ? !signal.aborted : outcome.isError) progress.errors++
      progress.tookMs = performance.now() - startedAt
      announce()
    }
  }
  await Promise.all(Array.from({ length: concurrency }, lane))
  return progress
}
