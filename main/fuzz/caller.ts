/** Calls a server's tools, and starts it again when it has crashed or hung. */
import { addAbortListener } from 'node:events'
import { messageOf, UserError } from '@shared/errors'
import { printJson } from '@shared/json/value'
import { callTool } from '../client/call'
import type { Connection } from '../client/connection'
import type { RequestResult } from '../client/peer'
import type { Input } from './inputs'
import { isFatal, type Reaction, reactionTo } from './symptoms'
import type { Tool } from './tool'

/** A call that keeps reporting progress is no hang. It is cancelled after this many timeouts. */
const PATIENCE = 3

export class Caller {
  /** The calls that the server has had since it was started. */
  history: Input[] = []
  private isDown = false

  /** `reconnect` gives a connection to the same server, yet to be opened. */
  constructor(
    public connection: Connection,
    private readonly reconnect: () => Connection,
    private readonly signal?: AbortSignal,
  ) {}

  /** Throws a UserError when the run was stopped, or the server does not come back. */
  async call(tool: Tool, input: Input, timeoutMs: number): Promise<{ reaction: Reaction; result: RequestResult }> {
    if (this.isDown) await this.restart()
    this.requireRunning()
    const { connection } = this
    const capMs = Math.min(Math.max(timeoutMs * PATIENCE, (connection.server.maxSeconds ?? 0) * 1000), 2 ** 31 - 2)
    const stop = new AbortController()
    const cap = setTimeout(() => stop.abort(), capMs)
    const signal = this.signal ? AbortSignal.any([this.signal, stop.signal]) : stop.signal
    const options = { signal, timeoutMs, maxMs: capMs + 1, onProgress: (): void => {} }
    const result = await callTool(connection, tool.name, printJson(input.args), options)
    clearTimeout(cap)
    this.requireRunning()
    this.history.push(input)
    const reaction = reactionTo(tool, input, result)
    if (isFatal(reaction)) reaction.stderr = connection.loss?.stderr
    // Work that was given up may still hold the server, and the next call would get the blame.
    this.isDown = isFatal(reaction) || stop.signal.aborted
    return { reaction, result }
  }

  /** The next call is the first that the server gets. One with a URL keeps its state, but for the session. */
  forget(): void {
    this.isDown ||= this.history.length > 0
  }

  private requireRunning(): void {
    if (this.signal?.aborted) throw new UserError('It was stopped.')
  }

  private async restart(): Promise<void> {
    await this.connection.close()
    this.requireRunning()
    this.connection = this.reconnect()
    using _stopping = this.signal && addAbortListener(this.signal, () => this.connection.close())
    try {
      await this.connection.open()
    } catch (error) {
      this.requireRunning()
      throw new UserError(`The server did not come back. ${messageOf(error)}`)
    }
    this.history = []
    this.isDown = false
  }
}
