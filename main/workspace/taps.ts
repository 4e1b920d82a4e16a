import { randomUUID } from 'node:crypto'
import { mkdtemp, rm } from 'node:fs/promises'
import { createServer, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import type { Emit } from '@shared/ipc'
import type { Breakpoint, HeldFrame } from '@shared/intercept'
import type { Taps } from '@shared/ipc/taps'
import { listServers } from '../config/servers'
import { Breakpoints } from '../intercept/breakpoints'
import { addressFile, type FromApp, type FromTap, jsonLines } from '../tap/control'
import { batched } from '../util/batched'
import { PRIVATE, writeWholeFile } from '../util/write-file'

const isPipe = process.platform === 'win32'

/** The taps that are running in other processes, and the breakpoints that they share with our own connections. */
export class LiveTaps {
  private readonly announce = batched(() => this.emit('taps.changed', this.state))
  readonly breakpoints = new Breakpoints({
    onList: () => {
      for (const { say } of this.taps.values()) say({ rules: this.breakpoints.list })
      this.announce()
    },
    onHeld: this.announce,
  })
  private readonly taps = new Map<Socket, { sessions: string[]; say(message: FromApp): void }>()
  private changes = 0
  private readonly server = createServer((socket) => this.serve(socket)).on('error', console.error)
  private address: string | undefined

  constructor(private readonly emit: Emit) {}

  get state(): Taps {
    const { list, held } = this.breakpoints
    return { live: [...this.taps.values()].flatMap(({ sessions }) => sessions), breakpoints: list, held }
  }

  /** A breakpoint for a saved server follows it through a change of name, and into its taps. */
  async setBreakpoints(given: Breakpoint[]): Promise<void> {
    const turn = ++this.changes
    const servers = given.some(({ saved }) => saved) ? await listServers() : []
    const tie = async (breakpoint: Breakpoint): Promise<Breakpoint> => {
      const { id, name, source } = servers.find((server) => server.id === breakpoint.saved?.id) ?? {}
      if (id === undefined) return breakpoint
      const host = source && (await (await import('../config/import/places')).hostNamedBy(source.path))
      return { ...breakpoint, server: name, saved: { id, tap: source && { name: source.name, host } } }
    }
    const tied = await Promise.all(given.map(tie))
    if (turn === this.changes) this.breakpoints.set(tied)
  }

  /** The socket is in a private folder of the system's, since the data folder's path may be too long for one. */
  async listen(): Promise<void> {
    const address = isPipe
      ? `\\\\.\\pipe\\wirescope-${randomUUID()}`
      : join(await mkdtemp(join(tmpdir(), 'wirescope-')), 'taps')
    this.server.listen(address)
    this.address = address
    await writeWholeFile(addressFile(), address, PRIVATE)
  }

  async close(): Promise<void> {
    if (!this.address) return
    this.server.close()
    for (const socket of this.taps.keys()) socket.destroy()
    await rm(addressFile(), { force: true })
    if (!isPipe) await rm(dirname(this.address), { recursive: true, force: true })
  }

  private serve(socket: Socket): void {
    const holds = new Map<number, AbortController>()
    const hold = async (held: number, frame: HeldFrame): Promise<void> => {
      const gone = new AbortController()
      holds.set(held, gone)
      say({ held, decision: await this.breakpoints.hold(frame, gone.signal) })
      holds.delete(held)
    }
    const say = jsonLines<FromTap, FromApp>(socket, (message) => {
      if ('sessions' in message) {
        this.taps.set(socket, { sessions: message.sessions.map(String), say })
        this.announce()
      } else if ('released' in message) holds.get(message.released)?.abort()
      else void hold(message.held, message.frame)
    })
    this.taps.set(socket, { sessions: [], say })
    say({ rules: this.breakpoints.list })
    socket.on('close', () => {
      this.taps.delete(socket)
      for (const gone of holds.values()) gone.abort()
      this.announce()
    })
  }
}
