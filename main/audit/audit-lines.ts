import type { AuditEntry } from '@shared/hub'
import { withMembers } from '@shared/json/text'

const COLUMNS = ['time', 'caller', 'server', 'tool', 'arguments', 'outcome', 'ms', 'session'] as const

/** A spreadsheet would run a cell that begins like a formula, and turn one that begins with a digit into a number or a date. */
function cell(value: string | number | undefined, column: string): string {
  if (typeof value !== 'string' || column === 'time') return String(value ?? '')
  return `"${(/^[\s=+\-@\d＝＋－＠]/.test(value) ? `'${value}` : value).replaceAll('"', '""')}"`
}

export function* auditLines(entries: AuditEntry[], format: 'csv' | 'jsonl'): Generator<string> {
  if (format === 'csv') yield `${COLUMNS.join()}\r\n`
  for (const entry of entries) {
    yield format === 'csv'
      ? `${COLUMNS.map((column) => cell(entry[column], column)).join()}\r\n`
      : `${withMembers(JSON.stringify(entry), { arguments: entry.arguments })}\n`
  }
}
