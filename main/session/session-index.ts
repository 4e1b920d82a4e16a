import { stripVTControlCharacters } from 'node:util'
import { type Envelope, kindOf } from '@shared/envelope'
import type { SessionEvent } from '@shared/frame'
import type { Watch } from '@shared/ipc/jobs'
import { textIn } from '@shared/json/bytes'
import { isFailure } from '@shared/outcome'
import { StackTraces } from '@shared/stack-traces'
import type { RowKind, RowState } from '@shared/traffic'
import type { Exchange, Placement } from '../protocol/call'
import { CallTracker } from '../protocol/call-tracker'
import { betweenBlocks } from '../util/watch'
import { AppRows } from './app-rows'
import type { FrameLine, SessionLine } from './decode'
import { messageFlaws, strayFlaws } from './flaws'
import { type HttpEvent, HttpRows } from './http-rows'
import { type Place, SessionReader } from './reader'
import { elapsed, flawBit, type MessagePlace, type RowMaker, type RowRecord, RowTable } from './row-table'

/** An older server refuses this probe as a matter of course, so that is no error. */
const PROBE = 'server/discover'

/** Told each message and event with its row, once that row is made. */
export interface Observer {
  message(frame: FrameLine, envelope: Envelope | undefined, placement: Placement, row: number, flawBits: number): void
  /** `exchanges` are those that the event began, ended or explained. */
  event(event: SessionEvent, exchanges: Exchange[], row: number | undefined): void
}

/** What the first row of a call does not hold itself. */
export interface CallExtras {
  /** The rows of its rounds of input, the first included. */
  rounds?: number[]
  /** From its first request to its last answer. */
  tookMs?: number
  hop?: string
}

/** Turns the lines of a session into rows: one for each exchange, and one for anything else. */
export class SessionIndex {
  readonly reader: SessionReader
  readonly rows = new RowTable()
  readonly calls = new CallTracker((exchange) => this.takeOutcome(exchange))
  /** The first row of each call of a tool. */
  readonly toolCalls: number[] = []
  /** By any row of a call. Most calls have none. */
  readonly extras = new Map<number, CallExtras>()
  /** Among the rows of stderr. */
  readonly traces = new StackTraces()
  readonly startedAt: number
  readonly counts = { errors: 0, flagged: 0, damaged: 0 }
  /** Called when an existing row changes, as when its answer comes. */
  onChange: (row: number) => void = () => {}
  observer: Observer | undefined
  private readonly maker: RowMaker = {
    get: (index) => this.rows.get(index),
    blank: (kind, method) => this.blank(kind, method),
    add: (row) => this.add(row),
    change: (index, changes) => this.change(index, changes),
  }
  private readonly appRows = new AppRows(this.maker)
  private readonly http = new HttpRows(this.maker)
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

  /** All that it has found, as plain data. An index that is restored from it cannot read on. */
  get saved(): { rows: RowTable['saved']; traces: object; http: object; own: object } {
    const { toolCalls, extras, counts } = this
    return {
      rows: this.rows.saved,
      traces: { ...this.traces },
      http: { lines: this.http.lines },
      own: { toolCalls, extras, counts },
    }
  }

  restore({ rows, traces, http, own }: SessionIndex['saved']): void {
    this.rows.restore(rows)
    Object.assign(this.traces, traces)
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
    if (isStderr) this.traces.take(index, stderrOf(frame), frame.t).forEach((line) => this.onChange(line))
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
    const index =
      placement.role === 'request'
        ? this.addRequest(placement.exchange, row)
        : placement.role === 'answer'
          ? this.addAnswer(placement.exchange, row)
          : this.add(row)
    if (frame.from === 'client' && frame.http !== undefined && kind !== 'answer')
      this.http.linesOf(frame.http).row = index
    this.observer?.message(frame, envelope, placement, index, row.flawBits)
  }

  private addRequest(exchange: Exchange, row: RowRecord): number {
    const { call, part, method } = exchange
    row.state = 'pending'
    row.isAside = call.isAside
    if (method === 'tools/call') row.tool = call.name
    const index = (exchange.row = this.add(row))
    if (part === 'first' && method === 'tools/call') this.toolCalls.push(index)
    if (part === 'round') (this.extrasOf(exchange).rounds ??= [call.first.row!]).push(index)
    if (part !== 'first') this.takeOutcome(exchange)
    if (call.hop) this.extrasOf(exchange).hop = call.hop
    return index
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
    const extras = this.extras.get(call.first.row ?? row) ?? {}
    this.extras.set(call.first.row ?? row, extras).set(row, extras)
    return extras
  }

  private setState(index: number | undefined, state: RowState, isError: boolean): void {
    if (index === undefined) return
    this.counts.errors += Number(isError) - Number(this.rows.isError(index))
    this.rows.setState(index, state, isError)
    this.onChange(index)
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
        return exchanges.forEach((exchange) => (this.extrasOf(exchange).hop = event.call))
      case 'spawn':
        return void this.add(this.blank('event', 'process'))
      case 'exit':
        this.add({ ...this.blank('event', 'process'), isError: event.code !== null && event.code !== 0 })
        return this.explain(exchanges)
      case 'close':
        this.add({ ...this.blank('event', 'connection'), isError: event.error !== undefined })
        return this.explain(exchanges)
      case 'oversize':
        return void this.add({ ...this.blank('event', 'refused'), from: event.from, flawBits: flawBit('oversize') })
      case 'oauth':
        return void this.add({ ...this.blank('event', 'oauth'), isError: event.error !== undefined })
      case 'withheld': {
        const row = (): RowRecord => ({ ...this.blank('event', 'withheld'), from: event.from })
        if (exchanges.length === 0) this.add(row())
        return exchanges.forEach((exchange, item) =>
          this.addRequest(exchange, { ...row(), place: { ...this.here(), item } }),
        )
      }
      case 'app':
      case 'app-note':
        return this.appRows.take(event)
      case 'gap':
        return void this.add({ ...this.blank('event', 'gap'), isError: true })
      case 'note':
      case 'unsent':
        return void this.add(this.blank('event', 'note'))
    }
  }

  private takeHttpEvent(event: HttpEvent, ended: Exchange[]): void {
    // The status line says more than the end of the response does.
    const before =
      event.event === 'http-end' && event.error === undefined ? this.httpEvents(event.http).at(-1) : undefined
    this.explain(ended, before && { ...before, item: 0 })
    this.http.take(event, this.here(), this.line.t)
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

const stderrOf = ({ bytes }: FrameLine): string =>
  stripVTControlCharacters(textIn(bytes, 0, Math.min(bytes.length, 1000)))

function channelOf({ from, http }: FrameLine): string {
  if (http !== undefined) return 'body'
  return from === 'client' ? 'stdin' : 'stdout'
}
