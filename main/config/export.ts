/** Writes a server in a host's own words. Secrets stay out: each becomes that host's way of asking for a value. */
import { stringify as printToml } from 'smol-toml'
import { inEnvironment } from '@shared/environments'
import type { ConfigHost } from '@shared/import'
import { redirectUriOf } from '@shared/oauth'
import { mapTexts, type RemoteServer, type Server, type StdioServer } from '@shared/server'
import { fill } from '@shared/variables'
import { ownScript } from '../transport/launch'
import { builtIn } from './variables'

export interface ExportedConfig {
  text: string
  /** What the user has to know or do for it to work there. */
  notes: string[]
}

const envName = (variable: string): string => variable.replace(/^\w+:/, '').replace(/\W+/g, '_').toUpperCase()

export function exportConfig(given: Server, host: ConfigHost): ExportedConfig {
  const notes = new Set<string>()
  const inputs = new Map<string, object>()
  const known = builtIn(given)

  const translate = (variable: string, fallback?: string): string => {
    const isEditor = host === 'VS Code' || host === 'Cursor'
    const [kind, id] = variable.split(':')
    if (id === undefined) return isEditor ? `\${${variable}}` : (known.get(variable) ?? '.')
    const name = kind === 'env' ? id : envName(variable)
    if (host === 'VS Code' && kind !== 'env') {
      const { description = id, secret = kind !== 'input' } = given.inputs?.[id] ?? {}
      inputs.set(id, { type: 'promptString', id, description, password: secret })
      return `\${input:${id}}`
    }
    if (host === 'Claude Desktop') {
      if (fallback === undefined) notes.add(`Claude Desktop has no variables. Replace <${name}> with its value.`)
      return fallback ?? `<${name}>`
    }
    if (kind !== 'env') notes.add(`Set ${name} in the environment that ${host} starts in.`)
    if (isEditor && fallback !== undefined) notes.add(`${host} has no defaults for variables, so set ${name}.`)
    if (host === 'Claude Code') return `\${${name}${fallback === undefined ? '' : `:-${fallback}`}}`
    return `\${env:${name}}`
  }

  const server = mapTexts(withRealCommand(inEnvironment(given)), (text) => fill(text, translate))
  if (server.transport !== 'stdio' && server.headersHelper && host !== 'Claude Code')
    notes.add(`${host} runs no headers helper, so it will lack the headers from ${server.headersHelper.command}.`)
  if (server.transport !== 'stdio' && server.oauth?.clientId && host !== 'Claude Code' && host !== 'Cursor')
    notes.add(`The OAuth client ${server.oauth.clientId} was left out. Give it to ${host} when it asks you to sign in.`)
  if ((server.includeTools ?? server.excludeTools) && host !== 'Codex')
    notes.add(`${host} keeps no tool filter in this file, so it will offer every tool until you switch some off there.`)
  if (host === 'Codex') {
    const entry = server.transport === 'stdio' ? codexStdio(server) : codexRemote(server, notes)
    const text = printToml({
      mcp_servers: { [server.name]: { ...entry, ...codexLimits(server) } },
    })
    if (text.includes('${env:')) notes.add('Codex expands no variables inside a value. Replace each ${env:…}.')
    return { text, notes: [...notes] }
  }
  const entries = {
    [server.name]: server.transport === 'stdio' ? stdio(server, host, notes) : remote(server, host, notes),
  }
  const config =
    host === 'VS Code' ? { inputs: orNothing([...inputs.values()]), servers: entries } : { mcpServers: entries }
  return { text: `${JSON.stringify(config, null, 2)}\n`, notes: [...notes] }
}

/** Other hosts do not know that the bare command `wirescope` means this installation. */
function withRealCommand(server: Server): Server {
  if (server.transport !== 'stdio' || server.command !== 'wirescope') return server
  const { file, args, env } = ownScript('cli.cjs', server.args ?? [])
  return { ...server, command: file, args, env: { ...server.env, ...env } }
}

const orNothing = <Value extends object>(value: Value | undefined): Value | undefined =>
  Object.keys(value ?? {}).length > 0 ? value : undefined

function stdio(
  { command, args, env, cwd, envFile, watch, debug }: StdioServer,
  host: ConfigHost,
  notes: Set<string>,
): object {
  const entry = { command, args: orNothing(args), env: orNothing(env) }
  const dev = (watch ?? debug?.type) && {
    watch,
    debug: debug?.type && { type: debug.type, debugpyPath: debug.debugpyPath },
  }
  if (host === 'VS Code') return { type: 'stdio', ...entry, cwd, envFile, dev }
  if (cwd) notes.add(`${host} has no setting for the working folder (${cwd}), so paths must be absolute.`)
  if (host === 'Cursor') return { ...entry, envFile }
  if (envFile) notes.add(`${host} reads no env file, so copy what is needed from ${envFile}.`)
  return entry
}

function remote(server: RemoteServer, host: ConfigHost, notes: Set<string>): object {
  const { transport, url, headers = {}, oauth = {}, headersHelper } = server
  const { clientId, clientSecret, scope } = oauth
  const auth = clientId && { CLIENT_ID: clientId, CLIENT_SECRET: clientSecret, scopes: scope?.split(' ') }
  if (host === 'Cursor') return { url, headers: orNothing(headers), auth }
  const entry = { type: transport === 'sse' ? 'sse' : 'http', url, headers: orNothing(headers) }
  if (host === 'VS Code') return entry
  if (host === 'Claude Code') {
    if (clientSecret)
      notes.add('Claude Code keeps a client secret outside this file. Add the server with --client-secret.')
    const callbackPort = Number(/:(\d+)(?:[/?]|$)/.exec(redirectUriOf(oauth))?.[1]) || undefined
    return {
      ...entry,
      headersHelper: headersHelper?.command,
      oauth: clientId && { clientId, callbackPort, scopes: scope },
    }
  }
  notes.add("Claude Desktop's file takes commands only, so this runs Wirescope as a bridge to the URL.")
  const flags = Object.entries(headers).flatMap(([name, value]) => ['--header', `${name}: ${value}`])
  const { file, args, env } = ownScript('cli.cjs', ['tap', '--url', url, '--transport', transport, ...flags])
  return { command: file, args, env: orNothing(env) }
}

const codexLimits = ({ includeTools, excludeTools, timeoutSeconds, startupSeconds, disabled }: Server): object => ({
  enabled_tools: includeTools,
  disabled_tools: excludeTools,
  tool_timeout_sec: timeoutSeconds,
  startup_timeout_sec: startupSeconds,
  enabled: disabled ? false : undefined,
})

function codexStdio({ command, args, env = {}, cwd }: StdioServer): object {
  const passedOn = Object.keys(env).filter((name) => env[name] === `\${env:${name}}`)
  const set = Object.fromEntries(Object.entries(env).filter(([name]) => !passedOn.includes(name)))
  return { command, args: orNothing(args), cwd, env_vars: orNothing(passedOn), env: orNothing(set) }
}

function codexRemote({ transport, url, headers = {} }: RemoteServer, notes: Set<string>): object {
  if (transport === 'sse') notes.add('Codex speaks Streamable HTTP only, and this server uses HTTP+SSE.')
  return { url, ...codexHeaders(headers) }
}

/** Codex fills in no variables. It has settings that name them. */
export function codexHeaders(headers: Record<string, string>): { http_headers?: object; [key: string]: unknown } {
  const fixed: Record<string, string> = {}
  const fromEnv: Record<string, string> = {}
  let tokenName: string | undefined
  for (const [header, value] of Object.entries(headers)) {
    const [, bearer, name] = /^(Bearer )?\$\{env:(\w+)\}$/.exec(value) ?? []
    if (name && bearer && header.toLowerCase() === 'authorization') tokenName = name
    else if (name && !bearer) fromEnv[header] = name
    else fixed[header] = value
  }
  return { bearer_token_env_var: tokenName, http_headers: orNothing(fixed), env_http_headers: orNothing(fromEnv) }
}
