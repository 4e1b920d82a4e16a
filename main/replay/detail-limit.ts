import { countOf, formatNumber } from '@shared/format'
import { CONNECTION_STEP } from '@shared/replay'
import type { Step } from '../session/step'

const FIRST_STEPS = 1000
/** After the first steps, each tool or method still has this many, so that one noisy tool does not hide another. */
const STEPS_OF_EACH = 10
const MOST_STEPS = 2000

/** Chooses the changed steps whose details a report keeps, so that it stays small when every answer differs. */
export class DetailLimit {
  private readonly admitted = new Set<number>()
  private readonly countByName = new Map<string, number>()
  private refused = 0
  private lastRefused: number | undefined

  /** A step may be asked about again before the next is. */
  admits({ number, method, name }: Step): boolean {
    if (number === CONNECTION_STEP || this.admitted.has(number)) return true
    const key = `${method} ${name}`
    const count = this.countByName.get(key) ?? 0
    if (this.admitted.size < (count < STEPS_OF_EACH ? MOST_STEPS : FIRST_STEPS)) {
      this.admitted.add(number)
      this.countByName.set(key, count + 1)
      return true
    }
    if (number !== this.lastRefused) this.refused++
    this.lastRefused = number
    return false
  }

  get remarks(): string[] {
    if (this.refused === 0) return []
    return [
      `A report lists the differences of the first ${formatNumber(FIRST_STEPS)} changed steps, and of a few more for each tool. ` +
        `For ${countOf(this.refused, 'other step')} it has only the verdict and the counts. The window shows them all.`,
    ]
  }
}
