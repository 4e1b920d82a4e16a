/** The flags that several commands share, and the readers of their values. */
import { type Command, InvalidArgumentError, Option } from 'commander'
import { LOG_LEVELS } from '@shared/meta'
import { REVISIONS } from '@shared/revisions'
import { DEFAULT_CALLBACK_PORT, MAX_TIMEOUT_SECONDS } from '@shared/server'

export const SHELLS = ['bash', 'zsh', 'fish', 'powershell'] as const

export const ARGS_HELP = 'a JSON object, @FILE, or - for stdin'

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value]

export function numberWithin(least: number, most: number, what: string): (text: string) => number {
  return (text) => {
    if (text.trim() !== '' && Number(text) >= least && Number(text) <= most) return Number(text)
    throw new InvalidArgumentError(`Give ${what} from ${least} to ${most}.`)
  }
}
const seconds = numberWithin(0.001, MAX_TIMEOUT_SECONDS, 'a number of seconds')
export const wholeNumber =
  (least: number, most: number, what = 'a whole number') =>
  (text: string): number =>
    numberWithin(least, most, what)(/^\d+$/.test(text) ? text : '')
export const port = wholeNumber(0, 65535, 'a port')
export const lowerCase = (option: Option, choices: readonly string[]): Option => {
  const check = option.choices(choices).parseArg
  return option.argParser((value, earlier) => check?.(value.toLowerCase(), earlier))
}

/** Declaring these for every command takes a tenth of a call's time, so they are left out of those that do not run. */
function isWanted(command: Command): boolean {
  const first = process.argv[2] ?? 'help'
  return [command.name(), 'help', '--help', '-h', 'complete'].includes(first)
}

/** Help lists flags as they are declared, so this comes after a command's own. */
export function withTarget(declared: Command): Command {
  if (!isWanted(declared)) return declared
  return declared
    .usage(`${declared.usage()} TARGET`)
    .optionsGroup('TARGET is -- COMMAND ARG..., --url or --server:')
    .option('--url <url>', 'a server over HTTP')
    .option('--header <K: V>', 'a header for every request; may be repeated', repeated)
    .option('--server <name>', 'a saved server, or one in --config')
    .option('--config <file>', "any host's config file")
    .option('--record <file>', 'write the session here, not in the data folder')
    .addOption(lowerCase(new Option('--protocol <revision>', 'pin the revision'), ['auto', ...REVISIONS]))
    .addOption(lowerCase(new Option('--transport <kind>', 'for a URL'), ['auto', 'http', 'sse']))
    .option('--env <K=V>', "a variable for the server's process; may be repeated", repeated)
    .option('--environment <name>', "one of the server's named sets of variables")
    .option('--cwd <folder>', "the server's working folder")
    .option('--sandbox', 'run the command read-only and with no network, under bubblewrap')
    .option('--sandbox-image <image>', 'the same, in this Docker or Podman image')
    .option('--timeout <seconds>', 'how long a request may be idle; progress restarts it (default: 60)', seconds)
    .option('--max-time <seconds>', 'how long a request may take in all', seconds)
    .option('--input <K=V>', 'the value of a ${…} in the config; may be repeated', repeated)
    .option('--root <folder>', 'a root to offer the server; may be repeated', repeated)
    .addOption(lowerCase(new Option('--log-level <level>', "ask for the server's log messages"), LOG_LEVELS))
    .optionsGroup('With a URL:')
    .option('--proxy <url>', 'in place of the proxy variables; "none" goes direct')
    .option('--ca <file>', "trust this CA beside the system's")
    .option('--trust <sha256>', 'accept the one certificate with this fingerprint')
    .option('--cert <file>', 'a client certificate, in PEM or PKCS #12')
    .option('--key <file>', 'its key, if that is a file of its own')
    .option('--sign-in', 'sign in with OAuth if the server wants it')
    .option('--no-browser', 'only print the address to sign in at')
    .option('--client-id <id>', 'a pre-registered OAuth client')
    .option('--client-secret <secret>', "its secret; '${env:NAME}' keeps it off the command line")
    .option('--client-metadata-url <url>', 'where your client metadata document is')
    .option('--client-credentials', 'get a token as the client itself, with no user')
    .option('--private-key <file>', 'prove the client with this PEM key, in place of a secret')
    .option('--key-id <id>', 'the id under which that key is registered')
    .option('--signing-algorithm <name>', 'such as PS256 (default: the usual one for the key)')
    .option('--workload-token <jwt>', "get a token for this workload's identity")
    .option('--workload-token-file <file>', 'the same, read from a file each time')
    .option('--idp <issuer>', "get a token through your company's identity provider")
    .option('--idp-client-id <id>', 'the client there')
    .option('--idp-client-secret <secret>', 'its secret')
    .option('--id-token <jwt>', 'your ID token from there, in place of a sign-in')
    .option('--dpop', 'ask for tokens that are bound to a key')
    .option('--scope <scopes>', 'in place of those that the server asks for')
    .option('--callback-port <number>', `where the browser comes back to (default: ${DEFAULT_CALLBACK_PORT})`, port)
    .option('--redirect-uri <url>', 'the loopback address that the client is registered with')
    .option('--resource <uri>', "ask for a token for this, in place of what the server's metadata names")
    .option('--no-resource', 'leave the resource parameter out, for an authorization server that refuses it')
    .option('--issuer <url>', 'accept this issuer, although its metadata is at another address')
    .option('--allow-headers-helper', "run the command that the config names to get the server's headers")
}

export function withCalls(declared: Command): Command {
  return withTarget(
    declared
      .option('--answers <file>', 'answers to sampling, elicitation and roots, in YAML or JSON')
      .option('--debug', 'start the command under a debugger, and wait for you to attach'),
  )
}

export function withReports(declared: Command): Command {
  return declared
    .option('--junit <file>', 'write a JUnit XML report')
    .option('--html <file>', 'write a self-contained HTML report')
    .option('--json', 'print the report as JSON')
    .option('--verbose', 'list every step, and the counts for each step and rule')
}

export const withOtlp = (declared: Command, target: string, help: string): Command =>
  declared
    .option(`--otlp <${target}>`, help)
    .option('--otlp-payloads', "give the spans tools' arguments and results, redacted")

export function withModels(declared: Command): Command {
  return declared
    .option('--model <name>', "in place of the window's; NAME@URL gives it an address of its own", repeated)
    .option('--model-url <url>', 'its endpoint; WIRESCOPE_MODEL_KEY holds any key')
    .addOption(
      new Option('--model-provider <kind>', 'the API that it speaks').choices(['openai-compatible', 'anthropic']),
    )
}
