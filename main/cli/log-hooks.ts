import type { LogHooks } from '../operations/connecting'
import { logLine } from './connect'
import { say } from './output'
import type { TargetOptions } from './target'

/** With --log-level, the server's log messages are asked for, and shown as they come. */
export const logHooksOf = ({ logLevel }: TargetOptions): LogHooks => ({
  logLevel,
  onNotification: (method, params) => {
    if (logLevel && method === 'notifications/message') say(logLine(params()))
  },
})
