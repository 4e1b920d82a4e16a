import {
  bySeverity,
  type CheckReport,
  type Finding,
  type HostName,
  type HostTable,
  reaches,
  type Severity,
} from '@shared/checks'
import { causeOf } from '@shared/diagnosis'
import { type Envelope, kindOf, messageText } from '@shared/envelope'
import { oneLine } from '@shared/format'
import type { SessionEvent } from '@shared/frame'
import { elements, type JsonText, member, members, stringAt } from '@shared/json/text'
import { MAX_LIST_ITEMS } from '@shared/limits'
import { type Evidence, verdictOf } from '@shared/verdict'
import type { Exchange, Placement } from '../protocol/call'
import { replyIn } from '../protocol/reply'
import { taskIn } from '../protocol/results'
import { validate } from '../schema/validate'
import type { FrameLine } from '../session/decode'
import type { Observer, SessionIndex } from '../session/session-index'
import type { Check, Hit, Material, ServerMessage } from './check'
import { CHECKS } from './checks'
import { Coverage } from './coverage'
import { type DiagnosedFailure, Failures } from './failures'
import { findingsOf, hostTable, hostVerdict, TOO_DEEP } from './hosts'
import { LONGEST_STUDIED, SessionState, type Tool, type Validate } from './session-state'
import { linkTo } from './spec'

/** Past this many subjects, a check's further hits are counted together. */
const MOST_SUBJECTS = 50
const OTHERS = '(others)'

type Seen = Pick<Finding, 'message' | 'severity' | 'count' | 'row' | 'diff'>

export interface Question {
  /** The least severity that fails. By default, `error`. */
  failOn?: Severity
  /** The tools are held against these hosts too. */
  hosts?: HostName[]
}

/** All that a report and a table of hosts need, as plain data. */
interface Saved extends Pick<SessionState, 'tools' | 'revision' | 'hasListedTools'> {
  seen: Map<string, Map<string, Seen>>
  /** False once the server has declared capabilities without tools. */
  mayHaveTools: boolean
  failed: DiagnosedFailure[]
  evidence: Evidence
  materials: Set<Material>
}

/** Runs the checks, and gives the verdict. It rides on a session's index, so it reads a live file and a saved one alike. */
export class Checker implements Observer {
  readonly state: SessionState
  /** How many judgements are still to come. */
  awaited = 0
  private readonly coverage: Coverage
  private readonly failures: Failures
  /** What each check has found, by subject. */
  private readonly seen = new Map<string, Map<string, Seen>>()
  private readonly vague = new WeakSet<Seen>()
  private restored: Saved | undefined
  private hosts: { tools: Map<string, Tool>; table: HostTable } | undefined
  private readonly checks: Record<'flaw' | 'message' | 'answer' | 'cut' | 'tool' | 'event', Check[]>

  constructor(
    private readonly index: SessionIndex,
    private readonly muted: string[] = [],
    validating: Validate = validate,
  ) {
    this.state = new SessionState(index.reader.header, index.calls, validating)
    this.failures = new Failures(index.reader.header)
    this.coverage = new Coverage(index, this.state, this.failures, muted)
    const having = (hook: keyof Check): Check[] => CHECKS.filter((check) => check[hook] && !muted.includes(check.name))
    this.checks = {
      flaw: having('flaw'),
      message: having('message'),
      answer: having('answer'),
      cut: having('cut'),
      tool: having('tool'),
      event: having('event'),
    }
  }

  message(frame: FrameLine, envelope: Envelope | undefined, placement: Placement, row: number, flawBits: number): void {
    const { exchange } = placement
    const { state } = this
    const isCut = frame.cut !== undefined
    this.failures.message(frame, envelope, placement, row)
    this.coverage.frame(frame, envelope, exchange)
    if (isCut) {
      for (const check of this.checks.cut) this.note(check, check.cut?.(frame, placement), row)
      state.takeCut(frame, placement)
    }
    if (frame.from === 'client') {
      if (envelope) state.fromClient(frame, envelope, placement, row)
      return
    }
    const kind = envelope ? kindOf(envelope) : 'other'
    const received: ServerMessage = { frame, envelope, kind, method: envelope?.method, flawBits, exchange }
    const isOwn = !frame.edited && !frame.redacted
    if (isOwn && flawBits !== 0)
      for (const check of this.checks.flaw) this.note(check, check.flaw?.(received, state), row)
    if (isOwn && !isCut)
      for (const check of this.checks.message) this.note(check, check.message?.(received, state), row)
    if (isCut || !envelope) return
    if (placement.role !== 'answer') {
      if (kind !== 'answer' && !state.isRefusal(frame)) state.fromServer(envelope, exchange)
    } else if (envelope.hasVersion || !state.isRefusal(frame)) this.answer(placement.exchange, envelope, row, isOwn)
    else this.coverage.unanswered(placement.exchange, messageText(envelope))
  }

  event(event: SessionEvent, exchanges: Exchange[], row: number | undefined): void {
    for (const check of this.checks.event) this.note(check, check.event?.(event, this.state, exchanges), row)
    this.state.takeEvent(event, row)
    this.failures.event(event, exchanges, this.index.calls.now.t, row)
    this.coverage.event(event, exchanges)
  }

  report({ failOn = 'error', hosts = [] }: Question = {}): CheckReport {
    const { path, header } = this.index.reader
    const { revision, tools, hasListedTools, mayHaveTools, seen, failed, evidence, materials } = this.saved
    const table = hostTable(header.server.name, hosts.length > 0 ? tools.values() : [], hosts)
    const row = tools.values().next().value?.row
    const ofHosts = findingsOf(table).filter(({ rule }) => !this.muted.includes(rule))
    const diagnosed = failed.filter(({ rule }) => !this.muted.includes(rule))
    const others = [...this.findings(seen), ...ofHosts.map((finding) => ({ ...finding, row }))].sort(bySeverity)
    const findings = [...diagnosed.map((failure) => this.findingOf(failure)), ...others]

    const failures = findings.filter((finding) => reaches(finding, failOn)).map(({ message }) => message)
    const unexamined = findings
      .filter(({ rule, message }) => rule === 'structured-content-unchecked' || message.endsWith(TOO_DEEP))
      .map(({ message }) => message)
    if (hosts.length > 0 && !hasListedTools && mayHaveTools)
      unexamined.push('The session holds no whole list of tools to hold against the hosts.')
    if (this.awaited > 0) unexamined.push('Some results are still being held against their schemas.')
    const verdict = verdictOf({
      ...evidence,
      failures: [...evidence.failures, ...failures],
      unexamined: [...evidence.unexamined, ...unexamined],
    })
    const diagnosis = verdict.status === 'failed' ? diagnosed[0]?.diagnosis : undefined
    // A host's log is seldom whole, so an error in it says more than what it lacks.
    const inLog = header.kind === 'imported' && evidence.failures.length === 0 ? failures[0] : undefined
    const reason = diagnosis ? causeOf(diagnosis) : (inLog ?? verdict.reason)
    return {
      session: path,
      server: header.server.name,
      revision,
      diagnosis,
      findings,
      muted: this.muted,
      skipped: CHECKS.filter(({ needs = 'message' }) => !materials.has(needs)).map(({ name }) => name),
      hosts: hosts.length > 0 ? hosts.map((host) => hostVerdict(table, host)) : undefined,
      verdict: reason === undefined ? verdict : { ...verdict, reason },
    }
  }

  get saved(): Saved {
    if (this.restored) return this.restored
    const { tools, revision, hasListedTools } = this.state
    const { seen, coverage } = this
    const failed = this.failures.diagnosed()
    return {
      tools,
      revision,
      hasListedTools,
      mayHaveTools: this.state.serverCapabilities?.has('tools') !== false,
      seen,
      failed,
      evidence: coverage.evidence(),
      materials: coverage.materials,
    }
  }

  restore(saved: Saved): void {
    this.restored = saved
    this.state.tools = saved.tools
    this.state.revision = saved.revision
  }

  /** Worked out once for each list of tools. */
  hostTable(): HostTable {
    const { tools, header } = this.state
    if (this.hosts?.tools !== tools) this.hosts = { tools, table: hostTable(header.server.name, tools.values()) }
    return this.hosts.table
  }

  private findings(seen: Saved['seen']): Finding[] {
    return [...seen].flatMap(([rule, bySubject]) =>
      Array.from(bySubject, ([subject, found]) => ({ rule, subject, ...found, ...this.meaningOf(rule, found.row) })),
    )
  }

  private findingOf({ diagnosis, ...failure }: DiagnosedFailure): Finding {
    const { fix, evidence } = diagnosis
    return { ...failure, message: causeOf(diagnosis), ...this.meaningOf(failure.rule, failure.row), fix, evidence }
  }

  private meaningOf(rule: string, row: number | undefined): Pick<Finding, 'consequence' | 'fix' | 'link' | 'line'> {
    const { consequence, fix, section } = CHECKS.find(({ name }) => name === rule)!
    const line = row === undefined ? undefined : this.index.rows.get(row).lineNumber
    return { consequence, fix, link: linkTo(section, this.state.revision), line }
  }

  private answer(request: Exchange, envelope: Envelope, row: number, isOwn: boolean): void {
    const { state } = this
    const isStudied = envelope.end - envelope.start <= LONGEST_STUDIED || request.method === 'tools/list'
    const { result, error }: { result?: JsonText; error?: JsonText } = isStudied ? replyIn(envelope) : {}
    if (result !== undefined) state.takeHandshake(request, result)
    const isSuccess = result !== undefined && !envelope.isError && !request.sequel
    const answered = { request, result, error, isSuccess, toolResult: toolResultIn(request, result, isSuccess) }
    if (isOwn && isStudied) {
      for (const check of this.checks.answer) {
        const hit = check.answer?.(answered, state)
        if (hit instanceof Promise) void this.noteLater(check, hit, row)
        else this.note(check, hit, row)
      }
    }
    if (request.call.from === 'client') this.coverage.answer(answered)
    if (result !== undefined && request.method === 'tools/list') this.listed(request, result, isOwn)
  }

  private listed(request: Exchange, result: JsonText, isOwn: boolean): void {
    const { state } = this
    const { row = 0 } = request
    state.listing = state.listingOf(request).tools
    for (const json of elements(member(result, 'tools'), MAX_LIST_ITEMS)) {
      const fields = new Map(members(json))
      const name = stringAt(fields.get('name'))
      if (name === undefined) continue
      const tool: Tool = { name, json, fields, description: stringAt(fields.get('description')) ?? '', row }
      // A tool that is listed again unchanged has been judged.
      const isNew = state.tools.get(name)?.json !== json || state.listing.has(name)
      if (isOwn && isNew) for (const check of this.checks.tool) this.note(check, check.tool?.(tool, state), row, name)
      state.listing.set(name, tool)
      this.coverage.tool(name, fields.has('outputSchema'))
    }
    state.takeToolsPage(request, result)
  }

  private async noteLater(check: Check, hit: Promise<Hit>, row: number): Promise<void> {
    this.awaited++
    this.note(check, await hit, row)
    this.awaited--
  }

  private note(check: Check, hit: Hit, usualRow: number | undefined, usualSubject = ''): void {
    if (!hit) return
    const details = typeof hit === 'string' ? { message: hit } : hit
    const { subject = usualSubject, severity = check.severity, row = usualRow, diff } = details
    const bySubject = this.seen.get(check.name) ?? new Map<string, Seen>()
    this.seen.set(check.name, bySubject)
    const isPastLimit = !bySubject.has(subject) && bySubject.size >= MOST_SUBJECTS
    const key = isPastLimit ? OTHERS : subject
    const known = bySubject.get(key)
    // A milder hit that came first must not hide a worse one.
    const saysMore = known !== undefined && this.vague.has(known) && !details.isVague
    if (known && reaches(known, severity) && !saysMore) known.count++
    else {
      const message = `${isPastLimit ? 'And others, such as: ' : ''}${oneLine(details.message, 500)}`
      const seen = { severity, message, count: (known?.count ?? 0) + 1, row, diff }
      bySubject.set(key, seen)
      if (details.isVague) this.vague.add(seen)
    }
    if (row !== undefined && severity !== 'note') this.index.flag(row, check.name)
  }
}

/** The successful result of a tool. It is the answer itself, or it lies inside a task that has finished. */
function toolResultIn(request: Exchange, result: JsonText | undefined, isSuccess: boolean): JsonText | undefined {
  const { call, method, sequel } = request
  if (call.method !== 'tools/call' || result === undefined) return undefined
  if (isSuccess && (method === 'tools/call' || method === 'tasks/result')) return result
  const inner = method === 'tasks/get' || sequel === 'task' ? member(taskIn(result), 'result') : undefined
  return inner?.[0] === '{' && member(inner, 'isError') !== 'true' ? inner : undefined
}
