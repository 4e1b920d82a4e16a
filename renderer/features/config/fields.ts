/** A server as the editor holds it. It has the fields of a command and of a URL, so that switching loses nothing. */
import { named } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { syntaxProblem } from '@shared/form/draft'
import { isObjectText } from '@shared/json/text'
import { isRevision } from '@shared/revisions'
import {
  GRANTS,
  MAX_TIMEOUT_SECONDS,
  type OAuthSettings,
  type RemoteServer,
  type Server,
  type StdioServer,
  type TlsSettings,
} from '@shared/server'
import { type Bind, parsePort, parsePositive } from '../../ui/fields'
import { debugSettingsOf, type DebugTexts, debugTextsOf } from './debug-fields'
import type { EnvironmentRow } from './environments'
import type { Pair } from './rows-editor'

type Texts<Settings> = Partial<Record<keyof Settings, string>>

export interface Fields {
  name: string
  transport: Server['transport']
  command: string
  args: string[]
  env: Pair[]
  cwd: string
  envFile: string
  watch: string[]
  debug: DebugTexts
  environments: EnvironmentRow[]
  isSandboxed: boolean
  image: string
  url: string
  token: string
  headers: Pair[]
  proxy: string
  tls: Texts<TlsSettings>
  oauth: Texts<OAuthSettings>
  protocol: string
  timeout: string
  maxTime: string
  startup: string
  /** Undefined allows all tools. */
  includeTools: string[] | undefined
  excludeTools: string[]
  helper: string
  isHelperAllowed: boolean
  skipHandshake: boolean
  capabilities: string
  info: string
  meta: string
  secrecy: Record<string, boolean>
}

export interface PartProps {
  fields: Fields
  bind: Bind<Fields>
}

type AnyServer = Partial<Omit<StdioServer, 'transport'> & Omit<RemoteServer, 'transport'>> & Pick<Server, 'transport'>

const isBearer = ([name, value]: Pair): boolean => name.toLowerCase() === 'authorization' && value.startsWith('Bearer ')

export function fieldsOf(server: AnyServer = { transport: 'stdio' }): Fields {
  const { name = '', transport, command = '', args = [], cwd = '', envFile = '', watch = [], url = '', client } = server
  const headers = Object.entries(server.headers ?? {})
  return {
    name,
    transport,
    command,
    args,
    env: Object.entries(server.env ?? {}),
    cwd,
    envFile,
    watch,
    debug: debugTextsOf(server.debug),
    environments: Object.entries(server.environments ?? {}).map(([set, variables]) => ({
      name: set,
      variables: Object.entries(variables),
      isInUse: set === server.environment,
    })),
    isSandboxed: server.sandbox !== undefined,
    image: server.sandbox?.image ?? '',
    url,
    token: headers.find(isBearer)?.[1].slice('Bearer '.length) ?? '',
    headers: headers.filter((header) => !isBearer(header)),
    proxy: server.proxy ?? '',
    tls: server.tls ?? {},
    oauth: {
      ...server.oauth,
      callbackPort: server.oauth?.callbackPort?.toString(),
      dpop: server.oauth?.dpop ? 'on' : '',
    },
    protocol: server.protocol ?? '',
    timeout: String(server.timeoutSeconds ?? ''),
    maxTime: String(server.maxSeconds ?? ''),
    startup: String(server.startupSeconds ?? ''),
    includeTools: server.includeTools,
    excludeTools: server.excludeTools ?? [],
    helper: server.headersHelper?.command ?? '',
    isHelperAllowed: server.headersHelper?.isAllowed ?? false,
    skipHandshake: server.skipHandshake ?? false,
    capabilities: client?.capabilities ?? '',
    info: client?.info ?? '',
    meta: client?.meta ?? '',
    secrecy: server.secrecy ?? {},
  }
}

/** The fields after a paste. What the user has typed since the last one stays, unless the paste has its own. */
export function withPasted(now: Fields, last: Fields, pasted: Fields): Fields {
  const blank = fieldsOf()
  const isSame = (a: Fields, b: Fields, key: keyof Fields): boolean => JSON.stringify(a[key]) === JSON.stringify(b[key])
  const typed = (Object.keys(now) as Array<keyof Fields>).filter((key) => {
    if (key === 'name') return now.name.trim() !== '' && now.name !== last.name
    return (
      !['transport', 'args', 'isHelperAllowed'].includes(key) && !isSame(now, last, key) && isSame(pasted, blank, key)
    )
  })
  return { ...pasted, ...Object.fromEntries(typed.map((key) => [key, now[key]])) }
}

function jsonObject(text: string, label: string): string | undefined {
  if (text.trim() === '') return undefined
  const problem = syntaxProblem(text) ?? (isObjectText(text) ? undefined : 'It must be a JSON object.')
  if (problem) throw new UserError(`${label}: ${problem}`)
  return text
}

function recordOf(pairs: Pair[], noun: string): Record<string, string> | undefined {
  const given = pairs
    .filter(([name, value]) => name.trim() !== '' || value !== '')
    .map(([name, value]): Pair => [name.trim(), value])
  given.forEach(([name], at) => {
    if (name === '') throw new UserError(`A ${noun} has a value and no name.`)
    if (given.findIndex(([other]) => other === name) < at) throw new UserError(`The ${noun} ${name} is given twice.`)
  })
  return given.length > 0 ? Object.fromEntries(given) : undefined
}

function environmentsOf(rows: EnvironmentRow[]): Pick<Server, 'environments' | 'environment'> {
  const sets = rows
    .map(({ name, variables, isInUse }) => ({ name: name.trim(), set: recordOf(variables, 'variable'), isInUse }))
    .filter(({ name, set }) => name !== '' || set)
  sets.forEach(({ name }, at) => {
    if (name === '') throw new UserError('An environment has variables and no name.')
    if (sets.findIndex((other) => other.name === name) < at)
      throw new UserError(`The environment ${name} is given twice.`)
  })
  return {
    environments: unlessEmpty(Object.fromEntries(sets.map(({ name, set = {} }) => [name, set]))),
    environment: sets.find(({ isInUse }) => isInUse)?.name,
  }
}

const defined = <Value extends object>(value: Value): Value =>
  Object.fromEntries(Object.entries(value).filter(([, item]) => item !== undefined)) as Value
const unlessEmpty = <Value extends object>(value: Value): Value | undefined =>
  Object.keys(value).length > 0 ? value : undefined

const filledRows = (rows: string[]): string[] => rows.map((row) => row.trim()).filter(Boolean)

/** The settings that only a command, or only a URL, can have. */
const TRANSPORT_KEYS = [
  'command',
  'args',
  'env',
  'cwd',
  'watch',
  'debug',
  'sandbox',
  'url',
  'headers',
  'headersHelper',
  'proxy',
  'tls',
  'oauth',
]

const filledIn = <Settings>(texts: Texts<Settings>): Texts<Settings> =>
  Object.fromEntries(Object.entries<string | undefined>(texts).filter(([, text]) => text?.trim())) as Texts<Settings>

function oauthOf({ grant, callbackPort: port, dpop, ...texts }: Fields['oauth']): OAuthSettings {
  const callbackPort = parsePort(port, 'The callback port')
  if (grant && !texts.clientId)
    throw new UserError(
      `${grant === 'client_credentials' ? 'Client credentials need' : 'This kind of sign-in needs'} a client id.`,
    )
  return defined({
    ...texts,
    grant: GRANTS.find((known) => known === grant),
    callbackPort,
    dpop: dpop ? true : undefined,
  })
}

/** Throws a UserError that names the field at fault. What the editor has no field for is kept from `original`. */
export function serverOf(fields: Fields, original?: Server): Server {
  const kept = Object.fromEntries(Object.entries(original ?? {}).filter(([key]) => !TRANSPORT_KEYS.includes(key)))
  const client = {
    capabilities: jsonObject(fields.capabilities, 'Client capabilities'),
    info: jsonObject(fields.info, 'Client info'),
    meta: jsonObject(fields.meta, '_meta'),
  }
  const common = {
    ...kept,
    name: fields.name.trim(),
    envFile: fields.envFile.trim() || undefined,
    protocol: isRevision(fields.protocol) ? fields.protocol : undefined,
    timeoutSeconds: parsePositive(fields.timeout, 'The idle timeout', { most: MAX_TIMEOUT_SECONDS }),
    maxSeconds: parsePositive(fields.maxTime, 'The overall limit', { most: MAX_TIMEOUT_SECONDS }),
    startupSeconds: parsePositive(fields.startup, 'The handshake’s limit', { most: MAX_TIMEOUT_SECONDS }),
    includeTools: fields.includeTools && filledRows(fields.includeTools),
    excludeTools: unlessEmpty(filledRows(fields.excludeTools)),
    skipHandshake: fields.skipHandshake || undefined,
    client: unlessEmpty(defined(client)),
    secrecy: unlessEmpty(fields.secrecy),
    ...environmentsOf(fields.environments),
  }
  if (fields.transport === 'stdio') {
    if (fields.command.trim() === '') throw new UserError('Give the command that starts the server.')
    return named(
      defined({
        ...common,
        transport: 'stdio',
        command: fields.command.trim(),
        args: unlessEmpty(fields.args),
        env: recordOf(fields.env, 'variable'),
        cwd: fields.cwd.trim() || undefined,
        debug: debugSettingsOf(fields.debug),
        sandbox: fields.isSandboxed ? defined({ image: fields.image.trim() || undefined }) : undefined,
        watch: unlessEmpty(filledRows(fields.watch)),
      }),
    )
  }
  if (!/^(?:https?:\/\/|\$\{)/i.test(fields.url.trim()))
    throw new UserError('Give the server’s address, such as http://localhost:3000/mcp.')
  const bearer: Pair[] = fields.token.trim()
    ? [['Authorization', `Bearer ${fields.token.trim().replace(/^Bearer +/i, '')}`]]
    : []
  return named(
    defined({
      ...common,
      transport: fields.transport,
      url: fields.url.trim(),
      headers: recordOf([...bearer, ...fields.headers], 'header'),
      headersHelper: fields.helper.trim()
        ? { command: fields.helper.trim(), isAllowed: fields.isHelperAllowed }
        : undefined,
      proxy: fields.proxy.trim() || undefined,
      tls: unlessEmpty(filledIn(fields.tls)),
      oauth: unlessEmpty(oauthOf(filledIn(fields.oauth))),
    }),
  )
}
