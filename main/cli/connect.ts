import { oneLine } from '@shared/format'
import type { Frame } from '@shared/frame'
import { textIn } from '@shared/json/bytes'
import { type JsonText, member, stringAt } from '@shared/json/text'
import type { Server } from '@shared/server'
import { ConnectFailure, Connection, type ConnectionOptions } from '../client/connection'
import { setLogLevel } from '../client/subscriptions'
import { EXIT, type ExitCode, interruption, say } from './output'
import { askerOf, sessionFor, targetOf, type TargetOptions } from './target'

function showOutput({ from, bytes }: Frame): void {
  say(`${from === 'stderr' ? '[stderr]' : '[not MCP]'} ${oneLine(textIn(bytes, 0, 8000), 2000)}`)
}

function showLog(params: JsonText | undefined): void {
  say(`[${stringAt(params, 'level')}] ${oneLine(stringAt(params, 'data') ?? member(params, 'data') ?? '', 2000)}`)
}

/** Connects to a command's target for as long as `work` takes, and leaves no process behind. */
export async function withConnection(
  options: TargetOptions,
  work: (connection: Connection, signal: AbortSignal) => Promise<ExitCode>,
  { changes, ...more }: ConnectionOptions & { changes?: Pick<Server, 'skipHandshake'> } = {},
): Promise<ExitCode> {
  const server = { ...(await targetOf(options)), ...changes }
  const connection = new Connection(server, sessionFor(server, options), {
    ask: askerOf(options),
    onWarning: (message) => say(`Warning: ${message}`),
    onOutput: showOutput,
    onNotification: (method, params) => options.logLevel && method === 'notifications/message' && showLog(params()),
    ...more,
  })
  const signal = interruption()
  signal.addEventListener('abort', () => connection.isOpen || void connection.close())
  try {
    await connection.open()
    const problem = options.logLevel && (await setLogLevel(connection, options.logLevel))
    if (problem) say(`Warning: the log level was not set. ${problem}`)
    const code = await work(connection, signal)
    return signal.aborted ? EXIT.interrupted : code
  } catch (error) {
    if (!(error instanceof ConnectFailure)) throw error
    // Its stderr has been shown as it came.
    say(error.loss.message)
    return signal.aborted ? EXIT.interrupted : error.wasReached ? EXIT.failed : EXIT.couldNotBegin
  } finally {
    await connection.close()
  }
}
