import type { CheckResult, HostName, ProbeRequest, ProbeResult } from '../checks'
import type { GenerateRequest, GenerateResult } from '../generate'

export interface CheckCalls {
  'checks.mute'(server: string, rule: string, isMuted: boolean): void
  /** The SARIF text of a session's check, without secrets. It is the job `check PATH`. */
  'checks.sarif'(path: string): string
  /** Checks a saved server on connections of its own, and tries it as this host would. It is the job `trial`. */
  'checks.trial'(serverId: string, host: HostName): CheckResult
  /** All that the probes would do, in words. Nothing is sent. */
  'probes.plan'(serverId: string, request: ProbeRequest): string[]
  'probes.run'(serverId: string, request: ProbeRequest): ProbeResult[]
  /** Tests tools with generated inputs, on a connection of its own to a saved server. It is the job `generate`. */
  'generate.run'(serverId: string, request: GenerateRequest): GenerateResult
}
