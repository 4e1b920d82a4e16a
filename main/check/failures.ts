/** The failures in a session, each with its diagnosis. A host's log may hold many starts of its server. */
import type { Severity } from '@shared/checks'
import type { Diagnosis } from '@shared/diagnosis'
import type { Envelope } from '@shared/envelope'
import type { SessionEvent, SessionHeader } from '@shared/frame'
import { diagnose } from '../diagnosis/diagnose'
import { SignReader } from '../diagnosis/sign-reader'
import type { FailureKind } from '../diagnosis/signs'
import type { Exchange, Placement } from '../protocol/call'
import { Masker } from '../secrets/mask'
import type { FrameLine } from '../session/decode'
import { FAILURE_CHECKS } from './checks/failures'

/** Of one start, and of all the starts before it. */
const MOST_KEPT = 50
const KINDS_WORST_FIRST: FailureKind[] = ['start', 'crash', 'refusal', 'request', 'notification']

export interface Failed {
  kind: FailureKind
  symptom: string
  exchange?: Exchange
  /** It counts only if a row of the table is sure of it. */
  needsCause?: boolean
  /** By default, the finding has the check for this kind of failure, and the name of the cause as its subject. */
  reportedAs?: { rule: string; subject: string; severity: Severity }
}

export interface DiagnosedFailure {
  rule: string
  subject: string
  severity: Severity
  diagnosis: Diagnosis
  count: number
  row: number | undefined
}

type Pending = Failed & { reader: SignReader; row: number | undefined; count: number }

export class Failures {
  private reader: SignReader
  /** Those of the present connection, by a key under which later evidence can take one back. */
  private readonly pending = new Map<string, Pending>()
  /** Those of earlier connections, the latest first. */
  private earlier: DiagnosedFailure[] = []
  private readonly masker = new Masker()
  private isClosed = false
  /** Whether the server has completed a handshake since its latest start. */
  private isGreeted = false
  private row: number | undefined

  constructor(private readonly header: SessionHeader) {
    this.reader = new SignReader(header)
  }

  /** Each message and event must come here before a failure that it shows is added. */
  message(frame: FrameLine, envelope: Envelope | undefined, placement: Placement, row: number): void {
    if (this.isClosed) this.beginConnection()
    this.row = row
    this.reader.message(frame, envelope, placement, row)
  }

  event(event: SessionEvent, exchanges: Exchange[], t: number, row: number | undefined): void {
    const isAfterword = event.event === 'close' || event.event === 'experiment'
    if (this.isClosed && !isAfterword) this.beginConnection()
    else if (event.event === 'spawn') this.reader = new SignReader(this.header)
    this.row = row ?? this.row
    this.reader.event(event, exchanges, t)
    this.isClosed ||= event.event === 'close'
  }

  add(key: string, failed: Failed): void {
    const known = this.pending.get(key)
    if (known && failed.kind === 'request') known.count++
    else if (known || this.pending.size < MOST_KEPT)
      this.pending.set(key, { ...failed, reader: this.reader, row: failed.exchange?.row ?? this.row, count: 1 })
  }

  /** The connection has ended with this failure. It stands for any of its kind before it, unless a host has refused the handshake. */
  ended(failed: Failed): void {
    if (this.pending.get('initialize')?.kind === 'refusal') return
    for (const [key, { kind }] of this.pending) if (kind === failed.kind) this.pending.delete(key)
    this.add('end', failed)
  }

  greeted(): void {
    this.isGreeted = true
  }

  delete(key: string): void {
    this.pending.delete(key)
  }

  /** The worst failure of the latest connection that failed comes first. Failures with one cause are counted together. */
  diagnosed(): DiagnosedFailure[] {
    const present = this.present()
    const all = this.withEarlier(present)
    if (!this.isGreeted || present.length > 0) return all
    return all.map(({ diagnosis, ...failure }) => ({
      ...failure,
      diagnosis: { ...diagnosis, cause: `The latest start worked, and an earlier one did not. ${diagnosis.cause}` },
    }))
  }

  private withEarlier(present: DiagnosedFailure[]): DiagnosedFailure[] {
    const bySubject = new Map<string, DiagnosedFailure>()
    for (const failure of [...present, ...this.earlier]) {
      const key = `${failure.rule} ${failure.subject} ${failure.diagnosis.cause.replace(/\d+/g, '')}`
      const known = bySubject.get(key)
      bySubject.set(key, known ? { ...known, count: known.count + failure.count } : failure)
    }
    return [...bySubject.values()].slice(0, MOST_KEPT)
  }

  private present(): DiagnosedFailure[] {
    const failures = [...this.pending.values()]
    const notification = this.reader.mishandledNotification()
    if (notification && !failures.some(({ kind }) => kind === 'start'))
      failures.push({ kind: 'notification', symptom: '', reader: this.reader, row: notification.row, count: 1 })
    failures.sort((a, b) => KINDS_WORST_FIRST.indexOf(a.kind) - KINDS_WORST_FIRST.indexOf(b.kind))

    const byCause = new Map<string, DiagnosedFailure>()
    for (const { kind, symptom, exchange, needsCause, reportedAs, reader, row, count } of failures) {
      const { diagnosis, isPlain } = diagnose(reader.about(kind, symptom, exchange), (text) => this.masker.text(text))
      if (needsCause && (isPlain || diagnosis.isGuess)) continue
      const { name: rule, severity } = FAILURE_CHECKS[kind]
      // One cause often shows in several ways, as when a refused session fails every list.
      if (!byCause.has(diagnosis.cause))
        byCause.set(diagnosis.cause, { rule, subject: diagnosis.name, severity, ...reportedAs, diagnosis, count, row })
    }
    return byCause.size > 0 ? [...byCause.values()] : this.inExcerpt()
  }

  /** An excerpt of a log may stop before the host says that the start failed. An error that the table knows is then a guess. */
  private inExcerpt(): DiagnosedFailure[] {
    if (this.header.kind !== 'imported' || this.isGreeted || this.isClosed || this.pending.size > 0) return []
    const about = this.reader.about('start', '')
    const { diagnosis, isPlain } = diagnose(about, (text) => this.masker.text(text))
    if (isPlain || diagnosis.isGuess || about.signs.answers > 0) return []
    const { name: rule, severity } = FAILURE_CHECKS.start
    const guess = { ...diagnosis, isGuess: true }
    return [{ rule, subject: diagnosis.name, severity, diagnosis: guess, count: 1, row: this.row }]
  }

  private beginConnection(): void {
    this.earlier = this.withEarlier(this.present())
    this.isGreeted = false
    this.pending.clear()
    this.reader = new SignReader(this.header)
    this.isClosed = false
  }
}
