/** Turns what a host says of one server into a session's events, so that each start has all its lines and then one close. */
import { bodyText, type Envelope, envelopesOf, idKey } from '@shared/envelope'
import { formatDuration } from '@shared/format'
import type { SessionEvent } from '@shared/frame'
import type { Side } from '@shared/intercept'
import { type JsonText, stringAt } from '@shared/json/text'
import { CallTracker, OVERLAP_MS } from '../protocol/call-tracker'
import { isTimeout, isUnreadableLine, type Refusal, refusalIn } from './host-errors'
import type { LogSink } from './sink'

/** A host goes on about a dead server until its own timeouts have run out. */
const AFTERMATH_MS = 120_000
/** A host logs one failure in several entries. */
const SAME_MOMENT_MS = 1000
/** The official client's timeout, less the rounding of a log's times. */
const USUAL_TIMEOUT_MS = 59_000
/** A host that stops a server sooner than this has not waited for its handshake. */
const IMPATIENT_MS = 30_000
const OTHER_START = 'The host started the server twice, and the other start answered this.'

/** An error that only says that the connection has closed. */
const isVague = (error: string): boolean => /\bclosed\b/i.test(error)

interface Ending {
  line: number
  error?: string
  /** The host ended it, so whatever it says of the process afterwards is no failure. */
  isWanted?: boolean
}

export class HostEvents {
  private readonly calls = new CallTracker()
  /** An excerpt begins in the middle of a start, or between two. */
  private state: 'unknown' | 'open' | 'closed' = 'unknown'
  /** It is held back, because more of this start may follow, or it may prove to be the end of another start. */
  private ending: Ending | undefined
  private hasSeenStart = false
  private hasAnswered = false
  /** Set while starts overlap. Their lines cannot be told apart, so they share one close. */
  private answeredIds: Set<JsonText> | undefined
  /** The requests that the last close cut off. A start that was still running may yet answer them. */
  private lostIds = new Set<JsonText>()
  private stall: string | undefined
  private lastAbandoned = { key: '', t: 0 }
  /** The time of the entry before this one. */
  private before = 0

  constructor(readonly session: LogSink) {}

  /** Begins an entry of the log. */
  at(time: number | undefined): void {
    this.before = this.session.now
    this.session.at(time)
    if (this.ending && this.session.now - this.before > AFTERMATH_MS) this.close(this.before)
  }

  start(): void {
    const isWaiting = !this.hasAnswered || this.calls.underWay.length > 0
    const isRecent = this.session.now - this.before < OVERLAP_MS
    if (this.state === 'open' && !this.ending && isWaiting && isRecent) this.answeredIds ??= new Set()
    else if (this.state === 'open') this.close(this.before)
    this.state = 'open'
    this.hasSeenStart = true
  }

  /** The host says that the handshake is done, or that something has worked since. */
  connected(words: string): void {
    const isNews = !this.hasAnswered && !this.session.hasMessages
    this.session.event({ event: 'note', message: words, meaning: isNews ? 'connected' : undefined })
    this.answered()
  }

  /** `cut` is the outline of a message that the log does not hold whole. */
  message(from: Side, text: string, cut: JsonText | undefined): void {
    const { calls, session } = this
    const [envelope] = envelopesOf(Buffer.from(cut ?? text)) ?? []
    const id = idKey(envelope?.id ?? 'null')
    if (from === 'client' && envelope?.method === 'notifications/cancelled') this.cancelled(envelope, cut !== undefined)
    if (from === 'client' && envelope?.method === 'initialize') {
      this.hasSeenStart = true
      if (this.ending?.error === undefined) this.ending = undefined
    }
    this.state = 'open'
    const placement = calls.message({ t: session.now, from }, envelope)
    const isUnmatched = placement.role === 'unmatched' && id !== 'null'
    if (isUnmatched && (this.lostIds.has(id) || (!this.hasSeenStart && !placement.isRepeat)))
      return session.note(`An answer to a request of an earlier start, or from before this excerpt: ${text}`)
    session.frame(from, text, { cut })
    if (from === 'client' || placement.role !== 'answer') return
    this.answeredIds?.add(id)
    // No check can read an answer that the log has left out, so what it shows of the handshake is said here.
    if (cut === undefined || this.hasAnswered) this.answered()
    else if (envelope?.error !== 'present') this.connected('The server has answered.')
    else if (placement.exchange.method === 'initialize') this.ended(`The server refused initialize: ${text}`)
  }

  /** Each line of the text is one frame. */
  stderr(text: string): void {
    for (const line of text.split('\n')) if (line.trim() !== '') this.session.frame('stderr', line)
    if (this.state === 'unknown') this.state = 'open'
  }

  /** One of the host's own errors, and what it says of the server. `cause` is its words without the host's own lead. */
  error(words: string, cause = words): void {
    const { session } = this
    const refusal = refusalIn(cause)
    if (this.state === 'unknown') this.state = 'open'
    if (isUnreadableLine(cause) && session.server.url === undefined) session.frame('server', cause, { cut: '{}' })
    session.event({ event: 'note', message: this.inPlainWords(refusal) ?? words, meaning: 'error' })
    if (refusal) {
      session.note(`In the host’s words: ${words}`)
      const request = this.calls.underWay.find(({ method }) => method === refusal.method)
      this.abandon('refused', request?.id, refusal.message)
    } else if (isTimeout(cause)) this.timedOut(cause)
  }

  /** The host is still waiting, and never gives up. That counts as a timeout if the server does not answer after all. */
  stalled(words: string): void {
    this.stall = words
    if (this.state === 'unknown') this.state = 'open'
  }

  exited(code: number): void {
    this.event({ event: 'exit', code })
  }

  /** The host ends the server of its own accord. */
  stopped(): void {
    this.end({ isWanted: true })
  }

  /** The connection has ended. With `error`, the host says that the server failed or died. */
  ended(error?: string): void {
    const ending = this.end({})
    // The host may have stopped one start while the other was dying.
    const mayBeOther = this.answeredIds !== undefined && !this.hasAnswered
    if (!ending || error === undefined || (ending.isWanted && !mayBeOther)) return
    const plain = this.inPlainWords(refusalIn(error)) ?? error.split('\n', 1)[0] ?? ''
    if (ending.error === undefined || (isVague(ending.error) && !isVague(plain))) ending.error = plain
  }

  /** The host has written nothing for a while, so what was held back is due. */
  settle(): void {
    if (this.ending) this.close(this.session.now)
    else this.giveUpWaiting()
  }

  private inPlainWords(refusal: Refusal | undefined): string | undefined {
    return refusal && `${this.session.host} refused a message of the server’s as invalid: ${refusal.message}`
  }

  private end(first: Pick<Ending, 'isWanted'>): Ending | undefined {
    if (this.state === 'closed') return undefined
    this.state = 'open'
    this.ending ??= { ...first, line: this.session.line }
    return this.ending
  }

  private answered(): void {
    this.state = 'open'
    this.hasAnswered = true
    this.stall = undefined
    if (!this.ending?.isWanted || this.answeredIds) this.ending = undefined
  }

  private cancelled(envelope: Envelope, isCut: boolean): void {
    // A host also times out on a server that it has seen die.
    if (this.ending?.error !== undefined) return
    const reason = isCut ? '' : (stringAt(bodyText(envelope), 'reason') ?? '')
    const [oldest] = this.calls.underWay
    const waited = this.session.now - (oldest?.sent.t ?? Infinity)
    if (/timed? ?out|-32001/i.test(reason)) this.abandon('timeout', envelope.links?.requestId, reason)
    else if (isCut && waited >= USUAL_TIMEOUT_MS)
      this.abandon('timeout', oldest?.id, `The host cancelled it after ${formatDuration(waited)}.`)
  }

  private timedOut(words: string): void {
    const waiting = new Set(this.calls.underWay.map(({ id }) => id))
    this.abandon('timeout', waiting.size === 1 ? [...waiting][0] : undefined, words.split('\n', 1)[0] ?? '')
  }

  private abandon(reason: 'timeout' | 'refused', id: JsonText | undefined, message: string): void {
    if (id !== undefined && this.answeredIds?.has(idKey(id))) return
    const t = this.session.now
    const key = reason === 'timeout' ? reason : message
    const isRepeat = id === undefined && key === this.lastAbandoned.key && t - this.lastAbandoned.t < SAME_MOMENT_MS
    this.lastAbandoned = { key, t }
    if (!isRepeat) this.event({ event: 'abandoned', id: id ?? 'null', reason, message })
  }

  private giveUpWaiting(t = this.session.now): void {
    for (const { id } of this.calls.underWay)
      if (this.answeredIds?.has(id))
        this.event({ event: 'abandoned', id, reason: 'cancelled', message: OTHER_START }, t)
    if (this.stall !== undefined && this.ending?.error === undefined) {
      const id = this.calls.underWay[0]?.id ?? 'null'
      this.event({ event: 'abandoned', id, reason: 'timeout', message: this.stall }, t)
    }
    this.stall = undefined
  }

  /** A connection has ended by its last line, and not days later when the next begins. */
  private close(t: number): void {
    this.giveUpWaiting(t)
    const { error, line, isWanted } = this.ending ?? {}
    for (const { id, method, sent } of isWanted && error === undefined ? this.calls.underWay : []) {
      const message = `The host stopped the server after ${formatDuration(t - sent.t)}.`
      if (method === 'initialize' && t - sent.t < IMPATIENT_MS)
        this.event({ event: 'abandoned', id, reason: 'cancelled', message }, t)
    }
    this.lostIds = new Set(this.calls.unansweredIds)
    this.event({ event: 'close', error }, t, line)
    this.state = 'closed'
    this.ending = undefined
    this.answeredIds = undefined
    this.hasAnswered = false
  }

  private event(event: SessionEvent, t = this.session.now, line?: number): void {
    this.session.event(event, line, t)
    this.calls.event(event, t)
  }
}
