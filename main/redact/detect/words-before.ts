/** Finds the values that the words before them label: `name=value`, `Name: value`, `--name value`, and sentences. */
import { isAboutWord, type Label, labelOf, NAME_HINT, weakened, wordsOfName } from '@shared/secret-names'
import { looksRandom, roughness } from '../../secrets/randomness'
import { type Detected, heldUnder, isGrammarWord, isStateWord, looksMadeUp, SCHEME } from './values'

const HINTS = new RegExp(NAME_HINT.source, 'gi')
const REST_OF_WORD = /[\p{L}\p{M}\d_-]{0,64}(?:\.[\p{L}_][\p{L}\d_-]{0,32}){0,4}/uy
const WORD_SIGN = /[\p{L}\p{M}\d_.-]/u
/** What may close a name, a type such as `: str`, and the sign between a name and its value. */
const JOINT =
  /(?:["'`*\]]{1,3}|<\/\w{1,8}>)?(?: \[[\w=]{1,16}\]){0,3}(?:: ?(?:str|String|string|&str|SecretStr|bytes)(?= ?=)| string(?= =))?[ \t.]{0,40}(=>|:=|\?=|->|→|：|:(?![/:])|=(?!=))(?:\*\*|<\/\w{1,8}>)?[ \t]{0,40}/y
/** More words of a name, as in `Password for ann:` and `API key (shown once):`. */
const MORE_WORDS = /(?: [\p{L}\d_'"@./-]{1,40}){0,5}?(?: ?\([^()\n]{1,60}\))?(?=\*{0,2} ?[:：](?:\*\*)?\s)/uy
const QUOTED =
  /(?:[bruf]?"((?:[^"\\\n]|\\.){0,8192})(?:"|$)|[bruN]?'([^'\n]{0,8192})(?:'|$)|`([^`\n]{0,8192})`|[“‘«]([^“”‘’«»\n]{0,512})[”’»]|\*\*([^*\s`]{1,512})\*\*|<(?:code|b|strong)>([^<\n]{1,512})<)/dy
const START_OF_LINE = /[^\r\n]{0,256}/y
const REST_OF_LINE = /[^\r\n]{0,8192}/y
const REST_OF_VALUE = /[^\s"'<&;,\\]*/y
/** In a quoted text, where the next reading of it will have a line end or a quote. */
const ESCAPED_END = /\\+[nr"]/
/** `getToken()`, `os.environ["X"]` and `config.token` are code that reads a secret. */
const CODE = /^(?:[A-Za-z_$][\w.$?]*[([`]|[A-Za-z_$]+(?:\??\.[A-Za-z_$]+)+$|[{[(|>]|await$|new$)/

function stickyAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(text)
}

/** A word that may be part of a secret's name, where it stands in a text. */
interface Mention {
  text: string
  start: number
  end: number
  /** What stands before it on its line, or the end of that. */
  lead: string
  /** It may be inside a quoted text whose escapes are still in it. */
  mayBeEscaped: boolean
}

function quotedAt(text: string, at: number): { value: string; start: number } | undefined {
  const match = stickyAt(QUOTED, text, at)
  const group = match?.findIndex((value, place) => place > 0 && value !== undefined) ?? -1
  return match?.indices?.[group] && { value: match[group]!, start: match.indices[group][0] }
}

function lineAt({ text, mayBeEscaped }: Mention, at: number, pattern = START_OF_LINE): string {
  const rest = stickyAt(pattern, text, at)?.[0].trimEnd() ?? ''
  return mayBeEscaped ? rest.split(ESCAPED_END, 1)[0]! : rest
}

/** Only the start of a long value was read to judge it. */
function whole(text: string, spans: Detected, limit: number): Detected {
  return spans.map((span) =>
    span.end < limit ? span : { ...span, end: span.end + stickyAt(REST_OF_VALUE, text, span.end)![0].length },
  )
}

/** The label of the words up to `end`, of which the two before the mention may belong to the name. */
function labelUpTo({ text, start, lead }: Mention, end: number): Label | undefined {
  const word = text.slice(start, end).replace(/ ?\(.*\)$/, '')
  const before = /(?:(?<![\p{L}\d=:_-])[\p{L}\d-]{1,20} ){1,2}$/u.exec(lead.slice(-44))?.[0] ?? ''
  const isWhole = /_|[a-z][A-Z]|^-/.test(text.slice(start, start + 40).split(/[\s:=]/, 1)[0]!)
  const label = labelOf(isWhole ? word : before + word)
  if (!label || isWhole) return label
  // "Missing secret: stripe" and "Invalid password: short" go on to say which, or why.
  const isComplaint = /\b(?:missing|invalid|unknown|deleted|rotated|revoked|bad|weak|no|found)\b/i.test(before)
  const name = label.name.replace(/^(?:(?:the|your|a|an|with|and|is|my|its) )+/i, '')
  return isComplaint ? weakened({ ...label, name }) : { ...label, name }
}

/** The value after `=`, `:` or a flag. */
function assigned(mention: Mention, label: Label, joint: string, at: number): Detected {
  const { text, lead } = mention
  const quoted = quotedAt(text, at)
  if (quoted) return heldUnder(label, quoted.value, quoted.start)
  if (label.kind === 'cookie') return heldUnder(label, lineAt(mention, at, REST_OF_LINE).split(/["']/, 1)[0]!, at)
  const line = lineAt(mention, at)
  const isInQuery = /[?&]$/.test(lead)
  // A line of a .env file or of YAML holds one value, whatever signs are in it.
  const isOwnLine = /^[\s>*+#•-]*(?:export |set |ENV |ARG |\d+[.:] ?)?(?:\*\*)?(?:\p{L}+ ){0,2}$/u.test(lead)
  const scheme = label.kind === 'password' ? '' : (SCHEME.exec(line)?.[0] ?? '')
  let ends = isInQuery ? /[\s&#"'<>)]/ : /[\s"'<，。]|[;&,](?=[\w ]+[=:])/
  if (isOwnLine && !/[;&]\w[\w ]*=/.test(line)) ends = /\s/
  const word = line.slice(scheme.length).split(ends, 1)[0]!
  const isSetting = joint === '=' && (isOwnLine || isInQuery || label.name === label.name.toUpperCase())
  const value = isSetting ? word.replace(/[,;]$|["'][,;)\]}]{0,8}$/, '') : word.replace(/["'`.,;:)\]}]{1,8}$/, '')
  const after = line.slice(scheme.length + value.length)
  const isSpaced = text[at - 1] === ' ' && joint === '='
  if (value.startsWith('-----BEGIN') || (line[0] === '<' && line.includes('>')) || /^(?:\{\{|\$\{|!\w+ )/.test(line))
    return []
  if ((!isSetting || isSpaced) && CODE.test(value) && !looksRandom(value) && !/[!@#%^*]/.test(value)) {
    // Code that reads a secret may fall back on one.
    const fallback = /^\S+ (?:\|\||\?\?|or) /.exec(line)
    const given = fallback && quotedAt(text, at + fallback[0].length)
    return given ? heldUnder(weakened(label), given.value, given.start) : []
  }

  // A phrase fills its line: "correct horse battery", or "abcd efgh ijkl mnop".
  const phrase = line.replace(/ +(?:#|\(|\/\/).*/, '')
  if (
    isOwnLine &&
    !scheme &&
    /^ [^=:|]+$/.test(after) &&
    phrase.includes(' ') &&
    joint !== ' ' &&
    roughness(value) < 4
  ) {
    const isPhrase = isSetting || phrase.split(' ').length >= 3 || label.kind === 'code'
    const spans = isPhrase && !/[.,]/.test(phrase) ? heldUnder(label, phrase, at) : []
    if (spans.length > 0 && (!looksMadeUp(value) || isSetting))
      return [...spans, ...heldUnder(weakened(label), value, at)]
  }
  if (!scheme && !looksMadeUp(value) && !(label.kind === 'code' && /^\d+$/.test(value))) {
    // "password: The user's password" is a sentence, and `password=password` is code.
    const endsThere = /^(?:$|["'`,;&)\]}]|\.(?: |$)| +[#(|/-]| +[\w.-]+[=:]| {2})/.test(after)
    const isAlone =
      joint === ' '
        ? !isGrammarWord(value) && !/^(?:flag|option|argument|[A-Z_]+)$/.test(value)
        : endsThere || (joint === '=' && !isSpaced)
    const isCode =
      (!isSetting || isSpaced) &&
      /^[A-Za-z_]+$/.test(value) &&
      labelOf(value) &&
      (/^[,;)]| [}]/.test(after) || /_|[a-z][A-Z]/.test(value))
    if (!isAlone || isCode || (value.length < 4 && !isSetting && joint !== ' ')) return []
  }
  return whole(text, heldUnder(label, scheme + value, at), at + 250)
}

/** The words between a name and its value: "is", "for ann is", "has been reset to". */
const LINK =
  /(?: \([^()\n]{1,40}\))?(?:(?: (?:for|of|on|to|in|at|you|we|that|named|called)(?: [^\s,;:]{1,48}){1,6}?| ["'`][^\s"'`]{1,40}["'`])?(?: (?:has|have|been|was|is|will|be|now|successfully))*? (?:is|was|are|be|ist|lautet|est|es|é|è|(?:set|reset|changed|updated|rotated) to)(?: (?:now|still|currently|just|set to|reset to|changed to))?| (?:for|of) \S{1,48} to| to| as| [-–—])(?::\s| )/y
const NEXT_WORD = /[^\s"<]{1,256}/y
/** By its ending, a word that describes a password and is none: "is case-sensitive", "with password protection". */
const DESCRIBES =
  /(?:ed|ing|ive|ble|al|[ae]nt|ory|ly|ous|less|ful|ion|ity|ure|ic|ary|only|safe|fine|same|new|old|ready|due|secret|private|public|unique|simple|easy|common|below|above|there|stale|gone)$/

/** The value that a sentence gives: "Your password is …", "with password …", "API key for ci is …". */
function said(mention: Mention, label: Label): Detected {
  const { text, end, lead } = mention
  const link = stickyAt(LINK, text, end)?.[0] ?? stickyAt(/[ \t]{1,40}|[是为為は]\s?/y, text, end)?.[0]
  if (link === undefined) return []
  const at = end + link.length
  const isLinked = link.trim() !== ''
  const isChosen = label.kind === 'password' && label.secrecy === 'certain' && !label.isPlural
  const quoted = quotedAt(text, at)
  const word = stickyAt(NEXT_WORD, text, at)?.[0] ?? ''
  const bare = (mention.mayBeEscaped ? word.split(ESCAPED_END, 1)[0]! : word).replace(/['`.,;:?)\]}。]{1,8}$/, '')
  const { value, start } = quoted ?? { value: bare, start: at }
  if (!quoted && (CODE.test(value) || /^[\w-]+=[^=]/.test(value))) return []
  if (label.kind === 'code') return heldUnder(label, value, start)
  if (!isChosen) {
    // "Secret db-7 was deleted" names one.
    const isValue = looksRandom(value, isLinked ? 8 : 12) || (/ (?:is|to):? $/.test(link) && looksMadeUp(value))
    return isValue ? whole(text, heldUnder(label, value, start), at + 250) : []
  }
  if (quoted || looksMadeUp(value)) return heldUnder(label, value, start)
  const after = text.slice(at + value.length, at + value.length + 8)
  const isGiven = isLinked
    ? !/^ (?:to|as|[-–—]) $/.test(link) || /\b(?:set|reset|change|update)d?\b/i.test(lead)
    : /\b(?:with|using|and|login \S+) (?:the )?$/i.test(lead)
  const lower = value.toLowerCase()
  const isPlain =
    isGrammarWord(lower) ||
    isStateWord(lower) ||
    isAboutWord(lower) ||
    DESCRIBES.test(lower) ||
    /^(?:auth|login)$/.test(lower)
  const endsThere = /^(?:\s*$|[.,;)]|\r?\n| (?:and|on|for|\() ?)/.test(after)
  return isGiven && endsThere && !isPlain && value.length >= 4 ? heldUnder(label, value, start) : []
}

/** "482913 is your code", and "use … as the password". */
function saidBefore({ start, lead }: Mention, label: Label): Detected {
  const match = /(?<![^\s"'`])([^\s"'`]{4,60})["'`]? (?:is|as) (?:your|the) (?:[\p{L}-]+ ){0,3}$/u.exec(lead)
  const value = match?.[1] ?? ''
  const isValue = label.kind === 'code' || (label.kind === 'password' ? looksMadeUp(value) : looksRandom(value))
  return match && isValue ? heldUnder(label, value, start - lead.length + match.index) : []
}

function labelledBy(mention: Mention): Detected {
  const { text, start, end, lead } = mention
  const word = text.slice(start, end)
  // A variable such as `${secret:NAME}`, a test runner's verdict, a link in Markdown, and a part of an ARN or a path.
  if (lead.endsWith('${') || (word === 'PASS' && text[end] !== '=') || text.startsWith(']:', end)) return []
  if (text[end] === ':' && /\S/.test(text[end + 1] ?? ' ') && /\w[:/]$/.test(lead) && word[0] !== '_') return []
  const label = labelUpTo(mention, end)
  const joint = stickyAt(JOINT, text, end)
  if (joint) {
    // In an address, `code` is what OAuth and some hosts call a key.
    const isCode = word === 'code' && /[?&]$/.test(lead)
    const own = isCode ? { ...labelOf('key')!, name: word } : label
    return own ? assigned(mention, own, joint[1]!, end + joint[0].length) : []
  }
  if (!label) return []
  if (/^--?\w/.test(word)) {
    const gap = stickyAt(/ {1,16}(?!-)/y, text, end)
    return gap ? assigned(mention, label, ' ', end + gap[0].length) : []
  }
  const spans = said(mention, label)
  if (spans.length > 0) return spans
  const nameEnd = end + (stickyAt(MORE_WORDS, text, end)?.[0].length ?? 0)
  const later = nameEnd > end ? stickyAt(JOINT, text, nameEnd) : null
  if (!later) return saidBefore(mention, label)
  // "API key created: …" may give the key, and "Token id: …" does not.
  const more = wordsOfName(text.slice(end, nameEnd))
  const isNews = more.some(isStateWord) && !more.some((one) => isAboutWord(one) && !isStateWord(one))
  const longer = isNews
    ? { ...label, secrecy: label.kind === 'password' ? ('likely' as const) : ('possible' as const) }
    : labelUpTo(mention, nameEnd)
  return longer ? assigned(mention, longer, ':', nameEnd + later[0].length) : []
}

export function labelledByWords(text: string): Detected {
  const spans: Detected = []
  const firstQuote = text.indexOf('"')
  let done = 0
  for (const { index } of text.matchAll(HINTS)) {
    if (index < done) continue
    let start = index
    while (start > Math.max(done, index - 64) && WORD_SIGN.test(text[start - 1]!)) start--
    if (text[start - 1] === '\\' && start < index) start++
    const end = index + stickyAt(REST_OF_WORD, text, index)![0].length
    const before = text.slice(Math.max(0, start - 100), start)
    const lead = before.slice(before.lastIndexOf('\n') + 1)
    const found = labelledBy({ text, start, end, lead, mayBeEscaped: firstQuote !== -1 && firstQuote < start })
    done = end
    for (const span of found) {
      spans.push(span)
      done = Math.max(done, span.end)
    }
  }
  return spans
}
