import type { JsonText } from './json/text'
import type { Revision } from './revisions'

/** How to ask for an `${input:id}`. */
export interface ServerInput {
  description?: string
  secret?: boolean
  default?: string
  /** As a whole argument, each line of the answer becomes an argument. */
  multiple?: boolean
}

interface ServerOptions {
  name: string
  /** Switched off in the config that it came from. It can still be connected by hand. */
  disabled?: boolean
  /** Absent: detected. */
  protocol?: Revision
  /** How long a request may go with neither an answer nor progress. */
  timeoutSeconds?: number
  /** How long a request may take in all, however much progress it reports. Absent: no limit. */
  maxSeconds?: number
  /** How long the handshake may take. Absent: as long as any request. */
  startupSeconds?: number
  /** The only tools that the gateway offers. In a name, `*` stands for any run. Absent: all. */
  includeTools?: string[]
  /** Tools that the gateway neither lists nor runs, whatever else allows them. */
  excludeTools?: string[]
  /** In the window. The gateway always checks. */
  checksHealth?: boolean
  /** Sends nothing on connecting, so that the handshake can be typed by hand. */
  skipHandshake?: boolean
  /** What we say of ourselves in place of the usual, and `_meta` to add to each request. */
  client?: { capabilities?: JsonText; info?: JsonText; meta?: JsonText }
  roots?: Array<{ uri: string; name?: string }>
  /** What `${workspaceFolder}` stands for. */
  workspaceFolder?: string
  inputs?: Record<string, ServerInput>
  /** The user's word on which texts are secrets and which are not, by their place as `mapTexts` names it. */
  secrecy?: Record<string, boolean>
  /** A file of `NAME=value` lines, read at connect time. */
  envFile?: string
  /** Named sets of variables, such as dev and staging. */
  environments?: Record<string, Record<string, string>>
  /** The name of the set that is in use. */
  environment?: string
  /** The config file that it was imported from, and its name there. */
  source?: { path: string; name: string }
}

export const DEBUGGERS = ['node', 'debugpy'] as const

export interface DebugSettings {
  /** Absent: told from the command. */
  type?: (typeof DEBUGGERS)[number]
  /** Absent: the debugger's usual port, or a free one if that is taken. */
  port?: number
  /** The debugpy program, where the server's own Python does not have the module. */
  debugpyPath?: string
}

export interface StdioServer extends ServerOptions {
  transport: 'stdio'
  command: string
  args?: string[]
  env?: Record<string, string>
  cwd?: string
  /** Files, folders and globs whose change restarts the server. One that starts with `!` leaves files out. */
  watch?: string[]
  /** How a Debug launch starts it. */
  debug?: DebugSettings
  /** Runs it read-only and with no network: in this container image, or with none under bubblewrap. */
  sandbox?: { image?: string }
}

export interface TlsSettings {
  /** Trusted beside the system's roots. */
  caFile?: string
  /** The client's certificate: PEM, or PKCS #12 when it ends in .p12 or .pfx. */
  certFile?: string
  keyFile?: string
  passphrase?: string
  /** The SHA-256 of one certificate that is accepted although nothing vouches for it. */
  fingerprint?: string
}

export const GRANTS = ['client_credentials', 'jwt_bearer', 'enterprise'] as const

export interface OAuthSettings {
  /** A client that was registered by hand. Without it, `metadataUrl` is tried, and then dynamic registration. */
  clientId?: string
  clientSecret?: string
  /** Where the user has published a client metadata document. */
  metadataUrl?: string
  /** In place of what the server asks for. */
  scope?: string
  /** Absent: a user signs in, in the browser. `jwt_bearer` is workload identity. */
  grant?: (typeof GRANTS)[number]
  /** In PEM. The client then proves itself with a signed assertion, in place of a secret. */
  privateKeyFile?: string
  /** Absent: the usual one for the key. */
  signingAlgorithm?: string
  /** The assertion's `kid`. */
  keyId?: string
  /** For `jwt_bearer`: the JWT that the platform gave this workload, or the file that holds it. */
  workloadToken?: string
  workloadTokenFile?: string
  /** For `enterprise`: the company's identity provider, and the client there. */
  idpIssuer?: string
  idpClientId?: string
  idpClientSecret?: string
  /** The user's, from that provider. Absent: the user signs in there, in the browser. */
  idToken?: string
  /** Asks for tokens that are bound to a key, also where the server does not require it. */
  dpop?: boolean
  /** In place of the port of `redirectUri`, or of the usual one. */
  callbackPort?: number
  /** The loopback address that the client is registered with. */
  redirectUri?: string
  /** What to send as the `resource` parameter, or `none`. Absent: what the server's metadata names. */
  resource?: string
  /** One issuer that is accepted although its metadata was found at another address. */
  issuer?: string
}

/** The settings of a server with a URL that are credentials. */
export function secretSettingsOf({ oauth = {}, tls }: RemoteServer): Record<string, string | undefined> {
  const { clientSecret, workloadToken, idpClientSecret, idToken } = oauth
  return { clientSecret, workloadToken, idpClientSecret, idToken, passphrase: tls?.passphrase }
}

export const DEFAULT_CALLBACK_PORT = 33761

export interface RemoteServer extends ServerOptions {
  /** `http` is Streamable HTTP, `sse` the older HTTP+SSE, and `auto` tries them in that order. */
  transport: 'http' | 'sse' | 'auto'
  url: string
  headers?: Record<string, string>
  /** A shell command that prints more headers, as JSON. It runs on connecting, once the user has allowed it. */
  headersHelper?: { command: string; isAllowed?: boolean }
  /** An address, or `none`. Absent: as the proxy variables say. */
  proxy?: string
  tls?: TlsSettings
  oauth?: OAuthSettings
}

/** How to reach a server. Its strings may hold variables such as `${env:X}`, which resolve at connect time. */
export type Server = StdioServer | RemoteServer

export type SavedServer = Server & { id: string }

export const DEFAULT_TIMEOUT_SECONDS = 60
export const MAX_TIMEOUT_SECONDS = 24 * 60 * 60

/** The bare command `wirescope` always means this installation, so the entry survives a move or an upgrade. */
export const EXAMPLE_SERVER: StdioServer = {
  name: 'repo-analyzer',
  transport: 'stdio',
  command: 'wirescope',
  args: ['example', 'repo-analyzer'],
}

/** How an imported server compares with the saved ones: `changed` has a saved one's name and other settings. */
export type Standing = 'new' | 'changed' | 'duplicate'

/** The same server with each of its texts changed. `place` says where a text stands: its name, or its position. */
export function mapTexts<Kind extends Server>(server: Kind, change: (text: string, place: string) => string): Kind {
  const inRecord = <Texts extends object>(record: Texts, prefix = ''): Texts =>
    Object.fromEntries(
      Object.entries(record).map(([name, text]) => [
        name,
        typeof text === 'string' ? change(text, prefix + name) : text,
      ]),
    ) as Texts
  const copy: Server = { ...server }
  if (copy.envFile !== undefined) copy.envFile = change(copy.envFile, 'envFile')
  if (copy.environments) {
    const sets = Object.entries(copy.environments)
    copy.environments = Object.fromEntries(sets.map(([name, set]) => [name, inRecord(set, `${name}.`)]))
  }
  if (copy.transport === 'stdio') {
    copy.command = change(copy.command, 'command')
    if (copy.args) copy.args = copy.args.map((arg, at) => change(arg, `argument ${at + 1}`))
    if (copy.env) copy.env = inRecord(copy.env)
    if (copy.cwd !== undefined) copy.cwd = change(copy.cwd, 'cwd')
    if (copy.watch) copy.watch = copy.watch.map((pattern) => change(pattern, 'watch'))
    if (copy.debug) copy.debug = inRecord(copy.debug, 'debug.')
  } else {
    copy.url = change(copy.url, 'url')
    if (copy.headers) copy.headers = inRecord(copy.headers)
    if (copy.proxy !== undefined) copy.proxy = change(copy.proxy, 'proxy')
    if (copy.tls) copy.tls = inRecord(copy.tls)
    if (copy.oauth) copy.oauth = inRecord(copy.oauth)
  }
  return copy as Kind
}

/** Each text of a server, after its place. */
export function placedTextsOf(server: Server): Array<[place: string, text: string]> {
  const texts: Array<[string, string]> = []
  mapTexts(server, (text, place) => {
    texts.push([place, text])
    return text
  })
  return texts
}

export const textsOf = (server: Server): string[] => placedTextsOf(server).map(([, text]) => text)

/** A value that a server's settings name and Wirescope does not have. */
export interface Question extends ServerInput {
  /** As it is written between `${` and `}`: `env:TOKEN`, `input:region`, `workspaceFolder`. */
  variable: string
  /** The file that the answer holds for, where the same name may mean another secret in another file. */
  file?: string
}

export interface Answers {
  values: Record<string, string>
  /** Keep them with the server's secrets, so as not to ask again. */
  remember: boolean
}
