import { messageOf, UserError } from '@shared/errors'
import type { SpanTasks } from '../export/otlp/thread'
import { sessionListeners } from '../session/writer'
import { Thread } from '../util/thread'
import { say } from './output'

/** How long the end of a command waits for the last spans. */
const FLUSH_MS = 2000
const TOO_SLOW = 'The collector was too slow to take the last spans. wirescope export --otlp can send them.'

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
  const warn = (message: unknown): void => say(`wirescope: ${messageOf(message)}`)
  const thread = new Thread<SpanTasks>({ entry: 'otlp', purpose: 'sends spans', onEvent: (_name, text) => warn(text) })
  const follow = (path: string): void => {
    // If the thread has stopped, the call of `send` reports it.
    thread.ask('follow', [path]).catch(() => {})
  }
  const ending = new AbortController()
  let isTooSlow = false
  const sent = thread
    .ask('send', [{ address, hasPayloads: otlpPayloads }], { signal: ending.signal })
    .catch((error: unknown) => warn(isTooSlow ? TOO_SLOW : `Spans are not sent any more. ${messageOf(error)}`))
    .finally(() => sessionListeners.delete(follow))
  sessionListeners.add(follow)
  try {
    return await work()
  } finally {
    ending.abort()
    const timer = setTimeout(() => {
      isTooSlow = true
      void thread.close()
    }, FLUSH_MS)
    await sent
    clearTimeout(timer)
    await thread.close()
  }
}
