import { UserError } from '@shared/errors'
import type { Quirk } from '@shared/frame'
import { compactJson } from '@shared/json/format'
import { elements, type JsonText, member, numberAt, stringAt, withMembers } from '@shared/json/text'
import { isRevision, MODERN_REVISION, NEWEST_LEGACY_REVISION, REVISIONS } from '@shared/revisions'
import type { Server } from '@shared/server'
import { CLIENT_INFO, type Era, type Identity, type Outgoing, type ServerInfo } from '../protocol/era'
import { initializeRequest, legacyEra, legacyGreeting } from '../protocol/legacy-era'
import { modernEra, modernGreeting } from '../protocol/modern-era'
import { givenMember, meansUnknownRequest } from '../protocol/results'
import { type Loss, LOSS_LABELS, NoEventStream, timeout, type Transport, Unreachable } from '../transport/transport'
import { describeSuspects } from '../util/probe-noise'
import type { ConnectionOptions } from './options'
import { describeOutcome, isRpcError, type Peer, type RequestResult } from './peer'
import type { Remembered, RevisionMemory } from './revision-memory'

/** Some older servers never answer a request that they do not know. After this long, `initialize` follows it. */
const PROBE_WAIT_MS = 5000
const UNSUPPORTED_VERSION = -32022
const METHOD_NOT_FOUND = -32601
/** The HTTP statuses with which a server turns down a transport or a request that it does not know. */
export const UNKNOWN_REQUEST_STATUSES = [400, 404, 405]

/** The part of a connection that the negotiation uses. */
interface Handshake {
  readonly server: Server
  readonly options: Pick<ConnectionOptions, 'onBehalfOf' | 'capabilities'> & { revisions?: RevisionMemory }
  readonly startupMs: number
  readonly transport: Transport
  readonly peer: Peer
  readonly loss: Loss | undefined
  readonly ended: AbortSignal
  reopen(kind: Transport['kind']): Promise<void>
  renewSession(): void
  note(message: string, quirk?: Quirk): void
  warn(message: string): void
}

export interface Agreement {
  era: Era
  greeting: ServerInfo
}

/** Finds the newest revision that both sides speak, and for an `auto` server the transport. */
export async function negotiate(handshake: Handshake): Promise<Agreement> {
  const { protocol, skipHandshake } = handshake.server
  if (skipHandshake) return withoutHandshake(protocol ?? NEWEST_LEGACY_REVISION, handshake)
  if (protocol === MODERN_REVISION) {
    const outcome = await discover(handshake, handshake.startupMs)
    const agreement = modernAgreement(handshake, outcome)
    if (agreement) return agreement
    const offered = offeredRevisions(outcome)
    const theirs = offered ? ` It speaks ${listed(offered)}.` : ''
    const lead = `The server does not speak ${protocol}, to which the protocol is pinned.${theirs}`
    throw failure(outcome, offered || isUnknownRequest(outcome) ? lead : undefined)
  }
  const preferred = handshake.options.onBehalfOf?.revision
  const older = preferred === MODERN_REVISION ? undefined : preferred
  // HTTP+SSE was retired before the probe was invented.
  if (protocol !== undefined || handshake.transport.kind === 'sse')
    return initialize(handshake, protocol ?? older ?? NEWEST_LEGACY_REVISION)
  if (older) return olderFirst(handshake, older)

  const { revisions } = handshake.options
  const remembered = await revisions?.recall()
  const spared = remembered && (await withoutProbe(handshake, remembered))
  if (spared) return spared

  const { agreement, probe } = await probeFirst(handshake)
  if (!revisions) return agreement
  if (revisions.noise.suspects > 0) handshake.note(describeSuspects(revisions.noise.suspects))
  if (agreement.greeting.revision !== MODERN_REVISION && tookProbeBadly(probe, revisions))
    await revisions.keep(agreement.greeting.json)
  else revisions.forget()
  return agreement
}

/** Resolves also with how the probe ended. */
async function probeFirst(handshake: Handshake): Promise<{ agreement: Agreement; probe: RequestResult }> {
  const stopProbe = new AbortController()
  const probing = discover(handshake, handshake.startupMs + PROBE_WAIT_MS, stopProbe.signal)
  const answer = await Promise.race([probing, timeout(Math.min(PROBE_WAIT_MS, handshake.startupMs), undefined)])
  if (answer) return { agreement: await afterProbe(handshake, answer), probe: answer }

  handshake.note('No answer to server/discover yet, so trying initialize. Pin the protocol to skip this wait.')
  try {
    const agreement = await initialize(handshake, NEWEST_LEGACY_REVISION)
    stopProbe.abort()
    return { agreement, probe: await probing }
  } catch (error) {
    // A server that is slow to start, and speaks only the new revision, has answered the probe by now.
    stopProbe.abort()
    const probe = await probing
    const agreement = modernAgreement(handshake, probe)
    if (!agreement) throw error
    return { agreement, probe }
  }
}

/**
 * A plain "Method not found" costs nothing, so that server is asked each time. So is one whose failure may be a passing
 * one, such as a crash that does not name the probe.
 */
function tookProbeBadly(probe: RequestResult, { noise }: RevisionMemory): boolean {
  if (probe.status === 'failed') return probe.reason === 'cancelled' || noise.isQuoted
  if (probe.status === 'result' || offeredRevisions(probe) || !meansUnknownRequest(probe.json)) return false
  return noise.isQuoted || noise.suspects > 0 || numberAt(probe.json, 'code') !== METHOD_NOT_FOUND
}

/** Resolves with nothing, and with the server started anew, if it does not answer as it did when it was probed. */
async function withoutProbe(handshake: Handshake, { probedAt, fits }: Remembered): Promise<Agreement | undefined> {
  handshake.note(
    `No server/discover is sent: this server did not know it at ${new Date(probedAt).toISOString()}. To ask again, restart it in the window, or use --protocol auto.`,
  )
  // The probe's id is left unused, so that each call has the same id with the probe and without it.
  handshake.peer.freshId()
  const outcome = await greet(handshake, NEWEST_LEGACY_REVISION)
  if (outcome.status === 'result' && fits(outcome.json)) return greeted(handshake, NEWEST_LEGACY_REVISION, outcome.json)
  if (handshake.ended.aborted) throw failure(outcome)
  handshake.options.revisions?.forget()
  if (outcome.status === 'failed' && outcome.reason === 'timeout') {
    const modern = modernAgreement(handshake, await discover(handshake, Math.min(PROBE_WAIT_MS, handshake.startupMs)))
    return modern ?? Promise.reject(failure(outcome))
  }
  // A server of both generations keeps to the one in which it was first spoken to.
  handshake.note('The server did not answer as it did then. Starting it once more, with the probe.')
  await handshake.transport.close()
  await handshake.reopen('stdio')
  return undefined
}

/**
 * Greets the server as a client of an older revision would. It is probed if it turns that down, or gives no session over
 * HTTP: a server of 2026-07-28 serves older clients so, and can then neither ask nor tell them anything.
 */
async function olderFirst(handshake: Handshake, revision: string): Promise<Agreement> {
  const outcome = await greet(handshake, revision)
  const probe = async (): Promise<Agreement | undefined> =>
    modernAgreement(handshake, await discover(handshake, Math.min(PROBE_WAIT_MS, handshake.startupMs)))
  if (outcome.status === 'result') {
    const session = handshake.transport.sessionHeaders?.()
    const isStateless = session !== undefined && Object.keys(session).length === 0
    return (isStateless && (await probe())) || greeted(handshake, revision, outcome.json)
  }
  if (!isRpcError(outcome) && !UNKNOWN_REQUEST_STATUSES.includes(outcome.httpStatus ?? 0)) throw failure(outcome)
  const modern = await probe()
  if (modern) return modern
  const other = REVISIONS.find((known) => known !== MODERN_REVISION && offeredRevisions(outcome)?.includes(known))
  return other ? initialize(handshake, other) : afterRefusal(handshake, revision, outcome, undefined)
}

/**
 * What a connection says of itself. The server's settings come before what its maker gives. A connection answers for
 * its server's roots itself, so it declares them whatever else its maker can answer.
 */
function identityIn({ server: { client, roots }, options }: Handshake, revision: string): Identity {
  const { capabilities = '{}', info }: Partial<Identity> = options.onBehalfOf?.identityIn(revision) ?? options
  const declared = roots && !member(capabilities, 'roots') ? withMembers(capabilities, { roots: '{}' }) : capabilities
  return {
    capabilities: compactJson(client?.capabilities ?? declared),
    info: compactJson(client?.info ?? info ?? CLIENT_INFO),
  }
}

function request(handshake: Handshake, sent: Outgoing, timeoutMs: number, stop?: AbortSignal): Promise<RequestResult> {
  if (handshake.ended.aborted || handshake.loss) return Promise.reject(new UserError('Disconnected.'))
  return handshake.peer.request(sent, { timeoutMs, signal: stop })
}

function withoutHandshake(revision: string, handshake: Handshake): Agreement {
  const era = revision === MODERN_REVISION ? modernEra(identityIn(handshake, revision)) : legacyEra(revision)
  return { era, greeting: legacyGreeting(revision, '{}') }
}

/** A server that refuses our revision and yet lists it, as one may in the middle of an upgrade, is asked once more. */
async function discover(handshake: Handshake, timeoutMs: number, signal?: AbortSignal): Promise<RequestResult> {
  const outgoing = modernEra(identityIn(handshake, MODERN_REVISION)).prepare('server/discover', undefined)
  const ask = (): Promise<RequestResult> => request(handshake, outgoing, timeoutMs, signal)
  const outcome = await ask()
  return outcome.status === 'error' && offeredRevisions(outcome)?.includes(MODERN_REVISION) ? ask() : outcome
}

function modernAgreement(handshake: Handshake, outcome: RequestResult): Agreement | undefined {
  if (outcome.status !== 'result' || !offeredRevisions(outcome)?.includes(MODERN_REVISION)) return undefined
  return { era: modernEra(identityIn(handshake, MODERN_REVISION)), greeting: modernGreeting(outcome.json) }
}

async function afterProbe(handshake: Handshake, outcome: RequestResult): Promise<Agreement> {
  const agreement = modernAgreement(handshake, outcome)
  if (agreement) return agreement

  const offered = offeredRevisions(outcome)
  if (offered) {
    const shared = REVISIONS.find((revision) => revision !== MODERN_REVISION && offered.includes(revision))
    if (shared) return initialize(handshake, shared)
    throw new UserError(`The server speaks ${listed(offered)}; Wirescope speaks ${listed(REVISIONS)}.`)
  }
  if (outcome.status === 'failed' && outcome.reason === 'closed') {
    handshake.note('The server ended without answering server/discover, as some older ones do. Starting it once more.')
    await handshake.reopen('stdio')
  } else if (outcome.status === 'failed' && outcome.unreachable && outcome.unreachable.label !== LOSS_LABELS.cut)
    throw outcome.unreachable
  const older = await initialize(handshake, NEWEST_LEGACY_REVISION, outcome)
  if (outcome.httpStatus === 401)
    handshake.note('server/discover was refused with 401, and initialize needed no sign-in.', 'discover-refused')
  return older
}

const greet = (handshake: Handshake, revision: string): Promise<RequestResult> =>
  request(handshake, initializeRequest(revision, identityIn(handshake, revision)), handshake.startupMs)

/** Also used to start a new session when an HTTP server has forgotten ours. `probe` is the failure that led here. */
export async function initialize(handshake: Handshake, revision: string, probe?: RequestResult): Promise<Agreement> {
  const outcome = await greet(handshake, revision)
  if (outcome.status === 'result') return greeted(handshake, revision, outcome.json)
  return afterRefusal(handshake, revision, outcome, probe)
}

async function greeted(handshake: Handshake, revision: string, result: JsonText): Promise<Agreement> {
  const greeting = legacyGreeting(revision, result)
  if (!isRevision(greeting.revision))
    handshake.warn(`The server chose revision ${greeting.revision}, which Wirescope does not know.`)
  else if (handshake.server.protocol && greeting.revision !== revision)
    handshake.warn(
      `The protocol is pinned to ${revision}, but the server chose ${greeting.revision}, which is now in use.`,
    )
  const era = legacyEra(greeting.revision)
  const sent = handshake.peer.notify(era.prepare('notifications/initialized', undefined))
  await Promise.race([sent, timeout(handshake.startupMs, undefined)])
  handshake.transport.listen?.(era.headers(), () => handshake.renewSession())
  return { era, greeting }
}

/** Tries an older revision or the older transport, where the refusal points to one. */
async function afterRefusal(
  handshake: Handshake,
  revision: string,
  outcome: RequestResult,
  probe: RequestResult | undefined,
): Promise<Agreement> {
  // A server that wants a sign-in may refuse `initialize` for any reason, until it has one.
  if (probe?.httpStatus === 401) throw failure(outcome.httpStatus === 401 ? outcome : probe)
  const offered = offeredRevisions(outcome)
  const { protocol, transport } = handshake.server
  if (offered) {
    const older = REVISIONS.find((known) => known < revision && offered.includes(known))
    if (older && protocol === undefined) return initialize(handshake, older)
    throw mostTelling(outcome, probe, `Wirescope asked for ${revision}, and the server speaks ${listed(offered)}.`)
  }
  const mayBeSse = transport === 'auto' && handshake.transport.kind === 'http'
  if (!mayBeSse || !UNKNOWN_REQUEST_STATUSES.includes(outcome.httpStatus ?? 0)) throw mostTelling(outcome, probe)
  handshake.note(`Streamable HTTP was refused with ${outcome.httpStatus}, so trying the older HTTP+SSE.`)
  await handshake.reopen('sse').catch((error: unknown) => {
    // An error in JSON-RPC comes from an MCP server, so the address and the transport were right.
    if (isRpcError(outcome)) throw mostTelling(outcome, probe)
    if (error instanceof Unreachable && !(error instanceof NoEventStream)) throw error
    throw mostTelling(outcome, probe, 'Neither Streamable HTTP nor HTTP+SSE works at this address.')
  })
  return initialize(handshake, revision)
}

const listed = (revisions: readonly string[]): string => revisions.join(', ') || 'no revision'

/** Whether this is how a server turns down a request of the other generation, which says nothing of what is wrong. */
function isUnknownRequest(outcome: RequestResult): boolean {
  if (outcome.status === 'result') return true
  if (outcome.status === 'failed' || !isRpcError(outcome))
    return UNKNOWN_REQUEST_STATUSES.includes(outcome.httpStatus ?? 400)
  return meansUnknownRequest(outcome.json)
}

/** A server of 2026-07-28 turns `initialize` down whatever its trouble is, and has named that in answer to the probe. */
function mostTelling(outcome: RequestResult, probe: RequestResult | undefined, lead?: string): UserError {
  const isProbeFailure =
    probe !== undefined && probe.status !== 'result' && !(probe.status === 'failed' && probe.reason === 'closed')
  if (!isProbeFailure || !isUnknownRequest(outcome) || describeOutcome(probe) === describeOutcome(outcome))
    return failure(outcome, lead)
  const isRoutine =
    probe.status === 'error' && isRpcError(probe)
      ? numberAt(probe.json, 'code') === METHOD_NOT_FOUND
      : isUnknownRequest(probe)
  if (isRoutine) return failure(outcome, lead)
  const first = failure(probe)
  const both = `To server/discover: ${first.message}\nTo initialize: ${failure(outcome, lead).message}`
  return first instanceof Unreachable ? new Unreachable(both, first.label) : new UserError(both)
}

function failure(outcome: RequestResult, lead?: string): UserError {
  if (outcome.status === 'failed' && outcome.unreachable) return outcome.unreachable
  const { httpStatus = 0 } = outcome
  const isSignIn = httpStatus === 401 || httpStatus === 403
  const isAboutProtocol = !isSignIn && !(outcome.status === 'failed' && outcome.reason === 'closed')
  const detail = outcome.status === 'result' ? undefined : describeOutcome(outcome)
  const message = [isAboutProtocol && lead, detail].filter(Boolean).join(' ')
  if (isSignIn) return new Unreachable(message, LOSS_LABELS.signIn)
  if (httpStatus === 404 || httpStatus === 405) return new Unreachable(message, `HTTP ${httpStatus}`)
  return new UserError(message)
}

/** The revisions that a server named in its answer or its refusal, if it named any. */
function offeredRevisions(outcome: RequestResult): string[] | undefined {
  if (outcome.status === 'failed') return undefined
  const namesRevisions =
    numberAt(outcome.json, 'code') === UNSUPPORTED_VERSION || outcome.exchange?.method === 'initialize'
  if (outcome.status === 'error' && !namesRevisions) return undefined
  const list = givenMember(
    outcome.json,
    ...(outcome.status === 'result' ? ['supportedVersions'] : ['data', 'supported']),
  )
  return list === undefined ? undefined : elements(list).flatMap((item) => stringAt(item) ?? [])
}
