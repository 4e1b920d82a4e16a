import type { Step } from '../session/step'
import { quickHash } from '../util/hash'

const NONE = 0

/** The steps of a session, each of which can be taken once as the partner of another session's step. */
export class UntakenSteps {
  /** The lists here are by a step's number, which begins at 1. */
  private readonly isTaken: Uint8Array

  constructor(private readonly steps: Step[]) {
    this.isTaken = new Uint8Array(steps.length + 1)
  }

  get rest(): Step[] {
    return this.steps.filter(({ number }) => !this.isTaken[number])
  }

  /**
   * Gives a function that takes the first step that is left with a key. A key is as long as its request, so only its
   * hash is kept, in a table whose buckets are chains of steps in their order.
   */
  by(keyOf: (step: Step) => string): (key: string) => Step | undefined {
    const { steps, isTaken } = this
    // With a random seed, a file cannot be written so that its keys share a bucket.
    const seed = Math.floor(Math.random() * 2 ** 31)
    const size = isTaken.length
    const hashes = new Uint32Array(size)
    // The first half has the step after each step, and the second has the first step of each bucket.
    const next = new Int32Array(2 * size)
    const bucketOf = (hash: number): number => size + (hash % size)
    for (const step of steps.toReversed()) {
      const hash = quickHash(keyOf(step), seed)
      hashes[step.number] = hash
      next[step.number] = next[bucketOf(hash)]!
      next[bucketOf(hash)] = step.number
    }
    return (key) => {
      const hash = quickHash(key, seed)
      let previous = bucketOf(hash)
      for (let number = next[previous]!; number !== NONE; number = next[number]!) {
        const step = steps[number - 1]!
        if (isTaken[number]) next[previous] = next[number]!
        else if (hashes[number] !== hash || keyOf(step) !== key) previous = number
        else {
          isTaken[number] = 1
          return step
        }
      }
      return undefined
    }
  }
}
