import { setImmediate } from 'node:timers/promises'
import { UserError } from '@shared/errors'
import type { Watch } from '@shared/ipc/jobs'

/** Lets other work run between two pieces of a job, and throws if the job is no longer wanted. */
export async function betweenBlocks({ signal, onProgress }: Watch, share: number): Promise<void> {
  onProgress?.(share)
  await setImmediate()
  if (signal?.aborted) throw new UserError('It was stopped.')
}

/** The watch of one of a job's equal parts, counted from 0. */
export const partOf = ({ signal, onProgress }: Watch, part: number, parts: number): Watch => ({
  signal,
  onProgress: (share) => onProgress?.((part + share) / parts),
})
