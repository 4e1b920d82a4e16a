/** What the negotiation keeps between runs, so that a server which takes the probe badly is not sent it each time. */
import type { JsonText } from '@shared/json/text'
import type { ProbeNoise } from '../util/probe-noise'

export interface Remembered {
  probedAt: number
  /** Whether a result of `initialize` is that of the server that was probed. */
  fits(result: JsonText): boolean
}

export interface RevisionMemory {
  /** What this connection's probe has caused so far. */
  readonly noise: ProbeNoise
  recall(): Promise<Remembered | undefined>
  /** Remembers that the server does not know the probe, and gave this result to `initialize`. */
  keep(result: JsonText): Promise<void>
  forget(): void
}
