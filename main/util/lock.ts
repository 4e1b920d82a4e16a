import { mkdir } from 'node:fs/promises'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { lock } from 'proper-lockfile'
import { codeOf, UserError } from '@shared/errors'
import { cannotWrite } from './write-file'

/** A lock is renewed every second, so that of a process that died lapses soon. The library allows no less. */
const STALE_MS = 2000

/** Runs `work` while no other process does so for this path. `isHeld` turns false if another has taken the lock for stale. */
export async function withLock<Result>(
  path: string,
  waitMs: number,
  work: (isHeld: () => boolean) => Promise<Result>,
): Promise<Result> {
  let isHeld = true
  const onCompromised = (): void => {
    isHeld = false
  }
  let release: (() => Promise<void>) | undefined
  for (const deadline = performance.now() + waitMs; !release;) {
    try {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 })
      release = await lock(path, { realpath: false, stale: STALE_MS, onCompromised })
    } catch (error) {
      if (codeOf(error) !== 'ELOCKED') throw cannotWrite(path, error)
      if (performance.now() > deadline)
        throw new UserError(`Another Wirescope process is still changing ${path}. Try again.`)
      await sleep(10 + Math.random() * 40)
    }
  }
  try {
    return await work(() => isHeld)
  } finally {
    await release().catch(() => {})
  }
}
