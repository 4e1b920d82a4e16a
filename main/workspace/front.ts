import type { Emit } from '@shared/ipc'
import type { AppFrames } from '../apps/frames'
import type { UserActions } from '../apps/requests'

/** What a workspace needs of whoever uses it. */
export interface Front {
  /** Told of every change to what is live. */
  emit: Emit
  /** Opens an address in the user's browser. */
  browse(url: string): Promise<void>
  /** For reaching a model. By default, Node's own. */
  fetch?: typeof fetch
  /** Only a window can run apps. */
  apps?: AppFrames & Pick<UserActions, 'save'>
}
