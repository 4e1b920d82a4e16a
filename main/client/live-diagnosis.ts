/** Diagnoses the failures of a live connection, from the same signs as `check` reads in its session. */
import type { Diagnosis } from '@shared/diagnosis'
import type { Envelope } from '@shared/envelope'
import type { Frame, SessionEvent } from '@shared/frame'
import type { Server } from '@shared/server'
import { type Diagnosed, diagnose } from '../diagnosis/diagnose'
import { SignReader } from '../diagnosis/sign-reader'
import type { FailureKind } from '../diagnosis/signs'
import type { Exchange, Placement } from '../protocol/call'
import type { Masker } from '../secrets/mask'
import { describeOutcome, type RequestResult } from './peer'

export class LiveDiagnosis {
  /** The latest failure's, for whoever wants to try its experiment. */
  latest: Diagnosed | undefined
  private reader: SignReader
  private readonly mask = (text: string): string => this.masker.text(text)

  constructor(
    private readonly server: Server,
    private readonly masker: Masker,
  ) {
    this.reader = this.newReader()
  }

  message(frame: Frame, envelope: Envelope | undefined, placement: Placement): void {
    this.reader.message(frame, envelope, placement)
  }

  event(event: SessionEvent, exchanges: Exchange[], t: number): void {
    if (event.event === 'spawn') this.reader = this.newReader()
    this.reader.event(event, exchanges, t)
  }

  of(kind: FailureKind, symptom: string, exchange?: Exchange): Diagnosed {
    this.latest = diagnose(this.reader.about(kind, symptom, exchange), this.mask)
    return this.latest
  }

  /** Why a handshake has no answer yet, if the table knows. The server may still answer, so this is a guess. */
  ofWait(waiting: Exchange | undefined): Diagnosis | undefined {
    if (!waiting) return undefined
    const { diagnosis, isPlain } = diagnose(this.reader.soFar(waiting, performance.now()), this.mask)
    return isPlain ? undefined : { ...diagnosis, isGuess: true }
  }

  /** Gives a request that failed on the way its cause, if the table knows one. The server's own errors need none. */
  explain(outcome: RequestResult): void {
    const isLost = outcome.status === 'failed' && (outcome.reason === 'timeout' || outcome.reason === 'undelivered')
    if (!isLost && (outcome.httpStatus ?? 0) < 400) return
    const { diagnosis, isPlain } = this.of('request', describeOutcome(outcome), outcome.exchange)
    if (!isPlain) outcome.diagnosis = diagnosis
  }

  private newReader(): SignReader {
    return new SignReader({ server: this.masker.server(this.server) })
  }
}
