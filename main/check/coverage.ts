/** Keeps account of what the checks could not examine in a session. Their silence is a pass only where they could look. */
import type { Envelope } from '@shared/envelope'
import { countOf } from '@shared/format'
import type { SessionEvent } from '@shared/frame'
import { type JsonText, member, numberAt, stringAt } from '@shared/json/text'
import { listNameOf, LISTS } from '@shared/lists'
import { isRevision } from '@shared/revisions'
import type { Evidence } from '@shared/verdict'
import type { EventNamed } from '../diagnosis/signs'
import { isSummary } from '../logs/cut-message'
import { tapAdvice } from '../logs/tap-advice'
import { type Exchange, isHandshake, subjectOf } from '../protocol/call'
import { isBeingRecorded } from '../session/being-recorded'
import type { FrameLine } from '../session/decode'
import { describeEvent } from '../session/events'
import { mustEndWithClose, NO_END } from '../session/omissions'
import type { SessionIndex } from '../session/session-index'
import type { Answered, Material } from './check'
import type { Failed, Failures } from './failures'
import { Gaps } from './gaps'
import { LONGEST_STUDIED, type SessionState } from './session-state'

const METHOD_NOT_FOUND = -32601
/** A client repeats a request that got one of these, once it has signed in or begun a new session. */
const RETRIED_STATUSES = [401, 403, 404]
/** A host ends a tapped server with one of these signals, which a shell reports as one of these codes. */
const ENDED_BY_HOST = ['SIGHUP', 'SIGINT', 'SIGTERM', 129, 130, 143]

function describeError(error: JsonText): string {
  const words = stringAt(error, 'message') ?? error
  return `The server answered with error ${member(error, 'code') ?? 'of no code'}: ${words}`
}

export class Coverage {
  /** The kinds of things that the session has given the checks to look at. */
  readonly materials = new Set<Material>()
  private readonly gaps: Gaps
  private readonly unfinishedLists = new Set<string>()
  private serverMessages = 0
  /** Whether the present connection has had a result. Until then, a server may be restarted or greeted anew. */
  private isEstablished = false
  private isClosed = false

  constructor(
    private readonly index: SessionIndex,
    private readonly state: SessionState,
    private readonly failures: Failures,
    muted: string[],
  ) {
    this.gaps = new Gaps(muted)
  }

  frame(frame: FrameLine, envelope: Envelope | undefined, exchange: Exchange | undefined): void {
    if (!envelope) return
    this.materials.add('message')
    if (frame.http !== undefined) this.materials.add('http')
    if (frame.from === 'client') {
      this.isClosed = false
      // An older server may refuse server/discover in any way, and is then greeted with this.
      if (envelope.method === 'initialize') this.takeBack('start')
      return
    }
    if (isSummary(frame)) return
    this.serverMessages++
    const what = envelope.method ?? (exchange ? `The answer to ${subjectOf(exchange)}` : 'An answer')
    if (frame.cut !== undefined)
      this.gaps.add('cut', `${what} is cut short in this log. A tap records every byte.`, 'cut-short')
    else if (frame.redacted)
      this.gaps.add('redacted', `${what} was redacted. Check the session that this one was exported from.`, 'cut-short')
    else if (envelope.end - envelope.start > LONGEST_STUDIED && exchange?.method !== 'tools/list') {
      const limit = `${what} is over the limit of ${LONGEST_STUDIED / 2 ** 20} MiB, so its content was not checked.`
      this.gaps.add(`large ${what}`, limit, 'cut-short')
    }
  }

  answer({ request, result, error, toolResult }: Answered): void {
    const { method, call } = request
    const { gaps, state } = this
    if (!RETRIED_STATUSES.includes(request.post?.status ?? 0)) this.takeBack(`refused ${subjectOf(request)}`)
    if (error !== undefined) {
      if (this.mustSucceed(request, error)) this.fail(request, describeError(error))
      else this.addIfKnownCause(request, error)
      return
    }
    // A greeting that comes after its client has given up establishes nothing.
    if (result === undefined || (isHandshake(method) && request.outcome === 'timeout')) return
    this.establish()
    this.takeBack('start')
    if (method === 'initialize' || (isHandshake(method) && state.isModern)) this.takeBack('initialize')
    if (!isHandshake(method) && !isRevision(state.revision)) {
      const why = state.revision ? `Wirescope does not know ${state.revision}` : 'the session shows no handshake'
      gaps.add('revision', `The results were not held against their revision, because ${why}.`, 'result-shape')
    }
    if (listNameOf(method)) this.page(request, result)
    if (toolResult === undefined) return
    this.materials.add('tool-result')
    if (!state.knowsAllTools && !state.tools.has(call.name ?? '')) {
      const message = `The result of ${call.name} was not held against its outputSchema, because the tools had not been listed. Record a session that lists them before the call, as "list" does in wirescope shell.`
      gaps.add(`unlisted ${call.name}`, message, 'structured-content-unchecked')
    }
  }

  tool(name: string, hasOutputSchema: boolean): void {
    this.materials.add('tool')
    if (!hasOutputSchema) this.gaps.delete(`unlisted ${name}`)
  }

  event(event: SessionEvent, exchanges: Exchange[]): void {
    if (event.event === 'app' || event.event === 'app-note') this.materials.add('app-run')
    else if (event.event === 'probe') this.probed(event)
    else if (event.event === 'exit') this.exited(event, exchanges)
    else if (event.event === 'close') this.closed(event.error, exchanges)
    else if (event.event === 'http-end')
      for (const request of exchanges) this.unanswered(request, event.error ?? event.text ?? '')
    else if (event.event === 'note' && event.meaning === 'connected') this.establish()
    else if (event.event === 'abandoned' && this.isLog && event.reason !== 'closed')
      this.hostGaveUp(event, exchanges[0])
    else if (event.event === 'abandoned' && event.reason === 'closed') this.disconnected(exchanges, event.message)
    else if (event.event === 'abandoned') for (const request of exchanges) this.unanswered(request, event.message)
  }

  /** What holds for the session as far as it has been read. */
  evidence(): Evidence {
    const { reader, calls, toolCalls } = this.index
    const { materials } = this
    const isLive = !this.isClosed && isBeingRecorded(reader.path)
    const gaps = this.gaps.copy()
    if (!isLive) {
      for (const request of calls.underWay) {
        if (!isOwedAnswer(request) || request.isAnswered || request.method === 'server/discover') continue
        const subject = subjectOf(request)
        gaps.add(`waiting ${subject}`, `${subject} had no answer when the session ended.`, checkFor(request))
      }
      if (reader.progress < 1) gaps.add('reading', 'The session has not been read to its end yet.')
      else if (!this.isClosed && mustEndWithClose(reader.header)) gaps.add('end', NO_END)
    }
    if (reader.lacksMessages)
      gaps.add('summaries', `${reader.lacksMessages} ${tapAdvice(reader.header, reader.path)}`, 'cut-short')
    else if (this.serverMessages === 0 && !gaps.hasFault) {
      const lack = materials.has('message') ? 'message from the server' : 'JSON-RPC message'
      gaps.add('empty', `The session holds no ${lack}.`)
    }
    const { failures, unexamined, remarks } = gaps.evidence()

    if (isLive) remarks.push('The session is still being recorded.')
    for (const method of this.unfinishedLists) remarks.push(`The client did not ask for the last page of ${method}.`)
    if (!this.state.hasListedTools) remarks.push('The tools were not listed, so no definition was checked.')
    if (!materials.has('tool-result'))
      remarks.push(`No tool ${toolCalls.length > 0 ? 'succeeded' : 'was called'}, so no result was checked.`)
    // The last line of a live session is only torn until the rest of it is written.
    const damage = isLive && reader.tornLine !== undefined ? reader.problems.slice(0, -1) : reader.problems
    const examined = this.serverMessages > 0 ? [`${countOf(this.serverMessages, 'message')} from the server`] : []
    return { examined, failures, unexamined: [...damage, ...unexamined], remarks }
  }

  /** An error is a fair answer to most requests, but not to a handshake, or to a list that the server has declared. */
  private mustSucceed({ method, call, links }: Exchange, error?: JsonText): boolean {
    const list = listNameOf(method)
    if (!list) return isHandshake(method)
    // A made-up cursor is rightly refused, and so is an empty one that meant "no more".
    if (stringAt(call.first.links?.cursor) || (error !== undefined && links?.cursor === '""')) return false
    const isUnknownMethod = numberAt(error, 'code') === METHOD_NOT_FOUND
    if (list === 'templates' && isUnknownMethod) return false
    return this.state.serverCapabilities?.has(LISTS[list].capability) ?? !isUnknownMethod
  }

  private page(request: Exchange, result: JsonText): void {
    const { key } = LISTS[listNameOf(request.method) ?? 'tools']
    const { problem, next = '""' } = this.state.listingOf(request).pages.take(result, key)
    if (problem && this.mustSucceed(request)) this.fail(request, problem)
    if (next !== '""') this.unfinishedLists.add(request.method)
    else this.unfinishedLists.delete(request.method)
  }

  private get isLog(): boolean {
    return this.index.reader.header.kind === 'imported'
  }

  /** A failure of the server's, which leaves something unchecked and gets a diagnosis. */
  private fault(key: string, message: string, failed: Failed | undefined, check?: string): void {
    this.gaps.addFault(key, message, check)
    if (failed) this.failures.add(key, failed)
  }

  private establish(): void {
    this.isEstablished = true
    this.failures.greeted()
  }

  private takeBack(key: string): void {
    this.gaps.delete(key)
    this.failures.delete(key)
  }

  private fail(request: Exchange, why: string, what = 'failed', kind: Failed['kind'] = 'request'): void {
    const { method, post } = request
    const subject = subjectOf(request)
    const status = post?.status ?? 0
    const http = status >= 300 && !why.includes(String(status)) ? ` (HTTP ${status})` : ''
    const message = `${subject} ${what}${http}. ${why}`.trim()
    const failed = { kind, symptom: why || message, exchange: request }
    if (method === 'initialize')
      this.fault('initialize', message, { ...failed, kind: kind === 'refusal' ? kind : 'start' })
    else if (method === 'server/discover') {
      if (!this.isEstablished) this.fault('start', message, { ...failed, kind: 'start' })
    } else {
      const key = `${RETRIED_STATUSES.includes(status) ? 'refused' : 'failed'} ${subject}`
      const check = checkFor(request)
      // A wait that a breakpoint caused is not the server's fault.
      const isServersFault = this.isLog || (!this.state.isTamperedWith && !this.state.wasDelayed(request))
      const severity = this.isLog || check === undefined ? 'error' : 'warning'
      const isUnanswered = kind === 'request' && (check !== undefined || request.outcome === 'timeout')
      const reportedAs = isUnanswered ? ({ rule: 'unanswered-request', subject, severity } as const) : undefined
      this.fault(key, message, isServersFault ? { ...failed, reportedAs } : undefined, check)
    }
  }

  /** An error is a fair answer to a call, unless the table knows it for a sign of a lost session or a wrong address. */
  private addIfKnownCause(request: Exchange, error: JsonText): void {
    const status = request.post?.status
    if (request.call.isAside || (status !== 400 && status !== 404)) return
    const failed: Failed = { kind: 'request', symptom: describeError(error), exchange: request, needsCause: true }
    this.failures.add(`${status === 404 ? 'refused' : 'failed'} ${subjectOf(request)}`, failed)
  }

  /** A host's log may not say which request the host stopped waiting for, or which message it refused. */
  private hostGaveUp({ reason, message }: EventNamed<'abandoned'>, request: Exchange | undefined): void {
    const kind = reason === 'refused' ? 'refusal' : 'request'
    if (reason === 'cancelled') return
    if (request) this.fail(request, message, kind === 'refusal' ? 'was refused by the host' : 'got no answer', kind)
    else if (kind === 'request' && !this.isEstablished)
      this.fault('initialize', message, { kind: 'start', symptom: message })
    else this.fault(`${kind} ${message}`, message, { kind, symptom: message })
  }

  unanswered(request: Exchange, why: string, kind?: Failed['kind']): void {
    if (!isOwedAnswer(request)) return
    const status = request.post?.status ?? 0
    // A probe hopes to be turned away, and a server may refuse a list that it has not declared.
    const isRefused = status >= 400 && status < 500
    const mayBeRefused = listNameOf(request.method) ? !this.mustSucceed(request, '{}') : request.call.isAside
    if (!(isRefused && mayBeRefused)) this.fail(request, why, request.isAnswered ? 'failed' : 'got no answer', kind)
  }

  /** The client went away, and the server may only have needed longer. */
  private disconnected(requests: Exchange[], why: string): void {
    for (const request of requests) {
      if (!isOwedAnswer(request) || request.isAnswered || request.call.isAside || isHandshake(request.method)) continue
      const subject = subjectOf(request)
      this.gaps.add(`cut off ${subject}`, `${subject} got no answer. ${why}`, checkFor(request))
    }
  }

  private exited(exit: EventNamed<'exit'>, lost: Exchange[]): void {
    const why = `The server ${exit.signal ? 'was ' : ''}${describeEvent(exit)}.`
    for (const request of lost) if (!request.isAnswered) this.unanswered(request, why, 'crash')
    if (exit.code === 0 || ENDED_BY_HOST.includes(exit.signal ?? exit.code ?? '')) return
    this.fault(this.isEstablished ? 'exit' : 'start', why, {
      kind: this.isEstablished ? 'crash' : 'start',
      symptom: why,
    })
  }

  private closed(error: string | undefined, lost: Exchange[]): void {
    const { gaps, isEstablished } = this
    const isTap = this.index.reader.header.kind === 'tap'
    if (error !== undefined) {
      // The client has said why it gave up, and knows which step of a handshake tells the most.
      for (const key of ['start', 'exit']) this.takeBack(key)
      gaps.delete('initialize')
      const lead = isEstablished ? 'The connection was lost.' : 'The handshake failed.'
      gaps.addFault(lead, `${lead} ${error.split('\n')[0]}`)
      this.failures.ended({ kind: isEstablished ? 'crash' : 'start', symptom: error })
    } else if (!isTap && !this.isLog) {
      // Wirescope's own client closes without an error only when it has ended the server itself. Some exit with 1 then.
      gaps.excuse('exit', 'This was as the connection was being closed.')
      this.failures.delete('exit')
    }
    for (const request of lost)
      if (request.method === 'initialize' && error === undefined) this.unanswered(request, 'The connection was closed.')
    this.disconnected(lost, 'The connection was closed first.')
    this.isEstablished = false
    this.isClosed = true
  }

  /** Each probe ends with an event whose rule is its outcome, and whose subject begins with its name. */
  private probed({ rule: outcome, subject, message }: EventNamed<'probe'>): void {
    if (outcome === 'inconclusive') this.gaps.add(`probe ${subject}`, `Probe ${subject} was inconclusive. ${message}`)
    if (outcome !== 'passed' && outcome !== 'found') return
    this.gaps.delete(`probe ${subject}`)
    this.materials.add(subject.split(' ')[0] as Material)
  }
}

/** A call that its client took back needs no answer, nor does a stream that is meant to stay open. */
const isOwedAnswer = ({ call, method }: Exchange): boolean =>
  call.from === 'client' && !call.isWithheld && call.outcome !== 'cancelled' && method !== 'subscriptions/listen'

/** Muting the check excuses a request that has no answer, unless it is one on which other checks depend. */
const checkFor = ({ method }: Exchange): string | undefined =>
  isHandshake(method) || listNameOf(method) ? undefined : 'unanswered-request'
