/** The server that an operation is to talk to, with the defaults that every front gets. */
import { resolve } from 'node:path'
import { z } from 'zod'
import { named } from '@shared/command-line'
import { describeWait, type Diagnosis } from '@shared/diagnosis'
import { inEnvironment } from '@shared/environments'
import { UserError } from '@shared/errors'
import { REVISIONS } from '@shared/revisions'
import { MAX_TIMEOUT_SECONDS, type Server } from '@shared/server'
import type { Target, TargetOptions } from '@shared/target'
import type { ConnectOptions } from '../config/connect'
import { serverNamed, serversIn } from '../config/find-server'
import { answerFrom, type Ask } from '../config/variables'
import type { SessionWriter, WriterOptions } from '../session/writer'
import { mistakesIn } from '../util/mistakes'
import type { Context } from './context'
import { beginSession } from './recording'

/** The command line and the window work out the whole server themselves, from flags or from a form. */
export type AnyTarget = Target | (TargetOptions & { definition: Server })

export interface PreparedTarget {
  server: Server
  record: string | undefined
  /** How each connection to it reaches the user. */
  connecting: Pick<ConnectOptions, 'ask' | 'onWarning' | 'browse' | 'onAuth' | 'onSlowStart'>
  /** The session begins only when this is called. */
  begin(details?: WriterOptions): SessionWriter
}

const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

const texts = z.record(z.string(), z.string()).optional()
/** What may be said of any server, or of all those of a config. */
export const targetOptionFields = {
  protocol: z.enum(REVISIONS).optional(),
  timeoutSeconds: z.number().positive().max(MAX_TIMEOUT_SECONDS).optional(),
  inputs: texts,
}
const common = { ...targetOptionFields, record: z.string().optional() }
const KINDS = {
  command: z.strictObject({
    ...common,
    command: z.string().min(1),
    args: z.array(z.string()).optional(),
    env: texts,
    cwd: z.string().optional(),
  }),
  url: z.strictObject({
    ...common,
    url: z.string().min(1),
    headers: texts,
    transport: z.enum(['auto', 'http', 'sse']).optional(),
  }),
  server: z.strictObject({
    ...common,
    server: z.string(),
    config: z.string().optional(),
    environment: z.string().optional(),
  }),
}

function requireValid(target: Target): void {
  const [kind, other] = Object.entries(KINDS).filter(([key]) => key in Object(target))
  if (!kind || other) throw new UserError('A target has exactly one of "command", "url" and "server".')
  const [issue] = kind[1].safeParse(target).error?.issues ?? []
  if (issue?.code === 'unrecognized_keys')
    throw new UserError(
      `A target with "${kind[0]}" takes no "${issue.keys[0]}". It takes ${Object.keys(kind[1].shape).join(', ')}.`,
    )
  if (!issue) return
  const demand = mistakesIn({ issues: [{ ...issue, path: [] }] })
  throw new UserError(`The target's "${issue.path.join('.')}" is not valid. ${demand}`)
}

async function serverOf(target: Target, { warn }: Context): Promise<Server> {
  requireValid(target)
  if ('server' in target)
    return inEnvironment(
      serverNamed(await serversIn(target.config, warn), target.server, target.config),
      target.environment,
    )
  if ('url' in target)
    return named({ name: '', transport: target.transport ?? 'auto', url: target.url, headers: target.headers })
  const { command, args = [], env, cwd } = target
  return named({
    name: '',
    transport: 'stdio',
    command,
    args,
    env: env as Record<string, string> | undefined,
    cwd: cwd && resolve(cwd),
  })
}

/** `process.env` is not a plain object, and its type allows for names without a value. */
function withPlainEnv(target: Target): Target {
  if (!isObject(target) || !('env' in target) || !isObject(target.env)) return target
  return { ...target, env: Object.fromEntries(Object.entries(target.env).filter(([, value]) => value !== undefined)) }
}

function askerOf(inputs: Record<string, string> = {}): Ask {
  return async (questions) => {
    const { values, open } = answerFrom(new Map(Object.entries(inputs)), questions, true)
    if (open.length === 0) return { values, remember: false }
    const names = open.map(({ variable }) => `\${${variable}}`).join(', ')
    throw new UserError(`The server needs ${names}. Give each under "inputs", or set it in the environment.`)
  }
}

export async function prepareTarget(target: AnyTarget, context: Context): Promise<PreparedTarget> {
  const found =
    isObject(target) && 'definition' in target ? target.definition : await serverOf(withPlainEnv(target), context)
  const { protocol = found.protocol, timeoutSeconds = found.timeoutSeconds ?? context.timeoutSeconds, record } = target
  const server = { ...found, protocol, timeoutSeconds }
  const { warn: onWarning, browse, onAuth } = context
  const onSlowStart = (diagnosis: Diagnosis): void => context.tell?.(describeWait(diagnosis))
  return {
    server,
    record,
    connecting: { ask: context.askerFor?.(server) ?? askerOf(target.inputs), onWarning, browse, onAuth, onSlowStart },
    begin: (details = {}) => beginSession(server, record, details, context),
  }
}
