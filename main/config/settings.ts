import { z } from 'zod'
import { UserError } from '@shared/errors'
import { DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS } from '@shared/server'
import { type Settings, THEMES } from '@shared/settings'
import { mistakesInForm } from '../util/mistakes'
import { dataPath } from '../util/paths'
import { storedFile, type StoredFile } from '../util/stored-file'

const seconds = z.number().positive().max(MAX_TIMEOUT_SECONDS)
const count = z.int().positive()

export const healthSchema = z.object({
  everySeconds: seconds.default(30),
  timeoutSeconds: seconds.default(5),
  failures: count.default(3),
})

/** Strict, because a misspelt key would quietly offer every tool, or lift a limit. */
export const gatewaySchema = z.strictObject({
  servers: z
    .record(
      z.string(),
      z
        .strictObject({
          timeoutSeconds: seconds,
          tools: z.array(z.string()),
          trustAnnotations: z.boolean(),
          keepNames: z.boolean(),
        })
        .partial(),
    )
    .default({}),
  clients: z
    .record(
      z.string(),
      z
        .strictObject({ token: z.string(), tokenSha256: z.string().regex(/^[\da-f]{64}$/), callsPerMinute: count })
        .partial(),
    )
    .default({}),
  search: z.boolean().default(false),
  callsPerMinute: count.optional(),
  breaker: z.strictObject({ failures: count.default(5), pauseSeconds: seconds.default(10) }).prefault({}),
  port: z.int().min(0).max(65535).default(33762),
})

const schema = z.looseObject({
  theme: z.enum(THEMES).default('system'),
  timeoutSeconds: seconds.default(DEFAULT_TIMEOUT_SECONDS),
  keepDays: z.number().positive().optional(),
  keepMegabytes: z.number().positive().optional(),
  editor: z.string().optional(),
  runsAppsOf: z.array(z.string()).optional(),
  registry: z.string().optional(),
  health: healthSchema.prefault({}),
  gateway: gatewaySchema.prefault({}),
  model: z
    .object({
      provider: z.enum(['openai-compatible', 'anthropic']),
      url: z.url({ protocol: /^https?$/ }),
      name: z.string().min(1),
    })
    .optional(),
})

const file = (): StoredFile<Settings> => storedFile(dataPath('settings.json'), schema)

export const readSettings = (): Promise<Settings> => file().read()

/** Throws, and changes nothing, if the outcome would not be valid. */
export const changeSettings = (changes: (now: Settings) => Partial<Settings>): Promise<Settings> =>
  file().update((settings) => {
    const changed = changes(settings)
    const { data, error } = schema.safeParse({ ...settings, ...changed })
    if (error) throw new UserError(mistakesInForm(error))
    return Object.assign(settings, changed, data)
  })
