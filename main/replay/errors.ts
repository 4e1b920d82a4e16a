/** The errors that the checks find in a run, and not in its baseline. */
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import type { Watch } from '@shared/ipc/jobs'
import { installedPath } from '../util/paths'

const FOLLOW_MS = 20

/** By check, how often it found an error, and what it saw first. */
export type Errors = Map<string, { count: number; message: string }>

/** Frames that were redacted or edited count too, or their faults would be new in every run. */
export async function errorsIn(path: string, watch?: Watch, isWhole = (): boolean => true): Promise<Errors> {
  const [{ Checker }, { CHECKS }, { SessionIndex }] = await Promise.all([
    import('../check/checker'),
    import('../check/checks'),
    import('../session/session-index'),
  ])
  const lesser = CHECKS.flatMap(({ name, severity, mayBeError }) => (severity === 'error' || mayBeError ? [] : name))
  const index = new SessionIndex(path)
  try {
    const checker = new Checker(index, lesser)
    index.observer = {
      message: (frame, ...rest) =>
        checker.message(frame.redacted || frame.edited ? { ...frame, redacted: false, edited: false } : frame, ...rest),
      event: (...given) => checker.event(...given),
    }
    for (; !isWhole(); await sleep(FOLLOW_MS)) await index.readAll(watch)
    await index.readAll(watch)
    const errors: Errors = new Map()
    for (const { rule, severity, count, message } of checker.report().findings) {
      const known = errors.get(rule) ?? { count: 0, message }
      if (severity === 'error') errors.set(rule, { ...known, count: known.count + count })
    }
    return errors
  } finally {
    index.reader.close()
  }
}

export async function newErrorsIn(path: string, baseline: string, watch?: Watch, found?: Errors): Promise<Errors> {
  const errors = found ?? (await errorsIn(path, watch))
  const known = errors.size > 0 ? await errorsIn(baseline, watch) : errors
  return new Map([...errors].filter(([name, { count }]) => count > (known.get(name)?.count ?? 0)))
}

/** Checks a session in a thread while it is written. Call the result once it is whole. It gives nothing if the thread failed. */
export function followErrors(path: string): () => Promise<Errors | undefined> {
  const worker = new Worker(installedPath('out/main/errors.cjs'), { workerData: path })
  const found = once(worker, 'message').then(
    ([errors]) => errors as Errors,
    () => undefined,
  )
  return () => (worker.postMessage('whole'), found)
}
