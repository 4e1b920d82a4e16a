import { once } from 'node:events'
import { mockOf } from '../mock/mock'
import { serveOnHttp } from '../server/http'
import { serveOnStdio } from '../server/stdio'
import { readSteps } from '../session/steps'
import { EXIT, type ExitCode, interruption, say } from './output'

export async function mock(file: string, { port, delays }: { port?: number; delays?: boolean }): Promise<ExitCode> {
  const recording = await readSteps(file, { withNotifications: true })
  for (const problem of recording.problems) say(`${file}: ${problem}`)
  const serving = mockOf(recording, { withDelays: delays, onMiss: say })
  if (serving.warning) say(`${file}: ${serving.warning}`)
  if (port === undefined) await serveOnStdio(serving.makeService, interruption())
  else {
    const listener = await serveOnHttp(port, serving)
    say(`Serving ${file} at ${listener.url}`)
    await once(interruption(), 'abort')
    await listener.close()
  }
  return EXIT.fine
}
