import type { Server } from './server'

/** Quotes words so that a POSIX shell reads them back as they are. */
export function commandLine(words: string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ')
}

const PIECE = /\\\r?\n|\s+|'[^']*'|"(?:[^"\\]|\\[^])*"|\$\{[^}]*\}|\\[^]|[^]/g
const WINDOWS_PIECE = /[`^\\]\r?\n|\s+|'[^']*'|"[^"]*"|\$\{[^}]*\}|[^]/g
const WINDOWS_PATH = /(?:^|[\s"'=])(?:[A-Za-z]:\\|\.{1,2}\\|\\\\\w|%\w+%\\)/

/**
 * Splits a command line into words. Unlike a shell it expands nothing and gives no character but quotes a meaning, and
 * in a line that holds a Windows path a backslash is an ordinary character.
 */
export function splitWords(line: string): string[] {
  const isWindows = WINDOWS_PATH.test(line)
  const words: string[] = []
  let word: string | undefined
  for (const [piece] of `${line} `.matchAll(isWindows ? WINDOWS_PIECE : PIECE)) {
    if (/^[`^\\]\r?\n$/.test(piece)) continue
    if (/^\s/.test(piece)) {
      if (word !== undefined) words.push(word)
      word = undefined
    } else word = (word ?? '') + unquote(piece, isWindows)
  }
  return words
}

function unquote(piece: string, isWindows: boolean): string {
  if (piece.length === 1 || piece[0] === '$') return piece
  if (piece[0] === '\\') return piece.slice(1)
  const inner = piece.slice(1, -1)
  return piece[0] === "'" || isWindows ? inner : inner.replace(/\\(["\\$`])/g, '$1')
}

export const isUrl = (text: string): boolean => /^https?:\/\/\S+$/i.test(text)

/** Reads a pasted address, or a command line with any `NAME=value` words before it. */
export function parseTarget(text: string): Server | undefined {
  const line = text.trim().replace(/^\$\s+/, '')
  if (isUrl(line)) return named({ name: '', transport: 'auto', url: line })
  const words = splitWords(line)
  if (words[0] === 'env') words.shift()
  const commandAt = words.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word))
  const [command, ...args] = commandAt === -1 ? [] : words.slice(commandAt)
  if (!command) return undefined
  const env = Object.fromEntries(words.slice(0, commandAt).map((word) => splitAt(word, '=')))
  return named({ name: '', transport: 'stdio', command, args, env })
}

/** The parts before and after the first `separator`. */
export function splitAt(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator)
  return at === -1 ? [text, ''] : [text.slice(0, at), text.slice(at + separator.length)]
}

export function describeTarget(server: Server): string {
  return server.transport === 'stdio' ? commandLine([server.command, ...(server.args ?? [])]) : server.url
}

const LAUNCHERS =
  /^(?:npx|npm|exec|pnpm|pnpx|yarn|dlx|bunx?|uvx?|pipx|node|deno|tsx|python[\d.]*|py|docker|podman|run|cmd|c|go|java|dotnet|ruby|php|sh|bash|wirescope|example)$/i
const VAGUE = /^(?:index|main|__main__|server|app|cli|dist|build|src|bin|lib|out|\.+|[a-z]:)$/i
const VALUE_FLAGS = /^(?:-e|--env|--env-file|-v|--volume|--mount|--name|--network|--with|--from|--directory|--python)$/

/** Gives a server that has no name one from its address or command: the package or script rather than its launcher. */
export function named(server: Server): Server {
  if (server.name) return server
  if (server.transport !== 'stdio') {
    return { ...server, name: /\/\/(?:[^/]*@)?([^/?#]+)/.exec(server.url)?.[1] ?? 'server' }
  }
  const words = [server.command, ...(server.args ?? [])]
  const candidates = words
    .filter((word, at) => !word.startsWith('-') && !VALUE_FLAGS.test(words[at - 1] ?? ''))
    .map((word) => {
      const parts = word.split(/[\\/]/).map((part) => part.replace(/(?<=.)[@:].+$|\.\w{1,4}$/, ''))
      return LAUNCHERS.test(parts.at(-1) ?? '') ? undefined : parts.findLast((part) => part && !VAGUE.test(part))
    })
  return { ...server, name: candidates.find(Boolean) ?? 'server' }
}

export const setupLine = ({ command, args }: { command: string; args?: string[] }): string =>
  args ? commandLine([command, ...args]) : command
