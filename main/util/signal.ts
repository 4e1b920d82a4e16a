import { codeOf } from '@shared/errors'

/** Returns whether the process, or for a negative id the group, was there. */
export function sendSignal(pid: number, signal: string | 0): boolean {
  try {
    return process.kill(pid, signal)
  } catch (error) {
    return codeOf(error) !== 'ESRCH'
  }
}
