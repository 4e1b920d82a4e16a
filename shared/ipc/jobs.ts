/** For whoever waits on a long job. */
export interface Watch {
  signal?: AbortSignal
  /** Told the share that is done, from 0 to 1. */
  onProgress?(share: number): void
}

/** A job's name says what it is, and then what it works on if several may run side by side: `steps PATH`. */
export interface JobCalls {
  'jobs.stop'(name: string): void
}

export interface JobEvents {
  /** The share is absent once the job has ended. */
  'jobs.progress': { name: string; share?: number }
}
