/** The rows of a step's `each`: a CSV, JSON or YAML file, or a list in place. */
import { extname } from 'node:path'
import type { Options } from 'csv-parse/sync'
import { SyntaxFault } from '@shared/errors'
import { formatNumber, oneLine } from '@shared/format'
import { isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import { parseData } from '../../config/import/syntax'
import { readTextFile } from '../../util/text-file'
import { Cell } from './cells'
import { ScenarioFault, Source } from './source'

const MAX_ROWS = 500_000

export interface Rows {
  count: number
  /** The names that some row has. */
  columns: string[]
  /** The first row, from 1, that lacks this column. */
  firstWithout(column: string): number | undefined
  valueAt(row: number, column: string): Json | Cell | undefined
}

/** A header's letter case makes no difference, unless it tells two columns apart. */
export const columnNamed = ({ columns }: Rows, name: string): string | undefined =>
  columns.includes(name) ? name : columns.find((column) => column.toLowerCase() === name.toLowerCase())

type Refuse = (reason: string, at?: number) => never

const tooMany = `There are more than the limit of ${formatNumber(MAX_ROWS)} rows.`

export function listedRows(list: Json, refuse: Refuse): Rows {
  if (!Array.isArray(list)) refuse('The rows should be a list.')
  if (list.length === 0) refuse('There are no rows.')
  if (list.length > MAX_ROWS) refuse(tooMany)
  const rows = list.map((row, at): JsonObject =>
    isJsonObject(row) ? row : refuse(`Row ${at + 1} should hold names with values, such as { sku: A-1 }.`, at),
  )
  const columns = new Set<string>()
  for (const row of rows) for (const key of row.keys()) columns.add(key)
  return {
    count: rows.length,
    columns: [...columns],
    firstWithout: (column) => rows.findIndex((row) => !row.has(column)) + 1 || undefined,
    valueAt: (row, column) => rows[row]?.get(column),
  }
}

export async function readRows(path: string): Promise<Rows> {
  const text = await readTextFile(path)
  const kind = extname(path).toLowerCase()
  const refuse = (reason: string, line?: number): never => {
    throw new ScenarioFault(path, line, reason)
  }
  if (text.includes('\ufffd')) refuse('It is not UTF-8. Save it as UTF-8 (in Excel, "CSV UTF-8").')
  const refuseRow = (reason: string): never => refuse(reason)
  if (kind === '.yaml' || kind === '.yml') return listedRows(new Source(path, text).root ?? [], refuseRow)
  if (kind !== '.json' && kind !== '.jsonc') return csvRows(text, refuse)
  try {
    return listedRows(parseData(text.trim() ? text : '[]', 'json'), refuseRow)
  } catch (error) {
    throw error instanceof SyntaxFault ? new ScenarioFault(path, error.line, error.message) : error
  }
}

const CSV_FAULTS: Record<string, string | undefined> = {
  CSV_QUOTE_NOT_CLOSED: 'A quote is opened and never closed.',
  CSV_INVALID_CLOSING_QUOTE: 'There is text after a closing quote. Inside quotes, write a quote as "".',
}

async function csvRows(whole: string, refuse: Refuse): Promise<Rows> {
  const { parse, CsvError } = await import('csv-parse/sync')
  // Before the header may come comments, empty rows, and the line with which Excel names the separator.
  const lead = /^(?:(?:#[^\r\n]*|sep=.|[ \t,;]*)(?:\r\n|\r|\n)){0,1000}/i.exec(whole)?.[0] ?? ''
  const text = whole.slice(lead.length)
  const skipped = lead.match(/\r\n|\r|\n/g)?.length ?? 0
  const header = /^[^\r\n]*/.exec(text)?.[0].replace(/"[^"]*"/g, '') ?? ''
  const delimiter = /^sep=(.)/im.exec(lead)?.[1] ?? ['\t', ';', ',', '|'].find((mark) => header.includes(mark)) ?? ','
  const laterNames = header.split(delimiter).slice(1)
  const isSpaced = delimiter !== '\t' && laterNames.length > 0 && laterNames.every((name) => name[0] === ' ')
  const read = (to: number, onRecord?: Options['on_record']): string[][] => {
    try {
      return parse(text, {
        delimiter,
        record_delimiter: ['\r\n', '\n', '\r'],
        ltrim: isSpaced,
        relax_column_count: true,
        relax_quotes: true,
        skip_empty_lines: true,
        skip_records_with_empty_values: true,
        to,
        on_record: onRecord,
      })
    } catch (error) {
      if (!(error instanceof CsvError)) throw error
      return refuse(CSV_FAULTS[error.code] ?? 'This is not CSV.', Number(error.lines) + skipped)
    }
  }
  const [names = [], ...records] = read(MAX_ROWS + 2)
  if (records.length === 0) refuse('There are no rows. The first line names the columns.')
  if (records.length > MAX_ROWS) refuse(tooMany)
  const columns = names.map((name) => name.trim())
  const places = new Map(columns.map((name, at) => [name, at]))
  const twice = columns.find((name, at) => name !== '' && places.get(name) !== at)
  if (twice !== undefined) refuse(`Two columns are called "${oneLine(twice, 80)}".`, skipped + 1)
  const width = columns.findLastIndex(Boolean) + 1
  const ragged = records.findIndex((cells) => cells.length < width || cells.slice(width).some((cell) => cell.trim()))
  if (ragged !== -1) {
    let line = 0
    read(ragged + 2, (record, { lines }) => {
      line = lines + skipped
      return record
    })
    const title = ragged === 0 ? ` Line ${skipped + 1} is taken for the header, so a title must go.` : ''
    const advice = `Put a cell that holds "${delimiter}" in quotes.${title}`
    refuse(`This row has ${records[ragged]?.length} cells, and the header has ${width}. ${advice}`, line)
  }
  return {
    count: records.length,
    columns: columns.filter(Boolean),
    firstWithout: () => undefined,
    valueAt: (row, column) =>
      new Cell(records[row]?.[places.get(column) ?? -1] ?? '', delimiter === ';' ? 'semicolons' : undefined),
  }
}
