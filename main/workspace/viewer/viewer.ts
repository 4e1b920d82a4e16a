import type { Emit } from '@shared/ipc'
import type { ViewStatus } from '@shared/ipc/viewer'
import { Thread } from '../../util/thread'
import type { ViewerTasks } from './thread'

/** The thread that reads sessions and holds all that is large, so that live traffic never waits for that. */
export class Viewer extends Thread<ViewerTasks> {
  constructor(emit: Emit) {
    super({
      entry: 'viewer',
      purpose: 'reads sessions',
      onEvent: (_name, status) => emit('traffic.changed', status as ViewStatus),
    })
  }
}
