import type { JsonText } from '@shared/json/text'

/** The way back to one client. */
export interface ClientLink {
  /** `about` is the id of the client's request that this belongs with. Over HTTP it picks the stream. */
  send(message: string | Uint8Array, about?: JsonText): void
  /** Ends this client's session, where the transport has one. */
  hangUp?(): void
}

/** What stands behind a listening transport for one client: a mock, a gateway or a bridged server. */
export interface Service {
  receive(frame: Buffer): void
  close(): Promise<void>
}
