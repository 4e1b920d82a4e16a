/** Many servers as one: what the hub tells the window and the command line. */
import type { JsonText } from './json/text'
import type { StdioServer } from './server'

export interface ToolHit {
  server: string
  name: string
  description: string
  /** The other servers that have a tool of this name. */
  clashes: string[]
}

export interface ToolSearch {
  hits: ToolHit[]
  /** How many were searched. */
  tools: number
  servers: number
}

export type Health = 'unknown' | 'healthy' | 'unhealthy'

export interface UpstreamState {
  client: string
  server: string
  phase: 'connecting' | 'up' | 'down'
  health: Health
  isBreakerOpen: boolean
  restarts: number
  /** Counts the changes of its lists. */
  listings: number
  /** The revision that the gateway speaks to the server. */
  revision?: string
  /** Absent while it is not up. */
  connectedAt?: number
  problem?: string
  session: string
}

/** How the sessions of the gateway's clients name their server. */
export const GATEWAY_SERVER: StdioServer = {
  name: 'gateway',
  transport: 'stdio',
  command: 'wirescope',
  args: ['gateway'],
}

export interface GatewayState {
  url?: string
  upstreams: UpstreamState[]
  /** The sessions that record the clients' side. */
  sessions: string[]
  /** Why the audit lacks calls: a sentence for each session, a client's or a server's, that is not wholly written. */
  recordingProblems?: string[]
}

export interface Latency {
  calls: number
  errors: number
  p50?: number
  p95?: number
  p99?: number
}

export interface CallStats extends Latency {
  tools: Array<Latency & { name: string }>
  /** Equal spans of time, from the first call to the last. `time` is in milliseconds since the epoch. */
  series: Array<Latency & { time: number }>
}

export const LOAD_LIMITS = { count: 10_000, concurrency: 100 }

export interface LoadProgress {
  /** In the order that the answers came. */
  latencies: number[]
  errors: number
  tookMs: number
}

/** `wirescope audit --json` prints one of these on each line, with `arguments` as the JSON that was sent. */
export interface AuditEntry {
  time: string
  caller: string
  server: string
  tool: string
  arguments: JsonText
  outcome: 'ok' | 'error' | 'cancelled' | 'timeout' | 'no answer'
  ms?: number
  session: string
  row: number
  /** A breakpoint answered or dropped it, so the server never saw it. */
  withheld?: true
  /** Of a call through the gateway: the client's request, and then each that the gateway sent for it. */
  hops?: Array<Pick<AuditEntry, 'server' | 'tool' | 'outcome' | 'ms' | 'session' | 'row'>>
}

export interface AgentRequest {
  task: string
  mode: 'all tools' | 'search' | 'orchestrated'
  mostSteps: number
  /** Calls need no approval. */
  isAllowed: boolean
}

export interface AgentNode {
  id: number
  parent?: number
  kind: 'task' | 'subtask' | 'reply' | 'call'
  title: string
  text: string
  state: 'running' | 'waiting' | 'done' | 'failed'
  /** Of a call: its server, that server's name for the tool, what it sent, and where its frame is. */
  server?: string
  tool?: string
  arguments?: JsonText
  frame?: { session: string; id: JsonText }
}

export function latencyOf(tookMs: number[], calls: number, errors: number): Latency {
  const sorted = Float64Array.from(tookMs).sort()
  const at = (share: number): number | undefined => sorted[Math.ceil(share * sorted.length) - 1]
  return { calls, errors, p50: at(0.5), p95: at(0.95), p99: at(0.99) }
}
