/** The command, or the interpreter that it needs, cannot be found or run. */
import { splitWords } from '@shared/command-line'
import { type Cause, clientOf, type Explanation } from '../cause'
import { baseName, commandOf, errorRow, fatalErrorOf, type Match, matchIn, programOf } from '../process'
import type { Failure, Signs } from '../signs'

const SPAWN_FAILED = /\bspawn (.{1,500}?) ENOENT/
/** Claude Code quotes a word after this that is not the command. */
const NAMELESS = /Executable not found in \$PATH|^Failed to spawn process: No such file/
const OWN_NOT_FOUND = /^The command (?:"(.{1,500})"|(.{1,500})) was not found\./
/** The words of dash, bash, zsh, cmd.exe in five languages, PowerShell, uv and a container's runtime. */
const SHELL_NOT_FOUND = [
  /\bcommand not found: (\S{1,300})/,
  /(?:^|: )([^\s:]{1,300}): command not found$/,
  /(?:sh|[: ]\d{1,6}|exec): ([^\s:]{1,300}): not found$/,
  /^\S{0,200}sh: (?:line \d+: )?(?:exec: )?([^\s:]{1,300}): No such file or directory$/,
  /['"]([^'"]{1,300})['"] (?:is not recognized as|n.est pas reconnu|no se reconoce|不是内部或外部命令)/,
  /Der Befehl "([^"]{1,300})" ist entweder falsch/,
  /Failed to spawn: `([^`]{1,300})`/,
  /exec: "([^"]{1,300})": executable file not found/,
]
const NO_INTERPRETER = [
  /\benv: (?:can't execute )?['‘]?([^\s'’:]{1,200})\r?['’]?: No such file/,
  /: ([^\s:]{1,300}): bad interpreter/,
  /the interpreter on its first line, (.{1,300}), was not found/,
  /^(Python) was not found; run without arguments/,
  /Unable to locate a (Java) Runtime/,
  /You must install (\.NET) to run/,
  /^No (Python) at /,
]
const COMES_WITH: Record<string, string> = { npx: 'Node.js', npm: 'Node.js', uvx: 'uv', bunx: 'Bun' }
const SCRIPT = /\.(?:py|sh|[cm]?[jt]s)$/

const isPath = (command: string): boolean => /[\\/]/.test(command)

const isOnWindows = (signs: Signs): boolean =>
  [commandOf(signs) ?? '', ...signs.hostErrors, ...signs.stderr].some((text) => /\b[A-Z]:\\|-4058/.test(text))

/** The client's own words for a command that it could not start. */
const clientsWords = ({ hostErrors }: Signs, { symptom }: Failure): string[] => [symptom, ...hostErrors]

function missingCommand(signs: Signs, failure: Failure): Match | undefined {
  const words = clientsWords(signs, failure)
  const nameless = matchIn([...words, ...signs.stderr], NAMELESS)
  const found =
    matchIn(words, OWN_NOT_FOUND, SPAWN_FAILED) ?? (nameless && { ...nameless, name: commandOf(signs) ?? '' })
  // On Windows a host says that cmd is missing when cmd could not find the real command.
  const isShell = found && /^cmd(?:\.exe)?$/i.test(baseName(found.name))
  return isShell && matchIn(fatalErrorOf(signs)?.messages ?? [], ...SHELL_NOT_FOUND) ? undefined : found
}

function howToInstall(command: string): string {
  const product = Object.hasOwn(COMES_WITH, command) ? COMES_WITH[command] : undefined
  if (command === 'python') return 'Many systems have only python3'
  return product ? `It comes with ${product}` : 'If it is not installed, install it'
}

function notOnPath(command: string, signs: Signs): Explanation {
  if (command === '')
    return {
      cause: `The server's command was not found on the PATH that ${clientOf(signs)} uses.`,
      fix: 'Install it, or give its full path as the command: "which" or "where" in a terminal prints it.',
    }
  const isWindows = isOnWindows(signs)
  const fullPath = `Give its full path as the command: "${isWindows ? 'where' : 'which'} ${command}" in a terminal prints it.`
  const isBatchFile = isWindows && signs.host !== undefined && /^(?:npx|npm|pnpm|yarn)$/.test(command)
  const throughCmd = `On Windows ${command} is a batch file, so make the command cmd, and put /c and ${command} before the arguments.`
  return {
    cause: `The command "${command}" was not found on the PATH that ${clientOf(signs)} uses.`,
    fix: `${isBatchFile ? throughCmd : fullPath} ${howToInstall(command)}.`,
  }
}

function notAtPath(command: string): Explanation {
  const cause = `The command ${command} was not found.`
  if (/^~|\$|%\w+%/.test(command))
    return { cause, fix: 'Write out its full path. No shell is there to expand ~ or a variable.' }
  if (/^["']/.test(command)) return { cause, fix: 'Take the quotes off. A path with spaces needs none here.' }
  if (/[\\/]\.?venv[\\/]/.test(command))
    return { cause, fix: 'Create that virtual environment (uv sync, or python3 -m venv), or correct the path.' }
  return { cause, fix: 'Check the path, and give it in full. If the program has to be built, build it first.' }
}

export const COMMAND_CAUSES: Cause[] = [
  {
    name: 'command-line-as-command',
    explains: ['start'],
    read(signs, failure) {
      const found = missingCommand(signs, failure)
      // Wirescope's own message has the working folder before a command that holds a slash.
      const line = (found && !signs.isLog ? (signs.server.command ?? found.name) : found?.name) ?? ''
      const [program = '', ...args] = /\s/.test(line) ? splitWords(line) : []
      const isSetting = /^[A-Z_]\w*=/.test(line)
      // A path may simply have a space in it.
      const isRunner = /^(?:node|npx|python[\d.]*|uvx?|java|docker|bun|deno)(?:\.exe)?$/.test(baseName(program))
      const isOneName = args.length === 0 || (isPath(program) && !isRunner && !args.some((arg) => arg.startsWith('-')))
      if (isOneName && !isSetting) return undefined
      return {
        cause: `The command "${line}" was not found, because it is a whole command line, and is taken as one program's name.`,
        fix: isSetting
          ? `Put ${line.split('=', 1)[0]} in the server's env, the program alone in the command, and its arguments in the argument list.`
          : `Make the command ${JSON.stringify(program)}, and put its arguments in the argument list: ${JSON.stringify(args)}.`,
        evidence: [signs.isLog && found?.line],
        hidesSymptom: true,
      }
    },
  },
  {
    name: 'command-not-found',
    explains: ['start'],
    read(signs, failure) {
      const found = missingCommand(signs, failure)
      if (!found) return undefined
      const isOwn = OWN_NOT_FOUND.test(found.line)
      const ownPath = /^Looked in the PATH that its env sets: (.*)/m.exec(failure.symptom)?.[1]
      if (ownPath !== undefined)
        return {
          cause: `The command "${found.name}" was not found, because the server's env replaces PATH with folders that lack it: ${ownPath}`,
          fix: 'Correct that PATH or take it out, or give the command’s full path.',
          hidesSymptom: true,
        }
      return {
        ...(isPath(found.name) ? notAtPath(found.name) : notOnPath(found.name, signs)),
        evidence: isOwn
          ? failure.symptom.split('\n').slice(1)
          : [found.line.split('\n', 1)[0], 'A working folder that does not exist gives the same error.'],
        hidesSymptom: true,
      }
    },
  },
  {
    name: 'command-not-runnable',
    explains: ['start'],
    read(signs, failure) {
      const own = /^The command (.{1,500}) cannot be run\. (It is a folder)?/.exec(failure.symptom)
      const hosts = matchIn(clientsWords(signs, failure), /\bspawn (?:(.{1,500}?) )?(?:EACCES|EINVAL|ENOEXEC|EFTYPE)/)
      if (!own && !hosts) return undefined
      const command = own?.[1] ?? (hosts?.name || commandOf(signs)) ?? 'of the server'
      if (own?.[2])
        return {
          cause: `The command ${command} cannot be run. It is a folder.`,
          fix: 'Give the program itself, or its interpreter with the script as an argument.',
          hidesSymptom: true,
        }
      if (hosts?.line.includes('EINVAL'))
        return {
          cause: `${clientOf(signs)} cannot start the command ${command}, as is so for a .cmd or .bat file on Windows.`,
          fix: 'Make the command cmd, and put /c and that file before the arguments.',
          evidence: [hosts.line],
        }
      return {
        cause: `The command ${command} cannot be run, because it is not an executable program.`,
        fix: 'Make it executable (chmod +x, and a first line that starts with #!), or start it through its interpreter.',
        evidence: [hosts?.line],
        hidesSymptom: true,
      }
    },
  },
  {
    name: 'no-working-folder',
    explains: ['start'],
    read(_, { symptom }) {
      const cause = /^The working folder .{1,500} does not exist\./.exec(symptom)?.[0]
      return cause !== undefined && { cause, fix: 'Create it, or choose another.', hidesSymptom: true }
    },
  },
  {
    name: 'windows-line-endings',
    explains: ['start'],
    read(signs, { symptom }) {
      const lines = [symptom, ...(fatalErrorOf(signs)?.messages ?? [])]
      const found = matchIn(lines, /(?:\\r|\r|\^M)['’]?: (?:No such file|bad interp|command not)|a carriage return/)
      if (!found) return undefined
      return {
        cause: 'The script has Windows line endings (CRLF), so its interpreter is looked for under a wrong name.',
        fix: 'Save it with LF line endings (dos2unix does that), or give the interpreter as the command.',
        evidence: [found.line],
      }
    },
  },
  {
    name: 'interpreter-not-found',
    explains: ['start'],
    read(signs, { symptom }) {
      const found = matchIn([symptom, ...(fatalErrorOf(signs)?.messages ?? [])], ...NO_INTERPRETER)
      if (!found) return undefined
      const { name, line } = found
      const onPath = `Install ${name}, or add its folder to PATH in the server's env. A host does not read your shell's profile.`
      return {
        cause: `The server needs the interpreter ${name}, which was not found.`,
        fix: isPath(name)
          ? 'Correct the script’s first line. If a virtual environment was moved, or its Python removed, create it again.'
          : onPath,
        evidence: [line],
      }
    },
  },
  errorRow('no-shebang', ({ messages }, signs) => {
    const isMisread = /: (?:line )?\d+: (?:(?:import|from|const|use strict|\/\/|\/\*\*?): |[Ss]yntax error\b)/
    const found = matchIn(signs.stderr, isMisread)
    const script = found?.line.split(': ', 1)[0] ?? ''
    if (!found || !matchIn(messages, /: (?:line )?\d+: /) || /\.(?:ba)?sh$|^(?:.*\/)?(?:ba|da|z)?sh$/.test(script))
      return undefined
    if (!SCRIPT.test(script) && !matchIn(signs.stderr, /: (?:import|from|const|use strict): /))
      return {
        cause: `A shell could not read ${script}, which may be a program for another processor, or a script with no #! line.`,
        fix: `See what it is (file ${script}). Take the build for this machine, or start a script through its interpreter.`,
        isGuess: true,
      }
    return {
      cause: `A shell tried to run ${script} as a shell script, which it is not.`,
      fix: 'Make its first line "#!/usr/bin/env node" (or python3), or give the interpreter as the command.',
      evidence: [found.line],
    }
  }),
  errorRow('command-split-at-space', ({ messages }) => {
    const name = matchIn(messages, ...SHELL_NOT_FOUND)?.name ?? ''
    return (
      /^[A-Z]:\\(?:Program|Users\\[^\\.]+)$/i.test(name) && {
        cause: `cmd.exe cut a path at its space, and looked for a command "${name}".`,
        fix: 'Give the command by its bare name (npx), or by a path with no space, such as C:\\PROGRA~1\\nodejs\\npx.cmd.',
      }
    )
  }),
  errorRow('inner-command-not-found', ({ messages, lines }, signs) => {
    const byPython = matchIn(lines, /in _execute_child$/) ? [/No such file or directory: '([^']{1,300})'/] : []
    const { name } = matchIn(messages, ...SHELL_NOT_FOUND, SPAWN_FAILED, ...byPython) ?? {}
    if (name === undefined || SCRIPT.test(name) || matchIn(messages, /Permission denied/)) return undefined
    const isUv = matchIn(messages, /Failed to spawn: `/) !== undefined
    const inProject = 'Put --directory and the project’s full path before "run", and see that the project installs it.'
    const onPath = `${howToInstall(name)}. Give its full path, or add its folder to PATH in the server's env.`
    return {
      cause: `${programOf(signs).name || 'The server’s command'} started, but the command "${name}" that it runs was not found.`,
      fix: isUv ? inProject : onPath,
    }
  }),
]
