/** Reads the tables in a text: Markdown, psql and box tables, CSV, TSV and aligned columns. */
import type { Field } from './labels'

interface Row {
  separator: RegExp
  cells: Field[]
  /** Where its line begins. */
  start: number
}

const RULE = /^[\s|+:=\u2500-\u257f-]+$/
const BARS = /[|│┃║]/g
const GAPS = / {2,}/g
/** In the order in which they are tried. */
const SEPARATORS = [BARS, /\t/g, GAPS, /"[^"]*"|(,)/g, /"[^"]*"|(;)/g]
const WRAPPED = /^(\*\*|["'`])(.*)\1$/s

/** A value without the spaces, quotes and emphasis around it. */
export function fieldOf(raw: string, start: number, key?: string): Field {
  let text = raw.trim()
  start += raw.length - raw.trimStart().length
  for (let layer = 0; layer < 2; layer++) {
    const [, wrapper = '', inner = text] = WRAPPED.exec(text) ?? []
    text = inner
    start += wrapper.length
  }
  return { key, text, start }
}

function cellsOf(line: string, start: number, separator: RegExp): Field[] {
  const cells: Field[] = []
  let from = 0
  for (const { 0: match, index } of line.matchAll(separator)) {
    if (match[0] === '"') continue
    cells.push(fieldOf(line.slice(from, index), start + from))
    from = index + match.length
  }
  cells.push(fieldOf(line.slice(from), start + from))
  if (separator !== BARS && separator !== GAPS) return cells
  // These are the table's borders, or its indent.
  const hasBorder = separator === GAPS || (/^\s*[|│┃║]/.test(line) && /[|│┃║]$/.test(line.trimEnd()))
  if (hasBorder && cells[0]?.text === '') cells.shift()
  if (hasBorder && cells.at(-1)?.text === '') cells.pop()
  return cells
}

function rowOf(line: string, start: number): Row | undefined {
  for (const separator of SEPARATORS) {
    if (line.search(separator) === -1) continue
    const cells = cellsOf(line, start, separator)
    if (cells.length > 1 || (cells.length === 1 && separator === BARS)) return { separator, cells, start }
  }
  return undefined
}

/** An aligned row may have empty cells, so each cell goes under the header that begins at or before it. */
function aligned(row: Row, header: Row): Field[] {
  const cells: Field[] = header.cells.map(() => ({ text: '', start: row.start }))
  let column = 0
  for (const cell of row.cells) {
    const offset = cell.start - row.start
    while ((header.cells[column + 1]?.start ?? Infinity) - header.start <= offset + 1) column++
    cells[column] = cell
  }
  return cells
}

const MOST_COLUMNS = 500

function tableOf(rows: Row[], isRuled: boolean): Field | undefined {
  const [header] = rows
  if (!header) return undefined
  const isLoose = header.separator !== BARS && header.separator.source !== '\\t'
  // Commas and gaps are in prose too, and in code, so one line with them is no table, nor are lines that end in them.
  if (isLoose && (rows.length < 2 || header.cells.at(-1)?.text === '')) return undefined
  const lists = rows.map((row): Field => {
    const isRagged =
      row.separator === GAPS && row.cells.length < header.cells.length && header.cells.length < MOST_COLUMNS
    // pandas gives its index no header.
    const hasIndex =
      row.separator === GAPS && row.cells.length === header.cells.length + 1 && header.cells[0]!.start > header.start
    return { start: row.start, children: isRagged ? aligned(row, header) : row.cells.slice(hasIndex ? 1 : 0) }
  })
  const { start } = header
  if (!isRuled || header.cells.every(({ text }) => text === '')) return { start, children: lists }
  return {
    start,
    children: [
      { ...lists[0]!, key: 'columns' },
      { key: 'rows', start, children: lists.slice(1) },
    ],
  }
}

/** Each table as a list of rows, or as `columns` and `rows` where a rule sets its header off. */
export function tablesIn(text: string): Field[] {
  const tables: Field[] = []
  let rows: Row[] = []
  let rules: number[] = []
  const finish = (): void => {
    // A box with a rule under every row may have no header at all.
    const table = tableOf(
      rows,
      rules.includes(1) && !(rules.includes(2) && rows[0]?.cells.length === 2 && rows.length > 2),
    )
    if (table) tables.push(table)
    rows = []
    rules = []
  }
  let next = 0
  for (const line of text.split('\n')) {
    const start = next
    next += line.length + 1
    if (RULE.test(line) && line.trim() !== '') {
      if (rows.length < 3 && !rules.includes(rows.length)) rules.push(rows.length)
      continue
    }
    const [header] = rows
    const cells = header && cellsOf(line, start, header.separator)
    const isUneven = header?.separator === BARS || header?.separator === GAPS
    const fits =
      cells &&
      (isUneven
        ? cells.length > 1 || (cells.length === 1 && line.search(BARS) !== -1)
        : cells.length === header.cells.length)
    if (fits) rows.push({ separator: header.separator, cells, start })
    else {
      finish()
      const row = rowOf(line, start)
      if (row) rows.push(row)
    }
  }
  finish()
  return tables
}
