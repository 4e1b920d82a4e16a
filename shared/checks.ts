/** What the checks say. `wirescope check --json` prints these shapes. */
import type { JsonText } from './json/text'

export const SEVERITIES = ['error', 'warning', 'note'] as const

export type Severity = (typeof SEVERITIES)[number]

export interface Finding {
  rule: string
  severity: Severity
  /** What was seen, the first time. */
  message: string
  consequence: string
  fix: string
  /** To the specification, in the session's revision. */
  link: string
  /** How often it was seen. */
  count: number
  /** Where it was first seen: the row of the traffic view, from 0, and the line of the session file, from 1. */
  row?: number
  line?: number
  diff?: { before: JsonText; after: JsonText }
}

export interface CheckReport {
  session: string
  server: string
  revision?: string
  findings: Finding[]
  /** The checks that are switched off for this server. */
  muted: string[]
}

/** Estimated with the o200k tokenizer, from each tool's name, description and input schema. */
export interface TokenCosts {
  total: number
  tools: Array<{ name: string; tokens: number }>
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
