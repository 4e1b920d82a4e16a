import { type Envelope, idKey, kindOf, messageText } from '@shared/envelope'
import type { Sender, SessionEvent } from '@shared/frame'
import { member } from '@shared/json/text'
import type { RowKind, RowState } from '@shared/traffic'
import type { FrameLine, SessionLine } from './decode'
import { messageFlaws, strayFlaws } from './flaws'
import { type Place, SessionReader } from './reader'
import { flawBit, type MessagePlace, type RowRecord, RowTable } from './row-table'

/** How many answered ids are remembered, to tell a second answer from an answer to nothing. */
const REMEMBERED_ANSWERS = 10_000

/** An older server refuses this probe as a matter of course, so that is no error. */
const PROBE = 'server/discover'

interface HttpExchange {
  /** The row of the GET or DELETE, or of the frame that was posted. */
  row: number | undefined
  events: Place[]
}

/** Told each message and event with its row, once that row is made. */
export interface Observer {
  message(frame: FrameLine, envelope: Envelope | undefined, row: number, flawBits: number): void
  event(event: SessionEvent, t: number, row: number | undefined): void
}

const keyOf = (asker: Sender, id: string): string => `${asker} ${idKey(id)}`

/** Turns the lines of a session file into rows, pairing each request with its answer by direction and id. */
export class SessionIndex {
  readonly reader: SessionReader
  readonly rows = new RowTable()
  /** The rows of the client's `tools/call` requests. */
  readonly toolCalls: number[] = []
  readonly startedAt: number
  readonly counts = { errors: 0, flagged: 0, damaged: 0 }
  /** Called when an existing row changes, as when its answer comes. */
  onChange: (row: number) => void = () => {}
  observer: Observer | undefined
  private readonly waiting = new Map<string, number>()
  private answered = { recent: new Set<string>(), older: new Set<string>() }
  private readonly exchanges = new Map<number, HttpExchange>()
  private aside: string | undefined
  private line = { place: { offset: 0, length: 0 }, number: 0, t: 0 }

  constructor(path: string) {
    this.reader = new SessionReader(path)
    this.startedAt = Date.parse(this.reader.header.startedAt)
  }

  /** Indexes one more block of the file. Returns false when there was nothing new. */
  readOn(): boolean {
    return this.reader.readOn((line, place, number) => {
      this.line = { place, number, t: 't' in line ? line.t : this.line.t }
      this.take(line)
    })
  }

  /** The event lines of one HTTP exchange, in order. */
  httpEvents(http: number): Place[] {
    return this.exchanges.get(http)?.events ?? []
  }

  /** Marks a row with the first check that it failed. */
  flag(row: number, rule: string): void {
    if (this.rows.get(row).rule === undefined) this.change(row, () => ({ rule }))
  }

  private take(line: SessionLine): void {
    if (line.kind === 'event') {
      const row = this.rows.length
      this.takeEvent(line.event)
      this.observer?.event(line.event, line.t, row < this.rows.length ? row : undefined)
    } else if (line.kind === 'damaged') {
      this.counts.damaged++
      this.add({ ...this.blank('damaged', 'damaged'), isError: true })
    } else if (line.kind === 'frame') {
      if (line.envelopes) line.envelopes.forEach((envelope, item) => this.takeMessage(line, envelope, item))
      else this.takeText(line)
    }
  }

  private takeText(frame: FrameLine): void {
    const isStderr = frame.from === 'stderr'
    const row = isStderr ? this.blank('stderr', 'stderr') : this.blank('stray', channelOf(frame))
    row.from = frame.from
    row.size = frame.bytes.length
    row.isEdited = frame.edited === true
    row.flawBits = isStderr ? 0 : strayFlaws(frame)
    const index = this.add(row)
    this.observer?.message(frame, undefined, index, row.flawBits)
  }

  private takeMessage(frame: FrameLine, envelope: Envelope, item: number): void {
    const kind = kindOf(envelope)
    const row = kind === 'other' ? this.blank('stray', channelOf(frame)) : this.blank(kind, envelope.method ?? kind)
    row.place.item = item
    row.from = frame.from
    row.size = frame.envelopes?.length === 1 ? frame.bytes.length : envelope.end - envelope.start
    row.flawBits = messageFlaws(envelope, frame)
    row.isEdited = frame.edited === true
    const index = kind === 'answer' ? this.takeAnswer(frame, envelope, row) : this.takeCall(frame, envelope, row)
    this.observer?.message(frame, envelope, index, row.flawBits)
  }

  private takeCall(frame: FrameLine, envelope: Envelope, row: RowRecord): number {
    const key = row.kind === 'request' ? keyOf(frame.from, envelope.id ?? '') : undefined
    if (key !== undefined) {
      row.state = 'pending'
      row.isAside = key === this.aside
      if (row.method === 'tools/call') row.tool = envelope.name
      if (this.waiting.has(key)) row.flawBits |= flawBit('reusedId')
    }
    const index = this.add(row)
    if (key !== undefined) this.waiting.set(key, index)
    if (key !== undefined && row.method === 'tools/call') this.toolCalls.push(index)
    if (frame.from === 'client' && frame.http !== undefined) this.exchange(frame.http).row = index
    if (row.method === 'notifications/cancelled') {
      const id = member(messageText(envelope), 'params', 'requestId')
      if (id !== undefined) this.giveUp(this.waiting.get(keyOf(frame.from, id)), 'cancelled')
    }
    return index
  }

  private takeAnswer(frame: FrameLine, envelope: Envelope, answer: RowRecord): number {
    answer.isError = envelope.error === 'present' || envelope.isError
    const id = envelope.id ?? 'null'
    const key = keyOf(frame.from === 'client' ? 'server' : 'client', id)
    const index = this.waiting.get(key) ?? (envelope.error === 'present' ? this.postedRequest(frame) : undefined)
    if (index === undefined) {
      const isRepeat = this.answered.recent.has(key) || this.answered.older.has(key)
      // An error about a frame that could not be read rightly has no id.
      if (id !== 'null' || !answer.isError) answer.flawBits |= flawBit(isRepeat ? 'answeredTwice' : 'unknownId')
      return this.add(answer)
    }
    this.waiting.delete(key)
    if (this.answered.recent.size >= REMEMBERED_ANSWERS)
      this.answered = { recent: new Set(), older: this.answered.recent }
    this.answered.recent.add(key)
    this.change(index, (request) => ({
      ending: answer.place,
      state: 'answered',
      tookMs: elapsed(request.t, answer.t),
      size: (request.size ?? 0) + (answer.size ?? 0),
      isError: answer.isError && request.method !== PROBE,
      isEdited: request.isEdited || answer.isEdited,
      flawBits: request.flawBits | answer.flawBits,
    }))
    return index
  }

  /** An HTTP server may refuse a POST with an error that has no id of ours. It answers what was posted. */
  private postedRequest({ from, http }: FrameLine): number | undefined {
    const index = from === 'server' && http !== undefined ? this.exchanges.get(http)?.row : undefined
    const row = index === undefined ? undefined : this.rows.get(index)
    return row?.kind === 'request' && row.state === 'pending' ? index : undefined
  }

  private takeEvent(event: SessionEvent): void {
    switch (event.event) {
      case 'http-request':
      case 'http-response':
      case 'http-end':
      case 'sse':
        return this.takeHttpEvent(event)
      case 'abandoned':
        return this.giveUp(this.waiting.get(keyOf('client', event.id)), event.reason, this.here())
      case 'aside':
        return void (this.aside = keyOf('client', event.id))
      case 'spawn':
        return void this.add(this.blank('event', 'process'))
      case 'exit':
        this.add({ ...this.blank('event', 'process'), isError: event.code !== null && event.code !== 0 })
        return this.giveUpAll()
      case 'close':
        this.add({ ...this.blank('event', 'connection'), isError: event.error !== undefined })
        return this.giveUpAll()
      case 'oversize':
        return void this.add({ ...this.blank('event', 'refused'), from: event.from, flawBits: flawBit('oversize') })
      case 'oauth':
        return void this.add({ ...this.blank('event', 'oauth'), isError: event.error !== undefined })
      case 'withheld': {
        const row = this.add({ ...this.blank('event', 'withheld'), from: event.from })
        return void (event.answeredId && this.waiting.set(keyOf(event.from, event.answeredId), row))
      }
      case 'gap':
        return void this.add({ ...this.blank('event', 'gap'), isError: true })
      case 'note':
      case 'unsent':
        return void this.add(this.blank('event', 'note'))
    }
  }

  private takeHttpEvent(event: Extract<SessionEvent, { http: number }>): void {
    const exchange = this.exchange(event.http)
    exchange.events.push(this.line.place)
    if (event.event === 'http-request' && event.method !== 'POST') {
      exchange.row ??= this.add({ ...this.blank('http', 'http'), from: 'client', state: 'pending' })
    }
    if (exchange.row === undefined || this.rows.get(exchange.row).kind === 'request') return
    if (event.event === 'http-response') {
      // 405 is how a server says that it offers no event stream, or no way to end a session.
      this.change(exchange.row, ({ kind, t }) => {
        if (kind !== 'http')
          return event.status >= 400 ? { isError: true, ending: this.here() } : { isError: false, ending: undefined }
        const isError = event.status >= 400 && event.status !== 405
        return { isError, ending: this.here(), state: 'answered', tookMs: elapsed(t, this.line.t) }
      })
    } else if (event.event === 'http-end' && event.error !== undefined)
      this.giveUp(exchange.row, 'undelivered', this.here())
  }

  private giveUp(index: number | undefined, state: RowState, ending?: MessagePlace): void {
    if (index === undefined || this.rows.get(index).state !== 'pending') return
    const isFault = state === 'timeout' || state === 'undelivered'
    this.change(index, ({ method }) => ({ state, ending, isError: isFault && method !== PROBE }))
  }

  private giveUpAll(): void {
    for (const index of this.waiting.values()) this.giveUp(index, 'closed')
    this.waiting.clear()
  }

  private exchange(http: number): HttpExchange {
    let exchange = this.exchanges.get(http)
    if (!exchange) this.exchanges.set(http, (exchange = { row: undefined, events: [] }))
    return exchange
  }

  private here(): MessagePlace {
    return { offset: this.line.place.offset, length: this.line.place.length, item: 0 }
  }

  private blank(kind: RowKind, method: string): RowRecord {
    return {
      place: this.here(),
      ending: undefined,
      lineNumber: this.line.number,
      t: this.line.t,
      tookMs: undefined,
      size: undefined,
      from: undefined,
      kind,
      state: 'none',
      isError: false,
      isEdited: false,
      isAside: false,
      flawBits: 0,
      method,
      tool: undefined,
      rule: undefined,
    }
  }

  private add(row: RowRecord): number {
    this.count(row, 1)
    return this.rows.add(row)
  }

  private change(index: number, changes: (row: RowRecord) => Partial<RowRecord>): void {
    const before = this.rows.get(index)
    const after = { ...before, ...changes(before) }
    this.count(before, -1)
    this.count(after, 1)
    this.rows.set(index, after)
    this.onChange(index)
  }

  private count({ isError, flawBits, rule }: RowRecord, step: number): void {
    if (isError) this.counts.errors += step
    if (flawBits !== 0 || rule !== undefined) this.counts.flagged += step
  }
}

const elapsed = (from: number, to: number): number => Math.max(0, Math.round((to - from) * 100) / 100)

function channelOf({ from, http }: FrameLine): string {
  if (http !== undefined) return 'body'
  return from === 'client' ? 'stdin' : 'stdout'
}
