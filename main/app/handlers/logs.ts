import { findHostLogs } from '../../logs/places'
import { keepPastedLog } from '../../session/pasted-log'
import { handle } from '../ipc'
import { pastedText } from './servers'

export function serveLogs(): void {
  handle('logs.find', [], findHostLogs)
  handle('logs.paste', [pastedText], keepPastedLog)
}
