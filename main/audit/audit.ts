/** Every tool call of every session, read from the session files. */
import { statSync } from 'node:fs'
import { bodyText } from '@shared/envelope'
import { messageOf } from '@shared/errors'
import { compileFilter } from '@shared/filter/compile'
import type { Subject } from '@shared/filter/fields'
import type { SessionHeader } from '@shared/frame'
import { type AuditEntry, GATEWAY_SERVER } from '@shared/hub'
import type { Watch } from '@shared/ipc/jobs'
import { compactJson } from '@shared/json/format'
import { member } from '@shared/json/text'
import type { RowState } from '@shared/traffic'
import { qualified } from '../search/search-tools'
import { ownSessions, summarize } from '../session/library'
import { requestAt } from '../session/rows'
import { SLOW_REGEX } from '../session/selection'
import { SessionIndex } from '../session/session-index'
import { subjectOf } from '../session/subject'
import { withTimeLimit } from '../util/time-limit'
import { betweenBlocks, partOf } from '../util/watch'
import { type Hop, joinHops } from './hops'

const REGEX_MS = 5000
const CALLS_PER_TURN = 5000

export interface Audit {
  /** Oldest first. */
  entries: AuditEntry[]
  /** The files that could not be read, or not wholly. */
  problems: string[]
}

/** By path: the size at which a session was found to hold no call. A long flood is then not read again. */
const withoutCalls = new Map<string, number>()

/** The words that programs have read in the audit since its first release. */
const OUTCOME_WORDS: Record<RowState, AuditEntry['outcome']> = {
  ok: 'ok',
  'tool-error': 'error',
  error: 'error',
  timeout: 'timeout',
  cancelled: 'cancelled',
  lost: 'no answer',
  pending: 'no answer',
  none: 'no answer',
}

function entryOf(index: SessionIndex, row: number, caller: string): AuditEntry {
  const { t, kind, tool = '', state, tookMs, place } = index.rows.get(row)
  const request = requestAt(index, place)
  return {
    time: new Date(index.startedAt + t).toISOString(),
    caller,
    server: index.reader.header.server.name,
    tool,
    arguments: compactJson(member(request && bodyText(request), 'arguments') ?? '{}'),
    outcome: OUTCOME_WORDS[state],
    ms: index.extras.get(row)?.tookMs ?? tookMs,
    session: index.reader.path,
    row,
    withheld: kind === 'event' || undefined,
  }
}

function sideOf({ kind, server }: SessionHeader): 'client' | 'server' | undefined {
  if (kind !== 'gateway') return undefined
  return server.name === GATEWAY_SERVER.name && server.args?.join() === GATEWAY_SERVER.args?.join()
    ? 'client'
    : 'server'
}

/** A filter matches whole parts between slashes, so a call through the gateway is found by the names at either end. */
function subjectIn(index: SessionIndex, row: number, caller: string): Subject {
  const { header } = index.reader
  if (sideOf(header) !== 'server') return subjectOf(index, row, { caller })
  const [server, name = ''] = [header.server.name, index.rows.get(row).tool]
  return subjectOf(index, row, {
    caller,
    server: `${GATEWAY_SERVER.name}/${server}`,
    tool: `${qualified({ server, name })}/${name}`,
  })
}

export async function readAudit(filter: string, given?: string[], watch: Watch = {}): Promise<Audit> {
  const { test, hasRegex } = compileFilter(filter)
  const audit: Audit = { entries: [], problems: [] }
  const hops = { client: [] as Hop[], server: [] as Hop[] }
  const paths = given ?? (await ownSessions())
  for (const [at, path] of paths.entries()) {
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
      const own = partOf(watch, at, paths.length)
      await index.readAll(partOf(own, 0, 2))
      const { toolCalls, counts, extras, reader } = index
      if (counts.damaged > 0) audit.problems.push(`${path} has damaged lines, so calls may be missing.`)
      else if (toolCalls.length === 0) withoutCalls.set(path, size ?? 0)
      const caller = (await summarize(path)).host ?? 'wirescope'
      const side = sideOf(reader.header)
      for (let first = 0; first < toolCalls.length; first += CALLS_PER_TURN) {
        const rows = toolCalls.slice(first, first + CALLS_PER_TURN)
        const sift = (): boolean[] => rows.map((row) => !test || test(subjectIn(index, row, caller)))
        const passing = hasRegex ? withTimeLimit(REGEX_MS, SLOW_REGEX, sift) : sift()
        rows.forEach((row, place) => {
          const passesFilter = passing[place] === true
          if (side) hops[side].push({ entry: entryOf(index, row, caller), call: extras.get(row)?.hop, passesFilter })
          else if (passesFilter) audit.entries.push(entryOf(index, row, caller))
        })
        await betweenBlocks(partOf(own, 1, 2), first / toolCalls.length)
      }
    } finally {
      index.reader.close()
    }
  }
  audit.entries = audit.entries.concat(joinHops(hops.client, hops.server))
  audit.entries.sort((a, b) => (a.time < b.time ? -1 : Number(a.time > b.time)))
  return audit
}
