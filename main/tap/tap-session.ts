import type { Frame } from '@shared/frame'
import type { Server } from '@shared/server'
import { Interceptor } from '../intercept/interceptor'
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
  /** As the app was first told it. */
  private readonly path: string
  private hasSpoken = false

  constructor(private readonly setting: TapSetting) {
    this.session = setting.openSession()
    this.path = this.session.path
    this.interceptor = new Interceptor(
      setting.app.breakpoints,
      { name: setting.server.name, tap: { host: setting.host } },
      this.session,
    )
    setting.app.announce(this.path)
  }

  record(frame: Frame, isJson?: boolean): void {
    this.session.frame(frame, isJson)
    if (this.hasSpoken || frame.from !== 'client') return
    // The host names itself in its first frame.
    this.hasSpoken = true
    setImmediate(() => this.setting.app.announce(this.path, !this.session.isClosed))
  }

  close(error?: string): void {
    this.interceptor.close()
    this.session.event({ event: 'close', error })
    this.session.close()
    this.setting.app.announce(this.path, false)
  }
}
