/** The app's end of breakpoints: the rules, the frames that are held, and the taps that are connected. */
import { randomUUID } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { app } from 'electron'
import type { Decision, HeldFrame, InterceptRule } from '@shared/intercept'
import type { Taps } from '@shared/ipc/taps'
import { addressFile, converse, type FromApp, type FromTap } from '../tap/control'
import type { Console } from '../tap/interceptor'
import { batched, emit } from './ipc'
import { PRIVATE, writeWholeFile } from '../write-file'

class Switchboard implements Console {
  rules: InterceptRule[] = []
  private ending = new AbortController()
  private readonly held = new Map<number, { frame: HeldFrame; settle(decision: Decision): void }>()
  private readonly taps = new Set<{ sessions: string[]; say(message: FromApp): void }>()
  private readonly announce = batched(() => emit('taps.changed', this.state))
  private lastId = 0

  get signal(): AbortSignal {
    return this.ending.signal
  }

  get state(): Taps {
    return {
      live: [...this.taps].flatMap(({ sessions }) => sessions),
      rules: this.rules,
      held: [...this.held].map(([id, { frame }]) => ({ ...frame, id })),
    }
  }

  setRules(rules: InterceptRule[]): void {
    this.rules = rules
    this.ending.abort()
    this.ending = new AbortController()
    for (const { say } of this.taps) say({ rules })
    this.announce()
  }

  hold(frame: HeldFrame, gone: AbortSignal): Promise<Decision> {
    const id = ++this.lastId
    return new Promise((resolve) => {
      const release = (): void => settle({ verb: 'continue' })
      const settle = (decision: Decision): void => {
        gone.removeEventListener('abort', release)
        this.held.delete(id)
        this.announce()
        resolve(decision)
      }
      gone.addEventListener('abort', release)
      this.held.set(id, { frame, settle })
      this.announce()
    })
  }

  decide(id: number, decision: Decision): void {
    this.held.get(id)?.settle(decision)
  }

  /** The socket is in a private folder of the system's, since the data folder's path may be too long for one. */
  listen(): void {
    const isPipe = process.platform === 'win32'
    const address = isPipe
      ? `\\\\.\\pipe\\wirescope-${randomUUID()}`
      : join(mkdtempSync(join(tmpdir(), 'wirescope-')), 'taps')
    createServer((socket) => this.serve(socket))
      .on('error', console.error)
      .listen(address)
    writeWholeFile(addressFile(), address, PRIVATE).catch(console.error)
    app.once('will-quit', () => {
      for (const path of isPipe ? [addressFile()] : [addressFile(), dirname(address)])
        rmSync(path, { recursive: true, force: true })
    })
  }

  private serve(socket: Socket): void {
    const holds = new Map<number, AbortController>()
    const say = converse<FromTap, FromApp>(socket, (message) => {
      if ('sessions' in message) {
        tap.sessions = message.sessions.map(String)
        this.announce()
      } else if ('released' in message) holds.get(message.released)?.abort()
      else {
        const gone = new AbortController()
        holds.set(message.held, gone)
        void this.hold(message.frame, gone.signal).then(
          (decision) => (holds.delete(message.held), say({ held: message.held, decision })),
        )
      }
    })
    const tap = { sessions: [] as string[], say }
    this.taps.add(tap)
    say({ rules: this.rules })
    socket.on('close', () => {
      this.taps.delete(tap)
      for (const gone of holds.values()) gone.abort()
      this.announce()
    })
  }
}

export const switchboard = new Switchboard()
