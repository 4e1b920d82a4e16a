/** All that the detail pane shows of one row. */
import { stripVTControlCharacters } from 'node:util'
import { envelopesOf, idKey, messageText } from '@shared/envelope'
import { UserError } from '@shared/errors'
import { countOf } from '@shared/format'
import type { DetailPart, HttpDetail, RowDetail } from '@shared/ipc/viewer'
import { textIn } from '@shared/json/bytes'
import type { JsonText } from '@shared/json/text'
import type { LongDoc } from '@shared/presented'
import { type FrameLine, httpNumberOf, type SessionLine } from '../../session/decode'
import { describeEvent } from '../../session/events'
import type { MessagePlace } from '../../session/row-table'
import { requestAt, textAt } from '../../session/rows'
import type { Fold } from '../../session/folds'
import type { SessionIndex } from '../../session/session-index'
import { docOf, hexDocOf } from './documents'
import { viewRow } from './view'

const LONGEST_EDITABLE = 4 * 1024 * 1024
const MOST_HTTP_EVENTS = 200

interface Piece {
  title: string
  line: SessionLine
  place: MessagePlace
}

function piecesOf(index: SessionIndex, number: number): Piece[] {
  if (number >= index.rows.length) throw new UserError('That row is no longer there.')
  const { kind, method, tookMs, place, ending } = index.rows.get(number)
  const piece = (title: string, at: MessagePlace): Piece => ({ title, line: index.reader.lineAt(at), place: at })
  const opening = piece(kind === 'stray' || kind === 'event' ? method : kind, place)
  return ending ? [opening, piece(tookMs !== undefined ? 'response' : 'no response', ending)] : [opening]
}

function remarksOn({ envelopes = [], eol, sse, edited, redacted, cut }: FrameLine, item: number): string[] {
  return [
    envelopes[item]?.id === undefined ? '' : `id ${envelopes[item].id.slice(0, 60)}`,
    envelopes.length > 1 ? `${item + 1} of a batch of ${countOf(envelopes.length, 'message')}` : '',
    eol === '\r\n' ? 'ends in CRLF' : '',
    eol === '' ? 'no line feed' : '',
    sse?.id === undefined ? '' : `SSE id ${sse.id.slice(0, 60)}`,
    edited ? 'edited' : '',
    redacted ? 'redacted' : '',
    cut ? 'cut short in the log' : '',
  ].filter(Boolean)
}

function partOf({ title, line, place }: Piece): DetailPart {
  const bare = { title, from: undefined, size: undefined, remarks: [] }
  if (line.kind === 'nothing') return { ...bare, doc: docOf('', false) }
  if (line.kind === 'damaged') return { ...bare, remarks: [line.reason], doc: docOf(textIn(line.bytes), false) }
  if (line.kind === 'event' && line.event.event === 'withheld') {
    const { from, reason, text, base64 } = line.event
    const isJson = text !== undefined && envelopesOf(Buffer.from(text)) !== undefined
    return { ...bare, from, remarks: [reason], doc: docOf(text ?? `base64: ${base64}`, isJson) }
  }
  if (line.kind === 'event' && line.event.event === 'app') {
    const { from, text, edited } = line.event
    const remarks = [from === 'client' ? 'from the app' : 'to the app', ...(edited ? ['edited'] : [])]
    return { title, from: undefined, size: Buffer.byteLength(text), remarks, doc: docOf(text, true) }
  }
  if (line.kind === 'event') {
    const isRecord = line.event.event === 'spawn'
    return { ...bare, doc: docOf(isRecord ? textIn(line.bytes) : describeEvent(line.event), isRecord) }
  }
  const envelope = line.envelopes?.length === 1 ? undefined : line.envelopes?.[place.item]
  return {
    title,
    from: line.from,
    size: envelope ? envelope.end - envelope.start : line.bytes.length,
    doc: docOf(envelope ? messageText(envelope) : textIn(line.bytes), line.envelopes !== undefined && !line.cut),
    remarks: remarksOn(line, place.item),
  }
}

function httpOf(index: SessionIndex, http: number): HttpDetail {
  const places = index.httpEvents(http)
  const moreEvents = Math.max(0, places.length - MOST_HTTP_EVENTS)
  const detail: HttpDetail = { hops: [], events: [], moreEvents, isOver: false }
  for (const place of places.toSpliced(MOST_HTTP_EVENTS - 1, moreEvents)) {
    const line = index.reader.lineAt(place)
    if (line.kind !== 'event') continue
    const { event } = line
    const time = index.startedAt + line.t
    const text = describeEvent(event)
    const isRequest = event.event === 'http-request'
    if ('headers' in event) detail.hops.push({ time, line: text, isRequest, headers: event.headers })
    else detail.events.push({ time, text: text.slice(0, 2000) })
    detail.isOver = event.event === 'http-end'
    if (event.event === 'http-end' && (event.text ?? event.base64))
      detail.page = docOf(event.text ?? `base64: ${event.base64}`, false)
  }
  return detail
}

function partOfFold(index: SessionIndex, { kind, rows }: Fold, size: number | undefined): DetailPart {
  const text = rows.map((row) => textAt(index, index.rows.get(row).place)).join('\n')
  return { title: kind, from: 'stderr', size, remarks: [], doc: docOf(stripVTControlCharacters(text), false) }
}

export function detailOf(index: SessionIndex, number: number): RowDetail {
  const pieces = piecesOf(index, number)
  const exchanges = pieces.map(({ line }) => httpNumberOf(line)).filter((http) => http !== undefined)
  const [first] = pieces
  const isEditable =
    first?.line.kind === 'frame' && first.line.from === 'client' && first.place.length <= LONGEST_EDITABLE
  const row = viewRow(index, number)
  const fold = index.folds.of(number)
  return {
    row,
    parts: fold ? [partOfFold(index, fold, row.size)] : pieces.map(partOf),
    http: [...new Set(exchanges)].map((http) => httpOf(index, http)).filter(({ hops }) => hops.length > 0),
    sent: isEditable ? textAt(index, first.place) : undefined,
    rounds: index.extras.get(number)?.rounds ?? [],
  }
}

export function bytesOfRow(index: SessionIndex, number: number): Array<{ title: string; doc: LongDoc }> {
  const fold = index.folds.of(number)
  const parts = (fold?.rows ?? [number])
    .flatMap((row) => piecesOf(index, row))
    .flatMap(({ title, line }) => {
      if (line.kind === 'event' && line.event.event === 'app') return { title, bytes: Buffer.from(line.event.text) }
      if (line.kind !== 'frame' && line.kind !== 'damaged') return []
      const ending = line.kind === 'frame' && line.http === undefined ? (line.eol ?? '\n') : ''
      return { title, bytes: Buffer.concat([line.bytes, Buffer.from(ending)]) }
    })
  if (fold) return [{ title: fold.kind, doc: hexDocOf(Buffer.concat(parts.map(({ bytes }) => bytes))) }]
  return parts.map(({ title, bytes }) => ({ title, doc: hexDocOf(bytes) }))
}

/** The row of the last tool call with this id. */
export function rowOfCall(index: SessionIndex, id: JsonText): number | undefined {
  return index.toolCalls.findLast((row) => idKey(requestAt(index, index.rows.get(row).place)?.id ?? '') === id)
}
