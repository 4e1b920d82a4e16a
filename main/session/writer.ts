import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { envelopesOf } from '@shared/envelope'
import { type Frame, SESSION_FORMAT, type SessionEvent, type SessionHeader } from '@shared/frame'
import type { Server } from '@shared/server'
import { Pieces } from '../util/bytes'
import { isDiskFull, whyUnwritable } from '../util/write-file'
import { sessionStart } from './clock'
import { type Earlier, setAside } from './earlier'
import { encodeEvent, encodeFrame } from './encode'
import { credentialsOf, Masker, secretsOf } from '../secrets/mask'
import { withNotedInEvent, withNotedInFrame } from '../secrets/noted-secrets'

/** How much is held in memory while the file cannot be written. */
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024
/** More is written at once, since the work on it might run out of memory. */
const MOST_JOINED_BYTES = 16 * 1024
const RETRY_MS = 1000
const NOTHING = Buffer.alloc(0)
/** Cheaper than `queueMicrotask`, which makes an async resource each time. */
const SOON = Promise.resolve()

/** The files that this process is writing. */
export const openSessions = new Set<string>()

/** Told the path of each file, once its header is in it. */
export const sessionListeners = new Set<(path: string) => void>()

export interface WriterOptions extends Pick<SessionHeader, 'kind' | 'host' | 'replayOf' | 'pid'> {
  /** The file holds an earlier session, which stays until the server has given a result. If it never does, this one goes elsewhere. */
  replacing?: { otherwise: string; onDecided(isReplaced: boolean): void; onRestored(partial: string): void }
  /** Told why lines are not reaching the file, and told nothing when they do again. */
  onTrouble?(trouble: string | undefined): void
}

/**
 * Appends one connection to a session file. Lines reach the operating system before the task that made them ends,
 * so nothing can be shown that a kill would lose. It never throws: when the disk refuses, it reports the trouble,
 * holds the lines and tries again.
 */
export class SessionWriter {
  readonly masker = new Masker()
  /** Why lines are not reaching the file, while they are not. */
  trouble: string | undefined
  /** A short answer waits for the request that it leads to, and both are one write. For one who shows nothing meanwhile. */
  joinsWrites = false
  private readonly start = sessionStart()
  private fd: number | undefined
  private backlog = new Pieces()
  /** What a failed write has left, which goes before the backlog. */
  private rest: Buffer = NOTHING
  private lostLines = 0
  private hasBegun = false
  private hasGap = false
  private onClose: (() => boolean) | undefined
  private retry: NodeJS.Timeout | undefined
  private undecided: WriterOptions['replacing']
  private earlier: Earlier | undefined
  isClosed = false

  constructor(
    public path: string,
    server: Server,
    private readonly options: WriterOptions = {},
  ) {
    this.undecided = options.replacing
    openSessions.add(path)
    this.masker.learn([...credentialsOf(server), ...secretsOf(server, process.env)])
    const header: SessionHeader = {
      wirescope: SESSION_FORMAT,
      startedAt: this.start.date.toISOString(),
      server: this.masker.server(server),
      kind: options.kind,
      host: options.host,
      replayOf: options.replayOf && resolve(options.replayOf),
      pid: options.pid,
    }
    this.append([Buffer.from(`${JSON.stringify(header)}\n`)])
    this.flush()
  }

  frame(frame: Frame, isJson?: boolean): void {
    const line = encodeFrame(frame.t - this.start.origin, frame, isJson)
    const secrets = this.masker.placesIn(frame.bytes)
    this.append(secrets ? withNotedInFrame(line, secrets) : line)
    if (this.undecided && frame.from === 'server' && envelopesOf(frame.bytes)?.some(({ hasResult }) => hasResult))
      this.decide(true)
  }

  event(event: SessionEvent): void {
    const line = Buffer.concat(encodeEvent(performance.now() - this.start.origin, this.masker.event(event)))
    const secrets = this.masker.placesIn(line)
    this.append(secrets ? withNotedInEvent(line, secrets) : [line])
  }

  /** Puts a close off until the function that it returns is called, for one who has something to say of the end. */
  keepOpen(): () => void {
    let wasClosed = false
    this.onClose = () => (wasClosed = true)
    return () => {
      this.onClose = undefined
      if (wasClosed) this.close()
    }
  }

  close(): void {
    if (this.isClosed || this.onClose?.()) return
    this.isClosed = true
    openSessions.delete(this.path)
    if (this.undecided) this.decide(false)
    else this.flush()
    this.settleEarlier()
  }

  private settleEarlier(): void {
    try {
      const partial = this.earlier?.settle(this.shortfall === undefined)
      if (partial === undefined) return
      this.path = partial
      this.options.replacing?.onRestored(partial)
    } catch {
      // Both sessions are still there, side by side.
    }
  }

  private decide(isReplaced: boolean): void {
    const { undecided } = this
    this.undecided = undefined
    if (undecided && !isReplaced) this.path = undecided.otherwise
    else this.earlier = setAside(this.path)
    this.flush()
    undecided?.onDecided(isReplaced)
  }

  private append(line: Uint8Array[]): void {
    if (this.isClosed) return
    if (this.undecided && this.backlogBytes > MAX_BACKLOG_BYTES) this.decide(false)
    if (this.trouble !== undefined && this.backlogBytes > MAX_BACKLOG_BYTES) {
      if (this.lostLines++ === 0) this.report('Frames are being lost, because the session file cannot be written.')
      return
    }
    if (this.backlog.size === 0) void SOON.then(this.flushSoon)
    for (const piece of line) this.backlog.push(piece)
  }

  /** Writes now what would be written at the end of this task, so that it is on record before it is passed on. */
  commit(): void {
    if (!this.retry && this.backlog.size > 0) this.flush()
  }

  /** Why the file does not hold all that it was given. */
  get shortfall(): string | undefined {
    return (
      this.trouble ??
      (this.hasGap ? `Lines are missing from ${this.path}, which for a time could not be written.` : undefined)
    )
  }

  private get backlogBytes(): number {
    return this.rest.length + this.backlog.size
  }

  private readonly flushNow = (): void => this.commit()

  /** A tick that is asked for in a promise's callback comes once all such callbacks have run. */
  private readonly flushSoon = (): void =>
    this.joinsWrites && this.backlog.size <= MOST_JOINED_BYTES ? process.nextTick(this.flushNow) : this.commit()

  private flush(): void {
    if (this.undecided) return
    clearTimeout(this.retry)
    this.retry = undefined
    try {
      this.writeBacklog()
      if (this.lostLines > 0) {
        this.rest = Buffer.concat(
          encodeEvent(performance.now() - this.start.origin, { event: 'gap', lines: this.lostLines }),
        )
        this.hasGap = true
        this.lostLines = 0
        this.writeBacklog()
      }
      this.report(undefined)
      if (this.isClosed && this.fd !== undefined) closeSync(this.fd)
      if (this.isClosed) this.fd = undefined
    } catch (error) {
      const cause = isDiskFull(error) ? 'the disk is full. Free some space' : `${whyUnwritable(error)}. Mend that`
      if (this.lostLines === 0) this.report(`Cannot record to ${this.path}: ${cause}, and recording catches up.`)
      this.retry = setTimeout(() => this.flush(), RETRY_MS).unref()
    }
  }

  private writeBacklog(): void {
    if (this.backlogBytes === 0) return
    if (this.fd === undefined) {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 })
      this.fd = openSync(this.path, 'w', this.earlier?.mode ?? 0o600)
    }
    while (this.backlogBytes > 0) {
      if (this.rest.length === 0) {
        this.rest = this.backlog.joined()
        this.backlog = new Pieces()
      }
      const written = writeSync(this.fd, this.rest)
      this.rest = written === this.rest.length ? NOTHING : this.rest.subarray(written)
    }
    if (!this.hasBegun) for (const listener of sessionListeners) listener(this.path)
    this.hasBegun = true
  }

  private report(trouble: string | undefined): void {
    if (trouble === this.trouble) return
    this.trouble = trouble
    this.options.onTrouble?.(trouble)
  }
}
