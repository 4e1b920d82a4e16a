import type { JsonText } from '@shared/json/text'
import type { Pace } from '../util/pace'

/** The way back to one client. */
export interface ClientLink {
  /** `about` is the id of the client's request that this belongs with. Over HTTP it picks the stream. */
  send(message: string | Uint8Array, about?: JsonText): void
  /** Says when the client is too far behind to be sent more. */
  pace: Pace
  /** Ends this client's session. */
  hangUp(): void
}

/** What stands behind a listening transport for one client: a mock, a gateway or a bridged server. */
export interface Service {
  receive(frame: Buffer): void
  /** Says when the service is too far behind to be given more. */
  pace?: Pace
  /** With `patience`, requests that are under way are still answered, until that aborts. */
  close(patience?: AbortSignal): Promise<void>
}
