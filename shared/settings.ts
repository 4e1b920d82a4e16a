export const THEMES = ['system', 'light', 'dark'] as const

export interface HealthSettings {
  everySeconds: number
  timeoutSeconds: number
  /** In a row, before a server counts as unhealthy. */
  failures: number
}

export interface GatewayServer {
  timeoutSeconds?: number
  /** The tools that are offered; `*` stands for any run. Absent: all. */
  tools?: string[]
  /** A call that the server marks as read-only or idempotent may then be sent again. */
  trustAnnotations?: boolean
  /** Its tools and prompts get no prefix. */
  keepNames?: boolean
}

interface GatewayClient {
  /** One of these two. A config file may give the token itself, or `${env:NAME}`. */
  token?: string
  tokenSha256?: string
  callsPerMinute?: number
}

export interface GatewaySettings {
  /** By name. With none, every server that is not disabled. */
  servers: Record<string, GatewayServer>
  clients: Record<string, GatewayClient>
  /** Offer only `search_tools` and `call_tool`. */
  search: boolean
  /** For each client and tool. Absent: no limit. */
  callsPerMinute?: number
  breaker: { failures: number; pauseSeconds: number }
  /** Where the window's gateway listens. */
  port: number
}

export interface ModelSettings {
  provider: 'openai-compatible' | 'anthropic'
  url: string
  name: string
}

export interface Settings {
  theme: (typeof THEMES)[number]
  /** For a server that has no timeout of its own. */
  timeoutSeconds: number
  /** Absent: sessions are kept for ever, whatever their size. */
  keepDays?: number
  keepMegabytes?: number
  health: HealthSettings
  gateway: GatewaySettings
  model?: ModelSettings
  /** The command that opens `{file}` at `{line}`. Absent: a known editor is looked for. */
  editor?: string
  /** The ids of the servers whose apps run without a click. */
  runsAppsOf?: string[]
  /** Absent: the official one. */
  registry?: string
}
