import { connect } from 'node:net'
import { Breakpoints } from '../intercept/breakpoints'
import { timeout } from '../transport/transport'
import { appAddress, type FromApp, type FromTap, jsonLines } from './control'

const LOOK_MS = 1000
/** How long a tap waits at its start for the breakpoints of an app that is running. */
const FIRST_WAIT_MS = 500

/** A tap's end of the socket to the app. With no app there are no breakpoints, and whatever was held goes on. */
export class AppLink {
  onBreakpoints: () => void = () => {}
  readonly breakpoints = new Breakpoints({
    onList: () => this.onBreakpoints(),
    onHeld: (id, frame) => this.say?.(frame ? { held: id, frame } : { released: id }),
  })
  private say: ((message: FromTap) => void) | undefined
  private readonly sessions = new Set<string>()

  /** Looks for the app from now on. It never keeps the process alive. */
  start(): Promise<unknown> {
    setInterval(() => this.say ?? this.connect(), LOOK_MS).unref()
    return Promise.race([this.connect(), timeout(FIRST_WAIT_MS, undefined)])
  }

  /** Also tells the app that there is news of a session, such as its host's name. */
  announce(session: string, isLive = true): void {
    if (isLive) this.sessions.add(session)
    else this.sessions.delete(session)
    this.say?.({ sessions: [...this.sessions] })
  }

  private connect(): Promise<void> {
    const { breakpoints } = this
    const address = appAddress()
    if (address === undefined) return Promise.resolve()
    return new Promise((resolve) => {
      const socket = connect(address)
      this.say = jsonLines<FromApp, FromTap>(socket, (message) => {
        if ('held' in message) return breakpoints.decide(message.held, message.decision)
        breakpoints.set(message.rules)
        socket.unref()
        resolve()
      })
      this.say({ sessions: [...this.sessions] })
      socket.on('close', () => {
        this.say = undefined
        for (const { id } of breakpoints.held) breakpoints.decide(id, { verb: 'continue' })
        breakpoints.set([])
        resolve()
      })
    })
  }
}
