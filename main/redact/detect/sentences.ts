/** The value that a sentence gives a secret's name. The further it is from the name, the more it must look like one. */
import { isAboutWord, type Label, labelOf, wordsOfName } from '@shared/secret-names'
import { looksRandom, roughness, UUID } from '../../secrets/randomness'
import { isGrammarWord, isStateWord } from './harmless'
import { isContextWord } from './labels'
import { CODE, completed, lineAt, type Mention, quotedAt, stickyAt } from './mention'
import { type Detected, heldUnder, isJoinedWords, looksMadeUp } from './values'

const WHOSE = / (?:for|of|on|to|in|at|you|we|that|named|called|de)(?: [^\s,;:]{1,48}){1,6}?| ["'`][^\s"'`]{1,40}["'`]/
const ASIDE = / \([^()\n]{1,40}\)/
const HELPER = / (?:has|have|been|was|is|will|be|now|successfully)/
const VERB = / (?:is|was|are|be|ist|lautet|est|es|é|è|(?:set|reset|changed|updated|rotated) to)/
const ADVERB = / (?:now|still|currently|just|(?:set|reset|changed) to)/
/** The words between a name and its value: "is", "for ann is", "has been reset to". */
const LINK = new RegExp(
  `(?:${ASIDE.source})?(?:(?:(?:${WHOSE.source})(?:${ASIDE.source})?)?(?:${HELPER.source}){0,4}?${VERB.source}(?:${ADVERB.source})?` +
    "| (?:for|of) \\S{1,48} to| to| as|['’]s| [-–—])(?::\\s| )",
  'y',
)
const GAP = /\*{0,2}[ \t]{1,40}|[是为為は]\s?/y
/** By its ending, a word that describes a password and is none: "is case-sensitive", "with password protection". */
const DESCRIBES = /(?:ed|ing|ive|ble|al|[ae]nt|ory|ly|ous|less|ful|ion|ity|ure|ic|ary)$/
const PLAIN =
  /^(?:safe|fine|same|new|old|ready|due|secret|private|unique|simple|easy|common|below|above|there|stale|gone|auth|login|continue|broken|forgotten|stolen|hash)$/

const isChosen = ({ kind, secrecy, isPlural }: Label): boolean =>
  kind === 'password' && secrecy === 'certain' && !isPlural

function valueAt(mention: Mention, at: number): { value: string; start: number; isQuoted: boolean } {
  const quoted = quotedAt(mention.text, at)
  if (quoted) return { ...quoted, isQuoted: true }
  const word = lineAt(mention, at).split(/[\s"]|<\//, 1)[0]!
  const value = word.replace(/['`.,;:?)\]}。]{1,8}$/, '')
  const isOther =
    (CODE.test(value) && !/[!@#%^*]/.test(value) && roughness(value) < 4) ||
    /^[a-z_.-]+=[^=]/.test(value) ||
    /:$|\]\(/.test(word)
  return { value: isOther ? '' : value, start: at, isQuoted: false }
}

function describes(word: string): boolean {
  const last = wordsOfName(word).at(-1) ?? ''
  return isGrammarWord(last) || isStateWord(last) || isAboutWord(last) || DESCRIBES.test(last) || PLAIN.test(last)
}

/** "Your password is …", "with password …", "API key for ci is …". */
export function saidNext(mention: Mention, label: Label): Detected {
  const { text, end, lead } = mention
  const link = stickyAt(LINK, text, end)?.[0]
  const gap = link ?? stickyAt(GAP, text, end)?.[0]
  if (gap === undefined) return []
  const at = end + gap.length
  const { value, start, isQuoted } = valueAt(mention, at)
  const held = (): Detected => completed(mention, at, heldUnder(label, value, start))
  const after = text.slice(at + value.length, at + value.length + 8)
  const endsThere = /^(?:\s*$|[.,;)]|\r?\n| (?:and|but|on|for|[(–—-]) ?)/.test(after)
  if (label.kind === 'code')
    return link || endsThere || !/^pin$/i.test(label.name) || label.name === 'PIN' ? held() : []
  if (!isChosen(label)) {
    // "Secret db-7 was deleted" names one.
    const isValue = looksRandom(value, link ? 8 : 12) || (/ (?:is|to):? $/.test(gap) && looksMadeUp(value))
    const isId = !link && UUID.test(value) && !/\b(?:with|using|your)\b/i.test(lead.slice(-24))
    return isValue && !isId ? held() : []
  }
  // "You can pass `options`" has a verb in it.
  const isVerb = !link && /(?:^| )pass$/i.test(label.name) && !/\b(?:user(?:name)?|login)\b/i.test(lead)
  if (isVerb && !/\d.*\d|[!@#$%]/.test(value)) return []
  if (isQuoted || ((looksMadeUp(value) || isJoinedWords(value)) && !(/-[a-z]+$/.test(value) && describes(value))))
    return held()
  const isGiven = link
    ? !/^ (?:to|as|[-–—]) $|^['’]/.test(link) || /\b(?:set|reset|change|update)d?\b/i.test(lead)
    : /\b(?:with|using|(?:user(?:name)?|login|as) \S+(?: and)?) (?:the )?$/i.test(lead)
  return isGiven && endsThere && value.length >= 4 && !describes(value) ? held() : []
}

/** What may bring in a value later in the line, and the word before that. */
const LATER = /(\S{0,64}?)(?::| =| is| to| from| value| --body| --value| \d) (?=\S{6})/g

/** "Use this key when you call the API: …", "Rotated the secret. New value: …", "password changed from … to …". */
export function saidLater(mention: Mention, label: Label): Detected {
  const { end, lead } = mention
  const isKey = label.secrecy === 'certain' || /\b(?:this|your|new) $/i.test(lead)
  if (!isKey || label.kind === 'code' || lineAt(mention, end).search(/\d/) === -1) return []
  const rest = lineAt(mention, end).slice(0, 100)
  const spans: Detected = []
  for (const { 0: match, 1: before = '', index } of rest.matchAll(LATER)) {
    const between = wordsOfName(rest.slice(0, index + before.length))
    const last = between.at(-1)
    // The value is of something else: "Token id: …", "the key was used by request: …".
    const isOther = (word: string | undefined): boolean => isAboutWord(word) && !isStateWord(word)
    if (isOther(between[0]) || /[.!] (?!(?:the |its |your )?(?:new|value|it)\b)/i.test(rest.slice(0, index))) break
    if (
      isOther(last) ||
      (isContextWord(last) && match.endsWith(': ')) ||
      (before.includes('_') && !labelOf(before) && match.endsWith(': '))
    )
      continue
    const at = end + index + match.length
    const { value, start, isQuoted } = valueAt(mention, at)
    // A network device writes how a password is encoded between its name and its value.
    const isAfterEncoding = index === 0 && /^ \d $/.test(match)
    const isChange =
      isChosen(label) &&
      (isQuoted || isAfterEncoding || / to $/.test(match) || / from $/.test(match) || /\b(?:one|value): $/.test(match))
    const isValue = isChange
      ? looksMadeUp(value) && !/@\w+\.\w/.test(value)
      : looksRandom(value) && !UUID.test(value) && !match.endsWith(' from ')
    const isSent = between.some((word) =>
      /^(?:sent|send|saved|stored|written|moved|copied|added|migrated|emailed)$/.test(word),
    )
    if (isValue && !isSent) spans.push(...completed(mention, at, heldUnder(label, value, start)))
  }
  return spans
}

/** "482913 is your code", "use … as the password", and "typed "…" into the password field". */
export function saidBefore({ start, lead }: Mention, label: Label): Detected {
  const link = /(?: (?:is|as) (?:your|the) |(?<=["'`]) in(?:to)? (?:the )?["'`]?)(?:[\p{L}-]+ ){0,3}$/u.exec(lead)
  const match = link && /(?<![^\s"'`])([^\s"'`]{4,60})["'`]?$/.exec(lead.slice(0, link.index))
  const value = match?.[1] ?? ''
  const isValue = label.kind === 'code' || (label.kind === 'password' ? looksMadeUp(value) : looksRandom(value))
  return match && isValue ? heldUnder(label, value, start - lead.length + match.index) : []
}

/** The end of a line that announces what comes below it. */
const ANNOUNCES = /([^\r\n.:]{0,60}):\**(?:[ \t]*\r?\n){1,3}(?:```\w*\r?\n)?/y
const LONE_VALUE = /([ \t]{0,8}(?:[-*•] |\d{1,2}[.)] )?`?)([^\s`]{4,512})`?[ \t]*(?:\r?\n|$)/y

/** "Use this password to go on:", and then a line that holds only a value, or a list of them. */
export function saidBelow({ text, end, lead }: Mention, label: Label): Detected {
  const announcement = label.secrecy === 'certain' && stickyAt(ANNOUNCES, text, end)
  if (!announcement) return []
  // With more words after the name, the line must point at it: "the token has these scopes:" is about the scopes.
  const isPointedAt = /\b(?:this|these|following|your|new)(?: \S+)? $/i.test(lead)
  const more = wordsOfName(announcement[1] ?? '')
  if (more.length > 0 && (!isPointedAt || more.some((word) => /^(?:these|following|has|have|must)$/.test(word))))
    return []
  const spans: Detected = []
  let at = end + announcement[0].length
  for (let line = stickyAt(LONE_VALUE, text, at); line; line = stickyAt(LONE_VALUE, text, at)) {
    const [whole, bullet = '', value = ''] = line
    if (/[:=]$/.test(value) && !looksRandom(value)) break
    if (label.kind === 'code' || looksMadeUp(value)) spans.push(...heldUnder(label, value, at + bullet.length))
    at += whole.length
    if (!label.isPlural) break
  }
  return spans
}
