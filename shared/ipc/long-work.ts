/** Work that a dialog waits for, and that can take long on a large session. One of each runs at a time. */
export const WORKS = ['export', 'mock'] as const

export type WorkName = (typeof WORKS)[number]

export interface WorkCalls {
  'work.stop'(name: WorkName): void
}

export interface WorkEvents {
  /** The share that is done, from 0 to 1. It is absent once the work has ended. */
  'work.progress': { name: WorkName; share?: number }
}
