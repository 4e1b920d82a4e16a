/** Writes a session, or a part of it, for other people. */
import { realpath } from 'node:fs/promises'
import { UserError } from '@shared/errors'
import type { RedactedValue, Redaction } from '@shared/sessions'
import { decodeLine, type SessionLine } from '../log/decode'
import { encodeFrame } from '../log/encode'
import { betweenBlocks, SessionReader, type Watch } from '../log/reader'
import { harOf } from './har'
import { Redactor } from './redact'
import { writeWholeFile } from '../write-file'

export interface ExportOptions extends Watch {
  format?: 'session' | 'har'
  /** Where the lines that are wanted begin. By default all are. */
  offsets?: Set<number>
}

const NEWLINE = Buffer.from('\n')

/** Each block of a session's lines, redacted, as they would be written and as they read. */
async function* redactedBlocks(
  path: string,
  redactor: Redactor,
  { offsets, ...watch }: ExportOptions,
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

/** What an export would take out. */
export async function previewRedaction(
  path: string,
  redaction: Redaction,
  options: ExportOptions = {},
): Promise<RedactedValue[]> {
  const redactor = new Redactor(redaction)
  for await (const _block of redactedBlocks(path, redactor, options));
  return redactor.values
}

/** The target appears whole or not at all. */
export async function exportSession(
  path: string,
  target: string,
  redaction: Redaction,
  options: ExportOptions = {},
): Promise<RedactedValue[]> {
  const redactor = new Redactor(redaction)
  async function* content(): AsyncGenerator<Uint8Array | string> {
    const lines: SessionLine[] = []
    for await (const block of redactedBlocks(path, redactor, options)) {
      if (options.format === 'har') for (const { line } of block) lines.push(line)
      else yield Buffer.concat(block.flatMap(({ pieces }) => pieces))
    }
    if (options.format === 'har') yield harOf(path, lines)
  }

  const real = await realpath(target).catch(() => target)
  if (real === (await realpath(path))) throw new UserError('A recording is never edited. Export it under another name.')
  await writeWholeFile(target, content(), { newMode: 0o600 })
  return redactor.values
}
