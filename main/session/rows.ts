import { stripVTControlCharacters } from 'node:util'
import { APP_ROWS } from '@shared/apps'
import { type Envelope, envelopesOf, kindOf, messageText } from '@shared/envelope'
import { oneLine } from '@shared/format'
import { textIn } from '@shared/json/bytes'
import { type JsonText, member, stringAt } from '@shared/json/text'
import type { TrafficRow } from '@shared/traffic'
import { isSummary } from '../logs/cut-message'
import { BACKSLASHES, unescaped } from '../secrets/encodings'
import { describeEvent } from './events'
import { flawsIn, type MessagePlace, type RowRecord } from './row-table'
import type { SessionIndex } from './session-index'
import { summarizeAnswer, summarizeCall } from './summary'

/** A summary reads no further into a line than this, so a huge frame costs a row no more than a large one. */
const SUMMARY_BYTES = 1024 * 1024

/** The text at a place: one message of a frame, a frame that is no message, or an event in words. */
export function textAt({ reader }: SessionIndex, place: MessagePlace): string {
  const line = reader.lineAt(place)
  if (line.kind === 'event') return describeEvent(line.event)
  if (line.kind === 'nothing') return ''
  const envelope = line.kind === 'frame' ? line.envelopes?.[place.item] : undefined
  return envelope ? messageText(envelope) : textIn(line.bytes)
}

/** The request of a call's row, also where a breakpoint withheld it. */
export function requestAt(index: SessionIndex, place: MessagePlace): Envelope | undefined {
  const line = index.reader.lineAt(place)
  if (line.kind === 'frame') return line.envelopes?.[place.item]
  const text = line.kind === 'event' && line.event.event === 'withheld' ? line.event.text : undefined
  return envelopesOf(Buffer.from(text ?? ''))?.filter((envelope) => kindOf(envelope) === 'request')[place.item]
}

function openingAt(index: SessionIndex, place: MessagePlace): JsonText {
  if (place.length <= SUMMARY_BYTES) return textAt(index, place)
  const line = textIn(index.reader.bytesAt({ offset: place.offset, length: SUMMARY_BYTES }))
  return member(line, 'msg') ?? stringAt(line, 'text') ?? ''
}

/** Whether the log that a session was read from kept only a part of the frame here. */
export function isCutAt({ reader }: SessionIndex, place: MessagePlace): boolean {
  if (reader.header.kind !== 'imported' || place.length > SUMMARY_BYTES) return false
  const line = reader.lineAt(place)
  return line.kind === 'frame' && line.cut !== undefined
}

/** A host's summary of a message is shown as it is. It is said once, for the whole log, that the messages are missing. */
function isSummaryAt(index: SessionIndex, place: MessagePlace): boolean {
  const line = isCutAt(index, place) ? index.reader.lineAt(place) : undefined
  return line?.kind === 'frame' && isSummary(line)
}

function summarize(index: SessionIndex, row: RowRecord): string {
  const opening = openingAt(index, row.place)
  if (row.kind === 'damaged') return `line ${row.lineNumber} of the file is damaged: ${opening}`
  if (row.kind === 'answer') return `id ${member(opening, 'id') ?? 'absent'}: ${summarizeAnswer('', opening, true)}`
  if (row.method === 'oauth' && row.kind === 'event') return opening.split(/\n+/, 2).join(' · ')
  // Colour codes would bury the words. The detail still has them.
  if (row.kind === 'stderr') return stripVTControlCharacters(opening.slice(0, 2000))
  const method = row.method.startsWith(APP_ROWS) ? row.method.slice(APP_ROWS.length) : row.method
  const isCall = row.kind === 'request' || row.kind === 'notification'
  if (isSummaryAt(index, row.place))
    return [opening.replace(/^method="[^"]*" ?/, ''), row.ending && openingAt(index, row.ending)]
      .filter(Boolean)
      .join(' ⇒ ')
  const isEndingCut = row.ending !== undefined && isCutAt(index, row.ending)
  // A host's complaint about a stray line is no message.
  const isCut = isEndingCut || (opening[0] === '{' && isCutAt(index, row.place))
  const mark = isCut ? '[cut short in the log] ' : ''
  const asked = oneLine(mark + (isCall ? summarizeCall(method, opening) : opening), row.ending ? 160 : 400)
  if (!row.ending) return asked
  if (isEndingCut) return `${asked.trimEnd()} ⇒ ${openingAt(index, row.ending)}`
  const ending = openingAt(index, row.ending)
  const isAnswer = row.kind !== 'http' && row.tookMs !== undefined
  const answered = isAnswer ? summarizeAnswer(method, ending, row.ending.length <= SUMMARY_BYTES) : ending
  return [row.isError && row.kind === 'request' && row.tool ? row.tool : asked, answered].filter(Boolean).join(' ⇒ ')
}

export function trafficRow(index: SessionIndex, number: number): TrafficRow {
  const row = index.rows.get(number)
  const { from, kind, state, tookMs, size, isError, isEdited, isAside, rule } = row
  const isLog = row.method === 'notifications/message'
  return {
    index: number,
    time: index.startedAt + row.t,
    from,
    kind,
    method: oneLine(row.method),
    tool: row.tool?.slice(0, 240),
    summary: oneLine(summarize(index, row), 400),
    level: isLog ? stringAt(openingAt(index, row.place), 'params', 'level')?.slice(0, 20) : undefined,
    state,
    tookMs,
    size,
    isError,
    isEdited,
    isAside,
    flaws: flawsIn(row.flawBits),
    rule,
  }
}

/** Servers often escape what people search for, as Python does with 北京, so the text is offered both ways. */
export const withUnescaped = (text: string): string[] =>
  text.includes('\\') ? [text, unescaped(text, BACKSLASHES)] : [text]
