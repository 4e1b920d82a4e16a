/** Every tool call of every session, read from the session files. */
import { statSync } from 'node:fs'
import { setImmediate as breathe } from 'node:timers/promises'
import { messageOf } from '@shared/errors'
import { compileFilter } from '@shared/filter/compile'
import type { AuditEntry } from '@shared/hub'
import { compactJson } from '@shared/json/format'
import { member, withMembers } from '@shared/json/text'
import { ownSessions, summarize } from '../log/library'
import { textAt } from '../log/rows'
import { subjectOf } from '../log/subject'
import { SLOW_REGEX } from '../log/selection'
import { SessionIndex } from '../log/session-index'
import { withTimeLimit } from '../time-limit'

const REGEX_MS = 5000

export interface Audit {
  /** Oldest first. */
  entries: AuditEntry[]
  /** The files that could not be read, or not wholly. */
  problems: string[]
}

/** By path: the size at which a session was found to hold no call. A long flood is then not read again. */
const withoutCalls = new Map<string, number>()

function entryOf(index: SessionIndex, row: number, caller: string): AuditEntry {
  const { t, tool = '', state, isError, tookMs, place } = index.rows.get(row)
  const ended = state === 'cancelled' || state === 'timeout' ? state : 'no answer'
  return {
    time: new Date(index.startedAt + t).toISOString(),
    caller,
    server: index.reader.header.server.name,
    tool,
    arguments: compactJson(member(textAt(index, place), 'params', 'arguments') ?? '{}'),
    outcome: state === 'answered' ? (isError ? 'error' : 'ok') : ended,
    ms: tookMs,
    session: index.reader.path,
    row,
  }
}

export async function readAudit(filter: string, paths?: string[]): Promise<Audit> {
  const { test, hasRegex } = compileFilter(filter)
  const audit: Audit = { entries: [], problems: [] }
  for (const path of paths ?? (await ownSessions())) {
    const size = statSync(path, { throwIfNoEntry: false })?.size
    if (size !== undefined && withoutCalls.get(path) === size) continue
    let index: SessionIndex
    try {
      index = new SessionIndex(path)
    } catch (error) {
      audit.problems.push(messageOf(error))
      continue
    }
    try {
      while (index.readOn()) await breathe()
      if (index.counts.damaged > 0) audit.problems.push(`${path} has damaged lines, so calls may be missing.`)
      else if (index.toolCalls.length === 0) withoutCalls.set(path, size ?? 0)
      const caller = (await summarize(path)).host ?? 'wirescope'
      const sift = (): number[] => index.toolCalls.filter((row) => !test || test(subjectOf(index, row, { caller })))
      for (const row of hasRegex ? withTimeLimit(REGEX_MS, SLOW_REGEX, sift) : sift())
        audit.entries.push(entryOf(index, row, caller))
    } finally {
      index.reader.close()
    }
  }
  audit.entries.sort((a, b) => (a.time < b.time ? -1 : Number(a.time > b.time)))
  return audit
}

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
