/** The settings file. The window imports only the types from here, and so does not load zod. */
import { z } from 'zod'
import { DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS } from './server'

const seconds = z.number().positive().max(MAX_TIMEOUT_SECONDS)
const count = z.int().positive()

export const healthSchema = z.object({
  everySeconds: seconds.default(30),
  timeoutSeconds: seconds.default(5),
  /** In a row, before a server counts as unhealthy. */
  failures: count.default(3),
})

const gatewayServer = z.strictObject({
  timeoutSeconds: seconds.optional(),
  /** The tools that are offered; `*` stands for any run. Absent: all. */
  tools: z.array(z.string()).optional(),
  /** A call that the server marks as read-only or idempotent may then be sent again. */
  trustAnnotations: z.boolean().optional(),
  /** Its tools and prompts get no prefix. */
  keepNames: z.boolean().optional(),
})

const gatewayClient = z.strictObject({
  /** One of these two. A config file may give the token itself, or `${env:NAME}`. */
  token: z.string().optional(),
  tokenSha256: z
    .string()
    .regex(/^[\da-f]{64}$/)
    .optional(),
  callsPerMinute: count.optional(),
})

/** Strict, because a misspelt key would quietly offer every tool, or lift a limit. */
export const gatewaySchema = z.strictObject({
  /** By name. With none, every server that is not disabled. */
  servers: z.record(z.string(), gatewayServer).default({}),
  clients: z.record(z.string(), gatewayClient).default({}),
  /** Offer only `search_tools` and `call_tool`. */
  search: z.boolean().default(false),
  /** For each client and tool. Absent: no limit. */
  callsPerMinute: count.optional(),
  breaker: z.strictObject({ failures: count.default(5), pauseSeconds: seconds.default(10) }).prefault({}),
  /** Where the window's gateway listens. */
  port: z.int().min(0).max(65535).default(33762),
})

const model = z.object({
  provider: z.enum(['openai-compatible', 'anthropic']),
  url: z.url({ protocol: /^https?$/ }),
  name: z.string().min(1),
})

const known = z.object({
  theme: z.enum(['system', 'light', 'dark']).default('system'),
  /** For a server that has no timeout of its own. */
  timeoutSeconds: seconds.default(DEFAULT_TIMEOUT_SECONDS),
  /** Absent: sessions are kept for ever, whatever their size. */
  keepDays: z.number().positive().optional(),
  keepMegabytes: z.number().positive().optional(),
  /** The command that opens `{file}` at `{line}`. Absent: a known editor is looked for. */
  editor: z.string().optional(),
  /** The ids of the servers whose apps run without a click. */
  runsAppsOf: z.array(z.string()).optional(),
  /** Absent: the official one. */
  registry: z.string().optional(),
  health: healthSchema.prefault({}),
  gateway: gatewaySchema.prefault({}),
  model: model.optional(),
})

/** It keeps the keys that a later version wrote. */
export const settingsSchema: z.ZodType<Settings> = known.loose()

export type Settings = z.infer<typeof known>
export type HealthSettings = z.infer<typeof healthSchema>
export type GatewaySettings = z.infer<typeof gatewaySchema>
export type GatewayServer = z.infer<typeof gatewayServer>
export type ModelSettings = z.infer<typeof model>
