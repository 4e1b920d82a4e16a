import { once } from 'node:events'
import { perform } from '../operations'
import { serveOnStdio } from '../server/stdio'
import { contextOf } from './context'
import { EXIT, type ExitCode, interruption, say } from './output'

export async function mock(session: string, { port, delays }: { port?: number; delays?: boolean }): Promise<ExitCode> {
  const { serving, listen } = await perform('mock', { session, delays }, { ...contextOf(), onMiss: say })
  if (port === undefined) await serveOnStdio(serving.makeService, interruption())
  else {
    const listener = await listen(port)
    say(`Serving ${session} at ${listener.url}`)
    if (!interruption().aborted) await once(interruption(), 'abort')
    await listener.close()
  }
  return EXIT.fine
}
