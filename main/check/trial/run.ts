/** One start of a server, recorded as a session of its own. */
import { pathToFileURL } from 'node:url'
import type { Diagnosis } from '@shared/diagnosis'
import { envelopesOf } from '@shared/envelope'
import { formatDuration } from '@shared/format'
import { type JsonText, member, objectText, quote } from '@shared/json/text'
import { type ListName, LISTS } from '@shared/lists'
import type { Server } from '@shared/server'
import { ConnectFailure } from '../../client/connect-failure'
import { Connection } from '../../client/connection'
import { type Listing, readPages, type Requester } from '../../client/lists'
import { describeOutcome, isRefusal } from '../../client/peer'
import { savedSecrets } from '../../config/connect'
import type { Profile } from '../../config/hosts/profile'
import { initializeRequest } from '../../protocol/legacy-era'
import type { SessionWriter } from '../../session/writer'
import { LOSS_LABELS, timeout } from '../../transport/transport'
import { greet, identityOf } from './greet'
import { projectOf, serverWith, type Subject, type Traits } from './setup'
import { Watcher } from './watcher'

/** A server that answers out of order has this long for the first of two requests. */
const GRACE_MS = 300
const PING_MS = 5000

export interface Plan {
  subject: Subject
  traits: Traits
  profile: Profile
  waitMs: number
  /** The host's own limit for the whole start, of which a probe takes a part. */
  limitMs?: number
  /** If `initialize` has the id 0 and no answer after this long, it is sent again with another id. */
  resendMs?: number
  /** The server has declared and listed tools to Wirescope. */
  expectsTools: boolean
  /** Why the server is started, where that is not the trial itself. */
  purpose?: string
  begin(server: Server): SessionWriter
  signal?: AbortSignal
}

export interface Failure {
  /** `start`, or the method of a list. */
  step: string
  kind: 'exit' | 'timeout' | 'sign-in' | 'id-zero' | 'other'
  diagnosis: Diagnosis
  /** What the server wrote to stderr at its end. */
  stderr?: string
}

export interface Run {
  session: string
  failure?: Failure
  revision?: string
  /** Absent if the host did not ask for them. */
  tools?: JsonText[]
  declaresTools?: boolean
  seen: Watcher
  pingProblem?: string
  /** `initialize` was sent a second time, which no host does. */
  wasResent?: boolean
}

const plainDiagnosis = (cause: string): Diagnosis => ({ name: 'failed', cause, fix: '', evidence: [], isGuess: false })

export async function runOnce(plan: Plan): Promise<Run> {
  const { subject, traits, signal } = plan
  signal?.throwIfAborted()
  const server = serverWith(subject, traits, plan.waitMs)
  const session = plan.begin(subject.given)
  const watcher = new Watcher((text) => session.masker.text(text))
  const { opening } = traits
  const store = { resolve: async () => ({ server, secrets: subject.secrets }), secrets: savedSecrets }
  const connection = new Connection(server, session, store, {
    firstId: traits.firstId,
    negotiate: opening && (() => greet(connection, opening, { firstId: traits.firstId, limitMs: plan.limitMs })),
    onOutcome: (exchange) => watcher.outcome(exchange),
    interpose: (wire) => watcher.interpose(wire),
  })
  // The session keeps the answer as it came. Only the waiting request is told of it under its own id.
  if (plan.profile.strictness.takesIdsAsText)
    watcher.onRetyped = (frame) => connection.peer.take(frame, envelopesOf(frame.bytes))
  if (member(traits.capabilities, 'roots')) connection.roots ??= [{ uri: pathToFileURL(projectOf(server)).href }]
  if (plan.purpose) connection.note(plan.purpose)

  const run: Run = { session: session.path, seen: watcher }
  const stop = (): Promise<void> => connection.close()
  signal?.addEventListener('abort', stop)
  try {
    run.failure = (await open(connection, plan, run)) ?? (await converse(connection, plan, run))
  } finally {
    signal?.removeEventListener('abort', stop)
    watcher.isDone = true
    await connection.close(run.failure !== undefined)
  }
  signal?.throwIfAborted()
  return { ...run, revision: connection.greeting?.revision }
}

async function open(
  connection: Connection,
  { resendMs, limitMs = Infinity }: Plan,
  run: Run,
): Promise<Failure | undefined> {
  const watcher = run.seen
  let isDeafToZero = false
  const resend = async (): Promise<void> => {
    // After a probe with the id 0, a second start may still give that id to initialize.
    if (watcher.waiting.get('0') === 'server/discover') timer?.refresh()
    if (watcher.waiting.get('0') !== 'initialize' || connection.ended.aborted) return
    run.wasResent = true
    const again = initializeRequest(connection.server.protocol ?? '', identityOf(connection))
    const aside = 'To see whether it is the id 0 that gets no answer.'
    const { status } = await connection.peer.request(again, { timeoutMs: connection.startupMs, aside })
    await timeout(GRACE_MS, undefined)
    isDeafToZero = status === 'result' && watcher.waiting.has('0')
    if (isDeafToZero) await connection.close(true, 'The request with the id 0 got no answer.')
  }
  const timer = resendMs === undefined ? undefined : setTimeout(resend, resendMs)
  try {
    const startedAt = performance.now()
    await connection.open()
    const tookMs = performance.now() - startedAt
    if (tookMs <= limitMs) return undefined
    return {
      step: 'start',
      kind: 'timeout',
      diagnosis: plainDiagnosis(`The handshake took ${formatDuration(tookMs)}.`),
    }
  } catch (error) {
    if (!(error instanceof ConnectFailure)) throw error
    const { loss } = error
    let kind: Failure['kind'] = connection.loss ? 'exit' : 'other'
    if (isDeafToZero) kind = 'id-zero'
    else if (loss.label === LOSS_LABELS.signIn) kind = 'sign-in'
    else if (watcher.hasTimedOut) kind = 'timeout'
    return { step: 'start', kind, diagnosis: loss.diagnosis ?? plainDiagnosis(loss.message), stderr: loss.stderr }
  } finally {
    clearTimeout(timer)
  }
}

/** Makes the requests that follow the greeting. */
async function converse(
  connection: Connection,
  { profile, traits, expectsTools }: Plan,
  run: Run,
): Promise<Failure | undefined> {
  const { lists, alwaysListsTools, needsEveryList, readsOnePage, logLevel } = profile.requests
  const { declared } = connection.lists
  run.declaresTools = declared.includes('tools')
  if (logLevel && member(connection.greeting?.capabilities, 'logging'))
    void connection.request('logging/setLevel', objectText({ level: quote(logLevel) }))
  const wanted = lists.filter((name) => declared.includes(name) || (name === 'tools' && alwaysListsTools))
  const source: Requester = { request: (method, params) => connection.request(method, params ?? traits.params) }
  const read = (name: ListName): Promise<Listing> =>
    readPages(source, LISTS[name], { mostPages: readsOnePage && name === 'tools' ? 1 : undefined })
  // Most hosts ask for all lists at once, and keep the tools whatever becomes of the others.
  const readings = new Map(needsEveryList ? [] : wanted.map((name) => [name, read(name)]))
  for (const name of wanted.filter((each) => needsEveryList || each === 'tools')) {
    const listing = await (readings.get(name) ?? read(name))
    const mayBeRefused = name !== 'tools' || !declared.includes(name)
    if (listing.problem !== undefined && !(mayBeRefused && listing.isRefused))
      return failureOf(connection, name, listing)
    if (name === 'tools') run.tools = listing.items
  }
  run.seen.isDone = true
  if (expectsTools && !run.tools?.length)
    return {
      step: LISTS.tools.method,
      kind: 'other',
      diagnosis: plainDiagnosis('The server starts, and offers no tools.'),
    }
  if (profile.ping && !connection.isModern && connection.isOpen) {
    const pong = await connection.request('ping', undefined, { timeoutMs: Math.min(PING_MS, connection.timeoutMs) })
    if (pong.status !== 'result')
      run.pingProblem = connection.session.masker.text(describeOutcome({ ...pong, diagnosis: undefined }))
  }
  return undefined
}

function failureOf({ loss, session }: Connection, name: ListName, listing: Listing): Failure {
  const { method } = LISTS[name]
  let kind: Failure['kind'] = loss ? 'exit' : 'other'
  if (isRefusal(listing)) kind = 'sign-in'
  else if (listing.outcome === 'timeout') kind = 'timeout'
  const diagnosis = listing.diagnosis ?? plainDiagnosis(session.masker.text(`${method} failed. ${listing.problem}`))
  return { step: method, kind, diagnosis, stderr: loss?.stderr }
}
