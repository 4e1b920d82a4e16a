import { UserError } from '@shared/errors'
import { STDERR_LEAD } from '@shared/verdict'
import type { Loss } from '../transport/transport'

export const describeLoss = ({ message, stderr }: Loss): string => (stderr ? message + STDERR_LEAD + stderr : message)

export class ConnectFailure extends UserError {
  constructor(
    readonly loss: Loss,
    /** False when there was no server to fail: no such command, connection refused, not signed in. */
    readonly wasReached: boolean,
  ) {
    super(describeLoss(loss))
  }
}
