import { describeDiagnosis } from '@shared/diagnosis'
import { UserError } from '@shared/errors'
import type { Loss } from '../transport/transport'

/** For a user who has not seen the server's stderr, which follows the diagnosis. */
export function describeLoss({ message, stderr, diagnosis }: Loss): string {
  const why = diagnosis ? describeDiagnosis(diagnosis) : message
  return stderr ? `${why}\nThe end of its stderr:\n${stderr}` : why
}

export class ConnectFailure extends UserError {
  constructor(
    readonly loss: Loss,
    /** False when there was no server to fail: no such command, connection refused, not signed in. */
    readonly wasReached: boolean,
  ) {
    super(describeLoss(loss))
  }
}
