/** A file is not where the server looks for it. Mostly its path was written for a shell, and no shell is there. */
import { type Cause, type Explanation, isOnStdio } from '../cause'
import type { FatalError } from '../fatal-error'
import { argumentsOf, errorRow, fatalErrorOf, hasEnded, matchIn, programOf } from '../process'
import type { Signs } from '../signs'

const NAMES_A_PATH = [
  /Cannot find module '((?:\/|[A-Za-z]:).{0,500}?)'(?! imported from)(?:$|\s)/,
  /can't open file '(.{1,500})': \[Errno 2\]/,
  /ENOENT: no such file or directory, (?!mkdir)\w+ '(.{1,500}?)'(?:$|[\s,"\]])/,
  /(?:No such file or directory|cannot find the (?:file|path) specified): '(.{1,500})'/,
  /Unable to access jarfile (.{1,500})/,
  /Failed to spawn: `([^`]{1,500})`/,
  /\b(?:open|stat|chdir) (.{1,500}?): (?:no such file|No such file|The system cannot find)/,
  /^\S{0,200}sh: (?:line \d+: )?(.{1,500}): No such file or directory$/,
  /FileNotFoundException: (?:Could not find file ')?(.{1,500}?)(?: \((?:No such|The system)|'\.)/,
  /(?:Could not open input file|File not found|[Pp]roject file does not exist|file path does not exist): (.{1,500})/,
  /(?:[Dd]irectory|[Ff]older|[Ff]ile|[Pp]ath|application):? ['"`]?([~/.$%]\S{0,500}?|[A-Z]:\\\S{0,500}?)['"`]? (?:does not exist|not found)/,
]
const IS_NOT_THERE =
  /no such file|not exist|not found|cannot find|can't open|ENOENT|not a directory|accessible|cannot access/i
const VARIABLE = /\$\{[\w:.-]{1,80}\}|\$[A-Z_]{2}\w{0,80}|%[A-Za-z_]{2}\w{0,80}%/
const PLACEHOLDER =
  /(?:^|[\\/])(?:absolute[\\/])?path[\\/_-]to[\\/_-]|\{path|<[\w -]{1,40}>|your[_-]?(?:user|name|path)|[\\/]username[\\/]/i
const BUILT = /(?:^|[\\/])(?:dist|build|out|target|bin[\\/](?:Debug|Release))[\\/]/

interface Missing {
  /** As it stands in the arguments, or else as the server reported it. */
  path: string
  /** Its place among the arguments, or -1. */
  at: number
}

const valueOf = (argument: string): string => argument.replace(/^--?[\w-]+=/, '')
const isAbsolute = (path: string): boolean => /^(?:[\\/]|[A-Za-z]:[\\/])/.test(path)
const withSlashes = (path: string): string => path.replace(/\\+/g, '/').replace(/^(?:\.\.?\/)+/, '')

function missingPath({ messages }: FatalError, signs: Signs): Missing | undefined {
  const values = argumentsOf(signs).map(valueOf)
  const complaints = messages.filter((line) => IS_NOT_THERE.test(line))
  // A server may warn of each folder that it cannot use, and then give up with an error that names none.
  const warned =
    complaints.length > 0 ? matchIn(signs.stderr, /Cannot access directory (.{1,500}), skipping/) : undefined
  const reported = (matchIn(messages, ...NAMES_A_PATH) ?? warned)?.name
  if (reported?.includes('_npx')) return undefined
  if (reported !== undefined) {
    const whole = `/${withSlashes(reported)}`
    const isMeant = (value: string): boolean => whole.endsWith(`/${withSlashes(value).replace(/^\//, '')}`)
    const at = values.findIndex((value) => value !== '' && isMeant(value))
    return { path: values[at] ?? reported, at }
  }
  const absent = signs.files?.absent ?? []
  // A program in Rust says only that something is not there.
  const isNameless = complaints.some((line) => /^error: [^:]{1,60} \(os error [23]\)$/i.test(line))
  const folder = values[values.indexOf('--directory') + 1]
  const named = absent.find((path) => isNameless || complaints.some((line) => line.includes(path)))
  const path = named ?? (isNameless && !signs.files && values.includes('--directory') ? folder : undefined)
  return path === undefined ? undefined : { path, at: values.indexOf(path) }
}

function pathRow(name: string, read: (missing: Missing, signs: Signs) => Explanation | undefined | false): Cause {
  return errorRow(name, (error, signs) => {
    const missing = missingPath(error, signs)
    return missing && read(missing, signs)
  })
}

/** A file that was found, and whose path ends as the given one does. */
const foundWithEnd = ({ files }: Signs, end: string): string | undefined =>
  files?.present.find((path) => isAbsolute(path) && path.endsWith(end))

function unexpandedHome(path: string, signs: Signs): Explanation | undefined {
  const written = /(?:^|[\\/])(~(?:[\\/].*)?)$/.exec(path)?.[1]
  if (written === undefined) return undefined
  return {
    cause: `The ~ in ${written} is not expanded to the home folder, because no shell starts the server.`,
    fix: `Write the full path${withPath(foundWithEnd(signs, written.slice(1)))}.`,
  }
}

const withPath = (path: string | undefined): string => (path === undefined ? '' : `: ${path}`)

export const PATH_CAUSES: Cause[] = [
  pathRow('home-not-expanded', ({ path }, signs) => unexpandedHome(path, signs)),
  pathRow('variable-not-expanded', ({ path, at }, signs) => {
    const variable = VARIABLE.exec(path)?.[0]
    if (variable === undefined) return undefined
    if (variable === '${APPDATA}' && at === -1)
      return {
        cause: 'npm needs the variable APPDATA, and the server was started without it.',
        fix: 'Add APPDATA to the server’s env, with the value that "echo %APPDATA%" prints.',
      }
    const rest = path.slice(path.indexOf(variable) + variable.length)
    return {
      cause: `${variable} in ${path} is not expanded, and reaches the server as it is written.`,
      fix: `Write its value in its place${withPath(rest ? foundWithEnd(signs, rest) : undefined)}.`,
    }
  }),
  pathRow('quotes-in-argument', ({ path }) => {
    const [quoted, , bare] = /(["'])(.+)\1$/.exec(path) ?? []
    return (
      bare !== undefined && {
        cause: `The quotes in ${quoted} are taken as part of the path, because no shell takes them off.`,
        fix: `Leave them out, also if the path has spaces: ${bare}.`,
      }
    )
  }),
  pathRow('path-split-at-space', ({ path, at }, signs) => {
    const next = at === -1 ? undefined : argumentsOf(signs)[at + 1]
    if (next === undefined) return undefined
    const whole = signs.files?.present.find((found) => found.startsWith(`${path} ${next}`))
    const seemsCut = !signs.files && !/\.\w{1,4}$/.test(path) && /^\w[^:]*[\\/]/.test(next)
    if (whole === undefined && !seemsCut) return undefined
    return {
      cause: `A path was split at its space into several arguments, so the server looked for ${path}.`,
      fix: `Give it as one argument: ${JSON.stringify(whole ?? `${path} ${next}`)}.`,
      isGuess: whole === undefined,
    }
  }),
  pathRow('arguments-in-one', ({ path, at }) => {
    const isSeveral = at !== -1 && / --?[a-z]|\.(?:[cm]?js|py|jar) \S/.test(path)
    return (
      isSeveral && {
        cause: `"${path}" is one argument, so all of it is taken as the name of a file.`,
        fix: `Give each word as an argument of its own: ${JSON.stringify(path.split(/ +/))}.`,
      }
    )
  }),
  pathRow(
    'placeholder-path',
    ({ path }) =>
      PLACEHOLDER.test(path) && {
        cause: `${path} does not exist, and is still the placeholder from an example.`,
        fix: 'Put the real path in its place.',
      },
  ),
  pathRow(
    'backslashes-lost',
    ({ path }) =>
      /(?:^|[\\/])[A-Za-z]:\w{4}|[\t\n\r\f]/.test(path) && {
        cause: `The path ${JSON.stringify(path)} has lost its backslashes, which were read as escapes.`,
        fix: 'Write it with forward slashes, or double each backslash.',
      },
  ),
  pathRow('relative-path', ({ path, at }, signs) => {
    const found = isAbsolute(path) ? undefined : foundWithEnd(signs, `/${withSlashes(path)}`)
    const folder = signs.launch?.cwd ?? signs.server.cwd
    // Claude Desktop starts a server in / on macOS, and in its own folder on Windows.
    const isFromHostsFolder = /^\/(?:(?:dist|build|src)\/)?[^/]+\.\w+$|AnthropicClaude\\app-|\\system32\\/i.test(path)
    if (isAbsolute(path) ? !isFromHostsFolder : found === undefined && BUILT.test(path) && !signs.isLog)
      return undefined
    const isUv = programOf(signs).name === 'uv' && !argumentsOf(signs).includes('--directory')
    const inArguments = isUv
      ? 'Put --directory and the project’s full path before "run".'
      : `Give its full path${withPath(found)}. A host starts a server in a folder of its own choice.`
    return {
      cause: `${path} was not found, as a relative path is looked for in the working folder${folder ? `, ${folder}` : ''}.`,
      fix:
        at === -1
          ? `Use a full path, or build it from the server’s own folder. A host chooses the working folder.`
          : inArguments,
      isGuess: isAbsolute(path),
    }
  }),
  pathRow('not-built', ({ path }, { files }) => {
    const project = files?.present.find((found) => /(?:package\.json|pom\.xml|build\.gradle(?:\.kts)?)$/.test(found))
    if (!BUILT.test(path) || path.includes('node_modules') || (files && !project)) return undefined
    const build = path.endsWith('js') ? ' (npm install, then npm run build)' : ''
    return {
      cause: `${path} does not exist, so the server has not been built, or is built to another place.`,
      fix: `Build it${build}, and see that this is the file which the build writes.`,
      evidence: [project && `${project} is there.`],
    }
  }),
  pathRow('file-not-found', ({ path, at }) => ({
    cause: `${path} does not exist, and the server ${at === -1 ? 'needs it' : 'is given it as an argument'}.`,
    fix: 'Correct the path, or create what it names.',
  })),
]

/** For a server that ends with no word on why. */
export const PATH_GUESSES: Cause[] = [
  {
    name: 'home-not-expanded',
    explains: ['start'],
    read(signs, failure) {
      const path = signs.files?.absent.find((word) => word.startsWith('~/') && foundWithEnd(signs, word.slice(1)))
      const error = fatalErrorOf(signs)
      if (path === undefined || !isOnStdio(signs) || !hasEnded(failure)) return undefined
      const isNamed = error?.messages.some((line) => line.includes(path)) === true
      const explanation = isNamed || !error?.isMarked ? unexpandedHome(path, signs) : undefined
      return explanation && { ...explanation, evidence: [error?.line], isGuess: !isNamed }
    },
  },
]
