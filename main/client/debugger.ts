import type { DebuggerState } from '@shared/debug'
import type { Frame, SessionEvent } from '@shared/frame'
import { textIn } from '@shared/json/bytes'

const LISTENING =
  /^Debugger listening on ws:\/\/((?:127\.0\.0\.1|localhost|0\.0\.0\.0|\[::1?\]):\d{1,5})(\/[\w-]{1,64})$/
const WAITS = /(?:^|\s)--inspect-(?:brk|wait)\b/
const DEBUGPY = /(?:^|[\s\\/])debugpy(?:\.exe)? (?:.* )?--(listen|connect) (\S+)/

/**
 * Tells from a server's command line and stderr whether a debugger may be holding it. A server that stands at a
 * breakpoint is not the one who is slow.
 */
export class DebuggerWatch {
  private state: DebuggerState | undefined
  private isAlwaysHeld = false
  private hasSpoken = false

  constructor(private readonly onChange?: (state: DebuggerState) => void) {}

  /** A script may pass --inspect-brk where we cannot see it, so a Node that listens is waited for until it speaks. */
  get mayHold(): boolean {
    return this.isAlwaysHeld || (this.state !== undefined && (this.state.isAttached === true || !this.hasSpoken))
  }

  event(event: SessionEvent): void {
    if (event.event !== 'spawn') return
    const line = [event.command, ...event.args, event.env.NODE_OPTIONS ?? ''].join(' ')
    const [, way, address = ''] = DEBUGPY.exec(line) ?? []
    this.isAlwaysHeld = way !== undefined || WAITS.test(line)
    if (way === 'listen') this.set({ type: 'debugpy', address: address.replace(/^(?=\d+$)/, '127.0.0.1:') })
    else if (way) this.set({ type: 'debugpy' })
  }

  frame({ from, bytes }: Frame): void {
    this.hasSpoken ||= from === 'server'
    if (from !== 'stderr' || bytes.length > 200) return
    const line = textIn(bytes)
    const [, bound, path] = LISTENING.exec(line) ?? []
    const address = bound?.replace(/^(?:0\.0\.0\.0|localhost|\[::\])/, '127.0.0.1')
    if (address) this.set({ type: 'node', address, endpoint: address + path, isAttached: false })
    else if (this.state?.type !== 'node') return
    else if (line === 'Debugger attached.') this.set({ ...this.state, isAttached: true })
    else if (line.startsWith('Debugger ending on ')) this.set({ ...this.state, isAttached: false })
  }

  private set(state: DebuggerState): void {
    this.state = state
    this.onChange?.(state)
  }
}
