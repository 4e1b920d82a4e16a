/** The calls under way at one server, and which of them a message of the server's belongs to. */
import { EventEmitter, once } from 'node:events'
import type { JsonText } from '@shared/json/text'
import type { RoutedCall } from './plan'

/** How long a question that could belong to several calls waits for the others to end. */
const AMBIGUITY_WAIT_MS = 2000

const kindOf = ({ method, name }: RoutedCall): string => `${method} ${name}`

/** On HTTP a message comes on its request's stream. On stdio nothing names the call, so it has to be inferred. */
export class OpenCalls {
  /** Oldest first, each with the id of its latest request to the server. */
  private readonly calls = new Map<RoutedCall, JsonText | undefined>()
  /** The tools and prompts that have asked a question when no other call could have. */
  private readonly askers = new Set<string>()
  private readonly questioned = new WeakSet<RoutedCall>()
  private readonly ends = new EventEmitter().setMaxListeners(0)

  set(call: RoutedCall, id: JsonText | undefined): void {
    this.calls.set(call, id)
  }

  delete(call: RoutedCall): void {
    this.calls.delete(call)
    this.ends.emit('end')
  }

  /** The call that a message belongs to, if that is known. Else each host's latest call that could have caused it. */
  listeners(about: JsonText | undefined, could: (call: RoutedCall) => boolean): RoutedCall[] {
    const named = this.named(about)
    if (named) return [named]
    return [...new Map([...this.calls.keys()].filter(could).map((call) => [call.host, call])).values()]
  }

  /** The call to put a question to. Only a 2026-07-28 host sees which that is, so only then is it worth a wait. */
  async asker(about: JsonText | undefined): Promise<RoutedCall | undefined> {
    const named = this.named(about)
    if (named) return named.canAsk ? named : undefined
    const open = (): RoutedCall[] => [...this.calls.keys()].filter(({ canAsk }) => canAsk)
    const candidates = open()
    const patience = AbortSignal.timeout(AMBIGUITY_WAIT_MS)
    for (;;) {
      const left = open().filter((call) => candidates.includes(call))
      if (left.length === 1) this.askers.add(kindOf(left[0]!))
      const unasked = narrowed(left, (call) => !this.questioned.has(call))
      const likely = narrowed(unasked, (call) => this.askers.has(kindOf(call)))
      // Calls of one tool ask in the order in which they began.
      const isSettled = new Set(likely.map(kindOf)).size <= 1
      const call = isSettled ? likely[0] : likely.at(-1)
      if (!call) return undefined
      if (isSettled || !call.isModern || patience.aborted) {
        this.questioned.add(call)
        return call
      }
      await once(this.ends, 'end', { signal: patience }).catch(() => {})
    }
  }

  private named(about: JsonText | undefined): RoutedCall | undefined {
    return about === undefined ? undefined : [...this.calls].find(([, id]) => id === about)?.[0]
  }
}

/** Gives the calls that pass the test, or all of them if none does. */
function narrowed(calls: RoutedCall[], passes: (call: RoutedCall) => boolean): RoutedCall[] {
  const passing = calls.filter(passes)
  return passing.length > 0 ? passing : calls
}
