/** Which requests of a session have a value. It keeps eight bytes for each word, and reads a request again on a hit. */
import type { JsonText } from '@shared/json/text'
import { UserError } from '@shared/errors'
import { type JsonObject, parseJson } from '@shared/json/value'
import type { SessionNotes } from '@shared/replay'
import type { Step } from '../../session/step'
import { append } from '../../util/append'
import { bisect } from '../../util/bisect'
import { requestOf } from '../document'
import { eachValue, type Occurrence } from '../evidence'

/** A hash of 29 bits and a step's position of 24 fill the integers that a double holds exactly. */
const MOST_STEPS = 2 ** 24
const MOST_REMEMBERED = 32

function hashOf(value: string): number {
  let hash = 0x811c9dc5
  for (let at = 0; at < value.length; at++) hash = Math.imul(hash ^ value.charCodeAt(at), 0x01000193)
  return (hash ^ (hash >>> 15)) >>> 3
}

/** A request that is too deep to be read is sent as it is. */
export function tryRequestOf(params: JsonText | undefined, given?: JsonText): JsonObject {
  try {
    if (given === undefined) return requestOf(params)
    return new Map([['params', new Map([['arguments', parseJson(given)]])]])
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    return new Map()
  }
}

const indexes = new WeakMap<Step[], SentValues>()

export class SentValues {
  private sorted: Float64Array | undefined
  private readonly remembered = new Map<Step, Map<string, Occurrence[]>>()

  private constructor(
    private readonly steps: Step[],
    private readonly settings: SessionNotes['steps'] | undefined,
  ) {}

  /** `settings` may give a step other arguments. All the runs of one session share the index. */
  static of(steps: Step[], settings?: SessionNotes['steps']): SentValues {
    const known = indexes.get(steps)
    const index = known && known.settings === settings ? known : new SentValues(steps, settings)
    indexes.set(steps, index)
    return index
  }

  /** The number of the last step that may send a value, or 0. */
  lastSender(value: string): number {
    const { first, end } = this.rangeOf(value)
    return first === end ? 0 : this.stepAt(end - 1).number
  }

  /** Each place where a request has the value, in the order of the steps. */
  *uses(value: string): Generator<Occurrence> {
    const { first, end } = this.rangeOf(value)
    for (let at = first; at < end; at++) yield* this.usesIn(this.stepAt(at), value)
  }

  usesIn(step: Step, value: string): Occurrence[] {
    let byValue = this.remembered.get(step)
    this.remembered.delete(step)
    if (!byValue) {
      const found = new Map<string, Occurrence[]>()
      this.eachUnit(step, (use) => append(found, use.value, use))
      byValue = found
    }
    const [oldest] = this.remembered.keys()
    if (oldest && this.remembered.size >= MOST_REMEMBERED) this.remembered.delete(oldest)
    this.remembered.set(step, byValue)
    return byValue.get(value) ?? []
  }

  private eachUnit(step: Step, visit: (use: Occurrence) => void): void {
    eachValue(step, tryRequestOf(step.params, this.settings?.[step.number]?.arguments), (use) => {
      visit(use)
      return false
    })
  }

  private get entries(): Float64Array {
    if (this.sorted) return this.sorted
    let entries = new Float64Array(256)
    let count = 0
    this.steps.forEach((step, position) => {
      const hashes = new Set<number>()
      this.eachUnit(step, ({ value }) => hashes.add(hashOf(value)))
      if (count + hashes.size > entries.length) {
        const larger = new Float64Array(Math.ceil((count + hashes.size) * 1.5))
        larger.set(entries)
        entries = larger
      }
      for (const hash of hashes) entries[count++] = hash * MOST_STEPS + position
    })
    this.sorted = entries.subarray(0, count).sort()
    return this.sorted
  }

  private rangeOf(value: string): { first: number; end: number } {
    const { entries } = this
    const least = hashOf(value) * MOST_STEPS
    const first = bisect(entries.length, (at) => entries[at]! >= least)
    if ((entries[first] ?? Infinity) >= least + MOST_STEPS) return { first, end: first }
    return { first, end: bisect(entries.length, (at) => entries[at]! >= least + MOST_STEPS) }
  }

  private stepAt(at: number): Step {
    return this.steps[this.entries[at]! % MOST_STEPS]!
  }
}
