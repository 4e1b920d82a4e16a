/** The first of the two passes over a session: it shows the redactor every line. */
import type { Watch } from '@shared/ipc/jobs'
import { textIn } from '@shared/json/bytes'
import { objectText } from '@shared/json/text'
import type { FrameLine, SessionLine } from '../session/decode'
import { notedIn } from '../secrets/noted-secrets'
import type { SessionReader } from '../session/reader'
import type { Redactor } from './redactor'

export const isJsonFrame = (frame: FrameLine): true | undefined => (frame.envelopes?.length ? true : undefined)

export function studyLine(redactor: Redactor, line: SessionLine, raw: Buffer): void {
  if (line.kind === 'frame' || line.kind === 'event') redactor.studyNoted(line.bytes, notedIn(raw))
  if (line.kind === 'frame' && line.sse) redactor.studyText(JSON.stringify(line.sse), true)
  if (line.kind === 'frame') return redactor.studyFrame(line.bytes, isJsonFrame(line))
  redactor.studyText(textIn(raw), line.kind === 'event' || undefined)
  if (line.kind !== 'event') return
  const { event } = line
  // These hold what would have been a frame, and so paths lead into them.
  if (event.event === 'withheld')
    redactor.studyFrame(Buffer.from(event.text ?? event.base64 ?? '', event.text ? 'utf8' : 'base64'))
  if (event.event === 'app') redactor.studyFrame(Buffer.from(event.text))
  if (event.event === 'unsent') redactor.studyFrame(Buffer.from(objectText({ params: event.params })))
}

/** Leaves the reader rewound. A session may grow meanwhile, and what has not been studied must not go out. */
export async function studySession(reader: SessionReader, redactor: Redactor | undefined, watch: Watch): Promise<void> {
  redactor?.studyText(textIn(reader.bytesAt(reader.headerPlace)))
  const { url, args = [] } = reader.header.server ?? {}
  for (const address of [url ?? '', ...args]) redactor?.studyAddress(address)
  await reader.readAll((line, _place, _number, bytes) => redactor && studyLine(redactor, line, bytes), watch)
  if (reader.tornBytes) redactor?.studyText(textIn(reader.tornBytes))
  reader.rewind()
}
