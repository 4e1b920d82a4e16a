import { finished } from 'node:stream/promises'
import { MAX_FRAME_BYTES } from '@shared/limits'
import { LineSplitter } from '../transport/line-splitter'
import { holdBack, type Pace, roomIn } from '../util/pace'
import { Batches } from './batches'
import type { ClientLink, Service } from './service'

const NEWLINE = Buffer.from('\n')

/**
 * Serves this process's stdin and stdout. Resolves when the input has ended and the service has closed. Requests that
 * came before the end are still answered, unless it was interrupted.
 */
export async function serveOnStdio(
  makeService: (link: ClientLink) => Service,
  interruption: AbortSignal,
): Promise<void> {
  const { stdin, stdout } = process
  const ending = new AbortController()
  const stop = AbortSignal.any([interruption, ending.signal])
  const batches = new Batches((message) =>
    stdout.write(typeof message === 'string' ? `${message}\n` : Buffer.concat([message, NEWLINE])),
  )
  const service = makeService({
    send: (message) => batches.send(message),
    pace: () => roomIn(stdout),
    hangUp: () => ending.abort(),
  })
  const splitter = new LineSplitter(MAX_FRAME_BYTES, {
    line: (bytes) => {
      if (bytes.length === 0) return
      batches.noteFromClient(bytes)
      service.receive(bytes)
    },
    oversize: (size) =>
      console.error(`Refused a frame of ${size} bytes: the limit is ${MAX_FRAME_BYTES / 2 ** 20} MiB.`),
  })
  const pace: Pace = () => roomIn(stdout) ?? service.pace?.()
  stdin.on('data', (chunk: Buffer) => {
    splitter.push(chunk)
    holdBack(stdin, pace)
  })
  await finished(stdin, { writable: false, signal: stop }).catch(() => stdin.destroy())
  splitter.flush()
  await service.close(stop)
}
