/** The command that replays a saved test, written so that it also works in another checkout of the project. */
import { existsSync } from 'node:fs'
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { commandLine } from '@shared/command-line'
import { inEnvironment } from '@shared/environments'
import { MASK } from '@shared/secrets'
import type { RemoteServer, Server, StdioServer } from '@shared/server'
import type { SavedTest } from '@shared/sessions'
import { withBuiltIns } from '../config/variables'
import { SessionReader } from '../session/reader'

const PROJECT_SIGNS = ['.git', 'package.json', 'pyproject.toml', 'go.mod', 'Cargo.toml']

/** With no sign of a project, it is the folder that the user is working in, if that is known and holds the test. */
function projectOf(target: string, current?: string): string {
  for (let folder = dirname(target); folder !== dirname(folder); folder = dirname(folder))
    if (PROJECT_SIGNS.some((sign) => existsSync(join(folder, sign)))) return folder
  return current && target.startsWith(current + sep) ? current : dirname(target)
}

/** The saved server that a session is of, or else as much of one as the session shows. */
function serverOf(session: string, saved: Server[]): Server | undefined {
  using reader = new SessionReader(session)
  let env: Record<string, string> | undefined
  let headers: Record<string, string> | undefined
  reader.readOn((line) => {
    const event = line.kind === 'event' ? line.event : undefined
    if (event?.event === 'spawn') env ??= event.env
    if (event?.event === 'http-request')
      headers ??= Object.fromEntries(event.headers.filter(([, value]) => value.includes(MASK)))
  })
  const { name, transport, command, args, cwd, url } = reader.header.server
  const namesake = saved.find((each) => each.name === name && (each.transport === 'stdio') === (url === undefined))
  if (namesake) return withBuiltIns(inEnvironment(namesake))
  if (url !== undefined) return { name, transport: transport === 'sse' ? 'sse' : 'auto', url, headers }
  return command === undefined ? undefined : { name, transport: 'stdio', command, args, cwd, env }
}

/** A variable of the server's settings, with any default, or what masking and redaction leave of a value. */
const PLACEHOLDER = /\$\{(?:env|secret|input|file):([^{}]+?)(:-[^{}]*)?\}|\*\*\*(?:\d+\*\*\*)?/

/** Writes words for a POSIX shell that runs in `folder`. */
class ShellWords {
  readonly all: string[] = []
  /** The variables that the words use, each with what it is for. */
  readonly variables = new Map<string, string>()

  constructor(readonly folder: string) {}

  isInside(path: string): boolean {
    const way = isAbsolute(path) ? relative(this.folder, path) : '..'
    return way.split(sep)[0] !== '..' && !isAbsolute(way)
  }

  /** Makes a path in the project relative to `from`. Any other text stays. */
  local(text: string, from = this.folder): string {
    return this.isInside(text) && this.isInside(from) ? relative(from, text).replaceAll(sep, '/') || '.' : text
  }

  flag(name: string, value: string | number | undefined, place = name): void {
    if (value === undefined) return
    this.all.push(name)
    this.add(String(value), place)
  }

  /** A variable of the shell's stands wherever a secret belongs. */
  add(text: string, place: string): void {
    let word = ''
    let rest = text
    for (let match = PLACEHOLDER.exec(rest); match; match = PLACEHOLDER.exec(rest)) {
      const [whole, given, fallback] = match
      let name = (given ?? place).replace(/\W+/g, '_').replace(/^[\d_]+|_$/g, '') || 'SECRET'
      if (!whole.startsWith('${env:')) name = name.toUpperCase()
      while (given === undefined && this.variables.has(name)) name += '_2'
      if (fallback === undefined) this.variables.set(name, `the server’s ${place}`)
      const before = rest.slice(0, match.index)
      // Wirescope fills in a default itself.
      word += fallback === undefined ? `${before && commandLine([before])}"$${name}"` : commandLine([before + whole])
      rest = rest.slice(match.index + whole.length)
    }
    this.all.push(rest === '' && word !== '' ? word : word + commandLine([rest]))
  }
}

function addCommand(words: ShellWords, { command, args = [], env = {}, cwd: given = '.' }: StdioServer): void {
  const cwd = resolve(words.folder, given)
  for (const [name, value] of Object.entries(env)) words.flag('--env', `${name}=${words.local(value, cwd)}`, name)
  if (cwd !== words.folder) words.flag('--cwd', words.local(cwd), 'folder')
  words.flag('--', words.local(command, cwd) === command ? command : `./${words.local(command, cwd)}`, 'command')
  args.forEach((arg, at) => words.add(words.local(arg, cwd), `argument ${at + 1}`))
}

function addUrl(words: ShellWords, { url, transport, headers = {}, tls = {}, oauth = {} }: RemoteServer): void {
  words.flag('--url', url, 'URL secret')
  if (transport === 'sse') words.flag('--transport', 'sse')
  for (const [name, value] of Object.entries(headers)) words.flag('--header', `${name}: ${value}`, name)
  for (const [flag, file] of Object.entries({ '--ca': tls.caFile, '--cert': tls.certFile, '--key': tls.keyFile }))
    words.flag(flag, file && words.local(file))
  words.flag('--trust', tls.fingerprint)
  if (!oauth.grant) return
  if (oauth.grant === 'client_credentials') words.all.push('--client-credentials')
  if (oauth.dpop) words.all.push('--dpop')
  words.flag('--private-key', oauth.privateKeyFile && words.local(oauth.privateKeyFile))
  words.flag('--key-id', oauth.keyId)
  words.flag('--signing-algorithm', oauth.signingAlgorithm)
  words.flag('--workload-token', oauth.workloadToken, 'workload token')
  words.flag('--workload-token-file', oauth.workloadTokenFile)
  words.flag('--idp', oauth.idpIssuer)
  words.flag('--idp-client-id', oauth.idpClientId)
  words.flag('--idp-client-secret', oauth.idpClientSecret, 'IdP client secret')
  words.flag('--id-token', oauth.idToken, 'ID token')
  words.flag('--client-id', oauth.clientId)
  words.flag('--client-secret', oauth.clientSecret, 'client secret')
  words.flag('--scope', oauth.scope)
}

/** `saved` are the saved servers, which hold variables where their secrets were. */
export function replayCommand(target: string, saved: Server[], current?: string): SavedTest {
  const words = new ShellWords(projectOf(resolve(target), current))
  const server = serverOf(target, saved)
  words.all.push('wirescope replay', commandLine([words.local(resolve(target))]))
  words.flag('--protocol', server?.protocol)
  words.flag('--timeout', server?.timeoutSeconds)
  for (const { uri } of server?.roots ?? []) words.flag('--root', uri, 'root')
  if (!server) words.all.push('-- COMMAND')
  else if (server.transport === 'stdio') addCommand(words, server)
  else addUrl(words, server)
  const variables = Array.from(words.variables, ([name, meaning]) => ({ name, meaning }))
  if (server?.envFile)
    variables.push({ name: `each variable of ${words.local(server.envFile)}`, meaning: 'the server’s env file' })
  return { folder: words.folder, command: words.all.join(' '), variables }
}
