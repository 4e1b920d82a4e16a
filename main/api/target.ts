import { resolve } from 'node:path'
import { z } from 'zod'
import { named } from '@shared/command-line'
import { inEnvironment } from '@shared/environments'
import { UserError } from '@shared/errors'
import { REVISIONS } from '@shared/revisions'
import { MAX_TIMEOUT_SECONDS, type Server } from '@shared/server'
import { serverNamed, serversIn } from '../config/find-server'
import { answerFrom, type Ask } from '../config/variables'
import { recordTo, startSession } from '../session/start'
import { SessionWriter } from '../session/writer'
import { mistakesIn } from '../util/mistakes'
import type { Target } from './types'

interface Prepared {
  server: Server
  ask: Ask
  begin(kind?: string): SessionWriter
}

const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

const texts = z.record(z.string(), z.string()).optional()
const common = {
  protocol: z.enum(REVISIONS).optional(),
  timeoutSeconds: z.number().positive().max(MAX_TIMEOUT_SECONDS).optional(),
  record: z.string().optional(),
  inputs: texts,
}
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

function checkTarget(target: Target): void {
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

async function serverOf(target: Target): Promise<Server> {
  if ('server' in target)
    return inEnvironment(serverNamed(await serversIn(target.config), target.server, target.config), target.environment)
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

/** All that a connection to a target needs. The session begins only when it is asked for. */
export async function prepareTarget(given: Target): Promise<Prepared> {
  // `process.env` is no plain object, and its type allows for names without a value.
  const env =
    typeof given === 'object' &&
    given &&
    'env' in given &&
    isObject(given.env) &&
    Object.entries(given.env).filter(([, value]) => value !== undefined)
  const target = env ? { ...given, env: Object.fromEntries(env) } : given
  checkTarget(target)
  return prepareServer(await serverOf(target), target)
}

export function prepareServer(found: Server, target: Partial<Target>): Prepared {
  const { protocol = found.protocol, timeoutSeconds = found.timeoutSeconds, record, inputs = {} } = target
  const server = { ...found, protocol, timeoutSeconds }
  const onTrouble = (trouble?: string): void => void (trouble && process.emitWarning(trouble))
  const ask: Ask = async (questions) => {
    const { values, open } = answerFrom(new Map(Object.entries(inputs)), questions, true)
    if (open.length === 0) return { values, remember: false }
    throw new UserError(
      `The server needs ${open.map(({ variable }) => `\${${variable}}`).join(', ')}. Give each under "inputs", or set it in the environment.`,
    )
  }
  return {
    server,
    ask,
    begin: (kind) =>
      record === undefined
        ? startSession(server, { kind, onTrouble })
        : recordTo(record, server, { kind, onTrouble }, () => {}),
  }
}
