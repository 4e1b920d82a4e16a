/** Reads one server's entry, in any host's words. */
import { existsSync } from 'node:fs'
import { splitWords } from '@shared/command-line'
import { UserError } from '@shared/errors'
import type { Reading } from '@shared/import'
import { asArray, asObject, isJsonObject, type Json, type JsonObject } from '@shared/json/value'
import { isEmptyAuthorization } from '@shared/oauth'
import type { RemoteServer, Server, StdioServer } from '@shared/server'
import { devSettingsOf, environmentsOf } from './develop'
import { field, flagField, isEmpty, kindInWords, plainWord, scalar, textField, textRecord } from './fields'
import { unusedKeys, type Warn } from './fields'
import type { Host } from './host'
import { filtersOf, timeoutsOf } from './limits'
import { oauthOf } from './sign-in'

export type Readings = [Reading, ...Reading[]]

const COMMAND_KEYS = ['command', 'cmd']
const URL_KEYS = ['httpUrl', 'url', 'serverUrl', 'uri', 'baseUrl']
const TYPE_KEYS = ['type', 'transport', 'transportType']
const TRANSPORTS = new Map<string, Server['transport']>([
  ['stdio', 'stdio'],
  ['local', 'stdio'],
  ['http', 'http'],
  ['streamablehttp', 'http'],
  ['httpstream', 'http'],
  ['sse', 'sse'],
  ['remote', 'auto'],
  ['auto', 'auto'],
])

/** Objects whose own keys are settings, and not names that the user chose. */
const BLOCKS = ['oauth', 'auth', 'requestOptions', 'dev', 'debug']

export function looksLikeEntry(value: Json | undefined): value is JsonObject {
  const command = field(value, ...COMMAND_KEYS)
  const isCommand = command !== undefined && (!isJsonObject(command) || field(command, 'path') !== undefined)
  return isCommand || typeof field(value, ...URL_KEYS) === 'string'
}

/** Throws a UserError that says why the entry is not a server. `switchedOff` are tools that the file forbids elsewhere. */
export function readEntry(name: string, given: Json, host: Host, warn: Warn, switchedOff: string[] = []): Readings {
  if (!isJsonObject(given))
    throw new UserError(`It should be an object with a command or a URL, not ${kindInWords(given)}.`)
  // Some hosts put the whole target inside "transport", and Zed once put it inside "command".
  const nested = new Map([...asObject(field(given, 'transport')), ...asObject(field(given, 'command'))])
  const flat = [...given].filter(([key, value]) => !(/^(?:transport|command)$/i.test(key) && isJsonObject(value)))
  const entry = new Map([
    ...flat,
    ...[...nested].map(([key, value]) => [key === 'path' ? 'command' : key, value] as const),
  ])

  const type = textField(entry, ...TYPE_KEYS)
  const stated = type === undefined ? undefined : TRANSPORTS.get(plainWord(type))
  const written = field(entry, ...COMMAND_KEYS)
  const command = written && !isEmpty(written) ? written : undefined
  const url = textField(entry, ...URL_KEYS)?.trim() || undefined
  if (command === undefined && url === undefined) throw new UserError(whyNoTarget(entry, type, stated))
  if (type !== undefined && !stated) warn(`The type "${type}" is not known, and was passed over.`)

  const disabled = flagField(entry, 'disabled')
  const enabled = flagField(entry, 'enabled')
  const common = {
    name,
    disabled: disabled || enabled === false || undefined,
    envFile: textField(entry, 'envFile'),
    environments: environmentsOf(entry),
    ...filtersOf(entry, switchedOff),
    ...timeoutsOf(entry, host, warn),
  }
  const local = command === undefined ? [] : stdioReadings({ ...common, ...devSettingsOf(entry, warn) }, entry, command)
  const remote = url === undefined ? [] : remoteReadings(common, entry, url, stated, host, warn)
  if (stated && (stated === 'stdio' ? local : remote).length === 0) {
    warn(`Its type is "${type}", but it has only ${url ? 'a URL' : 'a command'}, which was used.`)
  }
  // These two are read with the document.
  const unused = unusedKeys(entry, BLOCKS).filter((key) => !/^(?:name|inputs)$/i.test(key))
  if (unused.length > 0) warn(`Not used: ${unused.map((key) => `"${key}"`).join(', ')}.`)
  return (stated === undefined || stated === 'stdio' ? [...local, ...remote] : [...remote, ...local]) as Readings
}

function whyNoTarget(entry: JsonObject, type: string | undefined, stated: string | undefined): string {
  if (type !== undefined && !stated) return `Its type is "${type}": the host runs it, and gives no command or URL.`
  if (field(entry, 'settings', 'uses') === undefined) return 'It has no command and no URL.'
  return 'An extension or a hub supplies it, so the file has no command for it.'
}

type Common = Pick<StdioServer, 'name' | 'disabled' | 'envFile' | 'environments'>

const variable = (name: string): string => `\${env:${name}}`

function stdioReadings(common: Common, entry: JsonObject, command: Json): Reading[] {
  const listed = field(entry, 'args', 'arguments') ?? []
  const words = (list: Json[], what: string): string[] => list.map((word) => scalar(word, `Each item of "${what}"`))
  const args = Array.isArray(listed)
    ? words(listed, 'args')
    : splitWords(isEmpty(listed) ? '' : scalar(listed, '"args"'))
  const passedOn = asArray(field(entry, 'envVars', 'envKeys')).map(
    (item) => textField(item, 'name') ?? scalar(item, 'A name'),
  )
  const env = {
    ...Object.fromEntries(passedOn.map((name) => [name, variable(name)])),
    ...textRecord(field(entry, 'env', 'envs', 'environment'), 'env'),
  }
  const cwd = textField(entry, 'cwd', 'workingDirectory') || undefined
  const reading = (label: string, [first, ...rest]: string[]): Reading => {
    if (!first) throw new UserError('Its command is empty.')
    const server: StdioServer = { ...common, transport: 'stdio', command: first, args: [...rest, ...args], env, cwd }
    return { label, server }
  }

  if (Array.isArray(command)) return [reading('Run the command', words(command, 'command'))]
  const line = scalar(command, '"command"').trim()
  const split = splitWords(line)
  if (split.length <= 1) return [reading('Run the command', /^".*"$/.test(line) ? split : [line])]
  const whole = reading('"command" is one path with spaces in it', [line])
  const parted = reading('"command" is a whole command line', split)
  return isPathWithSpaces(line, split, args.length > 0) ? [whole, parted] : [parted, whole]
}

function isPathWithSpaces(line: string, [first = '', ...rest]: string[], hasArguments: boolean): boolean {
  if (!/[\\/]/.test(first) || /["']/.test(line)) return false
  if (existsSync(line)) return true
  const startsAnew = (word: string): boolean => /^(?:-|[A-Za-z]:[\\/]|[/~.@$])/.test(word)
  if (/\.(?:exe|cmd|bat|sh|py|js)$/i.test(first) || rest.some(startsAnew)) return false
  return hasArguments || /[\\/]|\.(?:exe|cmd|bat)$/i.test(rest.join(' '))
}

function remoteReadings(
  common: Common,
  entry: JsonObject,
  url: string,
  stated: string | undefined,
  host: Host,
  warn: Warn,
): Reading[] {
  if (/^(?!https?:)[a-z][\w+]*:\/\//i.test(url)) {
    throw new UserError(`Its address is ${url.split(':')[0]}://, and Wirescope connects to http and https only.`)
  }
  const tokenName = textField(entry, 'bearerTokenEnvVar')
  const token = tokenName === undefined ? textField(entry, 'bearerToken') : variable(tokenName)
  const fromEnv = Object.entries(textRecord(field(entry, 'envHttpHeaders'), 'env_http_headers'))
  const given = {
    ...textRecord(field(field(entry, 'requestOptions'), 'headers'), 'headers'),
    ...textRecord(field(entry, 'httpHeaders'), 'http_headers'),
    ...textRecord(field(entry, 'headers'), 'headers'),
    ...Object.fromEntries(fromEnv.map(([header, name]) => [header, variable(name)])),
    ...(token !== undefined && { Authorization: `Bearer ${token}` }),
  }
  const headers = Object.fromEntries(
    Object.entries(given).filter(([name, value]) => !isEmptyAuthorization(name, value)),
  )
  const helper = textField(entry, 'headersHelper')
  const headersHelper = helper === undefined ? undefined : { command: helper }
  const oauth = oauthOf(entry, host, warn)
  const reading = (label: string, transport: RemoteServer['transport']): Reading => ({
    label,
    server: { ...common, transport, url, headers, headersHelper, oauth },
  })
  if (stated === 'http' || stated === 'sse') return [reading('Connect to the URL', stated)]
  if (host === 'codex' || field(entry, 'httpUrl') !== undefined) return [reading('Connect to the URL', 'http')]
  const mayMeanSse = host === 'gemini' || host === 'cline' || /\/sse\/?(?:\?|$)/.test(url)
  const either = reading('Try Streamable HTTP, then HTTP+SSE', 'auto')
  return mayMeanSse ? [either, reading('Use HTTP+SSE only', 'sse')] : [either]
}
