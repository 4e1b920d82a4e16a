/** The program runs, and does not begin to serve: it wants other arguments or a person, or it is no server. */
import { asSentence, type Cause, isOnStdio } from '../cause'
import {
  errorRow,
  fatalErrorOf,
  hasEnded,
  hasHung,
  howItEnded,
  isOnlyExit,
  matchIn,
  outputOf,
  placeOf,
  programOf,
  stdoutOf,
} from '../process'
import type { Signs } from '../signs'

const USAGE = /^\W{0,4}usage(?::|$| of )|^Unexpected token 'U', "Usage/i
const WRONG_ARGUMENT =
  /\b(?:unknown|unrecogni[sz]ed|unexpected|invalid|bad|no such|missing(?: required)?|required) (?:option|argument|flag|(?:sub)?command|choice|value for)|arguments (?:are required|were not provided)|flag provided but not defined|too many arguments|a command is required/i
const QUESTION =
  /\((?:y|yes)(?:\/no?)?\):?\s*$|\[y\/n\]|^\W{0,4}(?:enter|password|passphrase|press (?:enter|any key))\b/i
const SIGN_IN =
  /\b(?:visit(?:ing)?|open|go to)\b.{0,80}\b(?:authori[sz]e|authenticate|sign in|log ?in)\b|\b(?:authori[sz]e|authenticate|sign in|log ?in)\b.{0,80}\b(?:visit(?:ing)?|open|browser)\b|waiting for authori[sz]ation/i

/** The codes of shells, of cmd.exe, and of npm, which exits with 256 less the system's number for its error. */
const MEANING_BY_CODE = new Map([
  [126, 'a command that may not be run'],
  [127, 'a command that was not found'],
  [9009, 'a command that was not found'],
  [243, 'a file that npm may not use, often in its cache'],
  [254, 'a file that npm did not find'],
])

/** The subcommand that a usage text offers for serving. */
const servingCommand = (signs: Signs): string | undefined =>
  matchIn(
    outputOf(signs),
    /(?:^\s{1,8}|[{,])(stdio)(?:\s\s|[,}])/,
    /(?:^\s{1,8}|[{,])(mcp|serve|server|start)(?:\s\s| \[|[,}])/,
  )?.name

export const CODE_CAUSES: Cause[] = [
  errorRow(
    'nested-event-loop',
    ({ messages }) =>
      matchIn(
        messages,
        /Already running \w+ in this thread|cannot be called from a running event loop|event loop is already running/,
      ) && {
        cause: 'The server starts an event loop inside one that is already running.',
        fix: 'Call run() from a plain function. In an async one, await run_async() or run_stdio_async() in its place.',
      },
  ),
  errorRow('capability-not-declared', ({ messages }) => {
    const name = matchIn(messages, /Server does not support (\w{1,40}) \(required for/)?.name
    return (
      name !== undefined && {
        cause: `The server has a handler for ${name}, and does not declare that capability, so its SDK refuses to go on.`,
        fix: `Add ${name}: {} to the capabilities that the Server is made with.`,
      }
    )
  }),
  errorRow('registered-twice', ({ messages }) => {
    const name = matchIn(messages, /\b((?:Tool|Prompt|Resource(?: template)?) \S{1,200}) is already registered/)?.name
    return (
      name !== undefined && {
        cause: `${name} is registered twice.`,
        fix: 'Register it once, or give one of the two another name.',
      }
    )
  }),
  {
    name: 'wrong-arguments',
    explains: ['start'],
    read(signs, failure) {
      if (!isOnStdio(signs) || !hasEnded(failure)) return undefined
      const error = fatalErrorOf(signs)
      const complaint = error && !error.place ? matchIn(error.messages, WRONG_ARGUMENT) : undefined
      const usage = matchIn(outputOf(signs), USAGE)
      // A program may print its usage after any error, and that error says more.
      if (!complaint && (!usage || /^\W{0,4}(?:\w*error|fatal)\b/i.test(error?.line ?? ''))) return undefined
      const { args } = programOf(signs)
      const subcommand = servingCommand(signs)
      const joined = args.find((arg) => /^--?[\w-]+ \S/.test(arg))
      let fix = 'Give it the arguments that its usage text asks for. Many programs need a subcommand to serve MCP.'
      if (subcommand && !args.includes(subcommand))
        fix = `Correct its arguments. It has a subcommand "${subcommand}", which may be the one that serves MCP.`
      if (joined) fix = `Give ${joined.split(' ', 1)[0]} and its value as two arguments.`
      return {
        cause: complaint
          ? `The server does not accept its arguments: ${asSentence(complaint.line)}`
          : 'The program printed its usage text and ended, so its arguments do not start a server.',
        fix,
        evidence: [usage?.line],
      }
    },
  },
  {
    name: 'coroutine-not-awaited',
    explains: ['start'],
    read(signs, failure) {
      const found = matchIn(signs.stderr, /coroutine '([\w.]{1,200})' was never awaited/)
      if (!found || !hasEnded(failure) || fatalErrorOf(signs)?.isMarked) return undefined
      return {
        cause: `The async function ${found.name} is called and never run, so the server does not start.`,
        fix: 'Run it with asyncio.run(), or await it. A package’s entry point must be a plain function.',
        evidence: [found.line],
      }
    },
  },
]

export const NOT_SERVING_CAUSES: Cause[] = [
  {
    name: 'waits-for-sign-in',
    explains: ['start'],
    read(signs, failure) {
      const found = isOnStdio(signs) && hasHung(failure) ? matchIn(outputOf(signs), SIGN_IN) : undefined
      return (
        found && {
          cause: 'The server waits for a sign-in in a browser before it answers.',
          fix: 'Run its command once in a terminal, and finish the sign-in there.',
          evidence: [found.line],
        }
      )
    },
  },
  {
    name: 'waits-for-a-person',
    explains: ['start'],
    read(signs) {
      const last = [stdoutOf(signs).at(-1) ?? '', signs.stderr.at(-1) ?? '']
      const error = fatalErrorOf(signs)
      const needsTerminal = /EOF when reading a line|not a (?:tty|terminal)|Raw mode is not supported|\/dev\/tty/i
      const found = matchIn(last, QUESTION) ?? matchIn(error?.messages ?? [], needsTerminal)
      if (!found || !isOnStdio(signs) || signs.lastAnswerAt !== undefined) return undefined
      return {
        cause: `The program wants an answer from a person, and its stdin carries only messages: ${found.line}`,
        fix: found.line.includes('Ok to proceed')
          ? 'Put -y before the package’s name.'
          : 'Answer it once in a terminal, or give the answer in its arguments or env.',
        evidence: [placeOf(error)],
      }
    },
  },
  {
    name: 'interpreter-without-script',
    explains: ['start'],
    read(signs) {
      const { name, args } = programOf(signs)
      if (!signs.launch || args.length > 0 || !/^(?:node|python[\d.]*|bash|sh|npx|deno|ruby|php)$/.test(name))
        return undefined
      return {
        cause: `${name} is started with no arguments, so it has no server to run.`,
        fix: 'Give the server’s script or package as an argument.',
      }
    },
  },
  {
    name: 'client-run-as-server',
    explains: ['start'],
    read(signs) {
      const inspector = programOf(signs).args.find((arg) => arg.startsWith('@modelcontextprotocol/inspector'))
      const banner = matchIn(outputOf(signs), /MCP Inspector is up|Starting MCP inspector/i)?.line
      if (!isOnStdio(signs) || !(inspector ?? banner)) return undefined
      return {
        cause: 'The command starts the MCP Inspector, which is a client and not a server.',
        fix: 'Give the server’s own command. With the Python SDK, that is "mcp run" in place of "mcp dev".',
        evidence: [banner],
      }
    },
  },
]

export const QUIET_END_CAUSES: Cause[] = [
  {
    name: 'spring-without-stdio',
    explains: ['start'],
    read(signs, failure) {
      const started = matchIn(outputOf(signs), /\bStarted \w{1,200} in [\d.]{1,10} seconds/)
      if (!started || !isOnStdio(signs) || !hasHung(failure) || signs.lastAnswerAt !== undefined) return undefined
      return {
        cause: 'The Spring application has started, and its stdio transport is not switched on.',
        fix: 'Put -Dspring.ai.mcp.server.stdio=true before -jar, and keep its banner and logs off stdout.',
        evidence: [started.line],
        isGuess: true,
      }
    },
  },
  {
    name: 'telling-exit-code',
    explains: ['start'],
    read(signs, failure) {
      const meaning = MEANING_BY_CODE.get(signs.exit?.code ?? 0)
      if (!meaning || !hasEnded(failure) || fatalErrorOf(signs)) return undefined
      return {
        cause: `${howItEnded(signs, failure)}, which is the code for ${meaning}.`,
        fix: 'Run its command in a terminal, with nothing that hides its stderr, to see which one is meant.',
        isGuess: true,
        hidesSymptom: isOnlyExit(failure),
      }
    },
  },
  {
    name: 'ends-without-serving',
    explains: ['start'],
    read(signs, failure) {
      const code = signs.exit?.code
      // Node exits with 13 when a top-level await has nothing left to wait for.
      const isStuck = code === 13 && programOf(signs).name === 'node'
      if ((code !== 0 && !isStuck) || !hasEnded(failure) || fatalErrorOf(signs)?.isMarked) return undefined
      const { name } = programOf(signs)
      let fix = 'See that it connects its stdio transport, and keeps running until stdin ends.'
      if (/^(?:python|uv)/.test(name))
        fix = 'See that the script calls run() on its server, and that this line is reached.'
      if (/^(?:node|npx)$/.test(name))
        fix =
          'See that it calls connect() with a stdio transport. A guard that compares import.meta.url with process.argv[1] fails behind npx’s links and on Windows.'
      return {
        cause: `The server exited with code ${code} before it answered, and with no error, so it never began to serve on stdio.`,
        fix,
        evidence: outputOf(signs)
          .slice(-3)
          .map((line) => line.trim() && `It wrote: ${line}`),
        hidesSymptom: isOnlyExit(failure),
      }
    },
  },
]
