/** One JSON-RPC message on each line, as `tee` would catch them. */
import { envelopesOf, kindOf } from '@shared/envelope'
import type { Side } from '@shared/intercept'
import { CallTracker } from '../protocol/call-tracker'
import type { LineFormat } from './format'

const SERVER_METHODS = /^(?:sampling|elicitation|roots)\/|^notifications\/(?!initialized|cancelled|roots\/)/

export const plainLines: LineFormat = {
  title: 'JSON-RPC lines',
  isReplaceable: true,
  recognises: (start) => /^\[?\{.*"jsonrpc"\s*:/m.test(start) && !/^\{"t":/m.test(start),
  /** The lines do not say who spoke. A method tells, and an answer comes from the side that was asked. */
  reader(session) {
    const calls = new CallTracker()
    const askedAt = (side: Side, id = 'null'): number => calls.awaiting(side, id)?.sent.order ?? 0
    return {
      line(text) {
        const bytes = Buffer.from(text.trim())
        let from: Side = 'server'
        for (const message of envelopesOf(bytes) ?? []) {
          const { id, method } = message
          if (kindOf(message) === 'answer') from = askedAt('server', id) > askedAt('client', id) ? 'client' : 'server'
          else if (method !== undefined) from = SERVER_METHODS.test(method) ? 'server' : 'client'
          calls.message({ t: 0, from }, message)
        }
        if (bytes.length > 0) session.frame(from, bytes)
      },
    }
  },
}
