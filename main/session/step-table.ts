/** A session may have hundreds of thousands of steps, so what each has of its own is packed outside the heap. */
import type { JsonText } from '@shared/json/text'
import type { Outcome } from '@shared/outcome'
import type { Moment } from '../protocol/call'
import { type Reply, replyText } from '../protocol/reply'
import { NumberList } from '../util/number-list'
import { PackedTexts } from '../util/packed-texts'
import { SharedTexts } from '../util/shared-texts'
import type { Ask, Step } from './step'

const NO_ASKS = Object.freeze<Ask[]>([]) as Ask[]

class Moments {
  private readonly orders = new NumberList()
  private readonly times = new NumberList()

  get(index: number): Moment | undefined {
    const order = this.orders.get(index)
    return order === undefined ? undefined : { order, t: this.times.get(index)! }
  }

  set(index: number, moment: Moment | undefined): void {
    this.orders.set(index, moment?.order)
    this.times.set(index, moment?.t)
  }
}

class Replies {
  private readonly texts = new PackedTexts()
  private readonly errors = new Set<number>()

  get(index: number): Reply | undefined {
    const text = this.texts.get(index)
    if (text === undefined) return undefined
    return this.errors.has(index) ? { error: text } : { result: text }
  }

  set(index: number, reply: Reply | undefined): void {
    this.texts.set(index, reply && replyText(reply))
    if (reply && 'error' in reply) this.errors.add(index)
    else this.errors.delete(index)
  }
}

interface Column {
  get(index: number): unknown
  set(index: number, value: unknown): void
}

const PACKED_MEMBERS = ['params', 'answer', 'sent', 'ended', 'tookMs'] as const

type Columns = Record<(typeof PACKED_MEMBERS)[number], Column>

/** Reading a packed member makes a new value each time, so it is changed only by assigning the whole of it. */
class PackedStep implements Step {
  /** They are each step's own and not the prototype's, so that a step can be spread and compared like plain data. */
  private static readonly accessors = PACKED_MEMBERS.map((member): [string, PropertyDescriptor] => [
    member,
    {
      enumerable: true,
      get(this: PackedStep): unknown {
        return this.#columns[member].get(this.number)
      },
      set(this: PackedStep, value: unknown): void {
        this.#columns[member].set(this.number, value)
      },
    },
  ])

  declare params: JsonText | undefined
  declare sent: Moment
  outcome: Outcome | undefined = undefined
  asks = NO_ASKS
  readonly #columns: Columns

  constructor(
    columns: Columns,
    readonly number: number,
    readonly method: string,
    readonly name: string | undefined,
  ) {
    this.#columns = columns
    for (const [member, accessor] of PackedStep.accessors) Object.defineProperty(this, member, accessor)
  }
}

/** Makes the steps of one session. It holds a copy of their texts, so a later change to the file does not reach them. */
export class StepTable {
  private readonly columns: Columns = {
    params: new PackedTexts(),
    answer: new Replies(),
    sent: new Moments(),
    ended: new Moments(),
    tookMs: new NumberList(),
  }
  private readonly names = new SharedTexts()

  /** The step has no asks, and its list of them is shared: give it another list to add one. */
  add({ number, method, name, params, sent }: Pick<Step, 'number' | 'method' | 'name' | 'params' | 'sent'>): Step {
    const step = new PackedStep(this.columns, number, this.names.of(method), name && this.names.of(name))
    step.params = params
    step.sent = sent
    return step
  }
}
