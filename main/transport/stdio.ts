import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import type { Readable } from 'node:stream'
import { countOf } from '@shared/format'
import type { Frame } from '@shared/frame'
import { MAX_FRAME_BYTES } from '@shared/limits'
import type { StdioServer } from '@shared/server'
import { holdBack, type Pace, roomIn } from '../util/pace'
import { planLaunch } from './launch'
import { LineSplitter } from './line-splitter'
import { type Spawned, spawnServer } from './spawn'
import { StderrExcerpt } from './stderr-excerpt'
import type { SendOptions, Transport, Wire } from './transport'

/** A prompt or a progress bar on stderr ends in no line feed, and is shown once it has stood this long. */
const STDERR_PAUSE_MS = 300

export class StdioTransport implements Transport {
  readonly kind = 'stdio'
  private child: ChildProcessWithoutNullStreams | undefined
  private stdout: LineSplitter | undefined
  private readonly stderr = new StderrExcerpt()
  private spawning: Promise<Spawned> | undefined
  private finish: (isHurried?: boolean) => Promise<void> = async () => {}
  private isClosing = false

  constructor(
    private readonly server: StdioServer,
    private readonly wire: Wire,
  ) {}

  async start(): Promise<void> {
    const launch = await planLaunch(this.server)
    if (this.isClosing) return
    this.spawning = spawnServer(launch, this.server, (event) => this.wire.event(event))
    this.adopt(await this.spawning)
  }

  async send(frame: string | Buffer, { isEdited }: SendOptions = {}): Promise<undefined> {
    if (!this.child?.stdin.writable) return
    const line = typeof frame === 'string' ? Buffer.from(`${frame}\n`) : Buffer.concat([frame, Buffer.of(0x0a)])
    // The write comes first, so that the time which logging takes is not counted as the server's.
    const t = performance.now()
    this.child.stdin.write(line)
    const sent: Frame = { t, from: 'client', bytes: line.subarray(0, -1), edited: isEdited }
    this.stderr.add(sent)
    this.wire.frames([sent])
  }

  readonly pace: Pace = () => this.child && roomIn(this.child.stdin)

  explainSilence(): string | undefined {
    if (!this.stdout?.unfinished) return undefined
    return `${countOf(this.stdout.unfinished, 'byte')} came with no line feed after them; each message must end in one.`
  }

  async close(isHurried?: boolean): Promise<void> {
    this.isClosing = true
    await this.spawning?.catch(() => {})
    for (const stream of [this.child?.stdout, this.child?.stderr]) stream?.resume()
    return this.finish(isHurried)
  }

  private adopt({ child, end }: Spawned): void {
    this.child = child
    const flushes = [this.read(child.stdout, 'server'), this.read(child.stderr, 'stderr')]

    let finished: Promise<void> | undefined
    const finish = async (isHurried?: boolean): Promise<void> => {
      await end(isHurried)
      for (const flush of flushes) flush()
      const { exitCode: code, signalCode: signal } = child
      this.wire.event({ event: 'exit', code, signal: signal ?? undefined })
      if (this.isClosing) return
      this.wire.lost({
        message: signal ? `The server was ended by ${signal}.` : `The server exited with code ${code}.`,
        label: signal ?? `exit ${code}`,
        stderr: this.stderr.textAtExit(code),
      })
    }
    this.finish = (isHurried) => (finished ??= finish(isHurried))
    child.once('exit', () => this.finish())
  }

  /** Returns the function that passes on a last line that has no line feed. */
  private read(stream: Readable, from: 'server' | 'stderr'): () => void {
    let t = 0
    const frames: Frame[] = []
    const deliver = (): void => {
      if (frames.length > 0) this.wire.frames(frames.splice(0))
    }
    const splitter = new LineSplitter(MAX_FRAME_BYTES, {
      line: (bytes, eol) => {
        const frame = { t, from, bytes, eol }
        frames.push(frame)
        this.stderr.add(frame)
      },
      oversize: (bytes) => {
        deliver()
        this.wire.event({ event: 'oversize', from, bytes, limit: MAX_FRAME_BYTES })
      },
    })
    if (from === 'server') this.stdout = splitter
    const flush = (): void => {
      t = performance.now()
      splitter.flush()
      deliver()
    }
    const pause = from === 'stderr' ? setTimeout(flush, STDERR_PAUSE_MS).unref() : undefined
    // A server says little as it ends, so that is read even when the receiver is slow.
    const pace: Pace = () => (this.isClosing ? undefined : this.wire.pace?.())
    stream.on('data', (chunk: Buffer) => {
      t = performance.now()
      splitter.push(chunk)
      deliver()
      pause?.refresh()
      holdBack(stream, pace)
    })
    return flush
  }
}
