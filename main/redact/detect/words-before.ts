/** Finds the values that the words before them label: `name=value`, `Name: value`, `--name value`, and sentences. */
import { isAboutWord, type Label, labelOf, NAME_HINT, weakened, wordsOfName } from '@shared/secret-names'
import { assigned } from './assignments'
import { isStateWord } from './harmless'
import { type Mention, stickyAt } from './mention'
import { saidBefore, saidBelow, saidLater, saidNext } from './sentences'
import type { Detected } from './values'

const HINTS = new RegExp(NAME_HINT.source, 'gi')
const REST_OF_WORD = /[\p{L}\p{M}\d_-]{0,64}(?:\.[\p{L}_][\p{L}\d_-]{0,32}){0,4}/uy
const WORD_SIGN = /[\p{L}\p{M}\d_.-]/u
/** What may close a name, a type such as `: str`, and the sign between a name and its value. */
const JOINT =
  /(?:["'`*\]]{1,3}|<\/\w{1,8}>)?(?: \[[\w=]{1,16}\]){0,3}(?:: ?(?:str|String|string|&str|SecretStr|bytes)(?= ?=)| string(?= =))?[ \t.\u00a0]{0,40}(=>|:=|\?=|->|→|：|:(?::(?= )|(?![/:]))|=(?!=))(?:\*\*|[*_](?= )|<\/\w{1,8}>)?[ \t\u00a0]{0,40}/y
/** More words of a name, as in `Password for ann:` and `API key (shown once):`. */
const MORE_WORDS =
  /(?: [\p{L}\d_'"@./-]{1,40}(?<!\.)){0,5}?(?: ?\([^()\n]{1,60}\))?(?=\*{0,2} {0,40}[:：](?:\*\*)?\s)/uy

/** The label of the words up to `end`, of which the two before the mention may belong to the name. */
function labelUpTo({ text, start, lead }: Mention, end: number): Label | undefined {
  const word = text.slice(start, end).replace(/ ?\(.*\)$/, '')
  const before = /(?:(?<![\p{L}\d=:_-])[\p{L}\d-]{1,20} ){1,2}$/u.exec(lead.slice(-44))?.[0] ?? ''
  const isWhole = /_|[a-z][A-Z]|^-/.test(text.slice(start, start + 40).split(/[\s:=]/, 1)[0]!)
  const label = labelOf(isWhole ? word : before + word)
  if (!label || isWhole) return label
  if (label.secrecy === 'possible' && /\bcache/i.test(lead)) return undefined
  // "Missing secret: stripe" and "Invalid password: short" go on to say which, or why.
  const isComplaint = /\b(?:missing|invalid|unknown|deleted|rotated|revoked|bad|weak|no|found|forgot)\b/i.test(before)
  const name = label.name.replace(/^(?:(?:the|your|a|an|with|and|is|my|its) )+/i, '')
  return isComplaint ? weakened({ ...label, name }) : { ...label, name }
}

/** "Password for ann: …" and "API key created: …" may give the secret, and "Token id: …" does not. */
function afterLongerName(mention: Mention, label: Label): Detected {
  const { text, end } = mention
  const nameEnd = end + (stickyAt(MORE_WORDS, text, end)?.[0].length ?? 0)
  const joint = nameEnd > end ? stickyAt(JOINT, text, nameEnd) : null
  if (!joint) return []
  const more = wordsOfName(text.slice(end, nameEnd).replace(/\(.*/, ''))
  const isNews = more.some(isStateWord) && !more.some((word) => isAboutWord(word) && !isStateWord(word))
  const doubted: Label = { ...label, secrecy: label.kind === 'password' ? 'likely' : 'possible' }
  const longer = isNews ? doubted : labelUpTo(mention, nameEnd)
  return longer ? assigned(mention, longer, ':', nameEnd + joint[0].length) : []
}

function labelledBy(mention: Mention): Detected {
  const { text, start, end, lead } = mention
  const word = text.slice(start, end)
  // A variable such as `${secret:NAME}`, a test runner's verdict, a link in Markdown, and a part of an ARN or a path.
  if (/(?:\$\{|\/etc\/)$/.test(lead) || (word === 'PASS' && text[end] !== '=') || text.startsWith(']:', end)) return []
  if (text[end] === ':' && /\S/.test(text[end + 1] ?? ' ') && /\w[:/]$/.test(lead) && word[0] !== '_') return []
  const label = labelUpTo(mention, end)
  const joint = stickyAt(JOINT, text, end)
  if (joint) {
    // In an address, `code` is what OAuth and some hosts call a key.
    const isCode = word === 'code' && /[?&]$/.test(lead)
    const own = isCode ? { ...labelOf('key')!, name: word } : label
    if (!own) return []
    const spans = assigned(mention, own, joint[1]!, end + joint[0].length)
    return spans.length > 0 ? spans : saidBelow(mention, own)
  }
  if (!label) return []
  if (/^--?\w/.test(word)) {
    const gap = stickyAt(/ {1,16}(?!-)/y, text, end)
    return gap ? assigned(mention, label, ' ', end + gap[0].length) : []
  }
  for (const read of [saidNext, afterLongerName, saidBefore, saidLater, saidBelow]) {
    const spans = read(mention, label)
    if (spans.length > 0) return spans
  }
  return []
}

export function labelledByWords(text: string): Detected {
  const spans: Detected = []
  const firstQuote = text.indexOf('"')
  let done = 0
  for (let hint = stickyAt(HINTS, text, 0); hint; hint = stickyAt(HINTS, text, Math.max(done, hint.index + 1))) {
    const { index } = hint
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
