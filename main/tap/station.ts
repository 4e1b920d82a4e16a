import type { Frame } from '@shared/frame'
import type { Server } from '@shared/server'
import type { SessionWriter } from '../log/writer'
import { Interceptor } from './interceptor'
import type { RemoteConsole } from './remote-console'

/** What every kind of tap is given. */
export interface TapSetting<Kind extends Server = Server> {
  server: Kind
  console: RemoteConsole
  openLog(): SessionWriter
}

/** One tapped connection: its session, its rules, and its place in the app's list. */
export class Station {
  readonly log: SessionWriter
  readonly interceptor: Interceptor
  private hasSpoken = false

  constructor(private readonly setting: TapSetting) {
    this.log = setting.openLog()
    this.interceptor = new Interceptor(setting.console, setting.server.name, this.log)
    setting.console.announce(this.log.path)
  }

  record(frame: Frame): void {
    this.log.frame(frame)
    if (this.hasSpoken || frame.from !== 'client') return
    // The host names itself in its first frame.
    this.hasSpoken = true
    setImmediate(() => this.setting.console.announce(this.log.path, !this.log.isClosed))
  }

  close(error?: string): void {
    this.interceptor.close()
    this.log.event({ event: 'close', error })
    this.log.close()
    this.setting.console.announce(this.log.path, false)
  }
}
