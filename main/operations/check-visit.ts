/** The connection that `check` makes to a server, whose session the checks then read. */
import { appUriOf } from '@shared/apps'
import type { ProbeRequest, ProbeResult } from '@shared/checks'
import { messageOf, UserError } from '@shared/errors'
import { objectText, quote } from '@shared/json/text'
import { isServersFault } from '@shared/verdict'
import { CHECK_CAPABILITIES } from '../check/capabilities'
import { tryExperiment } from '../check/experiments'
import { compareWithLastSeen } from '../check/memory'
import type { Baseline } from '../check/trial/runner'
import type { Connection } from '../client/connection'
import { gapIn, type Listing } from '../client/lists'
import { connectionTo } from '../config/connect'
import { refuseToAsk } from '../config/variables'
import { planProbes, plansNotRun, runProbes } from '../fuzz/probes'
import { type LogHooks, open, requireSignedIn } from './connecting'
import type { Context } from './context'
import type { PreparedTarget } from './target'

export interface CheckHooks extends LogHooks {
  /** A server that cannot be reached gets a result that says so, in place of an error. */
  reportsUnreachable?: boolean
  /** Told the end of the stderr of a server that has died, without its secrets. */
  onStderr?(server: string, text: string): void
}

/** Reads the other lists of a server, and the pages of its apps, into its session, where the checks find them. */
async function readRest(connection: Connection, listing: Listing, signal?: AbortSignal): Promise<void> {
  const { lists } = connection
  requireSignedIn(connection, gapIn(listing))
  // The other lists would only wait as long, for the same cause.
  if (listing.diagnosis && listing.outcome === 'timeout') return
  await compareWithLastSeen(connection, listing.items)
  for (const name of lists.declared)
    if (name !== 'tools') requireSignedIn(connection, gapIn(await lists.read(name, { signal })))
  for (const uri of new Set(listing.items.map(appUriOf)))
    if (uri?.startsWith('ui://'))
      await connection.request('resources/read', objectText({ uri: quote(uri) }), { signal })
}

export interface Visit {
  path: string
  probes: ProbeResult[]
  /** Why there was no server to check. */
  unreachable?: string
  /** What the trials start from. */
  baseline: Baseline
  /** The values that the user gave for the server's variables. */
  answers: Record<string, string>
}

/** Records a session of a server's lists and of the probes. What goes wrong with the server is left for the checks to find there. */
export async function visit(
  { server, connecting, begin }: PreparedTarget,
  request: ProbeRequest,
  isDryRun: boolean,
  context: Context & CheckHooks,
): Promise<Visit> {
  const { signal, onLog } = context
  let resolved = server
  const answers: Record<string, string> = {}
  const connection = connectionTo(server, begin(), {
    ...connecting,
    onLog,
    capabilities: CHECK_CAPABILITIES,
    async ask(questions) {
      const given = await (connecting.ask ?? refuseToAsk)(questions)
      Object.assign(answers, given.values)
      return given
    },
    onResolved: (filledIn) => {
      resolved = filledIn
    },
  })
  const { session } = connection
  const probing = { connection, request, signal }
  const release = session.keepOpen()
  const startedAt = performance.now()
  const baseline: Baseline = { tookMs: 0, toolCount: 0 }
  let unreachable: string | undefined
  let probes: ProbeResult[] = []
  try {
    let plans = plansNotRun(request)
    try {
      await open(connection, context)
      const listing = await connection.lists.read('tools', { signal })
      const hasTools = gapIn(listing) === undefined
      baseline.declaresTools = connection.lists.declared.includes('tools')
      baseline.problem = listing.isRefused && !baseline.declaresTools ? undefined : gapIn(listing)
      baseline.tookMs = performance.now() - startedAt
      baseline.toolCount = listing.items.length
      baseline.revision = connection.greeting?.revision
      baseline.transport = connection.transport.kind
      await readRest(connection, listing, signal)
      if (connection.isOpen && (hasTools || request.tools.length === 0)) plans = planProbes(probing)
    } catch (error) {
      const isReported = error instanceof UserError && context.reportsUnreachable && !signal?.aborted
      if (!isServersFault(error) && !isReported) throw error
      baseline.problem = messageOf(error)
      if (!isServersFault(error)) unreachable = messageOf(error)
    }
    if (connection.loss?.stderr) context.onStderr?.(server.name, connection.loss.stderr)
    await tryExperiment({ connection, server: resolved, signal }, (message) => context.tell?.(message))
    const lines = plans.flatMap((plan) => plan.lines)
    if (lines.length > 0) context.tell?.([`The probes ${isDryRun ? 'would' : 'will'}:`, ...lines].join('\n  '))
    if (!isDryRun) probes = await runProbes(probing, plans)
  } finally {
    await connection.close()
    release()
  }
  if (session.shortfall)
    throw new UserError(`Nothing was checked, since the checks read the session. ${session.shortfall}`)
  return { path: session.path, probes, unreachable, baseline, answers }
}
