/** A launcher such as npx, uvx or docker fails before the server itself has begun. */
import { asSentence, type Cause, isOnStdio } from '../cause'
import { errorRow, fatalErrorOf, hasEnded, hasHung, matchIn, outputOf, programOf, sandboxAdvice } from '../process'
import type { Signs } from '../signs'

const NETWORK =
  /ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ECONN\w{1,10}|ENETUNREACH|ENOTCACHED|CERT|certificate|dns error|error sending request|network was disabled|timed out/
const DOWNLOADING =
  /^\s*(?:Downloading|Building|Updating|Compiling) [\w@]|will be installed|Pulling (?:from|fs layer)|Unable to find image .{1,300} locally/
const DOWNLOADED = /^\s*(?:Installed \d+ packages?|added \d+ packages?|Status: Downloaded|Finished )/
const SWITCH = /^(?:-[itdPq]+|--(?:rm|init|interactive|detach|tty|read-only|privileged|quiet))$/
const FLAGS_WITH_VALUE = /^(?:--(?:with|python|registry|index(?:-url)?|directory))$/

/** The package that npx or uvx is asked for. */
function packageOf(signs: Signs): string | undefined {
  const { name, args } = programOf(signs)
  if (!/^(?:npx|uvx|bunx|pnpx)$/.test(name)) return undefined
  return args.find((arg, at) => !arg.startsWith('-') && !FLAGS_WITH_VALUE.test(args[at - 1] ?? ''))
}

/** The arguments of `docker run` that come before the image. Those after it are the server's. */
function containerRun(signs: Signs): string[] | undefined {
  const { name, args } = programOf(signs)
  if (!/^(?:docker|podman)$/.test(name) || (args[0] !== 'run' && args[0] !== 'exec')) return undefined
  const isValue = (at: number): boolean => /^-[^=]*$/.test(args[at - 1] ?? '') && !SWITCH.test(args[at - 1] ?? '')
  const image = args.findIndex((arg, at) => at > 0 && !arg.startsWith('-') && !isValue(at))
  return image === -1 ? args : args.slice(0, image)
}

export const PACKAGE_CAUSES: Cause[] = [
  errorRow('package-not-found', ({ messages }, signs) => {
    const found = matchIn(
      messages,
      /'([^']{1,300}?)(?:@\*)?' (?:is not in (?:this|the npm) registry|could not be found or you do not)/,
      /No matching version found for (\S{1,300})\.$/,
      /Because (\S{1,300}) was not found in the (?:package )?registry/,
      /there is no version of (\S{1,300})/,
      /No matching distribution found for (\S{1,300})/,
      /^npm (?:error|ERR!) code E404/,
    )
    return (
      found && {
        cause: `The registry has no package ${found.name || (packageOf(signs) ?? 'of that name')}.`,
        fix: 'Take its exact name and version from the server’s instructions. A private package needs its registry and a token.',
        evidence: [found.line],
      }
    )
  }),
  errorRow('package-has-no-executable', ({ messages }, signs) => {
    const found = matchIn(
      [...messages, ...outputOf(signs)],
      /is not provided by package `([^`]{1,200})`/,
      /Package `([^`]{1,200})` does not provide any executables/,
      /could not determine executable to run/,
    )
    if (!found) return undefined
    const offered = matchIn(outputOf(signs), /Use `(uvx --from [^`]{1,300})` instead/)?.name
    const byName = found.name ? 'uvx --from PACKAGE PROGRAM' : 'npx -y -p PACKAGE PROGRAM'
    return {
      cause: `The package ${found.name || (packageOf(signs) ?? 'that was asked for')} has no program of that name to run.`,
      fix: `See that it is the right package, and name its program: ${offered ?? byName}. In your own package, declare the program.`,
    }
  }),
  errorRow('registry-unreachable', ({ messages }, signs) => {
    const isLauncher = matchIn(
      messages,
      /^npm (?:error|ERR!) (?:network|request to)|Failed to (?:fetch|download):? `|network was disabled/,
    )
    const reason = isLauncher && matchIn(messages, NETWORK)
    if (!reason) return undefined
    const host = matchIn(messages, /https?:\/\/(?:[^\s/@]{1,300}@)?([\w.:-]{1,200})/)?.name
    return {
      cause: `The server's package could not be downloaded${host ? ` from ${host}` : ''}.`,
      fix:
        sandboxAdvice(signs) ??
        (matchIn(messages, /CERT|certificate/)
          ? 'Name your network’s certificate in the server’s env: NODE_EXTRA_CA_CERTS for npx, and SSL_CERT_FILE for uv.'
          : 'Check the network, and put any proxy in the server’s env as HTTPS_PROXY. Or install it once, and run it directly.'),
      evidence: [reason.line],
    }
  }),
  errorRow('package-build-failed', ({ messages }) => {
    const found = matchIn(messages, /Failed to (?:download and )?build `([^`]{1,200})`/, /\bgyp ERR! /)
    if (!found) return undefined
    const name = found.name || matchIn(messages, /^npm (?:error|ERR!) path .{0,500}node_modules[\\/](.{1,200})/)?.name
    return {
      cause: `${name ? `The package ${name}` : 'A package'} had to be built from source, and the build failed.`,
      fix: 'Use a version of Node or Python for which it comes ready built (with uvx, --python 3.12), or install a compiler.',
    }
  }),
  errorRow('dependency-conflict', ({ messages }) => {
    const found = matchIn(messages, /No solution found when resolving|code ERESOLVE|ResolutionImpossible/)
    return (
      found && {
        cause: 'The versions that the server’s packages ask for cannot be installed together.',
        fix: 'Try another version of the server, or loosen the requirement that the evidence names.',
      }
    )
  }),
  errorRow('broken-package-cache', ({ messages }) => {
    const isDamage = /Cannot find (?:module|package)|ENOTEMPTY|ENOENT: no such|EINTEGRITY|EPERM|EBUSY/
    const inCache = /(?:^|[\s'"])((?:\/|[A-Z]:\\)[^'"]{0,300}?[\\/]_npx[\\/]\w{1,40})[\\/]/
    const damage = matchIn(messages, isDamage)
    const isOwnFile = damage?.line.includes('ENOENT') && !damage.line.includes('_npx')
    const folder = damage && !isOwnFile ? matchIn(messages, inCache)?.name : undefined
    if (folder)
      return {
        cause: `The copy of the server in npx’s cache is incomplete: ${asSentence(damage?.line ?? '')}`,
        fix: `Delete ${folder}, and run the command once in a terminal. If the error stays, the package itself lacks this file.`,
        isGuess: !matchIn(messages, /ENOTEMPTY|EINTEGRITY/),
      }
    return (
      matchIn(messages, /cache folder contains root-owned files/) && {
        cause: 'npm’s cache has files that belong to root, so npx cannot write to it.',
        fix: 'Make them yours again: sudo chown -R "$(id -u):$(id -g)" ~/.npm',
      }
    )
  }),
  errorRow('no-project', ({ messages }, signs) => {
    const script = matchIn(messages, /Missing script: "?([\w:.-]{1,100})/)?.name
    const file = matchIn(
      messages,
      /Could not read (package\.json)/,
      /could not find `(Cargo\.toml)`/,
      /No `(pyproject\.toml)` found|could not find a (pyproject\.toml)/,
      /(go\.mod) file not found/,
      /Couldn't find a (project) to run/,
    )?.name
    if (!script && !file) return undefined
    const folder = signs.launch?.cwd
    return {
      cause: script
        ? `The package.json that npm found has no script "${script}".`
        : `The command needs a project, and there is no ${file} in its working folder${folder ? `, ${folder}` : ''}.`,
      fix: 'Run the built server by its full path, or name the project’s folder (npm --prefix, uv --directory, cargo --manifest-path).',
    }
  }),
]

export const CONTAINER_CAUSES: Cause[] = [
  errorRow('no-container-engine', ({ messages }) => {
    if (matchIn(messages, /permission denied while trying to connect to the docker/i))
      return {
        cause: 'This user may not use the Docker engine.',
        fix: 'Add the user to the group docker, and sign in again.',
      }
    const isDown =
      /(?:Cannot|failed to) connect to (?:the docker (?:daemon|API)|Podman)|docker: error during connect|Docker Desktop is not running/i
    return (
      matchIn(messages, isDown) && {
        cause: 'The container engine is not running.',
        fix: 'Start Docker (or Podman’s machine) first, and then the server.',
      }
    )
  }),
  errorRow('image-not-found', ({ messages }, signs) => {
    const found = matchIn(
      messages,
      /pull access denied for ([^\s,]{1,300})/,
      /manifest for (\S{1,300}) not found|No such image: (\S{1,300})/,
      /(?:docker|daemon): .{0,400}(?:manifest unknown|no matching manifest|denied$|unauthorized|invalid reference format)/,
    )
    if (!found) return undefined
    const image = found.name || matchIn(signs.stderr, /Unable to find image '([^']{1,300})'/)?.name
    return {
      cause: `The container image${image ? ` ${image}` : ''} is not on this machine, and could not be pulled.`,
      fix: 'Check its name and tag, and that each argument stands alone. Build it if it is your own, or run docker login.',
    }
  }),
  errorRow('container-name-in-use', ({ messages }) => {
    const name = matchIn(messages, /container name "\/?([^"]{1,200})" is already in use/)?.name
    return (
      name !== undefined && {
        cause: `A container named ${name} is already there, from an earlier or a second start.`,
        fix: 'Take --name out of the arguments, and add --rm.',
      }
    )
  }),
  errorRow(
    'container-with-terminal',
    ({ messages }) =>
      matchIn(messages, /the input device is not a TTY|cannot attach stdin to a TTY-enabled container/) && {
        cause: 'The container is run with -t, which needs a terminal, and a server has none.',
        fix: 'Use -i in place of -it. With docker compose, add -T.',
      },
  ),
]

/** These fit a server that has no error to show, so they come after the rows that read one. */
export const QUIET_LAUNCHER_CAUSES: Cause[] = [
  {
    name: 'container-without-stdin',
    explains: ['start'],
    read(signs, failure) {
      const args = containerRun(signs)
      if (!args || signs.lastAnswerAt !== undefined || (hasEnded(failure) && signs.exit?.code)) return undefined
      const isDetached = args.some((arg) => /^(?:-[it]{0,2}d[it]{0,2}|--detach)$/.test(arg))
      const hasStdin = args.some((arg) => /^(?:-[dt]{0,2}i[dt]{0,2}|--interactive(?:=true)?)$/.test(arg))
      if (hasStdin && !isDetached) return undefined
      return {
        cause: `The container is run ${isDetached ? 'with -d' : 'without -i'}, so no message reaches the server's stdin.`,
        fix: `Put -i after "${args[0]}"${isDetached ? ', and take -d out' : ''}.`,
      }
    },
  },
  {
    name: 'slow-install',
    explains: ['start'],
    read(signs, failure) {
      if (!isOnStdio(signs) || !hasHung(failure) || signs.lastAnswerAt !== undefined) return undefined
      const output = outputOf(signs)
      const download = matchIn(output, DOWNLOADING)
      const name = packageOf(signs)
      // npx says nothing while it downloads.
      if (
        download
          ? fatalErrorOf(signs)?.isMarked && !/image/.test(download.line)
          : !name || output.some((line) => line.trim() !== '')
      )
        return undefined
      return {
        cause: `${name ?? 'The server'} was still being downloaded or built, so it could not answer.`,
        fix: 'Run the command once in a terminal, until it has finished. Pin a version in place of @latest, or allow more time to start.',
        evidence: [download?.line],
        isGuess: !download || matchIn(output, DOWNLOADED) !== undefined,
      }
    },
  },
]
