/** A server that did not work. The diagnosis gives each of these findings its own message and fix. */
import type { Check } from '../check'

export const FAILURE_CHECKS = {
  start: {
    name: 'start-failed',
    severity: 'error',
    section: 'lifecycle',
    consequence: 'The host shows the server as failed, and offers none of its tools.',
    fix: 'Mend the cause that the finding names.',
  },
  crash: {
    name: 'connection-lost',
    severity: 'error',
    section: 'transports',
    consequence: 'Calls that were under way are lost, and most hosts do not start the server again.',
    fix: 'Mend the cause that the finding names.',
  },
  request: {
    name: 'request-failed',
    severity: 'error',
    section: 'responses',
    consequence: 'The host cannot use this part of the server, and may drop the whole server.',
    fix: 'Mend the cause that the finding names.',
  },
  refusal: {
    name: 'message-refused',
    severity: 'error',
    section: 'schema',
    consequence: 'The host drops the message, so the call fails or times out.',
    fix: 'Mend the cause that the finding names.',
  },
  notification: {
    name: 'notification-mishandled',
    severity: 'error',
    section: 'lifecycle',
    consequence: 'Hosts show an error at each start, or give the server up.',
    fix: 'Mend the cause that the finding names.',
  },
} satisfies Record<string, Check>
