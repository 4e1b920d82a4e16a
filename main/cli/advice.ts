import { ConnectFailure } from '../client/connect-failure'
import { LOSS_LABELS } from '../transport/transport'

/** The flag that would get a command past a server's settings. For a server that was tried, the diagnosis names it. */
export function adviceOnLoss(error: unknown, _hasTriedSignIn?: boolean): string | undefined {
  const isHeld = error instanceof ConnectFailure && error.loss.label === LOSS_LABELS.helper
  return isHeld ? 'To run it, add --allow-headers-helper.' : undefined
}
