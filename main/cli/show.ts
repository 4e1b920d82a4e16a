import { formatBytes, formatClock } from '@shared/format'
import type { Sender } from '@shared/frame'
import { arrowOf, marksOf, tookWords } from '@shared/traffic'
import { indexForFilter } from '../check/index-for-filter'
import { loadTokenCounter } from '../check/token-costs'
import { sessionNamed } from '../session/last'
import type { Place } from '../session/reader'
import { textAt, trafficRow } from '../session/rows'
import { matchingRows } from '../session/selection'
import type { SessionIndex } from '../session/session-index'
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

export async function show(given: string, { filter = '', json, raw, count }: Options): Promise<ExitCode> {
  const file = await sessionNamed(given)
  const index = await indexForFilter(file, filter)
  if (raw) await printAll(framePlaces(index, filter), (place) => rawFrame(index, place))
  else if (count) await print(`${matchingRows(index, filter).length}\n`)
  else if (json) {
    const countTokens = await loadTokenCounter()
    await printAll(matchingRows(index, filter), (row) => [Buffer.from(rowJson(index, row, countTokens)), NEWLINE])
  } else await printAll(matchingRows(index, filter), (row) => [Buffer.from(rowLine(index, row))])

  const damaged =
    index.counts.damaged > 0 ? matchingRows(index, 'method:damaged').map((row) => index.rows.get(row)) : []
  for (const { lineNumber, place } of damaged.filter(({ kind }) => kind === 'damaged').slice(0, MOST_COMPLAINTS)) {
    const line = index.reader.lineAt(place)
    say(`${file}, line ${lineNumber} is damaged: ${line.kind === 'damaged' ? line.reason : textAt(index, place)}.`)
  }
  if (index.counts.damaged > MOST_COMPLAINTS) say(`${index.counts.damaged} lines are damaged in all.`)
  if (index.reader.tornLine) say(`${file}, line ${index.reader.tornLine} is cut short.`)
  return EXIT.fine
}

async function printAll<Item>(items: Item[], piecesOf: (item: Item) => Uint8Array[]): Promise<void> {
  for (let first = 0; first < items.length; first += LINES_PER_WRITE) {
    await print(Buffer.concat(items.slice(first, first + LINES_PER_WRITE).flatMap(piecesOf)))
  }
}

function rowLine(index: SessionIndex, number: number): string {
  const row = trafficRow(index, number)
  const { time, from, method, summary, size, isError, isEdited } = row

  const marks = [...(isError ? ['error'] : []), ...(isEdited ? ['edited'] : []), ...marksOf(row)]
    .map((mark) => `[${mark}] `)
    .join('')
  const cells = [
    formatClock(time),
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
