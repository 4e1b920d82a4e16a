const LOOK_MS = 500

/** The end of input is not enough to tell: a server may still be finishing its work for a host that lives. */
export function whenHostDies(action: () => void): void {
  const host = process.ppid
  const isGone = (): boolean => {
    try {
      return process.ppid !== host || !process.kill(host, 0)
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === 'ESRCH'
    }
  }
  const timer = setInterval(() => isGone() && (clearInterval(timer), action()), LOOK_MS).unref()
  process.stdout.removeAllListeners('error').on('error', action)
  process.stderr.on('error', () => {})
}

/** Aborts with `signal`, or when the host dies. */
export function untilHostDies(signal: AbortSignal): AbortSignal {
  const ending = new AbortController()
  signal.addEventListener('abort', () => ending.abort())
  whenHostDies(() => ending.abort())
  return ending.signal
}
