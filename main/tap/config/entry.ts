/** What a tap changes in one server's entry of a host's config. The file's syntax makes those changes in its text. */
import { UserError } from '@shared/errors'
import type { Server } from '@shared/server'
import { codexHeaders } from '../../config/export'
import { bridgeIn, tapWordIn } from '../../config/import/untap'

export type Settings = Record<string, unknown>
export type Path = Array<string | number>

export interface Syntax {
  read(text: string): unknown
  /** Sets keys of the table at `path`, or removes those given as undefined. */
  change(text: string, path: Path, changes: Settings): string
}

const COMMAND_KEY = /^(?:command|cmd)$/i
const URL_KEY = /^(?:url|uri|serverUrl|httpUrl)$/i
const HEADERS_KEY = /^(?:(?:http_)?headers|requestOptions)$/i
const OTHER_REMOTE_KEY = /^(?:transport|bearer_token_env_var|env_http_headers)$/i
const UNCARRIED_KEY = /^(?:oauth.*|scopes|bearer_token|apiKey|http_headers_helper)$/i

const isTable = (value: unknown): value is Settings => typeof value === 'object' && value !== null
const entriesOf = (table: unknown): Array<[string, unknown]> => (isTable(table) ? Object.entries(table) : [])

/** Every table that has this name, as its key or in a list, and that has a command or a URL. */
function* entriesNamed(name: string, value: unknown, path: Path = []): Generator<{ path: Path; settings: Settings }> {
  if (!isTable(value)) return
  const isNamed = path.at(-1) === name || (typeof path.at(-1) !== 'string' && value.name === name)
  if (isNamed && Object.keys(value).some((key) => COMMAND_KEY.test(key) || URL_KEY.test(key)))
    yield { path, settings: value }
  for (const [key, inner] of Object.entries(value))
    yield* entriesNamed(name, inner, [...path, Array.isArray(value) ? Number(key) : key])
}

export class Entry {
  private readonly path: Path
  private readonly settings: Settings
  private readonly commandKey: string | undefined
  private readonly argsKey: string
  /** The command and its arguments. */
  private readonly words: unknown[]

  constructor(
    private readonly syntax: Syntax,
    private readonly text: string,
    private readonly server: Server,
  ) {
    const { name = '', path: file } = server.source ?? {}
    // Claude Code keeps the servers of all projects in one file, so a name may be there more than once.
    const all = [...entriesNamed(name, syntax.read(text))]
    const found =
      all.find(({ path }) => path.includes(server.workspaceFolder ?? '')) ??
      all.find(({ path }) => path[0] !== 'projects') ??
      all[0]
    if (!found) throw new UserError(`${file} has no server "${name}" any more.`)
    // Zed once kept the path and the arguments inside "command".
    const { command } = found.settings
    const isNested = isTable(command) && !Array.isArray(command)
    this.path = isNested ? [...found.path, 'command'] : found.path
    this.settings = isNested ? command : found.settings
    this.commandKey = this.key(isNested ? /^path$/i : COMMAND_KEY)
    this.argsKey = this.key(/^args$/i) ?? 'args'
    this.words = this.commandKey ? [this.settings[this.commandKey], this.settings[this.argsKey] ?? []].flat() : []
  }

  get isTapped(): boolean {
    return tapWordIn(this.words.map(String)) !== undefined
  }

  /** The URL that a tap leads to and the values of its headers. It is empty for a tap of a command. */
  get bridged(): string[] {
    const bridge = bridgeIn(this.words.map(String))
    return bridge ? [bridge.url, ...Object.values(bridge.headers)] : []
  }

  /** The whole file, with this entry tapped. `flags` name the server and its host. */
  tapped(launcher: string, flags: string[]): string {
    const { server, words, commandKey, argsKey } = this
    if (!commandKey) return this.throughBridge(launcher, flags)
    const { [commandKey]: command, [argsKey]: args } = this.settings
    if (Array.isArray(command)) return this.changed({ [commandKey]: [launcher, 'tap', ...flags, '--', ...command] })
    // A host that gives "command" to a shell takes a whole command line there.
    if (server.transport === 'stdio' && String(command).startsWith(`${server.command} `))
      throw new UserError('Its "command" is a whole command line. Put the arguments in "args", and try again.')
    if (typeof args === 'string' && !/^\S+$/.test(args))
      throw new UserError('Its "args" is not a list. Make it one, and try again.')
    return this.changed({ [commandKey]: launcher, [argsKey]: ['tap', ...flags, '--', ...words] })
  }

  /** The whole file, with the tap taken out. `original` is the entry before it was tapped, if the backup has it. */
  restored(original: Entry | undefined): string {
    const { words, commandKey = '', argsKey } = this
    const dashes = words.indexOf('--')
    if (dashes === -1) return this.unbridged(original)
    const given = this.settings[commandKey]
    if (Array.isArray(given)) return this.changed({ [commandKey]: given.slice(dashes + 1) })
    const [command, ...args] = words.slice(dashes + 1)
    const keepsList = args.length > 0 || original?.settings[original.argsKey] !== undefined
    return this.changed({ [commandKey]: command, [argsKey]: keepsList ? args : undefined })
  }

  private key(pattern: RegExp): string | undefined {
    return Object.keys(this.settings).find((key) => pattern.test(key))
  }

  /** A token is bound to the real address, so a server with a URL is reached through the stdio bridge. */
  private throughBridge(launcher: string, flags: string[]): string {
    const { settings, server } = this
    // Continue keeps the headers among other options.
    const { headers: nested, ...others } = isTable(settings.requestOptions) ? settings.requestOptions : {}
    const uncarried = this.key(UNCARRIED_KEY) ?? Object.keys(others)[0]
    if (uncarried || settings.type === 'remote') {
      const what = uncarried ? `"${uncarried}"` : 'the type "remote"'
      throw new UserError(
        `This entry has ${what}, which a command cannot carry. Tap it by hand, with wirescope tap --url.`,
      )
    }
    // Codex names the variables that hold a server's credentials.
    const variables = entriesOf(settings.env_http_headers).map(([, variable]) => variable)
    const headers = [
      ...entriesOf(nested ?? settings[this.key(HEADERS_KEY) ?? '']).map(([name, value]) => `${name}: ${value}`),
      ...entriesOf(settings.env_http_headers).map(([name, variable]) => `${name}: \${env:${variable}}`),
    ]
    if (settings.bearer_token_env_var) {
      variables.push(settings.bearer_token_env_var)
      headers.push(`Authorization: Bearer \${env:${settings.bearer_token_env_var}}`)
    }
    const urlKey = this.key(URL_KEY) ?? ''
    const bridge = ['--url', settings[urlKey], '--transport', server.transport, '--sign-in']
    const removed = Object.keys(settings).filter((key) =>
      [URL_KEY, HEADERS_KEY, OTHER_REMOTE_KEY].some((kind) => kind.test(key)),
    )
    return this.changed({
      ...Object.fromEntries(removed.map((key) => [key, undefined])),
      ...(settings.type !== undefined && { type: 'stdio' }),
      // Goose has `uri` and `cmd`.
      [/^uri$/i.test(urlKey) ? 'cmd' : 'command']: launcher,
      args: ['tap', ...flags, ...bridge, ...headers.flatMap((header) => ['--header', header])],
      ...(variables.length > 0 && { env_vars: variables }),
    })
  }

  private unbridged(original: Entry | undefined): string {
    const { commandKey = '', argsKey, path } = this
    const bridge = bridgeIn(this.words.map(String))
    if (!bridge) throw new UserError('This tap names no command and no URL, so it must be restored by hand.')
    // With no backup, the entry's shape tells which host's words to use.
    let usual: { type?: string; url: string; headers: string } = { url: 'url', headers: 'headers' }
    if (path[0] === 'mcp_servers') usual = { url: 'url', headers: 'http_headers' }
    else if (commandKey === 'cmd') usual = { type: 'streamable_http', url: 'uri', headers: 'headers' }
    else if (typeof path.at(-1) === 'number') usual = { type: 'streamable-http', url: 'url', headers: 'requestOptions' }
    const { type = bridge.transport === 'sse' ? 'sse' : usual.type, transport, env_vars } = original?.settings ?? {}
    const { http_headers: headers = {}, ...fromVariables } =
      path[0] === 'mcp_servers' ? codexHeaders(bridge.headers) : { http_headers: bridge.headers }
    const headersKey = original?.key(HEADERS_KEY) ?? usual.headers
    return this.changed({
      [commandKey]: undefined,
      [argsKey]: undefined,
      env_vars,
      ...(this.settings.type !== undefined && { type }),
      ...(transport !== undefined && { transport }),
      ...fromVariables,
      [original?.key(URL_KEY) ?? usual.url]: bridge.url,
      ...(Object.keys(headers).length > 0 && { [headersKey]: headersKey === 'requestOptions' ? { headers } : headers }),
    })
  }

  private changed(changes: Settings): string {
    return this.syntax.change(this.text, this.path, changes)
  }
}
