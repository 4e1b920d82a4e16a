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

/** How much is held in memory while the file cannot be written. */
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024
const RETRY_MS = 1000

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
  private readonly start = sessionStart()
  private fd: number | undefined
  private backlog = new Pieces()
  private lostLines = 0
  private hasBegun = false
  private hasGap = false
  private isKeptOpen = false
  private isCloseWanted = false
  private retry: NodeJS.Timeout | undefined
  /** Set until it is decided whether this session replaces the earlier one. Nothing is written until then. */
  private replacing: WriterOptions['replacing']
  private earlier: Earlier | undefined
  isClosed = false

  constructor(
    public path: string,
    server: Server,
    private readonly options: WriterOptions = {},
  ) {
    this.replacing = options.replacing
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
    this.append(encodeFrame(frame.t - this.start.origin, frame, isJson, this.masker.placesIn(frame.bytes)))
    if (this.replacing && frame.from === 'server' && envelopesOf(frame.bytes)?.some(({ hasResult }) => hasResult))
      this.decide(true)
  }

  event(event: SessionEvent): void {
    this.append([this.eventLine(event)])
  }

  /** Puts off any close until the function that it returns is called, so that a caller can still record how it ended. */
  keepOpen(): () => void {
    this.isKeptOpen = true
    return () => {
      this.isKeptOpen = false
      if (this.isCloseWanted) this.close()
    }
  }

  close(): void {
    this.isCloseWanted = true
    if (this.isClosed || this.isKeptOpen) return
    this.isClosed = true
    openSessions.delete(this.path)
    if (this.replacing) this.decide(false)
    else this.flush()
    this.settleEarlier()
  }

  private eventLine(event: SessionEvent): Buffer {
    const t = performance.now() - this.start.origin
    const masked = this.masker.event(event)
    const line = encodeEvent(t, masked)
    const secrets = this.masker.placesIn(line)
    return secrets ? encodeEvent(t, { ...masked, secrets }) : line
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
    const { replacing } = this
    this.replacing = undefined
    if (replacing && !isReplaced) this.path = replacing.otherwise
    else this.earlier = setAside(this.path)
    this.flush()
    replacing?.onDecided(isReplaced)
  }

  private append(line: Uint8Array[]): void {
    if (this.isClosed) return
    if (this.replacing && this.backlog.size > MAX_BACKLOG_BYTES) this.decide(false)
    if (this.trouble !== undefined && this.backlog.size > MAX_BACKLOG_BYTES) {
      if (this.lostLines++ === 0) this.report('Frames are being lost, because the session file cannot be written.')
      return
    }
    if (this.backlog.size === 0) queueMicrotask(() => this.commit())
    for (const piece of line) this.backlog.push(piece)
  }

  /** Writes now what would be written at the end of this task, so that it is on record before it is passed on. */
  commit(): void {
    if (!this.retry && this.backlog.size > 0) this.flush()
  }

  /** Why the file does not hold all that it was given. */
  get shortfall(): string | undefined {
    const gap = `Lines are missing from ${this.path}, which for a time could not be written.`
    return this.trouble ?? (this.hasGap ? gap : undefined)
  }

  private flush(): void {
    if (this.replacing) return
    clearTimeout(this.retry)
    this.retry = undefined
    try {
      this.writeBacklog()
      if (this.lostLines > 0) {
        this.backlog.push(this.eventLine({ event: 'gap', lines: this.lostLines }))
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
    if (this.backlog.size === 0) return
    if (this.fd === undefined) {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 })
      this.fd = openSync(this.path, 'w', this.earlier?.mode ?? 0o600)
    }
    let rest = this.backlog.joined()
    this.backlog = new Pieces()
    try {
      while (rest.length > 0) rest = rest.subarray(writeSync(this.fd, rest))
    } finally {
      if (rest.length > 0) this.backlog.push(rest)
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
