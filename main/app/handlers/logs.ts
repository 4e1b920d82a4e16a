import { z } from 'zod'
import { MAX_CONFIG_BYTES } from '@shared/limits'
import { findHostLogs } from '../../logs/places'
import { keepPastedLog } from '../../session/pasted-log'
import { handle } from '../ipc'

export function serveLogs(): void {
  handle('logs.find', [], findHostLogs)
  handle(
    'logs.paste',
    [z.string().max(MAX_CONFIG_BYTES, `The text is over the limit of ${MAX_CONFIG_BYTES / 2 ** 20} MiB.`)],
    keepPastedLog,
  )
}
