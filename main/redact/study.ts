/** The first of the two passes over a session: it shows the redactor every line, and finds the damage. */
import type { Watch } from '@shared/ipc/jobs'
import { textIn } from '@shared/json/bytes'
import { objectText } from '@shared/json/text'
import { decodeLine, type FrameLine, type SessionLine } from '../session/decode'
import { notedIn } from '../secrets/noted-secrets'
import { omissionIn } from '../session/omissions'
import { type Place, SessionReader, TOO_LONG } from '../session/reader'
import { betweenBlocks } from '../util/watch'
import type { Redactor } from './redactor'

export interface StudyOptions extends Watch {
  /** Told of each line that is damaged or cut short, in words. */
  onDamage?(damage: string): void
}

export interface Studied {
  /** Where the last line begins. A session may grow meanwhile, and what has not been studied must not go out. */
  lastOffset: number
  /** Where the lines begin that are damaged, or that tell of lost ones. */
  damage: Set<number>
  /** What there is of a last line that is cut short. */
  torn?: Buffer
}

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

export async function studySession(
  path: string,
  redactor: Redactor | undefined,
  { onDamage, ...watch }: StudyOptions = {},
): Promise<Studied> {
  const reader = new SessionReader(path)
  const studied: Studied = { lastOffset: -1, damage: new Set() }
  const study = (bytes: Buffer | undefined, place: Place, number: number): void => {
    studied.lastOffset = place.offset
    const line = bytes ? decodeLine(bytes) : TOO_LONG
    if (redactor && bytes) studyLine(redactor, line, bytes)
    if (line.kind === 'damaged' || (line.kind === 'event' && line.event.event === 'gap'))
      studied.damage.add(place.offset)
    const omission = omissionIn(line, number)
    if (omission) onDamage?.(omission)
  }
  try {
    redactor?.studyText(textIn(reader.bytesAt(reader.headerPlace)))
    while (reader.readBytesOn(study)) await betweenBlocks(watch, reader.progress)
    if (reader.tornLine === undefined) return studied
    onDamage?.(`Line ${reader.tornLine} is cut short.`)
    redactor?.studyText(textIn(reader.tornBytes))
    return { ...studied, torn: reader.tornBytes }
  } finally {
    reader.close()
  }
}
