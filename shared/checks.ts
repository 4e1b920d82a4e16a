/** What the checks say. `wirescope check --json` prints these shapes. */
import type { Diagnosis } from './diagnosis'
import type { HostName, LimitSource } from './hosts'
import type { JsonText } from './json/text'
import { type Trial, TRIAL_CHECKS } from './trials'
import type { Verdict } from './verdict'

export { describeSource, HOST_NAMES, type HostName, HOSTS, type LimitSource } from './hosts'

export const SEVERITIES = ['error', 'warning', 'note'] as const

export type Severity = (typeof SEVERITIES)[number]

export interface Finding {
  rule: string
  /** What tells it from the check's other findings, such as a tool's name. It is the same from run to run. */
  subject: string
  severity: Severity
  /** What was seen, the first time. */
  message: string
  consequence: string
  fix: string
  /** Of a failure that was diagnosed, whose message is then the cause. */
  evidence?: string[]
  /** To the specification, in the session's revision. */
  link: string
  /** How often it was seen. */
  count: number
  /** Where it was first seen: the row of the traffic view, from 0, and the line of the session file, from 1. */
  row?: number
  line?: number
  diff?: { before: JsonText; after: JsonText }
  /** Of a finding about what a host does to a tool. Its link is then to the source of the limit. */
  host?: HostName
  /** Of a trial's finding: every host that trips over the same thing. */
  hosts?: HostName[]
  tool?: string
  source?: LimitSource
}

export const bySeverity = (a: { severity: Severity }, b: { severity: Severity }): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)

/** Whether a finding is at least this severe. */
export const reaches = (finding: { severity: Severity }, severity: Severity): boolean =>
  bySeverity(finding, { severity }) <= 0

export interface CheckReport {
  session: string
  server: string
  revision?: string
  /** Why the server did not work, if it did not. This is also the first finding. */
  diagnosis?: Diagnosis
  findings: Finding[]
  /** The checks that are switched off for this server. */
  muted: string[]
  /** The checks for which the session holds nothing to look at, such as those of HTTP for a server on stdio. */
  skipped: string[]
  /** For each host that was asked about. */
  hosts?: HostVerdict[]
  verdict: Verdict
}

export interface CheckResult extends CheckReport {
  /** No finding fails, and all that was asked for could be checked. */
  passed: boolean
  /** Why a part could not be checked. */
  unchecked: string[]
  /** The same as `unchecked`, under the name that the library first gave it. */
  problems: string[]
  probes: ProbeResult[]
  tokens: TokenCosts
  /** One for each host that was asked about, or for the host whose config the server is from. A session has none. */
  trials: Trial[]
}

/** The check of several servers. It passes only if each of them does. */
export interface CheckResults {
  passed: boolean
  verdict: Verdict
  config?: string
  servers: CheckResult[]
  /** The servers that the config switches off. They were not started. */
  disabled: string[]
  /** Why an entry of the config could not be read. */
  skipped: string[]
  /** Those of all the servers. */
  findings: Array<Finding & { server: string }>
  trials: Array<Trial & { server: string }>
}

/** Estimated with the o200k tokenizer, from each tool's name, description and input schema. */
export interface TokenCosts {
  total: number
  tools: Array<{ name: string; tokens: number }>
}

/** What a host may do to a tool, worst first. `sentence` stands between the host's name and the tool's. */
export const HOST_EFFECTS = {
  'list-refused': {
    severity: 'error',
    word: 'breaks all',
    sentence: 'refuses all the tools because of',
    consequence: 'None of the server’s tools can be used there.',
  },
  'tool-lost': {
    severity: 'error',
    word: 'lost',
    sentence: 'loses',
    consequence: 'The model is never offered the tool.',
  },
  'too-many': {
    severity: 'warning',
    word: 'over limit',
    sentence: 'has no room for',
    consequence: 'Users must switch tools off, or some are not offered.',
  },
  'schema-changed': {
    severity: 'warning',
    word: 'schema',
    sentence: 'changes the schema of',
    consequence: 'The model sees another schema than the server gave, so it may make calls that the server refuses.',
  },
  'description-cut': {
    severity: 'warning',
    word: 'cut',
    sentence: 'cuts the description of',
    consequence: 'The model never reads the end of the description.',
  },
  renamed: {
    severity: 'warning',
    word: 'renamed',
    sentence: 'renames',
    consequence: 'The model sees a name that the server’s descriptions and instructions do not use.',
  },
} as const

export type HostEffectKind = keyof typeof HOST_EFFECTS

export const TOOL_LIMIT_CHECKS = Object.keys(HOST_EFFECTS).map((kind) => `host-${kind}`)

export const HOST_CHECK_NAMES = [...TOOL_LIMIT_CHECKS, ...Object.keys(TRIAL_CHECKS)]

export interface HostEffect {
  host: HostName
  tool: string
  /** The name of the host's limit. */
  limit: string
  kind: HostEffectKind
  severity: Severity
  detail: string
  fix: string
  source: LimitSource
}

/** How many of a server's tools a host loses, and how many more it changes in a way that matters. */
export interface HostVerdict {
  host: HostName
  tools: number
  lost: number
  changed: number
}

export interface HostTable {
  /** Hosts put the server's name before each tool's, so the limits on names depend on it. */
  server: string
  tools: string[]
  effects: HostEffect[]
}

export const PROBES = ['arguments', 'paths', 'origin', 'burst'] as const

export type ProbeName = (typeof PROBES)[number]

export interface ProbeRequest {
  probes: ProbeName[]
  tools: string[]
  /** Arguments to start from, in place of a sample. */
  arguments?: JsonText
  /** The folder that the tools should stay inside. */
  root?: string
}

export interface ProbeResult {
  probe: ProbeName
  tool?: string
  outcome: 'passed' | 'found' | 'inconclusive'
  message: string
}

export const describeProbe = ({ probe, tool }: Pick<ProbeResult, 'probe' | 'tool'>): string =>
  tool === undefined ? probe : `${probe} of ${tool}`
