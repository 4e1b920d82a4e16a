import type { AgentNode, AgentRequest, AuditEntry, CallStats, GatewayState, LoadProgress, ToolSearch } from '../hub'
import type { JsonText } from '../json/text'
import type { Settings } from '../settings'
import type { RowKey } from './viewer'

export interface HubCalls {
  'settings.read'(): Settings
  'settings.change'(changes: Partial<Settings>): Settings
  /** Over the connected servers. With no query, every tool whose name clashes. */
  'hub.search'(query: string): ToolSearch
  /** By a saved server's id, or by a gateway client's name and a server's, with a space between. */
  'overview.figures'(): Record<string, CallStats>
  /** The newest entries, newest first. */
  'audit.read'(filter: string): { entries: AuditEntry[]; total: number; problems: string[] }
  'gateway.state'(): GatewayState
  'gateway.switch'(isOn: boolean): void
  /** Resolves with the new token, which is not kept. */
  'gateway.addClient'(name: string): string
  /** The tokens of the connected servers' tools that the gateway offers, and of its two search tools. */
  'gateway.costs'(): { all: number; search: number }
  'audit.export'(filter: string, format: 'csv' | 'jsonl'): string | undefined
  'load.run'(serverId: string, method: string, params: JsonText, count: number, concurrency: number): LoadProgress

  'model.setKey'(key: string): void
  /** Resolves with a `sampling/createMessage` result. */
  'model.sample'(params: JsonText): JsonText
  'agent.nodes'(): AgentNode[]
  'agent.run'(request: AgentRequest): void
  'agent.decide'(node: number, verdict: 'allow' | 'always' | 'deny'): void

  'agent.frame'(node: number): RowKey | undefined
  /** Saves the last run's frames as sessions, one for each server, and resolves with their paths. */
  'agent.save'(): string[]
}

export interface HubEvents {
  'gateway.changed': GatewayState
  'load.progress': LoadProgress
  'agent.changed': AgentNode[]
}
