/** Diagnoses the failures of a live connection, from the same signs as `check` reads in its session. */
import type { Diagnosis } from '@shared/diagnosis'
import type { Envelope } from '@shared/envelope'
import type { Frame, SessionEvent } from '@shared/frame'
import type { Server } from '@shared/server'
import type { Diagnosed } from '../diagnosis/diagnose'
import { lookForFiles } from '../diagnosis/files'
import { listeningPorts } from '../diagnosis/ports'
import { SignReader } from '../diagnosis/sign-reader'
import type { EventNamed, Failure, FailureKind, Signs } from '../diagnosis/signs'
import type { Exchange, Placement } from '../protocol/call'
import type { Masker } from '../secrets/mask'
import { describeOutcome, type RequestResult } from './peer'

const SLOW_START_MS = 7000

export class LiveDiagnosis {
  /** The latest failure's, for whoever wants to try its experiment. */
  latest: Diagnosed | undefined
  private reader: SignReader
  private launch: EventNamed<'spawn'> | undefined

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
    if (event.event === 'spawn') {
      this.launch = event
      this.reader = this.newReader()
    }
    this.reader.event(event, exchanges, t)
  }

  async of(kind: FailureKind, symptom: string, exchange?: Exchange): Promise<Diagnosed> {
    this.latest = await this.diagnose(this.reader.about(kind, symptom, exchange))
    return this.latest
  }

  /** What only this machine can tell of a failed start, for its session: the paths in its command line, and its ports. */
  async surroundings(): Promise<SessionEvent[]> {
    if (!this.launch) return []
    const [files, ports] = await Promise.all([lookForFiles(this.launch), this.ports()])
    return ports.length > 0 ? [files, { event: 'ports', ports }] : [files]
  }

  /**
   * Tells once why a handshake is slow, if the table knows, so that nobody waits a minute for a cause that is plain
   * already. The server may still answer, so it is a guess. Returns the function that ends the watch.
   */
  watchStart(waiting: () => Exchange | undefined, tell?: (diagnosis: Diagnosis) => void): () => void {
    const stop = (): void => clearInterval(timer)
    const timer = setInterval(async () => {
      const ports = await this.ports()
      const exchange = waiting()
      const found = exchange && (await this.diagnose(this.reader.soFar(exchange, performance.now(), ports)))
      if (!found || found.isPlain) return
      stop()
      tell?.({ ...found.diagnosis, isGuess: true })
    }, SLOW_START_MS).unref()
    return stop
  }

  /** Gives a request that failed on the way its cause, if the table knows one. The server's own errors need none. */
  async explain(outcome: RequestResult): Promise<void> {
    const isLost = outcome.status === 'failed' && (outcome.reason === 'timeout' || outcome.reason === 'undelivered')
    if (!isLost && (outcome.httpStatus ?? 0) < 400) return
    const { diagnosis, isPlain } = await this.of('request', describeOutcome(outcome), outcome.exchange)
    if (!isPlain) outcome.diagnosis = diagnosis
  }

  /** The table is large, and a command whose server works need not load it. */
  private async diagnose(about: { signs: Signs; failure: Failure }): Promise<Diagnosed> {
    const { diagnose } = await import('../diagnosis/diagnose')
    return diagnose(about, (text) => this.masker.text(text))
  }

  private async ports(): Promise<number[]> {
    return this.launch ? listeningPorts(this.launch.pid) : []
  }

  private newReader(): SignReader {
    return new SignReader({ server: this.masker.server(this.server) })
  }
}
