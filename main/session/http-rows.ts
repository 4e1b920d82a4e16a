/** The lines of each HTTP exchange, and the rows of those that carry no request. */
import type { SessionEvent } from '@shared/frame'
import type { FrameLine } from './decode'
import type { Place } from './reader'
import { elapsed, type MessagePlace, type RowMaker } from './row-table'

export type HttpEvent = Extract<SessionEvent, { http: number }>

interface HttpLines {
  /** The row of the GET or DELETE, or of the frame that was posted. */
  row: number | undefined
  events: Place[]
  /** The body of a refusal need not be JSON-RPC. */
  isRefused?: boolean
  /** 405 is how a server says that it offers no event stream, or no way to end a session. */
  isNotOffered?: boolean
}

export class HttpRows {
  readonly lines = new Map<number, HttpLines>()

  constructor(private readonly index: RowMaker) {}

  take(event: HttpEvent, ending: MessagePlace, now: number): void {
    const { index } = this
    const lines = this.linesOf(event.http)
    lines.events.push(ending)
    if (event.event === 'http-response') lines.isRefused = event.status >= 400
    if (event.event === 'http-request' && event.method !== 'POST')
      lines.row ??= index.add({ ...index.blank('http', 'http'), from: 'client', state: 'pending' })
    if (lines.row === undefined) return
    const { kind, t, state } = index.rows.get(lines.row)
    if (kind === 'request') return
    if (event.event === 'http-response') {
      lines.isNotOffered = event.status === 405 && kind === 'http'
      const isError = event.status >= 400 && !lines.isNotOffered
      if (kind !== 'http') index.change(lines.row, () => ({ isError, ending: isError ? ending : undefined }))
      else
        index.change(lines.row, () => ({ isError, ending, state: isError ? 'error' : 'ok', tookMs: elapsed(t, now) }))
    } else if (event.event === 'http-end' && event.error !== undefined && state === 'pending')
      index.change(lines.row, () => ({ state: 'lost', ending, isError: true }))
  }

  isRefusal({ from, http }: FrameLine): boolean {
    return from === 'server' && http !== undefined && this.lines.get(http)?.isRefused === true
  }

  isNotOffered({ http }: FrameLine): boolean {
    return http !== undefined && this.lines.get(http)?.isNotOffered === true
  }

  linesOf(http: number): HttpLines {
    if (!this.lines.has(http)) this.lines.set(http, { row: undefined, events: [] })
    return this.lines.get(http)!
  }
}
