import { UserError } from '@shared/errors'
import { elements, member, numberAt, stringAt } from '@shared/json/text'
import { isRevision, MODERN_REVISION, NEWEST_LEGACY_REVISION, REVISIONS } from '@shared/revisions'
import type { Server } from '@shared/server'
import type { Era, Identity, Outgoing, ServerInfo } from '../protocol/era'
import { initializeRequest, legacyEra, legacyGreeting } from '../protocol/legacy-era'
import { modernEra, modernGreeting } from '../protocol/modern-era'
import { LOSS_LABELS, timeout, type Transport, Unreachable } from '../transport/transport'
import { describeOutcome, type RequestResult } from './peer'

/** Some older servers never answer a request that they do not know. After this long, `initialize` follows it. */
const PROBE_WAIT_MS = 5000
const UNSUPPORTED_VERSION = -32022

/** What the negotiation needs of its connection. */
export interface Handshake {
  server: Server
  identity: Identity
  timeoutMs: number
  transport(): Transport
  request(outgoing: Outgoing, timeoutMs: number, signal?: AbortSignal): Promise<RequestResult>
  notify(outgoing: Outgoing): Promise<void>
  /** Starts a transport in place of the present one. */
  reopen(kind: Transport['kind']): Promise<void>
  note(message: string): void
  warn(message: string): void
}

export interface Agreement {
  era: Era
  greeting: ServerInfo
}

/** Finds the newest revision that both sides speak, and for an `auto` server the transport. */
export async function negotiate(handshake: Handshake): Promise<Agreement> {
  const { protocol, skipHandshake } = handshake.server
  if (skipHandshake) return unspoken(protocol ?? NEWEST_LEGACY_REVISION, handshake.identity)
  if (protocol === MODERN_REVISION) {
    const outcome = await discover(handshake, handshake.timeoutMs)
    const agreement = modernAgreement(handshake, outcome)
    if (agreement) return agreement
    throw failure(outcome, `The server does not speak ${protocol}, to which the protocol is pinned.`)
  }
  // HTTP+SSE was retired before the probe was invented.
  if (protocol !== undefined || handshake.transport().kind === 'sse')
    return initialize(handshake, protocol ?? NEWEST_LEGACY_REVISION)

  const stopProbe = new AbortController()
  const probe = discover(handshake, handshake.timeoutMs + PROBE_WAIT_MS, stopProbe.signal)
  const answer = await Promise.race([probe, timeout(Math.min(PROBE_WAIT_MS, handshake.timeoutMs), undefined)])
  if (answer) return afterProbe(handshake, answer)

  handshake.note('No answer to server/discover yet, so trying initialize. Pin the protocol to skip this wait.')
  try {
    return await initialize(handshake, NEWEST_LEGACY_REVISION)
  } catch (error) {
    // A server that is slow to start, and speaks only the new revision, has answered the probe by now.
    stopProbe.abort()
    return modernAgreement(handshake, await probe) ?? Promise.reject(error)
  } finally {
    stopProbe.abort()
  }
}

function unspoken(revision: string, identity: Identity): Agreement {
  const era = revision === MODERN_REVISION ? modernEra(identity) : legacyEra(revision)
  return { era, greeting: legacyGreeting(revision, '{}') }
}

/** A server that refuses our revision and yet lists it, as one may in the middle of an upgrade, is asked once more. */
async function discover(handshake: Handshake, timeoutMs: number, signal?: AbortSignal): Promise<RequestResult> {
  const ask = (): Promise<RequestResult> =>
    handshake.request(modernEra(handshake.identity).prepare('server/discover', undefined), timeoutMs, signal)
  const outcome = await ask()
  return outcome.status === 'error' && offeredRevisions(outcome)?.includes(MODERN_REVISION) ? ask() : outcome
}

function modernAgreement(handshake: Handshake, outcome: RequestResult): Agreement | undefined {
  if (outcome.status !== 'result' || !offeredRevisions(outcome)?.includes(MODERN_REVISION)) return undefined
  return { era: modernEra(handshake.identity), greeting: modernGreeting(outcome.json) }
}

async function afterProbe(handshake: Handshake, outcome: RequestResult): Promise<Agreement> {
  const agreement = modernAgreement(handshake, outcome)
  if (agreement) return agreement

  const offered = offeredRevisions(outcome)
  if (offered) {
    const shared = REVISIONS.find((revision) => revision !== MODERN_REVISION && offered.includes(revision))
    if (shared) return initialize(handshake, shared)
    throw new UserError(
      `The server speaks ${offered.join(', ') || 'no revision'}; Wirescope speaks ${REVISIONS.join(', ')}.`,
    )
  }
  if (outcome.status === 'failed' && outcome.reason === 'closed') {
    handshake.note('The server ended without answering server/discover, as some older ones do. Starting it once more.')
    await handshake.reopen('stdio')
  } else if (outcome.httpStatus === 401 || (outcome.status === 'failed' && outcome.unreachable)) throw failure(outcome)
  return initialize(handshake, NEWEST_LEGACY_REVISION)
}

/** Also used to start a new session when an HTTP server has forgotten ours. */
export async function initialize(handshake: Handshake, revision: string): Promise<Agreement> {
  const outcome = await handshake.request(initializeRequest(revision, handshake.identity), handshake.timeoutMs)
  if (outcome.status !== 'result') {
    const mayBeSse =
      handshake.server.transport === 'auto' && handshake.transport().kind === 'http' && !offeredRevisions(outcome)
    if (!mayBeSse || ![400, 404, 405].includes(outcome.httpStatus ?? 0)) throw failure(outcome)
    handshake.note(`Streamable HTTP was refused with ${outcome.httpStatus}, so trying the older HTTP+SSE.`)
    await handshake.reopen('sse').catch(() => {
      throw failure(outcome, 'Neither Streamable HTTP nor HTTP+SSE works at this address.')
    })
    return initialize(handshake, revision)
  }

  const greeting = legacyGreeting(revision, outcome.json)
  if (!isRevision(greeting.revision))
    handshake.warn(`The server chose revision ${greeting.revision}, which Wirescope does not know.`)
  else if (handshake.server.protocol && greeting.revision !== revision) {
    handshake.warn(
      `The protocol is pinned to ${revision}, but the server chose ${greeting.revision}, which is now in use.`,
    )
  }
  const era = legacyEra(greeting.revision)
  const sent = handshake.notify(era.prepare('notifications/initialized', undefined))
  await Promise.race([sent, timeout(handshake.timeoutMs, undefined)])
  handshake.transport().listen?.(era.headers())
  return { era, greeting }
}

function failure(outcome: RequestResult, lead?: string): UserError {
  if (outcome.status === 'failed' && outcome.unreachable) return outcome.unreachable
  const { httpStatus = 0 } = outcome
  const isSignIn = httpStatus === 401 || httpStatus === 403
  const isAboutProtocol = !isSignIn && !(outcome.status === 'failed' && outcome.reason === 'closed')
  const detail = outcome.status === 'result' ? undefined : describeOutcome(outcome)
  const message = [isAboutProtocol && lead, detail].filter(Boolean).join(' ')
  if (isSignIn) return new Unreachable(message, LOSS_LABELS.signIn)
  return httpStatus === 404 || httpStatus === 405
    ? new Unreachable(message, `HTTP ${httpStatus}`)
    : new UserError(message)
}

/** The revisions that a server named in answer to `server/discover`; undefined if it did not know the request. */
function offeredRevisions(outcome: RequestResult): string[] | undefined {
  if (outcome.status === 'failed') return undefined
  const list =
    outcome.status === 'result'
      ? member(outcome.json, 'supportedVersions')
      : numberAt(outcome.json, 'code') === UNSUPPORTED_VERSION
        ? member(outcome.json, 'data', 'supported')
        : undefined
  return list === undefined ? undefined : elements(list).flatMap((item) => stringAt(item) ?? [])
}
