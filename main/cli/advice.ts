import { ConnectFailure } from '../client/connect-failure'
import { LOSS_LABELS } from '../transport/transport'

const FLAG_ADVICE: Record<string, string | undefined> = {
  [LOSS_LABELS.signIn]: 'To sign in, run wirescope login with this target, or add --sign-in.',
  [LOSS_LABELS.helper]: 'To run it, add --allow-headers-helper.',
  [LOSS_LABELS.untrusted]: 'The flags for this are --ca FILE and --trust FINGERPRINT.',
}

/** The flag that would get a command past a connection that failed. */
export function adviceOnLoss(error: unknown, hasTriedSignIn = process.argv.includes('--sign-in')): string | undefined {
  if (!(error instanceof ConnectFailure)) return undefined
  const { label } = error.loss
  return hasTriedSignIn && label === LOSS_LABELS.signIn ? undefined : FLAG_ADVICE[label]
}
