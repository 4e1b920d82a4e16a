import { sendSignal } from '../util/signal'

const LOOK_MS = 500

/** Aborts with `signal`, or when the host dies. The end of input does not show that: a host may still await answers. */
export function untilHostDies(signal?: AbortSignal): AbortSignal {
  const ending = new AbortController()
  const end = (): void => ending.abort()
  const host = process.ppid
  const isGone = (): boolean => process.ppid !== host || !sendSignal(host, 0)
  setInterval(() => isGone() && end(), LOOK_MS).unref()
  signal?.addEventListener('abort', end)
  process.stdout.removeAllListeners('error').on('error', end)
  process.stderr.on('error', () => {})
  return ending.signal
}
