import type { Frame } from '@shared/frame'
import type { JsonText } from '@shared/json/text'
import type { Server } from '@shared/server'
import { Interceptor } from '../intercept/interceptor'
import { answerText } from '../protocol/messages'
import { errorReply } from '../protocol/reply'
import type { SessionWriter } from '../session/writer'
import type { AppLink } from './app-link'

/** What every kind of tap is given. */
export interface TapSetting<Kind extends Server = Server> {
  server: Kind
  /** As `--host` names it. */
  host?: string
  app: AppLink
  openSession(): SessionWriter
}

/** One tapped connection: its session, its breakpoints, and its place in the app's list. */
export class TapSession {
  readonly session: SessionWriter
  readonly interceptor: Interceptor
  /** The session's path as the app was first told it. */
  private readonly path: string
  private hasSpoken = false

  constructor(private readonly setting: TapSetting) {
    this.session = setting.openSession()
    this.path = this.session.path
    const target = { name: setting.server.name, tap: { host: setting.host } }
    this.interceptor = new Interceptor(setting.app.breakpoints, target, this.session)
    setting.app.announce(this.path)
  }

  record(frame: Frame): void {
    this.session.frame(frame)
    if (this.hasSpoken || frame.from !== 'client') return
    // The host names itself in its first frame.
    this.hasSpoken = true
    setImmediate(() => this.setting.app.announce(this.path, !this.session.isClosed))
  }

  /** For a tap that runs its server through a transport. The host still gets the server's stderr. */
  recordAndEcho(frame: Frame): void {
    this.record(frame)
    if (frame.from === 'stderr') process.stderr.write(Buffer.concat([frame.bytes, Buffer.from(frame.eol ?? '\n')]))
  }

  /** The error that a host gets when the tap has no answer of the server's to give. */
  errorFor(id: JsonText, reason: string): JsonText {
    return answerText(id, errorReply(-32603, `Wirescope: ${this.session.masker.text(reason)}`))
  }

  close(error?: string): void {
    this.interceptor.close()
    this.session.event({ event: 'close', error })
    this.session.close()
    this.setting.app.announce(this.path, false)
  }
}
