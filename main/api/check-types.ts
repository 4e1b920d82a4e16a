/** The types of `check` and `generate`. They are published, so they import only from `shared`, and by relative paths. */
import type { HostName, ProbeName, Severity } from '../../shared/checks'
import type { GenerateRequest } from '../../shared/generate'
import type { Arguments } from '../../shared/target'
import type { Stoppable } from './types'

export type { CheckResult, ProbeResult } from '../../shared/checks'
export type { FoundFault, GenerateResult, TestedTool } from '../../shared/generate'

export interface CheckOptions extends Stoppable {
  /** The names of checks to leave out. */
  mute?: string[]
  /** Also finds what these would do to the tools. */
  hosts?: Array<HostName | 'all'>
  /** The least severity that fails. By default, `error`. */
  failOn?: Severity
  /** Probes make real calls, so they need a target. */
  probes?: ProbeName[]
  /** The tools that the probes may call. */
  tools?: string[]
  /** The arguments that the probes start from. */
  arguments?: Arguments
  /** The folder that the path probe expects the tools to stay inside. */
  pathRoot?: string
  /** Plans the probes, and runs none. */
  dryRun?: boolean
}

export interface GenerateOptions extends Stoppable, Pick<GenerateRequest, 'runs' | 'seed' | 'out'> {
  /** Arguments that work, for the control calls. */
  arguments?: Arguments
}
