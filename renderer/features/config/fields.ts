/** A server as the editor holds it. It has the fields of a command and of a URL, so that switching loses nothing. */
import { named } from '@shared/command-line'
import { UserError } from '@shared/errors'
import { syntaxProblem } from '@shared/form/draft'
import { isObjectText } from '@shared/json/text'
import { isRevision } from '@shared/revisions'
import {
  DEBUGGERS,
  GRANTS,
  MAX_TIMEOUT_SECONDS,
  type RemoteServer,
  type Server,
  type StdioServer,
} from '@shared/server'
import { type Bind, type Bound, parsePort, parsePositive } from '../../ui/fields'
import type { EnvironmentRow } from './environments'
import type { Pair } from './rows-editor'

type AnyServer = Partial<Omit<StdioServer, 'transport'> & Omit<RemoteServer, 'transport'>> & Pick<Server, 'transport'>

/** The settings that are typed as one text each. */
const TEXTS = ['name', 'command', 'cwd', 'envFile', 'url', 'proxy', 'protocol'] as const
const TIMEOUTS = ['timeoutSeconds', 'maxSeconds', 'startupSeconds'] as const

/** The settings that are objects, of which each member is typed as a text. */
type Group = 'client' | 'debug' | 'oauth' | 'tls'
type GroupTexts = { [Name in Group]: Partial<Record<keyof NonNullable<AnyServer[Name]>, string>> }
type Texts = Record<(typeof TEXTS | typeof TIMEOUTS)[number], string>

export interface Fields extends Texts, GroupTexts, Pick<Server, 'transport' | 'includeTools'> {
  args: string[]
  env: Pair[]
  watch: string[]
  environments: EnvironmentRow[]
  isSandboxed: boolean
  image: string
  token: string
  headers: Pair[]
  excludeTools: string[]
  helper: string
  isHelperAllowed: boolean
  skipHandshake: boolean
  secrecy: Record<string, boolean>
}

/** Gives the props that tie a control to one text of a group. */
export function bindGroup<Name extends Group>(
  bind: Bind<Fields>,
  name: Name,
): (key: keyof Fields[Name]) => Bound<string> {
  const { value: texts, onChange } = bind(name)
  return (key) => ({ value: String(texts[key] ?? ''), onChange: (text) => onChange({ ...texts, [key]: text }) })
}

export interface PartProps {
  fields: Fields
  bind: Bind<Fields>
}

const isBearer = ([name, value]: Pair): boolean => name.toLowerCase() === 'authorization' && value.startsWith('Bearer ')

export function fieldsOf(server: AnyServer = { transport: 'stdio' }): Fields {
  const { transport, args = [], watch = [], client = {}, tls = {}, oauth, debug, excludeTools = [] } = server
  const headers = Object.entries(server.headers ?? {})
  return {
    ...(Object.fromEntries([...TEXTS, ...TIMEOUTS].map((key) => [key, String(server[key] ?? '')])) as Texts),
    transport,
    args,
    env: Object.entries(server.env ?? {}),
    watch,
    debug: { ...debug, port: debug?.port?.toString() },
    environments: Object.entries(server.environments ?? {}).map(([set, variables]) => ({
      name: set,
      variables: Object.entries(variables),
      isInUse: set === server.environment,
    })),
    isSandboxed: server.sandbox !== undefined,
    image: server.sandbox?.image ?? '',
    token: headers.find(isBearer)?.[1].slice('Bearer '.length) ?? '',
    headers: headers.filter((header) => !isBearer(header)),
    tls,
    oauth: { ...oauth, callbackPort: oauth?.callbackPort?.toString(), dpop: oauth?.dpop ? 'on' : '' },
    includeTools: server.includeTools,
    excludeTools,
    helper: server.headersHelper?.command ?? '',
    isHelperAllowed: server.headersHelper?.isAllowed ?? false,
    skipHandshake: server.skipHandshake ?? false,
    client,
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

function jsonObject(text: string | undefined, label: string): string | undefined {
  if (!text?.trim()) return undefined
  const problem = syntaxProblem(text) ?? (isObjectText(text) ? undefined : 'It must be a JSON object.')
  if (problem) throw new UserError(`${label}: ${problem}`)
  return text
}

/** Throws a UserError with `unnamed` for a row that has no name, and for a name that is given twice. */
function checkNames(names: string[], noun: string, unnamed: string): void {
  names.forEach((name, at) => {
    if (name === '') throw new UserError(unnamed)
    if (names.indexOf(name) < at) throw new UserError(`The ${noun} ${name} is given twice.`)
  })
}

function recordOf(pairs: Pair[], noun: string): Record<string, string> | undefined {
  const given = pairs.map(([name, value]): Pair => [name.trim(), value]).filter(([name, value]) => name || value)
  const names = given.map(([name]) => name)
  checkNames(names, noun, `A ${noun} has a value and no name.`)
  return unlessEmpty(Object.fromEntries(given))
}

function environmentsOf(rows: EnvironmentRow[]): Pick<Server, 'environments' | 'environment'> {
  const sets = rows
    .map(({ name, variables, isInUse }) => ({ name: name.trim(), set: recordOf(variables, 'variable'), isInUse }))
    .filter(({ name, set }) => name !== '' || set)
  const names = sets.map(({ name }) => name)
  checkNames(names, 'environment', 'An environment has variables and no name.')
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

/** The settings that only a command can have, and those that only a URL can have. */
const COMMAND_KEYS = ['command', 'args', 'env', 'cwd', 'watch', 'debug', 'sandbox']
const URL_KEYS = ['url', 'headers', 'headersHelper', 'proxy', 'tls', 'oauth']

const filledIn = <Given extends Partial<Record<string, string>>>(texts: Given): Given =>
  Object.fromEntries(Object.entries(texts).filter(([, text]) => text?.trim())) as Given

function debugOf({ type, port, debugpyPath }: Fields['debug']): NonNullable<StdioServer['debug']> {
  return defined({
    type: DEBUGGERS.find((known) => known === type),
    port: parsePort(port?.trim(), 'The debugger’s port'),
    debugpyPath: debugpyPath?.trim() || undefined,
  })
}

function oauthOf({ grant, callbackPort: port, dpop, ...texts }: Fields['oauth']): NonNullable<RemoteServer['oauth']> {
  const callbackPort = parsePort(port, 'The callback port')
  if (grant && !texts.clientId)
    throw new UserError(
      `${grant === 'client_credentials' ? 'Client credentials need' : 'This kind of sign-in needs'} a client id.`,
    )
  const knownGrant = GRANTS.find((known) => known === grant)
  return defined({ ...texts, grant: knownGrant, callbackPort, dpop: dpop ? true : undefined })
}

/** Throws a UserError that names the field at fault. What the editor has no field for is kept from `original`. */
export function serverOf(fields: Fields, original?: Server): Server {
  const isCommon = (key: string): boolean => !COMMAND_KEYS.includes(key) && !URL_KEYS.includes(key)
  const kept = Object.fromEntries(Object.entries(original ?? {}).filter(([key]) => isCommon(key)))
  const client = {
    capabilities: jsonObject(fields.client.capabilities, 'Client capabilities'),
    info: jsonObject(fields.client.info, 'Client info'),
    meta: jsonObject(fields.client.meta, '_meta'),
  }
  const common = {
    ...kept,
    name: fields.name.trim(),
    envFile: fields.envFile.trim() || undefined,
    protocol: isRevision(fields.protocol) ? fields.protocol : undefined,
    timeoutSeconds: parsePositive(fields.timeoutSeconds, 'The idle timeout', { most: MAX_TIMEOUT_SECONDS }),
    maxSeconds: parsePositive(fields.maxSeconds, 'The overall limit', { most: MAX_TIMEOUT_SECONDS }),
    startupSeconds: parsePositive(fields.startupSeconds, 'The handshake’s limit', { most: MAX_TIMEOUT_SECONDS }),
    includeTools: fields.includeTools && filledRows(fields.includeTools),
    excludeTools: unlessEmpty(filledRows(fields.excludeTools)),
    skipHandshake: fields.skipHandshake || undefined,
    client: unlessEmpty(defined(client)),
    secrecy: unlessEmpty(fields.secrecy),
    ...environmentsOf(fields.environments),
  }
  const own = fields.transport === 'stdio' ? commandOf(fields) : addressOf(fields, fields.transport)
  return named(defined({ ...common, ...own }))
}

function commandOf(fields: Fields): Omit<StdioServer, 'name'> {
  if (fields.command.trim() === '') throw new UserError('Give the command that starts the server.')
  return {
    transport: 'stdio',
    command: fields.command.trim(),
    args: unlessEmpty(fields.args),
    env: recordOf(fields.env, 'variable'),
    cwd: fields.cwd.trim() || undefined,
    debug: unlessEmpty(debugOf(fields.debug)),
    sandbox: fields.isSandboxed ? defined({ image: fields.image.trim() || undefined }) : undefined,
    watch: unlessEmpty(filledRows(fields.watch)),
  }
}

function addressOf(fields: Fields, transport: RemoteServer['transport']): Omit<RemoteServer, 'name'> {
  if (!/^(?:https?:\/\/|\$\{)/i.test(fields.url.trim()))
    throw new UserError('Give the server’s address, such as http://localhost:3000/mcp.')
  const token = fields.token.trim().replace(/^Bearer +/i, '')
  const bearer: Pair[] = token ? [['Authorization', `Bearer ${token}`]] : []
  const helper = fields.helper.trim()
  return {
    transport,
    url: fields.url.trim(),
    headers: recordOf([...bearer, ...fields.headers], 'header'),
    headersHelper: helper ? { command: helper, isAllowed: fields.isHelperAllowed } : undefined,
    proxy: fields.proxy.trim() || undefined,
    tls: unlessEmpty(filledIn(fields.tls)),
    oauth: unlessEmpty(oauthOf(filledIn(fields.oauth))),
  }
}
