/** An entry of a TOML or YAML config: what a tap changes in its settings. The syntax makes the changes in the text. */
import { splitAt } from '@shared/command-line'
import { UserError } from '@shared/errors'
import type { Server } from '@shared/server'
import { tapWordIn } from '../../config/import/untap'
import { bridgedIn, bridgeWords, type Entry, NO_TARGET, notCarried, valuesAfter, WHOLE_LINE } from './entry'

export type Settings = Record<string, unknown>
export type Path = Array<string | number>

export interface Syntax {
  read(text: string): unknown
  /** Sets keys of the table at `path`, or removes those given as undefined. */
  change(text: string, path: Path, changes: Settings): string
}

const COMMAND_KEY = /^(?:command|cmd)$/i
const URL_KEY = /^(?:url|uri)$/i
const HEADERS_KEY = /^(?:(?:http_)?headers|requestOptions)$/i
/** Codex names the variables that hold a server's credentials. */
const FROM_VARIABLES = /^(?:bearer_token_env_var|env_http_headers)$/
const ANY_REMOTE_KEY = new RegExp([URL_KEY, HEADERS_KEY, FROM_VARIABLES].map(({ source }) => source).join('|'), 'i')
const UNCARRIED_KEY = /^(?:oauth.*|scopes|bearer_token|apiKey|http_headers_helper)$/i

export const isTable = (value: unknown): value is Settings => typeof value === 'object' && value !== null

function find(value: unknown, name: string, path: Path): { path: Path; settings: Settings } | undefined {
  if (!isTable(value) || path.length > 4) return undefined
  const isNamed = path.at(-1) === name || (typeof path.at(-1) !== 'string' && value.name === name)
  if (isNamed && Object.keys(value).some((key) => COMMAND_KEY.test(key) || URL_KEY.test(key)))
    return { path, settings: value }
  for (const [key, inner] of Object.entries(value)) {
    const found = find(inner, name, [...path, Array.isArray(value) ? Number(key) : key])
    if (found) return found
  }
  return undefined
}

/** Codex fills in no variables. It has settings that name them. */
function forCodex(all: string[][]): { headers: string[][]; fromVariables: Settings } {
  const [headers, named, fromVariables]: [string[][], Settings, Settings] = [[], {}, {}]
  for (const [name = '', value = ''] of all) {
    const [, bearer, variable] = /^(Bearer )?\$\{env:(\w+)\}$/.exec(value) ?? []
    if (variable && !bearer) fromVariables.env_http_headers = Object.assign(named, { [name]: variable })
    else if (variable && name === 'Authorization') fromVariables.bearer_token_env_var = variable
    else headers.push([name, value])
  }
  return { headers, fromVariables }
}

export class SettingsEntry implements Entry {
  private readonly path: Path
  private readonly settings: Settings

  constructor(
    private readonly syntax: Syntax,
    private readonly text: string,
    private readonly server: Server,
  ) {
    const { name = '', path } = server.source ?? {}
    const found = find(syntax.read(text), name, [])
    if (!found) throw new UserError(`${path} has no server "${name}" any more.`)
    this.path = found.path
    this.settings = found.settings
  }

  get isTapped(): boolean {
    return tapWordIn(this.words.map(String)) !== undefined
  }

  get bridged(): string[] {
    return bridgedIn(this.words.map(String))
  }

  tapped(launcher: string, flags: string[]): string {
    const { server, words } = this
    const commandKey = this.key(COMMAND_KEY)
    if (commandKey === undefined) return this.throughBridge(launcher, flags)
    if (server.transport === 'stdio' && String(words[0]).startsWith(`${server.command} `))
      throw new UserError(WHOLE_LINE)
    return this.changed({ [commandKey]: launcher, [this.argsKey]: ['tap', ...flags, '--', ...words] })
  }

  restored(original: this | undefined): string {
    const dashes = this.words.indexOf('--')
    if (dashes === -1) return this.unbridged(original)
    const [command, ...args] = this.words.slice(dashes + 1)
    const keepsList = args.length > 0 || original?.settings[original.argsKey] !== undefined
    return this.changed({ [this.key(COMMAND_KEY) ?? '']: command, [this.argsKey]: keepsList ? args : undefined })
  }

  private get argsKey(): string {
    return this.key(/^args$/i) ?? 'args'
  }

  private get words(): unknown[] {
    const commandKey = this.key(COMMAND_KEY)
    return commandKey === undefined ? [] : [this.settings[commandKey], this.settings[this.argsKey] ?? []].flat()
  }

  private key(pattern: RegExp): string | undefined {
    return Object.keys(this.settings).find((key) => pattern.test(key))
  }

  private throughBridge(launcher: string, flags: string[]): string {
    const { settings, server } = this
    // Continue keeps the headers among other options.
    const { headers: nested, ...others } = isTable(settings.requestOptions) ? settings.requestOptions : {}
    const uncarried = this.key(UNCARRIED_KEY) ?? Object.keys(others)[0]
    if (uncarried) throw new UserError(notCarried(`"${uncarried}"`))
    const entries = (table: unknown): Array<[string, unknown]> => (isTable(table) ? Object.entries(table) : [])
    const bearer: Array<[string, unknown]> = settings.bearer_token_env_var
      ? [['Authorization', settings.bearer_token_env_var]]
      : []
    const variables = [...entries(settings.env_http_headers), ...bearer]
    const headers = [
      ...entries(nested ?? settings[this.key(HEADERS_KEY) ?? '']),
      ...variables.map((pair): [string, string] => [
        pair[0],
        `${pair === bearer[0] ? 'Bearer ' : ''}\${env:${String(pair[1])}}`,
      ]),
    ]
    const urlKey = this.key(URL_KEY) ?? ''
    return this.changed({
      ...Object.fromEntries(
        Object.keys(settings).flatMap((key) => (ANY_REMOTE_KEY.test(key) ? [[key, undefined]] : [])),
      ),
      ...(settings.type !== undefined && { type: 'stdio' }),
      // Goose has `uri` and `cmd`.
      [/^uri$/i.test(urlKey) ? 'cmd' : 'command']: launcher,
      args: ['tap', ...flags, ...bridgeWords(String(settings[urlKey]), server.transport, headers)],
      ...(variables.length > 0 && { env_vars: variables.map(([, variable]) => variable) }),
    })
  }

  private unbridged(original: this | undefined): string {
    const words = this.words.map(String)
    const [url] = valuesAfter('--url', words)
    if (url === undefined) throw new UserError(NO_TARGET)
    const before = original?.settings ?? {}
    const commandKey = this.key(COMMAND_KEY) ?? ''
    const all = valuesAfter('--header', words).map((header) => splitAt(header, ':').map((part) => part.trim()))
    const { headers, fromVariables } =
      this.path[0] === 'mcp_servers' ? forCodex(all) : { headers: all, fromVariables: {} }
    const headersKey =
      original?.key(HEADERS_KEY) ??
      (this.path[0] === 'mcp_servers'
        ? 'http_headers'
        : typeof this.path.at(-1) === 'number'
          ? 'requestOptions'
          : 'headers')
    const table = Object.fromEntries(headers)
    const usualType = words.includes('sse') ? 'sse' : commandKey === 'cmd' ? 'streamable_http' : 'streamable-http'
    return this.changed({
      [commandKey]: undefined,
      [this.argsKey]: undefined,
      env_vars: before.env_vars,
      ...(this.settings.type !== undefined && { type: before.type ?? usualType }),
      ...fromVariables,
      [original?.key(URL_KEY) ?? (commandKey === 'cmd' ? 'uri' : 'url')]: url,
      ...(headers.length > 0 && { [headersKey]: headersKey === 'requestOptions' ? { headers: table } : table }),
    })
  }

  private changed(changes: Settings): string {
    return this.syntax.change(this.text, this.path, changes)
  }
}
