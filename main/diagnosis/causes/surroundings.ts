/** The server runs, and gives up over what it finds around it: its settings, files, ports and backends. */
import { asSentence, type Cause } from '../cause'
import type { FatalError } from '../fatal-error'
import { errorRow, matchIn, programOf, sandboxAdvice } from '../process'

const IS_LACKING =
  /\b(?:missing|required|requires|not (?:set|defined|found|provided|configured|present)|must (?:be (?:set|provided|specified|defined)|provide|set)|unset|empty|undefined|please (?:set|provide)|no .{1,60} (?:found|provided|set|given))\b|^\W{0,4}set /i
const VARIABLE = /(?<![\w/\\.-])(?!ERR_|MODULE_NOT)[A-Z][A-Z\d]{0,40}(?:_[A-Z\d]{1,40}){1,10}\b(?![/\\])/g
const SETTING_NAME =
  /_(?:KEY|TOKEN|SECRET|PASS(?:WORD)?|UR[LI]|DSN|ID|HOST|PORT|PATH|DIR|USER(?:NAME)?|EMAIL|CREDENTIALS)$/
const OF_ENVIRONMENT = /\benv(?:ironment)?\b|\bset\b|\bunset\b|\b(?:is|are) required/i
const SLIP_IN_CODE = /ReferenceError|NameError|AttributeError|Cannot read propert|required (?:positional|keyword)/
const A_SETTING = /\b(?:env(?:ironment)? ?var|api[ _-]?key|token\b|credentials?\b|connection string|database url)/i
const UNREACHABLE =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|E(?:HOST|NET)UNREACH|[Cc]onnection refused|actively refused|Name or service not known|nodename nor servname|failure in name resolution|getaddrinfo failed|no such host|All connection attempts failed|(?:[Cc]ould not|[Cc]an't|[Cc]annot|[Uu]nable to|[Ff]ailed to) connect to|UnknownHostException|Connect(?:Timeout|Exception)/
const ADDRESS = [
  /(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|UNREACH|dial tcp:?(?: lookup)?|UnknownHostException:) ([\w.:[\]-]{1,200}\w)/,
  /https?:\/\/(?:[^\s/@]{1,300}@)?([\w.:-]{1,200}\w)/,
  /\b((?:localhost|\d{1,3}(?:\.\d{1,3}){3}):\d{2,5})/,
  /(?:host=|server (?:at|on) )['"]([^'"]{1,200})/,
]
const REFUSED =
  /\b(?:HTTP|status(?: code)?|code|error)\W{1,4}40[13]\b|\b40[13]\W{1,3}(?:Unauthorized|Forbidden|Client Error)|\bUnauthorized|(?:invalid|incorrect|expired|bad) (?:api[ _-]?key|(?:access |auth )?token(?! ')|credentials)|authentication failed|Access denied for user|invalid_(?:auth|grant)/i

/** The variables that an error says are lacking. */
function lackingVariables({ messages, lines }: FatalError): string[] {
  const key = matchIn(messages, /^KeyError: '(\w{1,100})'$/)?.name
  if (key) return matchIn(lines, /environ\b|<frozen os>/) ? [key] : []
  // Pydantic's settings name each field on the line above its fault.
  const fields = messages.filter((_, at) => /^\s+Field required/.test(messages[at + 1] ?? ''))
  if (fields.length > 0 && matchIn(lines, /pydantic_settings|for \w{0,80}(?:Settings|Config)/))
    return fields.map((field) => field.trim().toUpperCase())
  const named = messages.flatMap((line, at) => {
    const heading = messages.slice(0, at + 1).findLast((above) => !/^\s*[-*•] /.test(above)) ?? ''
    const isAbout = !/^\s+\w+: /.test(line) && IS_LACKING.test(heading.slice(0, 1000))
    const names = isAbout && !SLIP_IN_CODE.test(line) ? (line.slice(0, 1000).match(VARIABLE) ?? []) : []
    // Constants and error codes are written in the same way.
    return OF_ENVIRONMENT.test(heading) ? names : names.filter((name) => SETTING_NAME.test(name))
  })
  return [...new Set(named)].slice(0, 6)
}

/** These show as a missing file or module, whose name would mislead. */
export const SYSTEM_CAUSES: Cause[] = [
  errorRow('unknown-time-zone', ({ messages }) => {
    const zone = matchIn(messages, /No time zone found with key ([^'"]{1,100})/)?.name
    if (zone === undefined) return undefined
    return {
      cause: `Python does not know the time zone "${zone}".`,
      fix: 'Give the server a name such as Europe/Lisbon (--local-timezone, or TZ in its env). On Windows, also install tzdata.',
    }
  }),
  errorRow(
    'no-browser',
    ({ messages }) =>
      matchIn(
        messages,
        /Executable doesn't exist at |Could not find (?:Chrome|Chromium)|Chromium distribution '\w+' is not found/,
      ) && {
        cause: 'The server drives a browser, which is not installed.',
        fix: 'Install it: npx playwright install, or npx puppeteer browsers install chrome.',
      },
  ),
]

export const SURROUNDINGS_CAUSES: Cause[] = [
  errorRow('port-in-use', ({ messages }) => {
    const isTaken =
      /EADDRINUSE|[Aa]ddress already in use|[Oo]nly one usage of each socket|port is already allocated|[Pp]ort \d+ (?:is|was) (?:already )?in use/
    const found = matchIn(messages, isTaken)
    if (!found) return undefined
    const port = matchIn(
      [found.line],
      /[Pp]ort:? (\d{2,5})/,
      /(?:[\d\]t ]:|::|', )(\d{2,5})(?:$|[):]\s|\)| failed)/,
    )?.name
    return {
      cause: `The server cannot listen on ${port ? `port ${port}` : 'its port'}, which is already in use.`,
      fix: 'End the program that has it, often an earlier copy of this server, or choose another port. A host may start several copies.',
    }
  }),
  errorRow(
    'locked-by-another-copy',
    ({ messages }) =>
      matchIn(
        messages,
        /database is locked|SQLITE_BUSY|(?:[Cc]ould not|[Ff]ailed to|[Uu]nable to) (?:set|acquire|obtain|get) (?:the |a )?(?:\w+ )?lock|(?:locked|being used|already accessed) by another|[Aa]nother instance .{0,60}running/,
      ) && {
        cause: 'Another process holds a file or a database that the server needs for itself.',
        fix: 'End the other copy of the server, or give each its own data folder. Every host, and each of its windows, starts a copy.',
      },
  ),
  errorRow('cannot-write', ({ messages }, signs) => {
    const found = matchIn(
      messages,
      /(?:EROFS|EACCES|EPERM): [\w -]{1,40}, \w+ '([^']{1,500})'/,
      /ENOENT: no such file or directory, mkdir '(\/?[^'/]{1,200})'/,
      /(?:Read-only file system|Permission denied|Operation not permitted|Access is denied): '([^']{1,500})'/,
      /\b(?:open|mkdir) (\S{1,500}): (?:read-only file system|permission denied)/,
      /(?:^|: )([^\s:]{1,500}): Permission denied$/,
      /Read-only file system|Permission denied \(os error|unable to open database file|UnauthorizedAccessException|AccessDeniedException/,
    )
    if (!found) return undefined
    const folder = signs.launch?.cwd
    const isInWorkingFolder = /^(?:[^/\\:]+(?:\/|$)|\/[^/]+$)|\\system32\\/i.test(found.name)
    if (/^\S{0,200}sh: /.test(found.line))
      return { cause: `${found.name} may not be run.`, fix: `Make it executable: chmod +x ${found.name}` }
    return {
      cause: `The server is not allowed to use ${found.name || 'a file that it needs'}${isInWorkingFolder ? `, in its working folder${folder ? ` ${folder}` : ''}` : ''}.`,
      fix:
        sandboxAdvice(signs) ??
        (isInWorkingFolder
          ? 'Have it use a full path in a folder of the user’s. A host may start it in /, which cannot be written to.'
          : 'Give this user access, or point the server to another place. On macOS, the host needs permission to use Desktop and Documents.'),
    }
  }),
  errorRow(
    'untrusted-certificate',
    ({ messages }) =>
      matchIn(
        messages,
        /self[- ]signed certificate|unable to (?:get local issuer|verify the first) certificate|CERTIFICATE_VERIFY_FAILED|signed by unknown authority|PKIX path building failed/,
      ) && {
        cause: 'The server does not trust the certificate of a service that it connects to.',
        fix: 'Name the issuer’s certificate in the server’s env: NODE_EXTRA_CA_CERTS for Node, and SSL_CERT_FILE for Python and Go.',
      },
  ),
  errorRow('missing-setting', (error, signs) => {
    const variables = lackingVariables(error)
    const isFlag = /(?:argument|option|flag)s?\b.{0,40} '?--\w/
    const vague = error.messages.find(
      (line) => A_SETTING.test(line) && IS_LACKING.test(line) && !isFlag.test(line) && !SLIP_IN_CODE.test(line),
    )
    if (variables.length === 0)
      return (
        vague !== undefined && {
          cause: `The server lacks a setting: ${asSentence(vague)}`,
          fix: 'Give it in the server’s env or arguments. A host does not pass on the variables of your shell.',
        }
      )
    const names = variables.join(', ')
    const given = variables.find((name) => Object.hasOwn(signs.launch?.env ?? {}, name))
    const inContainer = /^(?:docker|podman)$/.test(programOf(signs).name)
      ? `, and pass it on with -e ${variables[0]}`
      : ''
    return {
      cause: `The server needs the environment ${variables.length > 1 ? 'variables' : 'variable'} ${names}, and did not get a value.`,
      fix: `Set ${names} in the server's env${inContainer}. A host does not pass on your shell's variables, and a .env file may not be found from its working folder.`,
      evidence: [given && `${given} is in the server's env, so its value may be empty.`],
    }
  }),
  errorRow('credentials-refused', ({ messages }) => {
    const found = matchIn(messages, REFUSED)
    return (
      found && {
        cause: `The server's credentials were refused: ${asSentence(found.line)}`,
        fix: 'Put a valid key or password in its env. See that no placeholder, quote or unexpanded variable stands there.',
      }
    )
  }),
  errorRow('backend-unreachable', ({ messages }, signs) => {
    const found = matchIn(messages, UNREACHABLE)
    if (!found) return undefined
    const address = matchIn(
      messages.filter((line) => UNREACHABLE.test(line)),
      ...ADDRESS,
    )?.name
    if (address?.startsWith('::1:') && !matchIn(messages, /127\.0\.0\.1/))
      return {
        cause: `The server cannot reach ${address}. It took localhost for ::1, and the service may listen on 127.0.0.1 alone.`,
        fix: 'See that the service runs, and write 127.0.0.1 in place of localhost in the server’s settings.',
        isGuess: true,
      }
    return {
      cause: `The server cannot reach ${address ? `${address}, which` : 'a service that'} it depends on.`,
      fix:
        sandboxAdvice(signs) ??
        'Start that service, or correct its address in the server’s settings. In a container, localhost is the container itself.',
      evidence: [found.line],
    }
  }),
  errorRow('unreadable-settings', ({ line }) => {
    const isParsing =
      /JSONDecodeError|TOMLDecodeError|YAMLException|yaml\.\w+\.\w+Error|^SyntaxError: .{0,500}\bJSON\b/.test(line)
    return (
      isParsing && {
        cause: `The server cannot parse a file, a setting or a message: ${asSentence(line)}`,
        fix: 'Look at what it reads at that place. A file may be empty or begin with a BOM, and JSON in an argument may have lost its quotes.',
      }
    )
  }),
  errorRow('text-encoding', ({ messages }) => {
    const codec = matchIn(messages, /'([\w-]{1,20})' codec can't (?:en|de)code/)?.name
    if (codec === undefined || codec === 'utf-8') return undefined
    return {
      cause: `Python uses the system's encoding (${codec}) for text that needs UTF-8.`,
      fix: 'Set PYTHONUTF8 to 1 in the server’s env, and open files with encoding="utf-8".',
    }
  }),
  errorRow(
    'disk-full',
    ({ messages }) =>
      matchIn(messages, /ENOSPC: no space|[Nn]o space left on device|not enough space on the disk/) && {
        cause: 'The disk that the server writes to is full.',
        fix: 'Free some space on it.',
      },
  ),
]
