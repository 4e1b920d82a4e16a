import type { ProbeRequest, ProbeResult } from '../checks'

export interface CheckCalls {
  'checks.mute'(server: string, rule: string, isMuted: boolean): void
  /** All that the probes would do, in words. Nothing is sent. */
  'probes.plan'(serverId: string, request: ProbeRequest): string[]
  'probes.run'(serverId: string, request: ProbeRequest): ProbeResult[]
}
