/** The value after a name and `=`, `:` or a flag's space, as settings, logs, code and captions write it. */
import { type Label, labelOf, weakened } from '@shared/secret-names'
import { looksRandom, roughness } from '../../secrets/randomness'
import { isGrammarWord } from './harmless'
import { CODE, completed, lineAt, type Mention, quotedAt } from './mention'
import { type Detected, heldUnder, looksMadeUp, SCHEME } from './values'

const COOKIES = /(?:(?!cookie: ?)[^\r\n"']){0,8192}/iy
/** What may stand before the name on a line of a .env file, of YAML or of a list. */
const OWN_LINE = /^[\s>*+#•-]*(?:export |set |ENV |ARG |\d+[.:] ?)?(?:\*\*)?(?:\p{L}+ ){0,2}$/u
/** A placeholder, a template, a YAML tag, or a key that its shape gives away whole. */
const NO_VALUE = /^(?:<[^>]*>(?!\w)|<<|\{\{|\$\{|!\w+ |["']?-----BEGIN)/
/** After a plain word, these say that no sentence goes on. */
const ENDS_A_VALUE = /^(?:$|["'`,;&)\]}]|\.(?: |$)| +[#(|/-]| +[\w.-]+[=:]| {2})/

/** Code that reads a secret may fall back on one, or wrap one. */
function inCode({ text }: Mention, label: Label, line: string, at: number): Detected {
  const before = /^\S+ (?:\|\||\?\?|or) |^\w*(?:crypt|hash|md5|sha\d|password|secret)\w*\(/i.exec(line)
  const given = before && !/^get|^read|^load/i.test(line) && quotedAt(text, at + before[0].length)
  return given ? heldUnder(weakened(label), given.value, given.start) : []
}

/** A phrase fills its line: "correct horse battery", or "abcd efgh ijkl mnop". */
function asPhrase(label: Label, line: string, isSetting: boolean, at: number): Detected {
  const phrase = line.replace(/ +(?:#|\(|\/\/).*/, '')
  const [first = '', ...others] = phrase.split(' ')
  if (others.length === 0 || /[=:|.,]/.test(phrase) || roughness(first) >= 4) return []
  if (!isSetting && (looksMadeUp(first) || (others.length < 2 && label.kind !== 'code'))) return []
  const spans = heldUnder(label, phrase, at)
  return spans.length === 0 ? [] : spans.concat(heldUnder(weakened(label), first, at))
}

/** In `connect(password=password)` and `self.token = token`, the value is a variable. */
function isVariable(value: string, after: string, name: string): boolean {
  if (!/^[A-Za-z_]+\d?$/.test(value) || roughness(value) > 2 || labelOf(value) === undefined) return false
  return /^[,;)]|^ \}/.test(after) || /_|[a-z][A-Z]/.test(value) || name.endsWith(`.${value}`)
}

export function assigned(mention: Mention, label: Label, joint: string, at: number): Detected {
  const { text, lead } = mention
  const quoted = quotedAt(text, at)
  if (quoted) return heldUnder(label, quoted.value, quoted.start)
  if (label.kind === 'cookie') return heldUnder(label, lineAt(mention, at, COOKIES), at)
  const line = lineAt(mention, at)
  // The last of several names in a row is the one that has the value.
  if (NO_VALUE.test(line) || /^(?:[\w.]+=){2}\w/.test(line)) return []
  const isInQuery = /[?&]$/.test(lead)
  const isOwnLine = OWN_LINE.test(lead)
  const scheme = label.kind === 'password' ? '' : (SCHEME.exec(line)?.[0] ?? '')
  let ends = isInQuery ? /[\s&#"'<>)]/ : /[\s"'，。]|<[/b]|[;&,](?=[\w ]+[=:])/
  // Such a line holds one value, whatever signs are in it.
  if (isOwnLine && !/[;&]\w[\w ]*=/.test(line)) ends = /\s/
  const word = line.slice(scheme.length).split(ends, 1)[0]!
  const isSetting = joint === '=' && (isOwnLine || isInQuery || label.name === label.name.toUpperCase())
  const value = word.replace(isSetting ? /[,;]$|["'][,;)\]}]{0,8}$/ : /["'`.,;:)\]}]{1,8}$/, '')
  const after = line.slice(scheme.length + value.length)
  const isSpaced = joint === '=' && text[at - 1] === ' '
  const mayBeCode = !isSetting || isSpaced
  const isDrawn = looksRandom(value) || /[!@#%^*]/.test(value) || roughness(value) >= 4
  if (mayBeCode && CODE.test(value) && !isDrawn) return inCode(mention, label, line, at)
  if (mayBeCode && isVariable(value, after, label.name)) return []

  const phrase = isOwnLine && !scheme && joint !== ' ' ? asPhrase(label, line, isSetting, at) : []
  if (phrase.length > 0) return phrase
  if (!scheme && !looksMadeUp(value) && !/^\d{4,}$/.test(value)) {
    // "password: The user's password" and "use --password to sign in" are sentences.
    const isAlone =
      joint === ' '
        ? !isGrammarWord(value) && !/^(?:flag|option|argument|[A-Z_]+)$/.test(value)
        : ENDS_A_VALUE.test(after) || (joint === '=' && !isSpaced)
    if (!isAlone || (value.length < 4 && !isSetting && joint !== ' ')) return []
  }
  return completed(mention, at, heldUnder(label, scheme + value, at))
}
