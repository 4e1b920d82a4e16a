/** Back-pressure: whoever reads a fast sender waits while a slow receiver has much still to take. */
import type { Readable, Writable } from 'node:stream'

/** Gives a promise when the sender is to wait for it, and nothing when it may go on. */
export type Pace = () => Promise<unknown> | undefined

/** This is far above a stream's high-water mark, since some programs write all their requests before they read one answer. */
const MOST_UNWRITTEN = 8 * 1024 * 1024

const waits = new WeakMap<Writable, Promise<void>>()

export function roomIn(stream: Writable): Promise<void> | undefined {
  if (stream.writableLength <= MOST_UNWRITTEN || stream.destroyed) return undefined
  const wait =
    waits.get(stream) ??
    new Promise<void>((resolve) => {
      const done = (): void => {
        waits.delete(stream)
        stream.off('drain', done).off('close', done)
        resolve()
      }
      stream.on('drain', done).on('close', done)
    })
  waits.set(stream, wait)
  return wait
}

/** Pauses a stream for as long as `pace` asks for that. */
export function holdBack(stream: Readable, pace: Pace): void {
  const wait = pace()
  if (wait) stream.pause()
  else stream.resume()
  void wait?.then(() => holdBack(stream, pace))
}

/** The first of several receivers that has no room. */
export function firstWait<Item>(items: Iterable<Item>, waitOf: (item: Item) => ReturnType<Pace>): ReturnType<Pace> {
  for (const item of items) {
    const wait = waitOf(item)
    if (wait) return wait
  }
  return undefined
}

/** Counts the bytes that have been taken in and not yet passed on. */
export class Backlog {
  private bytes = 0
  private wait: Promise<void> | undefined
  private endWait: (() => void) | undefined

  /** Returns the function that says they have gone. Each frame costs more than its bytes, so small ones count too. */
  add(length: number): () => void {
    let cost = length + 8192
    this.bytes += cost
    return () => {
      this.bytes -= cost
      cost = 0
      if (this.bytes > MOST_UNWRITTEN / 2) return
      this.endWait?.()
      this.wait = undefined
    }
  }

  readonly pace: Pace = () => {
    if (this.bytes <= MOST_UNWRITTEN) return undefined
    this.wait ??= new Promise((resolve) => {
      this.endWait = resolve
    })
    return this.wait
  }
}
