import { type CheckReport, type Finding, SEVERITIES } from '@shared/checks'
import { type Envelope, idKey, kindOf, messageText } from '@shared/envelope'
import { oneLine } from '@shared/format'
import type { SessionEvent } from '@shared/frame'
import { elements, type JsonText, member, members, stringAt } from '@shared/json/text'
import { resultType, taskIn } from '../client/results'
import type { FrameLine } from '../log/decode'
import type { Observer, SessionIndex } from '../log/session-index'
import { Conversation, LONGEST_STUDIED, type Request, type Tool } from './conversation'
import type { Heard, Hit, Rule } from './rule'
import { RULES } from './rules'
import { linkTo } from './spec'

/** Past this many subjects, a rule's further hits are counted together. */
const MOST_SUBJECTS = 50

type Seen = Pick<Finding, 'message' | 'severity' | 'count' | 'row' | 'diff'>

/** The one rule engine. It rides on a session's index, so it reads a live file and a saved one alike. */
export class Checker implements Observer {
  readonly talk: Conversation
  private readonly seen = new Map<Rule, Map<string, Seen>>()
  private readonly rules: Record<'flaw' | 'message' | 'answer' | 'tool' | 'event', Rule[]>

  constructor(
    private readonly index: SessionIndex,
    private readonly muted: string[] = [],
  ) {
    this.talk = new Conversation(index.reader.header)
    const having = (hook: keyof Rule): Rule[] => RULES.filter((rule) => rule[hook] && !muted.includes(rule.name))
    this.rules = {
      flaw: having('flaw'),
      message: having('message'),
      answer: having('answer'),
      tool: having('tool'),
      event: having('event'),
    }
  }

  message(frame: FrameLine, envelope: Envelope | undefined, row: number, flawBits: number): void {
    const { talk } = this
    talk.t = frame.t
    if (frame.from === 'client') return envelope && talk.fromClient(frame, envelope, row)
    const heard: Heard = {
      frame,
      envelope,
      kind: envelope ? kindOf(envelope) : 'other',
      method: envelope?.method,
      flawBits,
    }
    const isOwn = !frame.edited && !frame.redacted
    if (isOwn && flawBits !== 0) for (const rule of this.rules.flaw) this.note(rule, rule.flaw?.(heard, talk), row)
    if (isOwn) for (const rule of this.rules.message) this.note(rule, rule.message?.(heard, talk), row)
    if (envelope && heard.kind === 'answer') this.answer(envelope, row, isOwn)
    else if (envelope) talk.fromServer(envelope)
  }

  event(event: SessionEvent, t: number, row: number | undefined): void {
    this.talk.t = t
    for (const rule of this.rules.event) this.note(rule, rule.event?.(event, this.talk), row)
    this.talk.happen(event)
  }

  report(): CheckReport {
    const { reader, rows } = this.index
    const { revision } = this.talk
    const findings = [...this.seen].flatMap(([{ name, consequence, fix, section }, bySubject]) =>
      Array.from(bySubject.values(), ({ severity, message, count, row, diff }): Finding => {
        const line = row === undefined ? undefined : rows.get(row).lineNumber
        return {
          rule: name,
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
    findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity))
    return { session: reader.path, server: reader.header.server.name, revision, findings, muted: this.muted }
  }

  private answer(envelope: Envelope, row: number, isOwn: boolean): void {
    const { talk } = this
    const { id = 'null', start, end } = envelope
    const request = talk.pending.get(idKey(id))
    if (!request) return
    const isStudied = end - start <= LONGEST_STUDIED || request.method === 'tools/list'
    const fields = new Map(isStudied ? members(messageText(envelope)) : [])
    const [result, error] =
      envelope.error === 'present' ? [undefined, fields.get('error')] : [fields.get('result'), undefined]
    const isTask = result !== undefined && taskIn(result, request.params) !== undefined
    if (result !== undefined) talk.greet(request, result)
    if (isOwn && isStudied) {
      const isSuccess = result !== undefined && !envelope.isError && !isTask && resultType(result) !== 'input_required'
      for (const rule of this.rules.answer)
        this.note(rule, rule.answer?.({ request, result, error, isSuccess }, talk), row)
    }
    if (result !== undefined && request.method === 'tools/list') this.listed(request, result, isOwn)
    talk.answered(id, request, result, isTask)
  }

  private listed({ row }: Request, result: JsonText, isOwn: boolean): void {
    const { talk } = this
    for (const json of elements(member(result, 'tools'))) {
      const fields = new Map(members(json))
      const name = stringAt(fields.get('name'))
      if (name === undefined) continue
      const tool: Tool = { name, json, fields, description: stringAt(fields.get('description')) ?? '', row }
      // A tool that is listed again unchanged has been judged.
      const isNew = talk.tools.get(name)?.json !== json || talk.listing.has(name)
      if (isOwn && isNew) for (const rule of this.rules.tool) this.note(rule, rule.tool?.(tool, talk), row, name)
      talk.listing.set(name, tool)
    }
  }

  private note(rule: Rule, hit: Hit, usualRow: number | undefined, usualSubject = ''): void {
    if (!hit) return
    const {
      message,
      subject = usualSubject,
      severity = rule.severity,
      row = usualRow,
      diff,
    } = typeof hit === 'string' ? { message: hit } : hit
    const bySubject = this.seen.get(rule) ?? this.seen.set(rule, new Map()).get(rule)!
    const isPastLimit = !bySubject.has(subject) && bySubject.size >= MOST_SUBJECTS
    const key = isPastLimit ? '\0' : subject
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
    if (row !== undefined && severity !== 'note') this.index.flag(row, rule.name)
  }
}
