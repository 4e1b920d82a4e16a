/** The TARGET of a command, and the session that records the connection to it. */
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { named, splitAt } from '@shared/command-line'
import { inEnvironment } from '@shared/environments'
import { UserError } from '@shared/errors'
import { withHelperAllowed } from '@shared/import'
import { NO_RESOURCE } from '@shared/oauth'
import type { Revision } from '@shared/revisions'
import type { OAuthSettings, RemoteServer, Server } from '@shared/server'
import { serverNamed, serversIn } from '../config/find-server'
import { answerFrom, type Ask, refuseToAsk } from '../config/variables'
import { beginSession } from '../operations/recording'
import type { SessionWriter, WriterOptions } from '../session/writer'
import { requireRecorded, REPORTING, say } from './output'

interface RemoteOptions extends Pick<
  OAuthSettings,
  | 'signingAlgorithm'
  | 'keyId'
  | 'workloadToken'
  | 'workloadTokenFile'
  | 'idpClientId'
  | 'idpClientSecret'
  | 'idToken'
  | 'dpop'
> {
  privateKey?: string
  idp?: string
  proxy?: string
  ca?: string
  cert?: string
  key?: string
  trust?: string
  signIn?: boolean
  browser?: boolean
  clientId?: string
  clientSecret?: string
  clientMetadataUrl?: string
  clientCredentials?: boolean
  scope?: string
  callbackPort?: number
  redirectUri?: string
  /** False for --no-resource. */
  resource?: string | false
  issuer?: string
  allowHeadersHelper?: boolean
}

export interface TargetOptions extends RemoteOptions {
  serverCommand?: string[]
  url?: string
  header?: string[]
  server?: string
  config?: string
  record?: string
  protocol?: Revision | 'auto'
  transport?: RemoteServer['transport']
  env?: string[]
  cwd?: string
  sandbox?: boolean
  sandboxImage?: string
  timeout?: number
  maxTime?: number
  input?: string[]
  root?: string[]
  logLevel?: string
  environment?: string
  answers?: string
  debug?: boolean
}

function pairs(given: string[] | undefined, flag: string, joint: string): Record<string, string> {
  const entries = (given ?? []).map((text) => {
    const [name, value] = splitAt(text, joint)
    if (!text.includes(joint) || name.trim() === '') {
      // What follows a name may be a secret, and so may a word that stands alone.
      const [, start] = /^\s*([\w-]{1,40})[\s:=]/.exec(text) ?? []
      const which = start === undefined ? 'one' : `the one that begins with "${start}"`
      throw new UserError(`${flag} takes NAME${joint}VALUE, and ${which} has no "${joint}" after a name.`)
    }
    return [name.trim(), joint === ':' ? value.trim() : value]
  })
  return Object.fromEntries(entries) as Record<string, string>
}

export const hasTarget = ({ serverCommand, url, server, config }: TargetOptions): boolean =>
  (serverCommand ?? url ?? server ?? config) !== undefined

async function baseServer({ serverCommand, url, server, config }: TargetOptions): Promise<Server> {
  const given = [serverCommand, url, server ?? config].filter((target) => target !== undefined)
  if (given.length !== 1) {
    throw new UserError(
      `Give ${given.length === 0 ? 'a' : 'only one'} target: -- COMMAND ARG..., --url URL, or --server NAME.`,
    )
  }
  if (url !== undefined) return named({ name: '', transport: 'auto', url })
  if (!serverCommand) return serverNamed(await serversIn(config, say), server, config)
  const [command, ...args] = serverCommand
  if (!command) throw new UserError("Give the server's command after --.")
  return named({ name: '', transport: 'stdio', command, args })
}

function withRemoteOptions(server: RemoteServer, options: RemoteOptions): RemoteServer {
  const given = <Settings extends object>(settings: Settings): Partial<Settings> =>
    Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)) as Partial<Settings>
  const { proxy = server.proxy, ca, cert, key, trust, clientId, clientSecret, scope, callbackPort } = options
  const { signingAlgorithm, workloadToken, workloadTokenFile, idp, idpClientId, idpClientSecret, idToken, dpop } =
    options
  const [grant, another] = (
    [
      options.clientCredentials && 'client_credentials',
      (workloadToken ?? workloadTokenFile) !== undefined && 'jwt_bearer',
      idp !== undefined && 'enterprise',
    ] as const
  ).flatMap((chosen) => chosen || [])
  if (another) throw new UserError('Give only one of --client-credentials, a workload token and --idp.')
  const { redirectUri, issuer, keyId } = options
  const resource = options.resource === false ? NO_RESOURCE : options.resource
  return {
    ...(options.allowHeadersHelper ? withHelperAllowed(server) : server),
    proxy,
    tls: { ...server.tls, ...given({ caFile: ca, certFile: cert, keyFile: key, fingerprint: trust }) },
    oauth: {
      ...server.oauth,
      ...given({ clientId, clientSecret, metadataUrl: options.clientMetadataUrl, scope, grant, callbackPort }),
      ...given({ redirectUri, resource, issuer, dpop, privateKeyFile: options.privateKey, signingAlgorithm, keyId }),
      ...given({ workloadToken, workloadTokenFile, idpIssuer: idp, idpClientId, idpClientSecret, idToken }),
    },
  }
}

export const targetOf = async (options: TargetOptions): Promise<Server> =>
  withOptions(await baseServer(options), options)

export function withOptions(base: Server, options: TargetOptions): Server {
  const server = inEnvironment(base, options.environment)
  if (options.protocol) server.protocol = options.protocol === 'auto' ? undefined : options.protocol
  server.timeoutSeconds = options.timeout ?? server.timeoutSeconds
  if (options.timeout !== undefined) server.startupSeconds = undefined
  server.maxSeconds = options.maxTime ?? server.maxSeconds
  server.roots =
    options.root?.map((root) => ({ uri: /^\w{2,}:/.test(root) ? root : pathToFileURL(root).href })) ?? server.roots
  const env = pairs(options.env, '--env', '=')
  const headers = pairs(options.header, '--header', ':')
  if (server.transport !== 'stdio' && (options.sandbox || options.sandboxImage))
    throw new UserError('A sandbox is for a server that is a command.')
  if (server.transport !== 'stdio')
    return {
      ...withRemoteOptions(server, options),
      transport: options.transport ?? server.transport,
      headers: { ...server.headers, ...headers },
    }
  if (options.header)
    throw new UserError('--header is for a server with a URL. Give a command its settings with --env.')
  return {
    ...server,
    env: { ...server.env, ...env },
    cwd: options.cwd === undefined ? server.cwd : resolve(options.cwd),
    sandbox: options.sandbox || options.sandboxImage ? { image: options.sandboxImage } : server.sandbox,
  }
}

/** Missing values come from --input or the environment, and otherwise from the terminal if there is one. */
export function askerOf(options: TargetOptions, isInteractive = process.stdin.isTTY && process.stderr.isTTY): Ask {
  const given = new Map(Object.entries(pairs(options.input, '--input', '=')))
  return async (questions) => {
    const { values, open } = answerFrom(given, questions, !isInteractive)
    if (open.length > 0 && !isInteractive) return refuseToAsk(open)
    for (const { variable, description = '', secret, default: fallback } of open) {
      const message = JSON.stringify(`${description} \${${variable}}`.trim()).slice(1, -1)
      const prompt = secret ? await import('@inquirer/password') : await import('@inquirer/input')
      values[variable] = await prompt.default({ message, default: fallback }, { output: process.stderr })
    }
    return { values, remember: false }
  }
}

export function sessionFor(server: Server, { record }: TargetOptions, details: WriterOptions = {}): SessionWriter {
  const session = beginSession(server, record, details, REPORTING)
  // Recording is what a tap is for.
  if (details.kind === 'tap') requireRecorded(session)
  return session
}
