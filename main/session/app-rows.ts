/** The rows of what passes between an app and Wirescope. They are paired apart from the server's own calls. */
import { APP_ROWS, isTrouble } from '@shared/apps'
import { envelopesOf, kindOf } from '@shared/envelope'
import type { SessionEvent } from '@shared/frame'
import { CallTracker } from '../protocol/call-tracker'
import { elapsed, flawBit, type RowMaker } from './row-table'

export class AppRows {
  private readonly trackers = new Map<string, CallTracker>()

  constructor(private readonly rows: RowMaker) {}

  take(event: Extract<SessionEvent, { app: string }>): void {
    const { rows, trackers } = this
    const calls = trackers.get(event.app) ?? new CallTracker()
    trackers.set(event.app, calls)
    if (event.event === 'app-note') {
      rows.add({ ...rows.blank('event', APP_ROWS + event.kind), isError: isTrouble(event) })
      if (event.kind !== 'stopped') return
      trackers.delete(event.app)
      for (const { row } of calls.event({ event: 'close' }, 0))
        if (row !== undefined) rows.change(row, () => ({ state: 'lost' }))
      return
    }
    const bytes = Buffer.from(event.text)
    const [envelope] = event.text[0] === '{' ? (envelopesOf(bytes) ?? []) : []
    const kind = envelope ? kindOf(envelope) : 'other'
    const row = rows.blank(kind === 'other' ? 'stray' : kind, APP_ROWS + (envelope?.method ?? 'message'))
    Object.assign(row, { from: event.from, size: bytes.length, isEdited: event.edited === true })
    if (kind === 'other') row.flawBits = flawBit('notRpc')
    const { role, exchange } = calls.message({ t: row.t, from: event.from }, envelope)
    if (role === 'request') {
      const tool = envelope?.method === 'tools/call' ? exchange.call.name : undefined
      exchange.row = rows.add({ ...row, state: 'pending', tool })
    } else if (role === 'answer')
      rows.change(exchange.row ?? 0, (request) => ({
        ending: row.place,
        state: exchange.outcome,
        // An app need not take notice of its teardown.
        isError: exchange.outcome !== 'ok' && exchange.method !== 'ui/resource-teardown',
        tookMs: elapsed(request.t, row.t),
        size: (request.size ?? 0) + bytes.length,
        isEdited: request.isEdited || row.isEdited,
      }))
    else rows.add(row)
  }
}
