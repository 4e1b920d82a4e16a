import { UserError } from '@shared/errors'
import type { Loss } from '../transport/transport'

export class ConnectFailure extends UserError {
  constructor(
    readonly loss: Loss,
    /** False when there was no server to fail: no such command, connection refused, not signed in. */
    readonly wasReached: boolean,
  ) {
    super(loss.stderr ? `${loss.message} The end of its stderr:\n${loss.stderr}` : loss.message)
  }
}
