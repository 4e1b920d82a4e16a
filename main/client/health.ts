import type { Health } from '@shared/hub'
import type { HealthSettings } from '@shared/settings'
import type { Exchange } from '../protocol/call'
import { timeout } from '../transport/transport'
import type { Connection } from './connection'
import { describeOutcome, isRefusal, isRpcError } from './peer'

/**
 * Checks a server until its connection ends or the function that this returns is called. A server that does one thing
 * at a time cannot answer while it works, so silence is not held against it until those calls have timed out too.
 */
export function watchHealth(
  connection: Connection,
  settings: HealthSettings,
  onChange: (health: Health, problem?: string) => void,
): () => void {
  const stop = new AbortController()
  const isOver = (): boolean => stop.signal.aborted || !connection.isOpen
  const watch = async (): Promise<void> => {
    let busyWith: Exchange[] | undefined
    for (let failures = 0; !isOver(); await timeout(settings.everySeconds * 1000, undefined)) {
      const method = connection.isModern ? 'server/discover' : 'ping'
      const outcome = await connection.request(method, undefined, {
        timeoutMs: settings.timeoutSeconds * 1000,
        aside: 'A health check.',
      })
      if (isOver()) return
      if (isRefusal(outcome)) {
        onChange('unhealthy', describeOutcome(outcome))
        continue
      }
      // Any answer in JSON-RPC shows that the server lives, also "Method not found".
      const isAlive = (outcome.status === 'result' || isRpcError(outcome)) && (outcome.httpStatus ?? 0) < 500
      if (isAlive || busyWith?.some(({ isAnswered }) => isAnswered)) {
        failures = 0
        busyWith = undefined
      }
      if (isAlive) onChange('healthy')
      else {
        busyWith ??= outcome.status === 'failed' && outcome.reason === 'timeout' ? connection.peer.calls.underWay : []
        const isBusy = busyWith.some((exchange) => exchange.outcome === 'pending')
        if (!isBusy && ++failures === settings.failures) onChange('unhealthy')
      }
    }
  }
  void watch()
  return () => stop.abort()
}
