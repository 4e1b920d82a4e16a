import { UserError } from '@shared/errors'
import { isRevision, MODERN_REVISION, NEWEST_LEGACY_REVISION, REVISIONS } from '@shared/revisions'
import type { Server } from '@shared/server'
import { timeout, type Transport, Unreachable } from '../transport/transport'
import type { Era, Greeting, Identity } from './era'
import { initializeRequest, legacyEra, legacyGreeting } from './legacy-era'
import { modernEra, modernGreeting, offeredRevisions } from './modern-era'
import { describeOutcome, type Outcome, type Outgoing } from './peer'

/** Some older servers never answer a request that they do not know. After this long, `initialize` follows it. */
const PROBE_WAIT_MS = 5000

/** What the negotiation needs of its connection. */
export interface Line {
  server: Server
  identity: Identity
  timeoutMs: number
  transport(): Transport
  request(outgoing: Outgoing, timeoutMs: number, signal?: AbortSignal): Promise<Outcome>
  notify(outgoing: Outgoing): Promise<void>
  /** Starts a transport in place of the present one. */
  reopen(kind: Transport['kind']): Promise<void>
  note(message: string): void
  warn(message: string): void
}

export interface Agreement {
  era: Era
  greeting: Greeting
}

/** Finds the newest revision that both sides speak, and for an `auto` server the transport. */
export async function negotiate(line: Line): Promise<Agreement> {
  const { protocol, skipHandshake } = line.server
  if (skipHandshake) return unspoken(protocol ?? NEWEST_LEGACY_REVISION, line.identity)
  if (protocol === MODERN_REVISION) {
    const outcome = await discover(line, line.timeoutMs)
    const agreement = modernAgreement(line, outcome)
    if (agreement) return agreement
    throw failure(outcome, `The server does not speak ${protocol}, to which the protocol is pinned.`)
  }
  // HTTP+SSE was retired before the probe was invented.
  if (protocol !== undefined || line.transport().kind === 'sse')
    return initialize(line, protocol ?? NEWEST_LEGACY_REVISION)

  const stopProbe = new AbortController()
  const probe = discover(line, line.timeoutMs + PROBE_WAIT_MS, stopProbe.signal)
  const answer = await Promise.race([probe, timeout(Math.min(PROBE_WAIT_MS, line.timeoutMs), undefined)])
  if (answer) return afterProbe(line, answer)

  line.note('No answer to server/discover yet, so trying initialize. Pin the protocol to skip this wait.')
  try {
    return await initialize(line, NEWEST_LEGACY_REVISION)
  } catch (error) {
    // A server that is slow to start, and speaks only the new revision, has answered the probe by now.
    stopProbe.abort()
    return modernAgreement(line, await probe) ?? Promise.reject(error)
  } finally {
    stopProbe.abort()
  }
}

function unspoken(revision: string, identity: Identity): Agreement {
  const era = revision === MODERN_REVISION ? modernEra(identity) : legacyEra(revision)
  return { era, greeting: legacyGreeting(revision, '{}') }
}

/** A server that refuses our revision and yet lists it, as one may in the middle of an upgrade, is asked once more. */
async function discover(line: Line, timeoutMs: number, signal?: AbortSignal): Promise<Outcome> {
  const ask = (): Promise<Outcome> =>
    line.request(modernEra(line.identity).dress('server/discover', undefined), timeoutMs, signal)
  const outcome = await ask()
  return outcome.status === 'error' && offeredRevisions(outcome)?.includes(MODERN_REVISION) ? ask() : outcome
}

function modernAgreement(line: Line, outcome: Outcome): Agreement | undefined {
  if (outcome.status !== 'result' || !offeredRevisions(outcome)?.includes(MODERN_REVISION)) return undefined
  return { era: modernEra(line.identity), greeting: modernGreeting(outcome.json) }
}

async function afterProbe(line: Line, outcome: Outcome): Promise<Agreement> {
  const agreement = modernAgreement(line, outcome)
  if (agreement) return agreement

  const offered = offeredRevisions(outcome)
  if (offered) {
    const shared = REVISIONS.find((revision) => revision !== MODERN_REVISION && offered.includes(revision))
    if (shared) return initialize(line, shared)
    throw new UserError(
      `The server speaks ${offered.join(', ') || 'no revision'}; Wirescope speaks ${REVISIONS.join(', ')}.`,
    )
  }
  if (outcome.status === 'failed' && outcome.reason === 'closed') {
    line.note('The server ended without answering server/discover, as some older ones do. Starting it once more.')
    await line.reopen('stdio')
  } else if (outcome.httpStatus === 401 || (outcome.status === 'failed' && outcome.unreachable)) throw failure(outcome)
  return initialize(line, NEWEST_LEGACY_REVISION)
}

/** Also used to start a new session when an HTTP server has forgotten ours. */
export async function initialize(line: Line, revision: string): Promise<Agreement> {
  const outcome = await line.request(initializeRequest(revision, line.identity), line.timeoutMs)
  if (outcome.status !== 'result') {
    const mayBeSse = line.server.transport === 'auto' && line.transport().kind === 'http' && !offeredRevisions(outcome)
    if (!mayBeSse || ![400, 404, 405].includes(outcome.httpStatus ?? 0)) throw failure(outcome)
    line.note(`Streamable HTTP was refused with ${outcome.httpStatus}, so trying the older HTTP+SSE.`)
    await line.reopen('sse').catch(() => {
      throw failure(outcome, 'Neither Streamable HTTP nor HTTP+SSE works at this address.')
    })
    return initialize(line, revision)
  }

  const greeting = legacyGreeting(revision, outcome.json)
  if (!isRevision(greeting.revision))
    line.warn(`The server chose revision ${greeting.revision}, which Wirescope does not know.`)
  else if (line.server.protocol && greeting.revision !== revision) {
    line.warn(`The protocol is pinned to ${revision}, but the server chose ${greeting.revision}, which is now in use.`)
  }
  const era = legacyEra(greeting.revision)
  const sent = line.notify(era.dress('notifications/initialized', undefined))
  await Promise.race([sent, timeout(line.timeoutMs, undefined)])
  line.transport().listen?.(era.headers())
  return { era, greeting }
}

function failure(outcome: Outcome, lead?: string): UserError {
  if (outcome.status === 'failed' && outcome.unreachable) return outcome.unreachable
  const { httpStatus = 0 } = outcome
  const isSignIn = httpStatus === 401 || httpStatus === 403
  const isAboutProtocol = !isSignIn && !(outcome.status === 'failed' && outcome.reason === 'closed')
  const detail = outcome.status === 'result' ? undefined : describeOutcome(outcome)
  const message = [isAboutProtocol && lead, detail].filter(Boolean).join(' ')
  if (isSignIn) return new Unreachable(message, 'sign in')
  return httpStatus === 404 || httpStatus === 405
    ? new Unreachable(message, `HTTP ${httpStatus}`)
    : new UserError(message)
}
