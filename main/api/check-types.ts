/** The types of `check` and `generate`. They are published, so they import only from `shared`, and by relative paths. */
import type { HostName, ProbeName, Severity } from '../../shared/checks'
import type { GenerateRequest } from '../../shared/generate'
import type { Arguments, TargetOptions } from '../../shared/target'
import type { Stoppable } from './types'

export type { CheckResult, CheckResults, ProbeResult } from '../../shared/checks'
export type { Trial } from '../../shared/trials'
export type { FoundFault, GenerateResult, TestedTool } from '../../shared/generate'

/** Every server of a host's config. */
export interface WholeConfig extends Omit<TargetOptions, 'record'> {
  config: string
}

export interface CheckEachOptions extends Stoppable {
  /** The names of checks to leave out. */
  mute?: string[]
  /** Also tries the server as these would, and finds what they would do to the tools. */
  hosts?: Array<HostName | 'all'>
  /** The least severity that fails. By default, `error`. */
  failOn?: Severity
}

export interface CheckOptions extends CheckEachOptions {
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
