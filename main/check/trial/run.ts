/** One start of a server, recorded as a session of its own. */
import { pathToFileURL } from 'node:url'
import type { Diagnosis } from '@shared/diagnosis'
import { envelopesOf } from '@shared/envelope'
import type { Frame, SessionEvent } from '@shared/frame'
import { textIn } from '@shared/json/bytes'
import { type JsonText, member, objectText, quote } from '@shared/json/text'
import { LISTS } from '@shared/lists'
import type { Server } from '@shared/server'
import { ConnectFailure } from '../../client/connect-failure'
import { Connection } from '../../client/connection'
import { describeOutcome, isRefusal } from '../../client/peer'
import { savedSecrets } from '../../config/connect'
import type { Profile } from '../../config/hosts/profile'
import { initializeRequest } from '../../protocol/legacy-era'
import type { SessionWriter } from '../../session/writer'
import { LOSS_LABELS, timeout } from '../../transport/transport'
import { greet, identityOf } from './greet'
import { projectOf, serverWith, type Subject, type Traits } from './setup'

/** A server that answers out of order has this long for the first of two requests. */
const GRACE_MS = 300

export interface Plan {
  subject: Subject
  traits: Traits
  profile: Profile
  waitMs: number
  /** If `initialize` has the id 0 and no answer after this long, it is sent again with another id. */
  resendMs?: number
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
  /** The server's whole answers, each with the method that it answers. */
  answers: Array<{ method: string; text: JsonText }>
  /** The HTTP status that `notifications/initialized` got. */
  notificationStatus?: number
  pingProblem?: string
  /** `initialize` was sent a second time, which no host does. */
  wasResent?: boolean
}

const plainDiagnosis = (cause: string): Diagnosis => ({ name: 'failed', cause, fix: '', evidence: [], isGuess: false })

/** Keeps what the host's strictness is held against. */
class Watcher {
  readonly answers: Run['answers'] = []
  notificationStatus: number | undefined
  hasTimedOut = false
  /** The methods of the requests that have no answer yet, by their id. */
  readonly waiting = new Map<string, string>()
  private notificationExchange: number | undefined

  frame({ from, bytes, http }: Frame): void {
    if (from === 'stderr') return
    for (const { id, method, start, end } of envelopesOf(bytes) ?? []) {
      if (from === 'client' && method === 'notifications/initialized') this.notificationExchange = http
      if (id === undefined) continue
      // The official client takes "1" for 1.
      const key = id.replaceAll('"', '')
      const asked = this.waiting.get(key)
      if (from === 'client' && method !== undefined) this.waiting.set(key, method)
      else if (from === 'server' && method === undefined && asked) {
        this.waiting.delete(key)
        this.answers.push({ method: asked, text: textIn(bytes, start, end) })
      }
    }
  }

  event(event: SessionEvent): void {
    if (event.event === 'http-response' && event.http === this.notificationExchange) this.notificationStatus = event.status
    if (event.event === 'abandoned' && event.reason === 'timeout')
      this.hasTimedOut = this.waiting.get(event.id.replaceAll('"', '')) !== 'server/discover'
  }
}

export async function runOnce(plan: Plan): Promise<Run> {
  const { subject, traits, signal } = plan
  signal?.throwIfAborted()
  const server = serverWith(subject, traits, plan.waitMs)
  const session = plan.begin(subject.given)
  const watcher = new Watcher()
  const { opening } = traits
  const store = { resolve: async () => ({ server, secrets: subject.secrets }), secrets: savedSecrets }
  const connection = new Connection(server, session, store, {
    firstId: traits.firstId,
    negotiate: opening && (() => greet(connection, opening.revision, opening.probe)),
    onFrame: (frame) => watcher.frame(frame),
    interpose: (wire) => ({
      wire: {
        ...wire,
        event(event) {
          watcher.event(event)
          wire.event(event)
        },
      },
      around: (transport) => transport,
      isHolding: false,
      close() {},
    }),
  })
  if (member(traits.capabilities, 'roots')) connection.roots ??= [{ uri: pathToFileURL(projectOf(server)).href }]
  if (plan.purpose) connection.note(plan.purpose)

  const run: Run = { session: session.path, answers: watcher.answers }
  const stop = (): Promise<void> => connection.close()
  signal?.addEventListener('abort', stop)
  try {
    run.failure = (await open(connection, watcher, plan, run)) ?? (await converse(connection, watcher, plan, run))
  } finally {
    signal?.removeEventListener('abort', stop)
    await connection.close(run.failure !== undefined)
  }
  signal?.throwIfAborted()
  return { ...run, revision: connection.greeting?.revision, notificationStatus: watcher.notificationStatus }
}

async function open(connection: Connection, watcher: Watcher, { resendMs }: Plan, run: Run): Promise<Failure | undefined> {
  let isDeafToZero = false
  const resend = async (): Promise<void> => {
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
    await connection.open()
    return undefined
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

/** Makes the requests that follow the greeting. A host keeps the tools whatever happens after it has them. */
async function converse(connection: Connection, watcher: Watcher, { profile }: Plan, run: Run): Promise<Failure | undefined> {
  const { lists, alwaysListsTools, logLevel } = profile.requests
  const { declared } = connection.lists
  if (logLevel && member(connection.greeting?.capabilities, 'logging'))
    void connection.request('logging/setLevel', objectText({ level: quote(logLevel) }))
  // Hosts do not wait for one list before they ask for the next.
  const wanted = lists.filter((name) => declared.includes(name) || (name === 'tools' && alwaysListsTools))
  const readings = new Map(wanted.map((name) => [name, connection.lists.read(name)]))
  const listing = await readings.get('tools')
  if (listing?.problem !== undefined && (declared.includes('tools') || !listing.isRefused)) {
    const { loss } = connection
    let kind: Failure['kind'] = loss ? 'exit' : 'other'
    if (isRefusal(listing)) kind = 'sign-in'
    else if (watcher.hasTimedOut) kind = 'timeout'
    const diagnosis = listing.diagnosis ?? plainDiagnosis(`${LISTS.tools.method} failed. ${listing.problem}`)
    return { step: LISTS.tools.method, kind, diagnosis, stderr: loss?.stderr }
  }
  run.tools = listing?.items
  if (profile.ping && !connection.isModern && connection.isOpen) {
    const pong = await connection.request('ping')
    if (pong.status !== 'result') run.pingProblem = describeOutcome({ ...pong, diagnosis: undefined })
  }
  return undefined
}
