import { setFlagsFromString } from 'node:v8'

/**
 * V8 lets the heap grow to as much as four times what is live before it collects. A long session has much that is live,
 * so the commands that hold one give up some speed for a lower peak. The library leaves its host's process alone.
 */
export function collectSooner(): void {
  setFlagsFromString('--heap-growing-percent=30')
}
