/** Opening a connection, for an operation that makes its own calls. */
import { ConnectFailure } from '../client/connect-failure'
import type { Connection } from '../client/connection'
import { setLogLevel } from '../client/subscriptions'
import { LOSS_LABELS } from '../transport/transport'
import type { Context } from './context'

export interface LogHooks {
  /** The server is asked for its log messages from this level up. */
  logLevel?: string
  onLog?(line: string): void
}

/** Rejects with a ConnectFailure. Stopping the operation ends a handshake that is under way. */
export async function open(connection: Connection, { signal, logLevel, warn }: Context & LogHooks): Promise<void> {
  const stop = (): Promise<void> => connection.close()
  signal?.addEventListener('abort', stop)
  await connection.open().finally(() => signal?.removeEventListener('abort', stop))
  const problem = logLevel && (await setLogLevel(connection, logLevel, { signal }))
  if (problem) warn?.(`The log level was not set. ${problem}`)
}

/** Some servers let anyone greet them, and want a sign-in only for a list. Such a refusal is no fault of theirs. */
export function requireSignedIn(connection: Connection, problem: string | undefined): void {
  if (problem !== undefined && connection.authorizer?.state.need?.status === 401)
    throw new ConnectFailure({ message: problem, label: LOSS_LABELS.signIn }, false)
}
