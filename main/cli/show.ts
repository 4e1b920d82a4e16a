import { formatBytes, formatClock, formatDate, isToday, oneLine } from '@shared/format'
import type { Sender } from '@shared/frame'
import { arrowOf, marksOf, tookWords, type TrafficRow } from '@shared/traffic'
import { indexForFilter } from '../check/index-for-filter'
import { loadTokenCounter } from '../check/token-costs'
import { tapAdvice } from '../logs/tap-advice'
import { sessionsIn } from '../session/foreign'
import { sessionNamed } from '../session/last'
import type { Place } from '../session/reader'
import { textAt, trafficRow } from '../session/rows'
import { matchingRows } from '../session/selection'
import type { SessionIndex } from '../session/session-index'
import { foldedRow, rowsToShow } from '../session/shown-rows'
import { subjectOf } from '../session/subject'
import { EXIT, type ExitCode, print, say } from './output'
import { rowJson } from './show-json'

const NEWLINE = Buffer.from('\n')
const LINES_PER_WRITE = 1000
const MOST_COMPLAINTS = 20

interface Options {
  filter?: string
  json?: boolean
  raw?: boolean
  count?: boolean
}

export async function show(given: string, options: Options): Promise<ExitCode> {
  const { filter = '', json, raw, count } = options
  const sessions = sessionsIn(await sessionNamed(given))
  let advice: string | undefined
  let total = 0
  for (const [at, session] of sessions.entries()) {
    using index = await indexForFilter(session, filter)
    const { header, lacksMessages } = index.reader
    const server = sessions.length > 1 ? header.server.name : undefined
    if (server !== undefined && !json && !count) {
      const heading = `${at > 0 ? '\n' : ''}${oneLine(server)} (${oneLine(session, Infinity)})`
      if (raw) say(heading)
      else await print(`${heading}\n`)
    }
    if (count) total += matchingRows(index, filter).length
    else await printRows(index, options, server)
    complainOfDamage(index)
    if (lacksMessages) advice ??= `${lacksMessages} ${tapAdvice(header, session)}`
  }
  if (count) await print(`${total}\n`)
  if (advice) say(advice)
  return EXIT.fine
}

async function printRows(index: SessionIndex, { filter = '', json, raw }: Options, server?: string): Promise<void> {
  if (raw) return printAll(framePlaces(index, filter), (place) => rawFrame(index, place))
  if (json) {
    const countTokens = await loadTokenCounter()
    const lineOf = (row: number): Buffer => Buffer.from(rowJson(index, row, countTokens, server))
    return printAll(matchingRows(index, filter), (row) => [lineOf(row), NEWLINE])
  }
  const { startedAt, rows } = index
  const hasDates = rows.length > 0 && ![0, rows.length - 1].every((row) => isToday(startedAt + rows.timeOf(row)))
  const rowAt = filter === '' ? foldedRow : trafficRow
  return printAll(rowsToShow(index, filter), (row) => [Buffer.from(rowLine(rowAt(index, row), hasDates))])
}

function complainOfDamage(index: SessionIndex): void {
  const file = index.reader.path
  const damaged =
    index.counts.damaged > 0 ? matchingRows(index, 'method:damaged').map((row) => index.rows.get(row)) : []
  for (const { lineNumber, place } of damaged.filter(({ kind }) => kind === 'damaged').slice(0, MOST_COMPLAINTS)) {
    const line = index.reader.lineAt(place)
    say(`${file}, line ${lineNumber} is damaged: ${line.kind === 'damaged' ? line.reason : textAt(index, place)}.`)
  }
  if (index.counts.damaged > MOST_COMPLAINTS) say(`${index.counts.damaged} lines are damaged in all.`)
  if (index.reader.tornLine) say(`${file}, line ${index.reader.tornLine} is cut short.`)
}

async function printAll<Item>(items: Item[], piecesOf: (item: Item) => Uint8Array[]): Promise<void> {
  for (let first = 0; first < items.length; first += LINES_PER_WRITE) {
    await print(Buffer.concat(items.slice(first, first + LINES_PER_WRITE).flatMap(piecesOf)))
  }
}

function rowLine(row: TrafficRow, hasDate: boolean): string {
  const { time, from, method, summary, size, isError, isEdited } = row

  const marks = [...(isError ? ['error'] : []), ...(isEdited ? ['edited'] : []), ...marksOf(row)]
    .map((mark) => `[${mark}] `)
    .join('')
  const cells = [
    hasDate ? `${formatDate(time)} ${formatClock(time)}` : formatClock(time),
    arrowOf(from),
    method.padEnd(26),
    tookWords(row).padStart(9),
    (size === undefined ? '' : formatBytes(size)).padStart(7),
  ]
  return `${`${cells.join(' ')}  ${marks}${summary}`.trimEnd()}\n`
}

/** In the file's order. Here an answer stands alone, so `from:` asks who sent the frame, not who began its row. */
function framePlaces(index: SessionIndex, filter: string): Place[] {
  const answerer = (from: Sender | undefined): Sender => (from === 'client' ? 'server' : 'client')
  const asked = matchingRows(index, filter).map((row) => index.rows.get(row).place)
  const answered = matchingRows(index, filter, (row) => {
    const { ending, from } = index.rows.get(row)
    return ending ? [subjectOf(index, row, { from: answerer(from) })] : []
  }).flatMap((row) => index.rows.get(row).ending ?? [])
  const places = [...asked, ...answered].sort((a, b) => a.offset - b.offset)
  return places.filter(({ offset }, at) => offset !== places[at - 1]?.offset)
}

function rawFrame({ reader }: SessionIndex, place: Place): Uint8Array[] {
  const line = reader.lineAt(place)
  return line.kind === 'frame' ? [line.bytes, NEWLINE] : []
}
