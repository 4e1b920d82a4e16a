import { z } from 'zod'
import { isJsonObject, tryParseJson } from '@shared/json/value'
import { REVISIONS } from '@shared/revisions'
import { DEBUGGERS, GRANTS, MAX_TIMEOUT_SECONDS, type SavedServer, type Server } from '@shared/server'

const jsonObject = z.string().refine((text) => isJsonObject(tryParseJson(text)), 'Must be a JSON object.')
const input = z
  .looseObject({ description: z.string(), secret: z.boolean(), default: z.string(), multiple: z.boolean() })
  .partial()
const text = z.string().optional()
const texts = z.record(z.string(), z.string()).optional()
const seconds = z.number().positive().max(MAX_TIMEOUT_SECONDS).optional()
const options = {
  name: z.string().min(1),
  disabled: z.boolean().optional(),
  protocol: z.enum(REVISIONS).optional(),
  timeoutSeconds: seconds,
  maxSeconds: seconds,
  startupSeconds: seconds,
  includeTools: z.array(z.string()).optional(),
  excludeTools: z.array(z.string()).optional(),
  checksHealth: z.boolean().optional(),
  skipHandshake: z.boolean().optional(),
  client: z.looseObject({ capabilities: jsonObject, info: jsonObject, meta: jsonObject }).partial().optional(),
  roots: z.array(z.looseObject({ uri: z.string(), name: text })).optional(),
  workspaceFolder: text,
  inputs: z.record(z.string(), input).optional(),
  secrecy: z.record(z.string(), z.boolean()).optional(),
  envFile: text,
  environments: z.record(z.string(), z.record(z.string(), z.string())).optional(),
  environment: text,
  source: z.object({ path: z.string(), name: z.string() }).optional(),
}
const stdio = z.looseObject({
  ...options,
  transport: z.literal('stdio'),
  command: z.string().min(1),
  args: z.array(z.string()).optional(),
  env: texts,
  cwd: text,
  watch: z.array(z.string()).optional(),
  debug: z
    .looseObject({ type: z.enum(DEBUGGERS), port: z.int().min(1).max(65535), debugpyPath: z.string() })
    .partial()
    .optional(),
  sandbox: z.looseObject({ image: text }).optional(),
})
const remote = z.looseObject({
  ...options,
  transport: z.enum(['http', 'sse', 'auto']),
  url: z.string().min(1),
  headers: texts,
  headersHelper: z.looseObject({ command: z.string().min(1), isAllowed: z.boolean().optional() }).optional(),
  proxy: text,
  tls: z.looseObject({ caFile: text, certFile: text, keyFile: text, passphrase: text, fingerprint: text }).optional(),
  oauth: z
    .looseObject({
      clientId: text,
      clientSecret: text,
      metadataUrl: text,
      scope: text,
      redirectUri: text,
      resource: text,
      issuer: text,
      grant: z.enum(GRANTS).optional(),
      privateKeyFile: text,
      signingAlgorithm: text,
      keyId: text,
      workloadToken: text,
      workloadTokenFile: text,
      idpIssuer: text,
      idpClientId: text,
      idpClientSecret: text,
      idToken: text,
      dpop: z.boolean().optional(),
      callbackPort: z.int().min(1).max(65535).optional(),
    })
    .optional(),
})

export const serverSchema: z.ZodType<Server> = z.discriminatedUnion('transport', [stdio, remote])

export const savedServerSchema: z.ZodType<SavedServer> = serverSchema.and(z.looseObject({ id: z.string() }))
