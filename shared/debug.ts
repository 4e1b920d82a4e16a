/** Starting a server under a debugger. */
import { UserError } from './errors'
import type { DebugSettings, StdioServer } from './server'

export type DebuggerType = NonNullable<DebugSettings['type']>

/** `attach` runs the server at once. `wait` runs none of it until a debugger has attached. */
export const DEBUG_MODES = ['attach', 'wait'] as const

export type DebugMode = (typeof DEBUG_MODES)[number]

export const USUAL_PORTS: Record<DebuggerType, number> = { node: 9229, debugpy: 5678 }

/** A debugger that a running server offers. */
export interface DebuggerState {
  type: DebuggerType
  /** This is `host:port`, and is absent until the server has announced it. */
  address?: string
  /** Node's inspector, without `ws://`. */
  endpoint?: string
  /** Only Node reports this. */
  isAttached?: boolean
}

const programOf = (word: string): string => word.replace(/^.*[\\/]|\.(?:exe|cmd)$/gi, '').toLowerCase()
const isPython = (word: string): boolean => /^(?:python[\d.]*|py)$/.test(programOf(word))
const isNode = (word: string): boolean => /^(?:node(?:js)?|tsx)$/.test(programOf(word))
const isNpm = (word: string): boolean => /^np[mx]$/.test(programOf(word))
const isContainer = (word: string): boolean => /^(?:docker|podman|ssh|wsl)$/.test(programOf(word))

/** The debugger that fits a server, if one is known to. */
export function debuggerFor({ command, args = [], debug, sandbox }: StdioServer): DebuggerType | undefined {
  if (sandbox || isContainer(command)) return undefined
  const words = [command, ...args]
  if (debug?.type) return debug.type
  if (isNpm(command) || words.some(isNode)) return 'node'
  if (words.some((word) => isPython(word) || word.endsWith('.py'))) return 'debugpy'
  return /\.[cm]?js$/.test(command) ? 'node' : undefined
}

/** The same server, listening for a debugger on a loopback port. */
export function underDebugger(server: StdioServer, type: DebuggerType, port: number, mode: DebugMode): StdioServer {
  const words = [server.command, ...(server.args ?? [])]
  const address = `127.0.0.1:${port}`
  const wrap = type === 'node' ? underInspector : underDebugpy
  const launch = wrap(server, words, address, mode)
  const [command = '', ...args] = launch.words
  return { ...server, command, args, env: { ...server.env, ...launch.env } }
}

interface Debugged {
  words: string[]
  env?: Record<string, string>
}

function underInspector(server: StdioServer, given: string[], address: string, mode: DebugMode): Debugged {
  const flags = [`--inspect${mode === 'wait' ? '-brk' : ''}=${address}`, '--enable-source-maps']
  const words = given.filter((word) => !/^--inspect(?:-brk|-wait|-port)?(?:=|$)/.test(word))
  const at = words.findIndex(isNode)
  if (at !== -1) return { words: words.toSpliced(at + (words[at + 1] === 'watch' ? 2 : 1), 0, ...flags) }
  // npm is a Node program too, and would take NODE_OPTIONS, and the port, for itself.
  const name = isNpm(server.command) ? 'npm_config_node_options' : 'NODE_OPTIONS'
  return { words, env: { [name]: [server.env?.NODE_OPTIONS ?? '', ...flags].join(' ').trim() } }
}

function underDebugpy({ debug }: StdioServer, words: string[], address: string, mode: DebugMode): Debugged {
  const listen = ['--listen', address, ...(mode === 'wait' ? ['--wait-for-client'] : [])]
  const env = { PYDEVD_DISABLE_FILE_VALIDATION: '1' }
  const python = words.findIndex((word, at) => isPython(word) && !/^(?:-p|--python)$/.test(words[at - 1] ?? ''))
  const isUv = programOf(words[0] ?? '') === 'uv' && words.includes('run')
  let target = python === -1 ? words.findIndex((word) => word.endsWith('.py')) : python + 1
  if (python !== -1)
    while (/^-(?![mc])/.test(words[target] ?? '')) target += /^-[WX]$/.test(words[target] ?? '') ? 2 : 1
  // In `uv run fastmcp run server.py`, the file is an argument of another program.
  const isRunByAnother = python === -1 && target > 0 && (!isUv || words.indexOf('run') !== words.lastIndexOf('run'))
  if (target === -1 || isRunByAnother)
    throw new UserError(
      'debugpy needs a command that starts Python, such as "python server.py", "python -m shop" or "uv run server.py".',
    )
  const before = words.slice(0, debug?.debugpyPath && python !== -1 ? python : target)
  const debugpy = debug?.debugpyPath ? [debug.debugpyPath] : [...(python === -1 ? ['python'] : []), '-m', 'debugpy']
  return { words: [...before, ...debugpy, ...listen, ...words.slice(target)], env }
}
