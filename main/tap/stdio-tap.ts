/** Stands in for a stdio server, as the very process that its host thinks it started. */
import { once } from 'node:events'
import { constants } from 'node:os'
import type { StdioServer } from '@shared/server'
import { describeDiagnosis } from '@shared/diagnosis'
import { LiveDiagnosis } from '../client/live-diagnosis'
import { planLaunch } from '../transport/launch'
import { spawnServer } from '../transport/spawn'
import { Unreachable } from '../transport/transport'
import { untilHostDies } from './host'
import { Relay } from './relay'
import { TapSession, type TapSetting } from './tap-session'

const PASSED_ON = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR2'] as const

/** Resolves with the server's exit code. If a signal ended it, the same signal ends this process. */
export async function tapStdio(setting: TapSetting<StdioServer>): Promise<number> {
  const tap = new TapSession(setting)
  const { child, end } = await planLaunch(setting.server)
    .then((launch) => spawnServer(launch, setting.server, (event) => tap.session.event(event)))
    .catch(async (error: Error) => {
      tap.close(error.message)
      if (!(error instanceof Unreachable)) throw error
      const { diagnosis } = await new LiveDiagnosis(setting.server, tap.session.masker).of('start', error.message)
      throw new Unreachable(describeDiagnosis(diagnosis), error.label)
    })
  const exit = once(child, 'exit')

  const toServer = new Relay('client', process.stdin, child.stdin, tap)
  const toHost = new Relay('server', child.stdout, process.stdout, tap)
  const errors = new Relay('stderr', child.stderr, process.stderr, tap)
  toServer.breakpointActions = { reply: (bytes) => toHost.inject(bytes), cut: end }
  toHost.breakpointActions = { reply: (bytes) => toServer.inject(bytes), cut: end }
  setting.app.onBreakpoints = () => [toServer, toHost].forEach((relay) => relay.onBreakpoints())

  process.stdin.once('end', () => toServer.finish().then(() => child.stdin.end()))
  untilHostDies().addEventListener('abort', () => {
    tap.interceptor.close()
    void end()
  })
  const passOn = (signal: NodeJS.Signals): boolean => child.kill(signal)
  if (process.platform !== 'win32') for (const signal of PASSED_ON) process.on(signal, passOn)

  const [code, signal] = (await exit) as [number | null, NodeJS.Signals | null]
  await end()
  process.stdin.destroy()
  await Promise.all([toHost, errors, toServer].map((relay) => relay.finish()))
  tap.session.event({ event: 'exit', code, signal: signal ?? undefined })
  tap.close()
  for (const stream of [process.stdout, process.stderr]) await new Promise((flushed) => stream.write('', flushed))
  if (signal) process.off(signal, passOn).kill(process.pid, signal)
  return code ?? 128 + constants.signals[signal ?? 'SIGTERM']
}
