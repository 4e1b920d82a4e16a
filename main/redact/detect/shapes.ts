/** Finds the credentials that their form or their place gives away, with no name beside them. */
import { looksRandom } from '../../secrets/randomness'
import { tokensIn } from '../../secrets/token-shapes'
import { isStandIn } from './harmless'
import { type Detected, looksMadeUp } from './values'

const TOKEN = 'looks like a token'
const IN_COMMAND = 'a password in a command'

interface Shape {
  /** A text without this cannot match. */
  sign: RegExp
  /** The second group is the credential, and the first is what stands before it. */
  pattern: RegExp
  reason: string
  accepts?(value: string): boolean
}

/** A manual writes "password" there, and a regular expression for URLs has that form too. */
const isMeant = (value: string): boolean => !/^pass(?:word)?$|\\[Sw][+*]/i.test(value)

const isUserAndPassword = (base64: string): boolean =>
  /^[^\p{C}\ufffd:]*:[^\p{C}\ufffd]+$/u.test(Buffer.from(base64, 'base64').toString())

const SHAPES: Shape[] = [
  {
    sign: /:\/\//,
    pattern: /(:\/\/[^\s/:@"]{0,128}:)([^\s/"]{1,512})@/g,
    reason: 'a password in a URL',
    accepts: isMeant,
  },
  {
    sign: /:\/\//,
    pattern: /(\bhttps?:\/\/)([^\s/:@"]{16,512})(?::[\w-]{0,16})?@/g,
    reason: 'a token in a URL',
    accepts: looksRandom,
  },
  {
    sign: /@tcp\(|jdbc:oracle|sqlplus /,
    pattern: /((?<![\w])\w{1,64}:(?=[^\s@]{1,128}@tcp\()|(?:jdbc:oracle:\w{1,8}:|sqlplus )\w{1,64}\/)([^\s@]{1,128})@/g,
    reason: 'a password in a connection string',
    accepts: isMeant,
  },
  {
    sign: /hook|telegram/,
    pattern:
      /(discord(?:app)?\.com\/api\/webhooks\/\d+\/|hooks\.slack\.com\/[a-z]+\/(?:\w{1,32}\/){1,4}|\/IncomingWebhook\/|api\.telegram\.org\/bot\d+:)([\w-]{16,512})/g,
    reason: 'the secret part of a webhook',
  },
  {
    sign: /hook/,
    pattern: /(\/(?:web)?hooks?\/(?:[\w-]{1,64}\/){0,3})([A-Za-z\d]{20,512})(?![\w/-])/g,
    reason: 'the secret part of a webhook',
    accepts: looksRandom,
  },
  {
    sign: /:\/\/|curl /,
    pattern: /((?:^| )(?:-u ?|--(?:proxy-)?user[ =])["']?[^\s:]{1,128}:)([^\s"']{1,512})/g,
    reason: IN_COMMAND,
    accepts: (value) => isMeant(value) && !/^\d{1,4}$/.test(value),
  },
  {
    sign: / -u ?\S/,
    pattern: /(\bcurl [^\n]{0,256}?(?<= )-u ?["']?)([^\s"':]{16,512}):(?![^\s"'])/g,
    reason: IN_COMMAND,
    accepts: looksRandom,
  },
  {
    // For most other programs `-p` gives a port. MySQL takes a password only when it is joined to the flag.
    sign: / -[paw]/,
    pattern:
      /(\b(?:(?:mysql\w{0,8}|mariadb[\w-]{0,8}) [^\n]{0,256}?(?<= )-p|(?:sshpass|mongo(?:sh|dump|restore|export|import)?|(?:docker|podman|az|oc|cf|registry) login) (?:[^\n;|]{0,256}? )??-p ?|redis-cli (?:[^\n;|]{0,256}? )??-a |ldap\w{3,8} [^\n]{0,256}?(?<= )-w )["']?)([^\s"'-][^\s"']{0,511})/g,
    reason: IN_COMMAND,
    accepts: (value) => isMeant(value) && !/^\d+:\d+$/.test(value),
  },
  { sign: /sqlcmd /, pattern: /(\bsqlcmd [^\n]{0,256}?(?<= )-P ?["']?)([^\s"']{1,512})/g, reason: IN_COMMAND },
  {
    sign: /htpasswd|SecureString|vault login|-stdin|chpasswd/,
    pattern:
      /(\b(?:htpasswd -\w*b\w* (?:-\w+ )?\S{1,128} \S{1,64} |ConvertTo-SecureString (?:-String )?|vault login |echo (?:["']?\w{1,32}:)?(?=\S{1,512} ?\|[^\n|]{0,100}(?:password-stdin|chpasswd)))["']?)([^\s"'|-][^\s"'|]{0,511})/g,
    reason: IN_COMMAND,
    accepts: looksMadeUp,
  },
  {
    // "Credentials: ann / hunter2".
    sign: /cred|login|\/ ?pass/i,
    pattern:
      /(\b(?:cred(?:ential)?s|login|\w+ ?\/ ?pass(?:word)?)(?: (?:for \S{1,40} )?(?:are|is):?|:)\*{0,2} `?[\w.@-]{1,64}`?(?: \/ |[/:])`?)([^\s/`"]{3,128}[^\s/`".,)])(?![\w/])/gi,
    reason: 'a password after its user',
    accepts: (value) => looksMadeUp(value) && !/^\d+(?:[:-]\d+)+/.test(value),
  },
  {
    sign: /\/(?:reset|token|magic|invite)/,
    pattern:
      /(:\/\/[^\s"]{1,128}?\/(?:(?:password[-_/])?reset(?:[-_]password)?|token|magic(?:-link)?|invite)\/)([\w-]{20,512})/g,
    reason: 'a token in a URL',
    accepts: looksRandom,
  },
  {
    sign: /identified /i,
    pattern: /(\bIDENTIFIED (?:WITH \w{1,40} )?BY (?:["']|(?=\S{0,64}\d)))([^\s"';]{1,512})/gi,
    reason: 'a password in SQL',
  },
  {
    sign: /auth|login|credential/i,
    pattern: /((?:\bauth ?= ?|BasicAuth|\.login|Credential)\(["'][^"'\n]{1,128}["'], ?["'])([^"'\n]{1,512})/g,
    reason: 'a password in code',
    accepts: isMeant,
  },
  {
    sign: /:\d{4,5}:/,
    pattern: /^([\w.*-]{1,128}:\d{4,5}:[A-Za-z_*][\w-]{0,64}:[A-Za-z_][\w-]{0,64}:)(\S{1,512})$/gm,
    reason: 'a password in a .pgpass file',
  },
  {
    sign: /\$/,
    pattern: /()(\$(?:2[aby]|argon2(?:id|i|d)|[156y]|apr1|scrypt|pbkdf2[\w-]{0,12})\$[\w$./+=,-]{20,512})/g,
    reason: 'the hash of a password',
  },
  {
    // In a challenge, `name=` after the scheme is a parameter.
    sign: /earer /,
    pattern: /(\b[Bb]earer )([\w.~+/-]{7,8192}[\w+/]={0,2})(?![\w=+/-]|(?<==)[\\"'][\w"])/g,
    reason: TOKEN,
    accepts: (value) =>
      !/^[a-z_]+=$/.test(value) && (/\d/.test(value) || looksMadeUp(value) || /^[a-z]{20}/.test(value)),
  },
  {
    sign: /Basic /,
    pattern: /(\bBasic )([A-Za-z0-9+/]{6,8192}={0,2})/g,
    reason: 'Basic credentials',
    accepts: isUserAndPassword,
  },
]
const ANY_SIGN = new RegExp(SHAPES.map(({ sign }) => sign.source).join('|'), 'i')

export const KEY_BEGINS = /-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----/
/** A key is matched to its last line, or as far as it goes when it was cut short. */
const PRIVATE_KEY = new RegExp(
  `${KEY_BEGINS.source}(?:(?:[\\w\\s+/=:,.()]|-(?!----)){0,20000}-----END [A-Z0-9 ]{0,40}-----|(?:\\s+[A-Za-z0-9+/=]{16,8192}){1,400})`,
  'g',
)

export function shapesIn(text: string): Detected {
  const spans: Detected = []
  for (const { sign, pattern, reason, accepts } of ANY_SIGN.test(text) ? SHAPES : []) {
    if (!sign.test(text)) continue
    for (const { 1: before = '', 2: value = '', index } of text.matchAll(pattern)) {
      const start = index + before.length
      if (!isStandIn(value) && accepts?.(value) !== false)
        spans.push({ start, end: start + value.length, found: reason })
    }
  }
  if (text.includes('-----BEGIN')) {
    for (const { 0: key, index } of text.matchAll(PRIVATE_KEY))
      spans.push({ start: index, end: index + key.length, found: 'a private key' })
  }
  for (const { start, end } of tokensIn(text))
    if (!isStandIn(text.slice(start, end))) spans.push({ start, end, found: TOKEN })
  return spans
}

/** The parts of a server's own address that may be its key: whatever looks random in its user, path or query. */
export function keysInAddress(address: string): string[] {
  const [, user = '', path = '', query = ''] =
    /[a-z]:\/\/(?:([^\s/?#]*)@)?[^\s/?#]*([^\s?#]*)(\S*)/i.exec(address) ?? []
  const values = query.split(/[?&#]/).map((pair) => pair.replace(/^[\w.-]+=(?=[^=])/, ''))
  return [...user.split(':'), ...path.split(/[/;:@]/), ...values].filter((part) => looksRandom(part, 12))
}
