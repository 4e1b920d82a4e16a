/** The first of the two passes over a session: it shows the redactor every line, and finds the damage. */
import { isUtf8 } from 'node:buffer'
import type { Watch } from '@shared/ipc/jobs'
import { textIn } from '@shared/json/bytes'
import { objectText } from '@shared/json/text'
import { decodeLine, type FrameLine, isWholeJson, type SessionLine } from '../session/decode'
import { notedIn } from '../secrets/noted-secrets'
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

/** A message or an event as the writer spells one, that needs no decoding to be read as text. */
const PLAIN_LINE =
  /^\{"t":[\d.]+,(?:"from":"(?:client|server)",(?:"http":\d+,)?(?:"sse":\{[^{}]*\},)?"msg":|"event":"(?!gap|withheld|app"|http-end.*"base64"))/

export const isPlainLine = (text: string): boolean => PLAIN_LINE.test(text)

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

/** `visit` is given each line that is not damaged, as bytes and as text. */
export async function studySession(
  path: string,
  redactor: Redactor | undefined,
  { onDamage, ...watch }: StudyOptions = {},
  visit?: (bytes: Buffer, text: string, place: Place) => void,
): Promise<Studied> {
  const reader = new SessionReader(path)
  const studied: Studied = { lastOffset: -1, damage: new Set() }
  const study = (bytes: Buffer | undefined, place: Place, number: number): void => {
    studied.lastOffset = place.offset
    const text = bytes?.toString() ?? ''
    // Most lines hold nothing of interest, and that is much quicker to see than it is to decode them.
    if (bytes && isPlainLine(text) && redactor?.skim(text) !== false && isWholeJson(bytes) && isUtf8(bytes))
      return visit?.(bytes, text, place)
    const line = bytes ? decodeLine(bytes) : TOO_LONG
    if (redactor && bytes) studyLine(redactor, line, bytes)
    const isGap = line.kind === 'event' && line.event.event === 'gap'
    if (line.kind !== 'damaged' && !isGap) return bytes && visit?.(bytes, text, place)
    studied.damage.add(place.offset)
    onDamage?.(
      line.kind === 'damaged' ? `Line ${number} is damaged: ${line.reason}.` : `Lines are missing at line ${number}.`,
    )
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
