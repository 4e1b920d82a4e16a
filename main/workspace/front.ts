import type { Emit } from '@shared/ipc'

/** What a workspace needs of whoever uses it. */
export interface Front {
  /** Told of every change to what is live. */
  emit: Emit
  /** Opens an address in the user's browser. */
  browse(url: string): Promise<void>
  /** For reaching a model. By default, Node's own. */
  fetch?: typeof fetch
}
