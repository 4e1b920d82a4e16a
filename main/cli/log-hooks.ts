import type { LogHooks } from '../operations/connecting'
import { say } from './output'
import type { TargetOptions } from './target'

/** With --log-level, the server's log messages are asked for, and shown as they come. */
export const logHooksOf = ({ logLevel }: TargetOptions): LogHooks => ({
  logLevel,
  onLog: logLevel ? say : undefined,
})
