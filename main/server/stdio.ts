import { finished } from 'node:stream/promises'
import { MAX_FRAME_BYTES } from '@shared/limits'
import { LineSplitter } from '../transport/line-splitter'
import type { ClientLink, Service } from './service'

const NEWLINE = Buffer.from('\n')

/** Serves this process's stdin and stdout. Resolves when the input has ended and the service has closed. */
export async function serveOnStdio(makeService: (link: ClientLink) => Service): Promise<void> {
  const service = makeService({
    send: (message) =>
      void process.stdout.write(typeof message === 'string' ? `${message}\n` : Buffer.concat([message, NEWLINE])),
  })
  const splitter = new LineSplitter(MAX_FRAME_BYTES, {
    line: (bytes) => bytes.length > 0 && service.receive(bytes),
    oversize: (size) =>
      console.error(`Refused a frame of ${size} bytes: the limit is ${MAX_FRAME_BYTES / 2 ** 20} MiB.`),
  })
  await finished(
    process.stdin.on('data', (chunk: Buffer) => splitter.push(chunk)),
    { writable: false },
  ).catch(() => {})
  splitter.flush()
  await service.close()
}
