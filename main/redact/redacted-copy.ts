/** A session's lines with their secrets taken out. */
import type { Watch } from '@shared/ipc/jobs'
import { decodeLine, type SessionLine } from '../session/decode'
import { encodeFrame } from '../session/encode'
import { SessionReader } from '../session/reader'
import { betweenBlocks } from '../util/watch'
import type { Redactor } from './redactor'

export interface CopyOptions extends Watch {
  /** Where the lines that are wanted begin. By default all are. */
  offsets?: Set<number>
}

const NEWLINE = Buffer.from('\n')

/** Each block of a session's lines, redacted, as they would be written and as they read. */
export async function* redactedBlocks(
  path: string,
  redactor: Redactor,
  { offsets, ...watch }: CopyOptions,
): AsyncGenerator<Array<{ line: SessionLine; pieces: Uint8Array[] }>> {
  const [scout, reader] = [new SessionReader(path), new SessionReader(path)]
  const pause = (): Promise<void> => betweenBlocks(watch, (scout.progress + reader.progress) / 2)
  try {
    while (scout.readOn((line) => line.kind === 'frame' && redactor.study(line.bytes))) await pause()
    const header = reader.bytesAt(reader.headerPlace)
    yield [{ line: { kind: 'nothing' }, pieces: [redactor.redact(header) ?? header, NEWLINE] }]
    for (let hasMore = true; hasMore; await pause()) {
      const block: Array<{ line: SessionLine; pieces: Uint8Array[] }> = []
      hasMore = reader.readOn((line, place) => {
        if (offsets?.has(place.offset) === false) return
        const bytes = redactor.redact(line.kind === 'frame' ? line.bytes : reader.bytesAt(place))
        if (bytes && line.kind === 'frame')
          block.push({ line: { ...line, bytes }, pieces: encodeFrame(line.t, { ...line, bytes, redacted: true }) })
        else block.push({ line: bytes ? decodeLine(bytes) : line, pieces: [bytes ?? reader.bytesAt(place), NEWLINE] })
      })
      yield block
    }
  } finally {
    scout.close()
    reader.close()
  }
}

export async function* redactedBytes(
  path: string,
  redactor: Redactor,
  options: CopyOptions = {},
): AsyncGenerator<Buffer> {
  for await (const block of redactedBlocks(path, redactor, options))
    yield Buffer.concat(block.flatMap(({ pieces }) => pieces))
}
