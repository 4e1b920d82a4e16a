import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { messageOf, UserError } from '@shared/errors'
import { sessionListeners } from '../session/writer'
import { installedPath } from '../util/paths'
import { say } from './output'

/** How long the end of a command waits for the last spans. */
const FLUSH_MS = 2000

export interface OtlpOptions {
  otlp?: string
  otlpPayloads?: boolean
}

/** Sends the spans of every session that `work` records. */
export async function sendingSpans<Result>(
  { otlp: address, otlpPayloads = false }: OtlpOptions,
  work: () => Promise<Result>,
): Promise<Result> {
  if (address === undefined) return work()
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    throw new UserError(`--otlp takes a collector’s address, such as http://localhost:4318, and got "${address}".`)
  const worker = new Worker(installedPath('out/main/otlp.cjs'), { workerData: { address, hasPayloads: otlpPayloads } })
  const exited = once(worker, 'exit').catch((error: unknown) =>
    say(`wirescope: Spans are not sent any more. ${messageOf(error)}`),
  )
  worker.on('message', (message: string) => say(`wirescope: ${message}`))
  sessionListeners.add((path) => worker.postMessage(path))
  try {
    return await work()
  } finally {
    worker.postMessage(null)
    const timer = setTimeout(() => {
      say('wirescope: The collector was too slow to take the last spans. wirescope export --otlp can send them.')
      void worker.terminate()
    }, FLUSH_MS)
    await exited
    clearTimeout(timer)
  }
}
