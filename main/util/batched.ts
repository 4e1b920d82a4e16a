const FRAME_MS = 16

/** Calls `action` at most once per animation frame, however often it is asked for. */
export function batched(action: () => void, ms = FRAME_MS): () => void {
  let timer: NodeJS.Timeout | undefined
  return () => {
    timer ??= setTimeout(() => {
      timer = undefined
      action()
    }, ms)
  }
}
