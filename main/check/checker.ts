import { bySeverity, type CheckReport, type Finding, type HostTable } from '@shared/checks'
import { type Envelope, kindOf } from '@shared/envelope'
import { oneLine } from '@shared/format'
import type { SessionEvent } from '@shared/frame'
import { elements, type JsonText, member, members, stringAt } from '@shared/json/text'
import { MAX_LIST_ITEMS } from '@shared/limits'
import type { Exchange, Placement } from '../protocol/call'
import { replyIn } from '../protocol/reply'
import type { FrameLine } from '../session/decode'
import type { Observer, SessionIndex } from '../session/session-index'
import type { Check, Hit, ServerMessage } from './check'
import { CHECKS } from './checks'
import { hostTable } from './hosts'
import { LONGEST_STUDIED, SessionState, type Tool, type Validate } from './session-state'
import { linkTo } from './spec'
import { validate } from '../schema/validate'

/** Past this many subjects, a check's further hits are counted together. */
const MOST_SUBJECTS = 50
const OTHERS = '(others)'

type Seen = Pick<Finding, 'message' | 'severity' | 'count' | 'row' | 'diff'>

/** Runs the checks. It rides on a session's index, so it reads a live file and a saved one alike. */
export class Checker implements Observer {
  readonly state: SessionState
  /** How many judgements are still to come. */
  awaited = 0
  private readonly seen = new Map<Check, Map<string, Seen>>()
  private hosts: { tools: Map<string, Tool>; table: HostTable } | undefined
  private readonly checks: Record<'flaw' | 'message' | 'answer' | 'cut' | 'tool' | 'event', Check[]>

  constructor(
    private readonly index: SessionIndex,
    private readonly muted: string[] = [],
    validating: Validate = validate,
  ) {
    this.state = new SessionState(index.reader.header, index.calls, validating)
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
    state.hasMessages ||= envelope !== undefined
    if (isCut) {
      for (const check of this.checks.cut) this.note(check, check.cut?.(frame, placement), row)
      state.takeCut(frame, placement)
    }
    if (frame.from === 'client') return envelope && state.fromClient(frame, envelope, placement, row)
    const received: ServerMessage = {
      frame,
      envelope,
      kind: envelope ? kindOf(envelope) : 'other',
      method: envelope?.method,
      flawBits,
      exchange,
    }
    const isOwn = !frame.edited && !frame.redacted
    const isPlainRefusal = state.isRefusal(frame) && !(envelope?.hasVersion && placement.role === 'answer')
    if (isOwn && flawBits !== 0)
      for (const check of this.checks.flaw) this.note(check, check.flaw?.(received, state), row)
    if (isOwn && !isCut)
      for (const check of this.checks.message) this.note(check, check.message?.(received, state), row)
    if (isCut || isPlainRefusal) return
    if (envelope && placement.role === 'answer') this.answer(placement.exchange, envelope, row, isOwn)
    else if (envelope && received.kind !== 'answer') state.fromServer(envelope, exchange)
  }

  event(event: SessionEvent, exchanges: Exchange[], row: number | undefined): void {
    for (const check of this.checks.event) this.note(check, check.event?.(event, this.state, exchanges), row)
    this.state.takeEvent(event, row)
  }

  report(): CheckReport {
    const { reader, rows } = this.index
    const { revision } = this.state
    const findings = [...this.seen].flatMap(([{ name, consequence, fix, section }, bySubject]) =>
      Array.from(bySubject, ([subject, { severity, message, count, row, diff }]): Finding => {
        const line = row === undefined ? undefined : rows.get(row).lineNumber
        return {
          rule: name,
          subject,
          severity,
          message,
          consequence,
          fix,
          link: linkTo(section, revision),
          count,
          row,
          line,
          diff,
        }
      }),
    )
    findings.sort(bySeverity)
    return { session: reader.path, server: reader.header.server.name, revision, findings, muted: this.muted }
  }

  /** All that a report and a table of hosts need, as plain data. */
  get saved(): { seen: Map<string, Map<string, Seen>> } & Pick<SessionState, 'tools' | 'revision'> {
    const { tools, revision } = this.state
    return { tools, revision, seen: new Map(Array.from(this.seen, ([{ name }, found]) => [name, found])) }
  }

  restore({ seen, ...state }: Checker['saved']): void {
    Object.assign(this.state, state)
    for (const check of CHECKS) if (seen.has(check.name)) this.seen.set(check, seen.get(check.name)!)
  }

  /** Worked out once for each list of tools. */
  hostTable(): HostTable {
    const { tools, header } = this.state
    if (this.hosts?.tools !== tools) this.hosts = { tools, table: hostTable(header.server.name, tools.values()) }
    return this.hosts.table
  }

  private answer(request: Exchange, envelope: Envelope, row: number, isOwn: boolean): void {
    const { state } = this
    const isStudied = envelope.end - envelope.start <= LONGEST_STUDIED || request.method === 'tools/list'
    const { result, error }: { result?: JsonText; error?: JsonText } = isStudied ? replyIn(envelope) : {}
    if (result !== undefined) state.takeHandshake(request, result)
    if (isOwn && isStudied) {
      const isSuccess = result !== undefined && !envelope.isError && !request.sequel
      const answered = { request, result, error, isSuccess }
      for (const check of this.checks.answer) {
        const hit = check.answer?.(answered, state)
        if (hit instanceof Promise) void this.noteLater(check, hit, row)
        else this.note(check, hit, row)
      }
    }
    if (result !== undefined && request.method === 'tools/list') this.listed(request, result, isOwn)
    state.answered(request, result)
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
    }
  }

  private async noteLater(check: Check, hit: Promise<Hit>, row: number): Promise<void> {
    this.awaited++
    this.note(check, await hit, row)
    this.awaited--
  }

  private note(check: Check, hit: Hit, usualRow: number | undefined, usualSubject = ''): void {
    if (!hit) return
    const {
      message,
      subject = usualSubject,
      severity = check.severity,
      row = usualRow,
      diff,
    } = typeof hit === 'string' ? { message: hit } : hit
    const bySubject = this.seen.get(check) ?? this.seen.set(check, new Map()).get(check)!
    const isPastLimit = !bySubject.has(subject) && bySubject.size >= MOST_SUBJECTS
    const key = isPastLimit ? OTHERS : subject
    const known = bySubject.get(key)
    if (known) known.count++
    else
      bySubject.set(key, {
        message: `${isPastLimit ? 'And others, such as: ' : ''}${oneLine(message, 500)}`,
        severity,
        count: 1,
        row,
        diff,
      })
    if (row !== undefined && severity !== 'note') this.index.flag(row, check.name)
  }
}
