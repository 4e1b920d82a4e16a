/** Follows a trial's connection, and keeps what a host's strictness is held against. */
import { envelopesOf, kindOf, markedEnvelopesOf } from '@shared/envelope'
import { oneLine } from '@shared/format'
import type { Frame, SessionEvent } from '@shared/frame'
import { textIn } from '@shared/json/bytes'
import { type JsonText, withMembers } from '@shared/json/text'
import type { Interception } from '../../client/options'
import { type Exchange, isHandshake } from '../../protocol/call'
import type { Wire } from '../../transport/transport'

/** Most hosts take the id "1" for 1. */
const keyOf = (id: JsonText): string => id.replaceAll('"', '')

const marksOf = (bytes: Uint8Array): 'bom' | 'other' => (bytes[0] === 0xef ? 'bom' : 'other')

export class Watcher {
  /** The server's whole answers, each with the method that it answers. */
  readonly answers: Array<{ method: string; text: JsonText; marks?: 'bom' | 'other' }> = []
  /** The methods of the requests that have no answer yet, by their id. */
  readonly waiting = new Map<string, string>()
  /** The HTTP response to `notifications/initialized`. */
  notification: { status: number; hasType: boolean } | undefined
  /** What the transport said of an answer that came under another Content-Type. */
  wrongType: string | undefined
  /** The first line on stdout, between the greeting and the last list, that is no message or answers no request. */
  stray: string | undefined
  /** The transport took an event that no blank line ended. */
  hasUnfinishedEvent = false
  /** An answer came in the body of a response with the status 202. */
  hasAnswerIn202 = false
  /** An answer to the handshake came a second time. */
  hasRepeatedAnswer = false
  /** The other origin that a request was redirected to. */
  foreignOrigin: string | undefined
  hasTimedOut = false
  /** Given an answer whose id is a number in quotes, with the quotes taken off. */
  onRetyped: ((frame: Frame) => void) | undefined
  /** The host has all that it asks for as it connects. */
  isDone = false
  private notificationExchange: number | undefined
  private origin: string | undefined
  private readonly answeredInHandshake = new Set<string>()
  private readonly acceptedExchanges = new Set<number>()
  private readonly retyped: Frame[] = []

  constructor(private readonly mask: (text: string) => string) {}

  interpose(wire: Wire): Interception {
    const watched: Wire = {
      ...wire,
      frames: (frames) => {
        for (const frame of frames) if (frame.from !== 'stderr' && !this.isDone) this.frame(frame)
        wire.frames(frames)
        for (const frame of this.retyped.splice(0)) this.onRetyped?.(frame)
      },
      event: (event) => {
        if (!this.isDone) this.event(event)
        wire.event(event)
      },
    }
    return { wire: watched, around: (transport) => transport, isHolding: false, close() {} }
  }

  outcome({ method, call }: Exchange): void {
    if (call.outcome === 'timeout' && method !== 'server/discover') this.hasTimedOut = true
  }

  private frame(frame: Frame): void {
    const { from, bytes, http } = frame
    const plain = envelopesOf(bytes)
    const envelopes = plain ?? markedEnvelopesOf(bytes) ?? []
    const isMessage = envelopes.some(
      (envelope) => kindOf(envelope) !== 'other' && envelope.id !== 'null' && (envelope.id ?? envelope.method),
    )
    const isBare = plain !== undefined && !textIn(bytes, 0, Math.min(bytes.length, 20)).trimStart().startsWith('[')
    const marks = isBare || http !== undefined ? undefined : marksOf(bytes)
    const isGreeted = this.answers.some(({ method }) => method === 'initialize')
    if (from === 'server' && http === undefined && isGreeted && !isMessage)
      this.stray ??= this.excerptOf(bytes) || 'an empty line'
    for (const { id, method, start, end, bytes: whole } of envelopes) {
      if (from === 'client' && method === 'notifications/initialized') this.notificationExchange = http
      if (id === undefined) continue
      const key = keyOf(id)
      const asked = this.waiting.get(key)
      if (from === 'client' && method !== undefined) this.waiting.set(key, method)
      if (from !== 'server' || method !== undefined) continue
      if (!asked) {
        this.hasRepeatedAnswer ||= this.answeredInHandshake.has(key)
        if (http === undefined && isGreeted) this.stray ??= this.excerptOf(bytes)
        continue
      }
      const text = textIn(whole, start, end)
      this.waiting.delete(key)
      this.answers.push({ method: asked, text, marks })
      if (http !== undefined && this.acceptedExchanges.has(http)) this.hasAnswerIn202 = true
      if (isHandshake(asked)) this.answeredInHandshake.add(key)
      if (/^"\d+"$/.test(id)) this.retyped.push({ ...frame, bytes: Buffer.from(withMembers(text, { id: key })) })
    }
  }

  private excerptOf(bytes: Uint8Array): string {
    return oneLine(this.mask(textIn(bytes, 0, Math.min(bytes.length, 8000))), 200)
  }

  private event(event: SessionEvent): void {
    if (event.event === 'http-request' && URL.canParse(event.url)) {
      const { origin } = new URL(event.url)
      this.origin ??= origin
      if (origin !== this.origin) this.foreignOrigin ??= origin
    }
    if (event.event === 'http-response' && event.status === 202) this.acceptedExchanges.add(event.http)
    if (event.event === 'note' && event.quirk === 'unfinished-event') this.hasUnfinishedEvent = true
    if (event.event === 'http-response' && event.http === this.notificationExchange)
      this.notification = {
        status: event.status,
        hasType: event.headers.some(([name]) => /^content-type$/i.test(name)),
      }
    if (
      event.event === 'note' &&
      event.quirk === 'content-type' &&
      [...this.waiting.values()].some((method) => method !== 'server/discover')
    )
      this.wrongType ??= event.message
  }
}
