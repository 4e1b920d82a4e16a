import { type Envelope, kindOf } from '@shared/envelope'
import type { SessionEvent } from '@shared/frame'
import type { Watch } from '@shared/ipc/jobs'
import { isFailure } from '@shared/outcome'
import type { RowKind, RowState } from '@shared/traffic'
import type { Exchange, Placement } from '../protocol/call'
import { CallTracker } from '../protocol/call-tracker'
import { PROBE } from '../util/probe-noise'
import { betweenBlocks } from '../util/watch'
import { AppRows } from './app-rows'
import type { FrameLine, SessionLine } from './decode'
import { messageFlaws, strayFlaws } from './flaws'
import { Folds } from './folds'
import { type HttpEvent, HttpRows } from './http-rows'
import { hidesOutcome } from './omissions'
import { type Place, SessionReader } from './reader'
import { elapsed, flawBit, type MessagePlace, type RowMaker, type RowRecord, RowTable } from './row-table'

/** Told each message and event with its row, once that row is made. */
export interface Observer {
  message(frame: FrameLine, envelope: Envelope | undefined, placement: Placement, row: number, flawBits: number): void
  /** `exchanges` are those that the event began, ended or explained. */
  event(event: SessionEvent, exchanges: Exchange[], row: number | undefined): void
}

/** What the first row of a call does not hold itself. */
export interface CallExtras {
  firstRow: number
  /** The rows of its rounds of input, the first included. */
  rounds?: number[]
  /** All its rows after the first: rounds, pages, the polls of a task, and a cancellation. */
  laterRows?: number[]
  /** The line of an answer from which its outcome cannot be told. */
  hiddenOutcomeAt?: number
  /** From its first request to its last answer. */
  tookMs?: number
  hop?: string
}

/** Turns the lines of a session into rows: one for each exchange, and one for anything else. */
export class SessionIndex implements RowMaker {
  readonly reader: SessionReader
  readonly rows = new RowTable()
  readonly calls = new CallTracker((exchange) => this.takeOutcome(exchange))
  /** The first row of each call of a tool. */
  readonly toolCalls: number[] = []
  /** A call's extras are found by any of its rows. Most calls have none. */
  readonly extras = new Map<number, CallExtras>()
  readonly folds = new Folds((row) => this.onChange(row))
  readonly startedAt: number
  readonly counts = { errors: 0, flagged: 0, damaged: 0 }
  /** Called when an existing row changes, as when its answer comes. */
  onChange: (row: number) => void = () => {}
  observer: Observer | undefined
  private readonly appRows = new AppRows(this)
  private readonly http = new HttpRows(this)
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

  /** Indexes all that is in the file, letting other work run meanwhile. */
  async readAll(watch: Watch = {}): Promise<this> {
    while (this.readOn()) await betweenBlocks(watch, this.reader.progress)
    return this
  }

  [Symbol.dispose](): void {
    this.reader.close()
  }

  /** All that it has found, as plain data. An index that is restored from it cannot read on. */
  get saved(): { rows: RowTable['saved']; folds: Folds['saved']; http: object; own: object } {
    const { toolCalls, extras, counts } = this
    return {
      rows: this.rows.saved,
      folds: this.folds.saved,
      http: { lines: this.http.lines },
      own: { toolCalls, extras, counts },
    }
  }

  restore({ rows, folds, http, own }: SessionIndex['saved']): void {
    this.rows.restore(rows)
    this.folds.restore(folds)
    Object.assign(this.http, http)
    Object.assign(this, own)
  }

  /** The event lines of one HTTP exchange, in order. */
  httpEvents(http: number): Place[] {
    return this.http.lines.get(http)?.events ?? []
  }

  /** Marks a row with the first check that it failed. */
  flag(row: number, rule: string): void {
    if (this.rows.get(row).rule === undefined) this.change(row, () => ({ rule }))
  }

  private take(line: SessionLine): void {
    if (line.kind === 'event') {
      const row = this.rows.length
      const exchanges = this.calls.event(line.event, line.t)
      this.takeEvent(line.event, exchanges)
      this.observer?.event(line.event, exchanges, row < this.rows.length ? row : undefined)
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
    row.flawBits = isStderr || this.http.isRefusal(frame) ? 0 : strayFlaws(frame)
    const index = this.add(row)
    if (isStderr) this.folds.take(frame, index)
    const placement = this.calls.message(frame, undefined)
    this.observer?.message(frame, undefined, placement, index, row.flawBits)
  }

  private takeMessage(frame: FrameLine, envelope: Envelope, item: number): void {
    const kind = kindOf(envelope)
    const row = kind === 'other' ? this.blank('stray', channelOf(frame)) : this.blank(kind, envelope.method ?? kind)
    row.place.item = item
    row.from = frame.from
    row.size = frame.envelopes?.length === 1 ? frame.bytes.length : envelope.end - envelope.start
    row.flawBits = messageFlaws(envelope, frame)
    row.isEdited = frame.edited === true
    row.isError = kind === 'answer' && (envelope.error === 'present' || envelope.isError)
    const placement = this.calls.message(frame, envelope)
    // An error about a frame that could not be read rightly has no id.
    if (placement.role === 'unmatched' && ((envelope.id ?? 'null') !== 'null' || !row.isError))
      row.flawBits |= flawBit(placement.isRepeat ? 'answeredTwice' : 'unknownId')
    if (this.http.isRefusal(frame) && !(envelope.hasVersion && placement.role === 'answer')) row.flawBits = 0
    if (row.isError && this.http.isNotOffered(frame)) row.isError = false
    if (placement.role === 'request' && placement.isIdInUse) row.flawBits |= flawBit('reusedId')
    const index = this.addMessage(frame, envelope, placement, row)
    if (frame.from === 'server' || envelope.method === PROBE) this.folds.take(frame, index)
    if (frame.from === 'client' && frame.http !== undefined && kind !== 'answer')
      this.http.linesOf(frame.http).row = index
    this.observer?.message(frame, envelope, placement, index, row.flawBits)
  }

  /** Returns the row that the message is shown in. An answer goes into the row of its request. */
  private addMessage(frame: FrameLine, envelope: Envelope, { role, exchange }: Placement, row: RowRecord): number {
    if (role === 'request') return this.addRequest(exchange, row)
    if (role === 'answer') {
      if (hidesOutcome(frame, envelope, exchange.method)) this.extrasOf(exchange).hiddenOutcomeAt = row.lineNumber
      return this.addAnswer(exchange, row)
    }
    const index = this.add(row)
    if (exchange && row.method === 'notifications/cancelled') this.addLaterRow(exchange, index)
    return index
  }

  private addRequest(exchange: Exchange, row: RowRecord): number {
    const { call, part, method } = exchange
    row.state = 'pending'
    row.isAside = call.isAside
    if (method === 'tools/call') row.tool = call.name
    const index = this.add(row)
    exchange.row = index
    if (part !== 'first') {
      this.addLaterRow(exchange, index)
      this.takeOutcome(exchange)
    } else if (method === 'tools/call') this.toolCalls.push(index)
    if (call.hop) this.extrasOf(exchange).hop = call.hop
    return index
  }

  private addLaterRow(exchange: Exchange, index: number): void {
    const extras = this.extrasOf(exchange)
    extras.laterRows ??= []
    extras.laterRows.push(index)
    if (exchange.part !== 'round' || exchange.row !== index) return
    extras.rounds ??= [extras.firstRow]
    extras.rounds.push(index)
  }

  private addAnswer({ row: index = 0 }: Exchange, answer: RowRecord): number {
    this.change(index, (request) => ({
      ending: answer.place,
      tookMs: elapsed(request.t, answer.t),
      size: (request.size ?? 0) + (answer.size ?? 0),
      isEdited: request.isEdited || answer.isEdited,
      flawBits: request.flawBits | answer.flawBits,
    }))
    return index
  }

  /** A call's first row has the outcome of the whole call, and each later one that of its own exchange. */
  private takeOutcome(exchange: Exchange): void {
    const { call, row, outcome, part } = exchange
    this.reader.noteOutcome(exchange)
    // An older server refuses the probe as a matter of course, so that is no error.
    const hasFailed =
      isFailure(call.outcome) && call.method !== PROBE && (call.from === 'client' || call.outcome !== 'lost')
    const isStream = call.outcome === 'ok' && !call.first.isAnswered
    this.setState(call.first.row, isStream ? outcome : call.outcome, hasFailed)
    if (part === 'first' || row === undefined) return
    this.setState(row, outcome, isFailure(outcome))
    this.extrasOf(exchange).tookMs =
      call.ended && call.latest.isAnswered ? elapsed(call.first.sent.t, call.ended.t) : undefined
  }

  private extrasOf({ call, row = 0 }: Exchange): CallExtras {
    const firstRow = call.first.row ?? row
    const extras = this.extras.get(firstRow) ?? { firstRow }
    this.extras.set(firstRow, extras).set(row, extras)
    return extras
  }

  private setState(index: number | undefined, state: RowState, isError: boolean): void {
    if (index !== undefined) this.change(index, () => ({ state, isError }))
  }

  /** Points the rows of unanswered requests at the event that says why. */
  private explain(exchanges: Exchange[], ending = this.here()): void {
    for (const { row, isAnswered } of exchanges)
      if (row !== undefined && !isAnswered) this.change(row, () => ({ ending }))
  }

  private takeEvent(event: SessionEvent, exchanges: Exchange[]): void {
    switch (event.event) {
      case 'http-request':
      case 'http-response':
      case 'http-end':
      case 'sse':
        return this.takeHttpEvent(event, exchanges)
      case 'abandoned':
        return this.explain(exchanges)
      case 'hop':
        for (const exchange of exchanges) this.extrasOf(exchange).hop = event.call
        return
      case 'spawn':
        return this.addEvent('process')
      case 'exit':
        this.folds.exited(event.code, this.line.t)
        this.addEvent('process', { isError: event.code !== null && event.code !== 0 })
        return this.explain(exchanges)
      case 'close':
        this.addEvent('connection', { isError: event.error !== undefined })
        return this.explain(exchanges)
      case 'oversize':
        return this.addEvent('refused', { from: event.from, flawBits: flawBit('oversize') })
      case 'oauth':
        return this.addEvent('oauth', { isError: event.error !== undefined })
      case 'withheld':
        if (exchanges.length === 0) return this.addEvent('withheld', { from: event.from })
        for (const [item, exchange] of exchanges.entries())
          this.addRequest(exchange, { ...this.blank('event', 'withheld'), from: event.from, place: this.here(item) })
        return
      case 'app':
      case 'app-note':
        return this.appRows.take(event)
      case 'gap':
        return this.addEvent('gap', { isError: true })
      case 'note':
        return this.addEvent('note', { isError: event.meaning === 'error' })
      case 'experiment':
      case 'unsent':
        return this.addEvent('note')
    }
  }

  private addEvent(method: string, fields: Partial<RowRecord> = {}): void {
    this.add({ ...this.blank('event', method), ...fields })
  }

  private takeHttpEvent(event: HttpEvent, ended: Exchange[]): void {
    // The status line says more than the end of the response does.
    const before =
      event.event === 'http-end' && event.error === undefined ? this.httpEvents(event.http).at(-1) : undefined
    this.explain(ended, before && { ...before, item: 0 })
    this.http.take(event, this.here(), this.line.t)
  }

  private here(item = 0): MessagePlace {
    return { offset: this.line.place.offset, length: this.line.place.length, item }
  }

  blank(kind: RowKind, method: string): RowRecord {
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

  add(row: RowRecord): number {
    this.count(row, 1)
    return this.rows.add(row)
  }

  change(index: number, changes: (row: RowRecord) => Partial<RowRecord>): void {
    const row = this.rows.get(index)
    this.count(row, -1)
    Object.assign(row, changes(row))
    this.count(row, 1)
    this.rows.set(index, row)
    this.onChange(index)
  }

  private count({ isError, flawBits, rule }: RowRecord, step: number): void {
    if (isError) this.counts.errors += step
    if (flawBits !== 0 || rule !== undefined) this.counts.flagged += step
  }
}

function channelOf({ from, http }: FrameLine): string {
  if (http !== undefined) return 'body'
  return from === 'client' ? 'stdin' : 'stdout'
}
