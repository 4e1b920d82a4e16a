import type { DebuggerState } from '@shared/debug'
import { describeWait } from '@shared/diagnosis'
import { type AuthState, CHALLENGE_STEP, type OAuthStep } from '@shared/oauth'
import type { Server } from '@shared/server'
import { verdictOfError } from '@shared/verdict'
import { ConnectFailure, describeLoss } from '../client/connect-failure'
import type { Connection } from '../client/connection'
import { setLogLevel } from '../client/subscriptions'
import { connectionTo, type ConnectOptions } from '../config/connect'
import { HeldLines } from './held-lines'
import { EXIT, exitCodeOf, type ExitCode, interruption, REPORTING, say } from './output'
import { ServerOutput } from './server-output'
import { askerOf, sessionFor, targetOf, type TargetOptions } from './target'
import type { Terminal } from './terminal'

function showDebugger(): (state: DebuggerState) => void {
  let shown: string | undefined
  return ({ type, address }) => {
    if (address && address !== shown) say(`[debug] Attach a ${type} debugger to ${address}. Timeouts wait for it.`)
    shown = address
  }
}

export function browserOf({ browser }: { browser?: boolean }): (url: string) => Promise<void> {
  return async (url) => {
    say(`Sign in at: ${url}`)
    if (browser) await (await import('open')).default(url).catch(() => {})
  }
}

/** Prints each step of a sign-in as it is taken. */
export function showSteps(show = say): (state: AuthState) => void {
  let lastStep: OAuthStep | undefined
  return ({ steps }) => {
    const step = steps.at(-1)
    if (step && step !== lastStep && !step.error && step.step !== CHALLENGE_STEP)
      show(`[oauth] ${[step.step, step.request?.split(/[\n?]/)[0], step.status].filter(Boolean).join(' · ')}`)
    lastStep = step
  }
}

interface Extras extends Pick<ConnectOptions, 'onFrame' | 'onLog' | 'onNotification'> {
  changes?: Pick<Server, 'skipHandshake'>
  /** Where the server's questions are asked, if a person is there. */
  terminal?: Terminal
}

/** Connects to a command's target for as long as `work` takes, and leaves no process behind. */
export async function withConnection(
  options: TargetOptions,
  work: (connection: Connection, signal: AbortSignal) => Promise<ExitCode>,
  { changes, terminal, ...more }: Extras = {},
): Promise<ExitCode> {
  const server = { ...(await targetOf(options)), ...changes }
  const canAnswer = options.answers !== undefined || terminal?.isInteractive
  const answers = canAnswer && (await (await import('./answering')).answering(options.answers, terminal))
  const show = terminal?.say ?? say
  const session = sessionFor(server, options)
  const held = new HeldLines(show)
  // These wait for the user, who needs to see how far they have come.
  if (options.debug || options.signIn) held.release()
  const output = new ServerOutput((line) => held.show(session.masker.known(line)), session.path)
  const settings: ConnectOptions = {
    ...answers,
    debug: options.debug ? { mode: 'wait' } : undefined,
    onDebugger: showDebugger(),
    ask: askerOf(options),
    onWarning: REPORTING.warn,
    onOutput: output.onOutput,
    onExit: (code) => {
      output.onExit(code)
      held.endRun()
    },
    recall: options.protocol === 'auto' ? 'never' : 'if unchanged',
    onAuth: showSteps(held.show),
    onSlowStart: (diagnosis) => {
      say(describeWait(diagnosis))
      held.release()
    },
    browse: options.signIn ? browserOf(options) : undefined,
    onLog: options.logLevel ? show : undefined,
    ...more,
    onFrame: (frame) => {
      output.onFrame(frame)
      more.onFrame?.(frame)
    },
  }
  const connection = connectionTo(server, session, settings)
  const signal = interruption()
  signal.addEventListener('abort', () => connection.isOpen || connection.close())
  try {
    await connection.open()
    held.release()
    output.explain()
    const problem = options.logLevel && (await setLogLevel(connection, options.logLevel))
    if (problem) say(`Warning: the log level was not set. ${problem}`)
    const code = await work(connection, signal)
    if (signal.aborted) return EXIT.interrupted
    return code === EXIT.failed && connection.authorizer?.state.need?.status === 401 ? EXIT.couldNotBegin : code
  } catch (error) {
    if (!(error instanceof ConnectFailure)) throw error
    // The server's stderr follows, unless it has been shown as it came.
    say(describeLoss({ ...error.loss, stderr: undefined }))
    return exitCodeOf(verdictOfError(error))
  } finally {
    held.release()
    terminal?.close()
    await connection.close()
  }
}
