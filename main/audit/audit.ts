/** Every tool call of every session, read from the session files. */
import { stat } from 'node:fs/promises'
import { bodyText } from '@shared/envelope'
import { messageOf } from '@shared/errors'
import { compileFilter, type Filter } from '@shared/filter/compile'
import type { Subject } from '@shared/filter/fields'
import type { SessionHeader } from '@shared/frame'
import { type AuditEntry, GATEWAY_SERVER } from '@shared/hub'
import type { Watch } from '@shared/ipc/jobs'
import { compactJson } from '@shared/json/format'
import { member } from '@shared/json/text'
import type { RowState } from '@shared/traffic'
import { qualified } from '../search/search-tools'
import { ownSessions, summarize } from '../session/library'
import { describeHiddenOutcome } from '../session/omissions'
import { isCutAt, requestAt } from '../session/rows'
import { runFiltering, SLOW_REGEX } from '../session/selection'
import { SessionIndex } from '../session/session-index'
import { subjectOf } from '../session/subject'
import { betweenBlocks, partOf } from '../util/watch'
import { type Hop, joinHops } from './hops'

const CALLS_PER_TURN = 2000

export interface Audit {
  /** Oldest first. */
  entries: AuditEntry[]
  /** What could not be read, or is missing from a session. With any of these, the entries may not be all the calls. */
  problems: string[]
}

/** By path: the size at which a session was found whole, and to hold no call. A long flood is then not read again. */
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
  const { t, kind, tool = '', state, tookMs, place, lineNumber } = index.rows.get(row)
  const extras = index.extras.get(row)
  const hiddenAt = state === 'ok' ? extras?.hiddenOutcomeAt : undefined
  if (hiddenAt !== undefined) index.reader.noteProblem(describeHiddenOutcome(hiddenAt))
  if (isCutAt(index, place)) index.reader.noteProblem(`The arguments of the call at line ${lineNumber} are cut short.`)
  const request = requestAt(index, place)
  return {
    time: new Date(index.startedAt + t).toISOString(),
    caller,
    server: index.reader.header.server.name,
    tool,
    arguments: compactJson(member(request && bodyText(request), 'arguments') ?? '{}'),
    outcome: hiddenAt === undefined ? OUTCOME_WORDS[state] : 'no answer',
    ms: extras?.tookMs ?? tookMs,
    session: index.reader.path,
    row,
    withheld: kind === 'event' || undefined,
  }
}

/** Which end of the gateway a session was recorded at, if any. */
function sideOf({ kind, server }: SessionHeader): 'client' | 'server' | 'direct' {
  if (kind !== 'gateway') return 'direct'
  const isFront = server.name === GATEWAY_SERVER.name && server.args?.join() === GATEWAY_SERVER.args?.join()
  return isFront ? 'client' : 'server'
}

/** A filter matches whole parts between slashes, so a call through the gateway is found by the names at either end. */
function subjectIn(index: SessionIndex, row: number, caller: string): Subject {
  const subject = subjectOf(index, row, { caller })
  if (sideOf(index.reader.header) !== 'server') return subject
  const { server = '', tool: name = '' } = subject
  return { ...subject, server: `${GATEWAY_SERVER.name}/${server}`, tool: `${qualified({ server, name })}/${name}` }
}

/** The calls of a session that pass the filter. Of a gateway's session it gives all, since they are yet to be joined. */
async function callsIn(index: SessionIndex, filter: Filter, watch: Watch): Promise<Hop[]> {
  const { toolCalls, extras, reader } = index
  const caller = (await summarize(reader.path)).host ?? 'wirescope'
  const calls: Hop[] = []
  for (let first = 0; first < toolCalls.length; first += CALLS_PER_TURN) {
    const rows = toolCalls.slice(first, first + CALLS_PER_TURN)
    const passing = runFiltering(filter, () => rows.map((row) => filter.test?.(subjectIn(index, row, caller)) ?? true))
    for (const [at, row] of rows.entries())
      if (passing[at] || sideOf(reader.header) !== 'direct')
        calls.push({ entry: entryOf(index, row, caller), call: extras.get(row)?.hop, passesFilter: passing[at]! })
    await betweenBlocks(watch, first / toolCalls.length)
  }
  return calls
}

export async function readAudit(query: string, given?: string[], watch: Watch = {}): Promise<Audit> {
  const filter = compileFilter(query)
  const problems: string[] = []
  const found: Record<ReturnType<typeof sideOf>, Hop[][]> = { direct: [], client: [], server: [] }
  const paths = given ?? (await ownSessions())
  for (const [at, path] of paths.entries()) {
    const size = (await stat(path).catch(() => undefined))?.size
    if (size !== undefined && withoutCalls.get(path) === size) continue
    const own = partOf(watch, at, paths.length)
    try {
      using index = new SessionIndex(path)
      await index.readAll(partOf(own, 0, 2))
      const { reader, toolCalls } = index
      found[sideOf(reader.header)].push(await callsIn(index, filter, partOf(own, 1, 2)))
      problems.push(...reader.problems.map((problem) => `${path}: ${problem}`))
      if (toolCalls.length === 0 && reader.problems.length === 0) withoutCalls.set(path, size ?? 0)
    } catch (error) {
      const message = messageOf(error)
      if (watch.signal?.aborted || message === SLOW_REGEX) throw error
      problems.push(message.includes(path) ? message : `Cannot read ${path}: ${message}`)
    }
  }
  const calls = [...found.direct.flat(), ...joinHops(found.client.flat(), found.server.flat())]
  const entries = calls.filter(({ passesFilter }) => passesFilter).map(({ entry }) => entry)
  return { entries: entries.sort((a, b) => (a.time < b.time ? -1 : Number(a.time > b.time))), problems }
}
