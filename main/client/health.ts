import type { Health } from '@shared/hub'
import type { HealthSettings } from '@shared/settings'
import { timeout } from '../transport/transport'
import type { Connection } from './connection'

/** Checks a server until its connection ends or the function that this returns is called. */
export function watchHealth(
  connection: Connection,
  settings: HealthSettings,
  onChange: (health: Health) => void,
): () => void {
  const stop = new AbortController()
  const isOver = (): boolean => stop.signal.aborted || !connection.isOpen
  const watch = async (): Promise<void> => {
    for (let failures = 0; !isOver(); await timeout(settings.everySeconds * 1000, undefined)) {
      const method = connection.isModern ? 'server/discover' : 'ping'
      const outcome = await connection.request(method, undefined, {
        timeoutMs: settings.timeoutSeconds * 1000,
        aside: 'A health check.',
      })
      // Any answer shows that the server lives, also "Method not found".
      failures = outcome.status === 'failed' || (outcome.httpStatus ?? 0) >= 500 ? failures + 1 : 0
      if (!isOver() && (failures === 0 || failures === settings.failures))
        onChange(failures === 0 ? 'healthy' : 'unhealthy')
    }
  }
  void watch()
  return () => stop.abort()
}
