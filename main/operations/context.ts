import type { Watch } from '@shared/ipc/jobs'
import type { Server } from '@shared/server'
import type { ConnectOptions } from '../config/connect'
import type { Ask } from '../config/variables'
import type { SessionWriter } from '../session/writer'

/** What a front gives to every operation: a way to stop it, to follow it, and to reach the user. */
export interface Context extends Watch, Pick<ConnectOptions, 'browse' | 'onAuth'> {
  /** Told what may be wrong. */
  warn?(message: string): void
  /** Told what is being done. */
  tell?(message: string): void
  /** Asks the user for a server's variables. Without it, they come from the target's `inputs` and the environment. */
  askerFor?(server: Server): Ask
  /** Asks the user whether the setup command of a file may run. */
  agreesToSetup?(file: string, lines: string[]): Promise<boolean>
  /** What to do to let such a command run, such as "add --yes". */
  howToAgree?: string
  /** For a server that has no timeout of its own. */
  timeoutSeconds?: number
  /** The result stays on the user's own screen, so it is not redacted. */
  showsSecrets?: boolean
  /** Told each session that begins, and whether the user asked for that file. */
  onSession?(session: SessionWriter, wasAskedFor: boolean): void
}
