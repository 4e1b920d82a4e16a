import { realpathSync, renameSync, rmSync, statSync } from 'node:fs'

export interface Earlier {
  mode: number
  /** Removes it if the new session is whole, and otherwise puts it back. Gives the place of what there is of the new one. */
  settle(isWhole: boolean): string | undefined
}

/** Every file that recording to this path may write. */
export function filesOfRecording(path: string): [session: string, aside: string, partial: string] {
  return [path, `${path}.earlier`, `${path}.partial`]
}

/**
 * Moves a session out of the way of the one that replaces it, which takes no room on a full disk. After a kill both are
 * there. Undefined where nothing can be moved, as in a folder that is read-only.
 */
export function setAside(path: string): Earlier | undefined {
  try {
    const real = realpathSync(path)
    const [, aside, partial] = filesOfRecording(real)
    const { mode } = statSync(real)
    renameSync(real, aside)
    const settle = (isWhole: boolean): string | undefined => {
      if (isWhole) {
        rmSync(aside, { force: true })
        return undefined
      }
      if (statSync(real, { throwIfNoEntry: false })) renameSync(real, partial)
      renameSync(aside, real)
      return partial
    }
    return { mode, settle }
  } catch {
    return undefined
  }
}
