import { connect } from 'node:net'
import type { Decision, HeldFrame, InterceptRule } from '@shared/intercept'
import { timeout } from '../transport/transport'
import { appAddress, converse, type FromApp, type FromTap } from './control'
import type { Console } from './interceptor'

const LOOK_MS = 1000
/** How long a tap waits at its start for the rules of an app that is running. */
const RULES_WAIT_MS = 500

/** A tap's end of the line to the app. With no app there are no rules, and whatever was held goes on. */
export class RemoteConsole implements Console {
  rules: InterceptRule[] = []
  /** Called when the rules change. */
  onRules: () => void = () => {}
  private ending = new AbortController()
  private say: ((message: FromTap) => void) | undefined
  private readonly sessions = new Set<string>()
  private readonly held = new Map<number, (decision: Decision) => void>()
  private lastId = 0

  get signal(): AbortSignal {
    return this.ending.signal
  }

  /** Looks for the app from now on. It never keeps the process alive. */
  start(): Promise<unknown> {
    setInterval(() => this.say ?? void this.connect(), LOOK_MS).unref()
    return Promise.race([this.connect(), timeout(RULES_WAIT_MS, undefined)])
  }

  /** Also tells the app that there is news of a session, such as its host's name. */
  announce(session: string, isLive = true): void {
    if (isLive) this.sessions.add(session)
    else this.sessions.delete(session)
    this.say?.({ sessions: [...this.sessions] })
  }

  hold(frame: HeldFrame, gone: AbortSignal): Promise<Decision> {
    const id = ++this.lastId
    return new Promise((resolve) => {
      const release = (): void => (this.say?.({ released: id }), settle({ verb: 'continue' }))
      const settle = (decision: Decision): void => {
        gone.removeEventListener('abort', release)
        this.held.delete(id)
        resolve(decision)
      }
      gone.addEventListener('abort', release)
      this.held.set(id, settle)
      this.say?.({ held: id, frame })
    })
  }

  private connect(): Promise<void> {
    const address = appAddress()
    if (address === undefined) return Promise.resolve()
    return new Promise((resolve) => {
      const socket = connect(address)
      this.say = converse<FromApp, FromTap>(socket, (message) => {
        if ('held' in message) return this.held.get(message.held)?.(message.decision)
        this.take(message.rules)
        socket.unref()
        resolve()
      })
      this.say({ sessions: [...this.sessions] })
      socket.on('close', () => {
        this.say = undefined
        for (const settle of this.held.values()) settle({ verb: 'continue' })
        this.take([])
        resolve()
      })
    })
  }

  private take(rules: InterceptRule[]): void {
    this.rules = rules
    this.ending.abort()
    this.ending = new AbortController()
    this.onRules()
  }
}
