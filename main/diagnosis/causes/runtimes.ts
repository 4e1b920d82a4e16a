/** The runtime cannot run this code: it is too old, it is the wrong one, or the code has a mistake. */
import { asSentence, type Cause, type Explanation } from '../cause'
import type { FatalError } from '../fatal-error'
import { baseName, commandOf, errorRow, matchIn, outputOf, programOf } from '../process'
import type { Signs } from '../signs'

/** The first major version of Node that has each of these. */
const NODE_FEATURES: Array<[RegExp, number]> = [
  [
    /\b(?:performance|AbortController) is not defined|Unexpected token '(?:\?\?=|\|\|=|&&=)'|Cannot find module 'node:/,
    16,
  ],
  [
    /\b(?:fetch|Headers|Request|Response|Blob|FormData|structuredClone|(?:Readable|Transform)Stream) is not defined/,
    18,
  ],
  [/\b(?:File|crypto) is not defined|\.to(?:Sorted|Reversed) is not a function|Invalid regular expression flags/, 20],
  [/\bWebSocket is not defined|(?:withResolvers|groupBy) is not a function|built-in module: node:sqlite/, 22],
]
/** Node has written its own frames as `node:internal` since version 16, and npm 7 dropped the other two messages. */
const ANCIENT_NODE = /\(internal\/modules\/|^npx: installed \d+ in|You must supply a command/
const NEWER_PYTHON =
  /unsupported operand type\(s\) for \|: '(?:type|types\.GenericAlias|_\w+)'|'type' object is not subscriptable|No module named 'tomllib'|cannot import name '\w+' from 'typing'/
const CLASS_FILE_OFFSET = 44

function oldNode({ messages }: FatalError, signs: Signs): Explanation | undefined {
  const output = outputOf(signs)
  const shown = matchIn(
    [commandOf(signs) ?? '', ...output],
    /Node\.js v(\d+[\d.]{0,12}\d)/,
    /node\/v(\d+[\d.]{0,12}\d)\//,
  )
  const needed = NODE_FEATURES.find(([pattern]) => matchIn(messages, pattern))?.[1]
  const lacksFeature = needed !== undefined && (shown === undefined || parseInt(shown.name) < needed)
  const isSyntax = matchIn(messages, /SyntaxError|You must supply a command|Cannot find module/)
  const isAncient = isSyntax && matchIn(output, ANCIENT_NODE)
  const isDeclared =
    matchIn(output, /is known not to run on Node/) ??
    matchIn(
      messages,
      /(?:requires?|needs?) Node(?:\.js)?(?: version)? ?(?:v|>=? ?)?\d|does not support Node|code EBADENGINE/i,
    )
  if (!lacksFeature && !isAncient && !isDeclared) return undefined
  return {
    cause: `The Node that runs the server${shown ? `, ${shown.name},` : ''} is too old for it.`,
    fix: `Put the folder of a newer Node${needed ? ` (${needed} at the least)` : ''} first in PATH in the server's env. With nvm, a host may take the oldest one.`,
    evidence: [isDeclared?.line, isAncient?.line],
  }
}

function oldPython({ messages, lines }: FatalError): Explanation | undefined {
  const required = matchIn(
    messages,
    /Python requirement: `([^`]{1,40})`/,
    /does not satisfy Python ?([<>=][\d.<>=,]{1,40}\d)/,
    /No interpreter found for Python ([\d.<>=,]{1,40}\d)/,
    /[Rr]equires Python ([<>=]{0,2} ?\d[\d.]{0,10}\d)/,
  )
  const fix = 'Make the command the full path of a Python that fits. With uv or uvx, add --python and its version.'
  if (required) return { cause: `The server needs Python ${required.name}, and is run with another.`, fix }
  const hasMatch = matchIn(messages, /^SyntaxError/) && matchIn(lines, /^\s+match \S.{0,200}:$/)
  if (!matchIn(messages, NEWER_PYTHON) && !hasMatch) return undefined
  return { cause: 'The Python that runs the server is too old for its code.', fix }
}

function oldVirtualMachine({ messages }: FatalError, signs: Signs): Explanation | undefined {
  const classFile = matchIn(messages, /class file version (\d+)\.\d+\)/)?.name
  if (classFile) {
    const java = Number(classFile) - CLASS_FILE_OFFSET
    return {
      cause: `The server was built for Java ${java}, and the Java that runs it is older.`,
      fix: `Make the command the full path of Java ${java} or later.`,
    }
  }
  if (!matchIn(signs.stderr, /You must install or update \.NET/)) return undefined
  const version = matchIn(signs.stderr, /^Framework: '[^']{1,100}', version '([^']{1,40})'/)?.name
  return {
    cause: `The server needs ${version ? `.NET ${version}` : 'a version of .NET'}, which is not installed.`,
    fix: 'Install that runtime. If it is installed, set DOTNET_ROOT in the server’s env.',
  }
}

export const RUNTIME_CAUSES: Cause[] = [
  errorRow(
    'runtime-too-old',
    (error, signs) => oldNode(error, signs) ?? oldPython(error) ?? oldVirtualMachine(error, signs),
  ),
  errorRow('typescript-run-by-node', ({ messages, lines }) => {
    const unknown = matchIn(messages, /Unknown file extension "\.[cm]?tsx?" for (.{1,500})/)
    const isSyntax = matchIn(messages, /^SyntaxError/) && !matchIn(messages, /does not provide an export|JSON/)
    const isByNode = matchIn(lines, /node:internal\/modules/) && !matchIn(lines, /node_modules[\\/](?:tsx|ts-node)/)
    const file = (unknown ?? (isSyntax && isByNode ? matchIn(lines, /^(\S.{0,500}\.[cm]?ts):\d+$/) : undefined))?.name
    return (
      file !== undefined && {
        cause: `${baseName(file)} is TypeScript, which this Node cannot run as it is.`,
        fix: 'Build it and run the .js file, or make the command npx, with tsx before the file.',
      }
    )
  }),
  errorRow('wrong-interpreter', ({ messages }, signs) => {
    const { name, args } = programOf(signs)
    const script = args.find((arg) => !arg.startsWith('-')) ?? ''
    const isMixedUp = name === 'node' ? script.endsWith('.py') : name.startsWith('python') && /\.[cm]?js$/.test(script)
    if (!isMixedUp || !matchIn(messages, /SyntaxError|NameError|Unknown file extension/)) return undefined
    return {
      cause: `${name} is given ${baseName(script)}, which is in another language.`,
      fix: `Make the command ${name === 'node' ? 'python3' : 'node'}.`,
    }
  }),
  errorRow('module-system-mismatch', ({ messages }) => {
    if (matchIn(messages, /Cannot use (?:import statement|'import\.meta') outside a module|Unexpected token 'export'/))
      return {
        cause: 'The server is written as an ES module, and Node loads it as CommonJS.',
        fix: 'Add "type": "module" to its package.json, or name the file .mjs.',
      }
    const global = matchIn(messages, /\b(\w{1,20}) is not defined in ES module scope/)?.name
    if (global)
      return {
        cause: `The server uses ${global}, which only CommonJS has, and Node loads it as an ES module.`,
        fix: 'Use import and import.meta in its place, or name the file .cjs.',
      }
    const required = matchIn(messages, /require\(\) of ES Module (.{1,500}?) (?:from|not supported)/)?.name
    return (
      required !== undefined && {
        cause: `The server loads the ES module ${required} with require(), which this Node cannot do.`,
        fix: 'Use Node 22.12 or later, or load it with import.',
      }
    )
  }),
  errorRow('syntax-error', ({ line, place, messages }) => {
    const compiler = matchIn(messages, /\berror (?:TS|CS)\d{4}: /, /^error(?:\[E\d{4}\]|: could not compile)/)
    const isSyntax = /^(?:SyntaxError|IndentationError|TabError)\b/.test(line) && !/JSON|an export/.test(line)
    if (!isSyntax && !compiler) return undefined
    return {
      cause: `The server's code does not compile${place ? `, at ${place}` : ''}: ${asSentence(compiler?.line ?? line)}`,
      fix: 'Mend that line. If it runs elsewhere, this runtime is older than the code needs.',
    }
  }),
]
