/** The narrowest template that fits what the runs have in one place. */
import { UUID } from '@shared/diff/holes'
import { literal, wholeMatch } from '@shared/diff/template'
import { readTime } from '@shared/diff/times'
import { isUuid, tokensOf } from '../words'
import { type Periods, timeHole } from './clocks'
import { countHole } from './countdowns'
import { dateHole, type DateSpan } from './dates'
import { type Label, type NumberHole, numberHole } from './numbers'
import { varies } from './regions'

const LONGEST_MEASURED = 4096
const COUNTED = /^(\D*?)((?:(?<!\w)-(?!0\d))?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e[+-]\d+)?)(\D*)$/
const PIECES = new RegExp(String.raw`(${UUID}|[\p{L}\p{N}]+)`, 'u')
const ULID = /^[0-7][\dA-HJKMNP-TV-Z]{25}$/i

/** What is known of a place besides its texts. */
export interface Hints {
  periods: Periods
  label: Label
  /** The place follows a letter or a digit, so a dash in front of it is no minus. */
  isJoined?: boolean
  /** Each hole for a number is added to this. */
  numbers: NumberHole[]
}

/** The small words of a key or of the start of a sentence. */
export const labelWords = (text: string): string =>
  (text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|#$/g) ?? []).join(' ').toLowerCase()

/**
 * Gives nothing where the runs agree, and where the recorded text is of another kind than theirs: both are real changes.
 * A clock, and each of `dates` that follows the day of the run, gets a hole even where the runs agree.
 */
export function patternFor(
  recorded: string,
  texts: string[],
  hints: Hints,
  dates: DateSpan[] = [],
): string | undefined {
  const time = timeHole(recorded, texts, hints.periods)
  if (time !== undefined) return time || undefined
  const fitting = (pattern: string | undefined): string | undefined => {
    const hasHole = pattern !== undefined && /\{[a-z]/.test(pattern.replaceAll('{{', ''))
    return hasHole && [recorded, ...texts].every((text) => wholeMatch(pattern, text)) ? pattern : undefined
  }
  return fitting(withDates(recorded, texts, hints, dates)) ?? fitting(withoutDates(recorded, texts, hints))
}

function withDates(recorded: string, texts: string[], hints: Hints, dates: DateSpan[]): string | undefined {
  const parts: Array<string | undefined> = []
  let start = 0
  let from = texts.map(() => 0)
  const addUpTo = (end: number, ends: number[]): void => {
    const old = recorded.slice(start, end)
    const news = texts.map((text, run) => text.slice(from[run], ends[run]))
    const inId = { ...hints, isJoined: true, label: { words: '', unit: '', isId: true } }
    parts.push(news.every((text) => text === old) ? literal(old) : patternFor(old, news, inId))
  }
  for (const date of dates) {
    const hole = dateHole(recorded, date, texts, from, hints.periods)
    if (!hole) continue
    addUpTo(
      date.start,
      hole.spans.map((span) => span.start),
    )
    parts.push(hole.pattern)
    start = hole.end
    from = hole.spans.map(({ end }) => end)
  }
  if (parts.length === 0) return undefined
  addUpTo(
    recorded.length,
    texts.map(({ length }) => length),
  )
  return parts.includes(undefined) ? undefined : parts.join('')
}

function withoutDates(recorded: string, texts: string[], hints: Hints): string | undefined {
  if (!varies(texts)) return forNumbers(recorded, texts, hints) || undefined
  const isToken = (text: string): boolean => tokensOf(text).length === 1
  const isId = (text: string): boolean => isToken(text) && /\d/.test(text)
  if (texts.every((text) => readTime(text) && !/^[\d.]+$/.test(text))) return undefined
  if (texts.every(isId) && !isToken(recorded)) return undefined
  const all = [recorded, ...texts]
  if (all.every(isToken)) return forTokens(recorded, texts, hints)
  return all.some((text) => text === '' || /[\n\r\u2028\u2029]/.test(text)) ? '{lines}' : '{text}'
}

/** Gives nothing unless the texts are one number in the same frame, and an empty text if that has really changed. */
function forNumbers(recorded: string, texts: string[], hints: Hints): string | undefined {
  const lead = hints.isJoined ? 'x' : ''
  const [old, ...counted] = [recorded, ...texts].map((text) => COUNTED.exec(lead + text))
  const [, ahead = '', , suffix = ''] = counted[0] ?? []
  const prefix = ahead.slice(lead.length)
  const isFramed = (match: RegExpExecArray | null | undefined): boolean => match?.[1] === ahead && match[3] === suffix
  if (!counted.every(isFramed)) return undefined
  if (!isFramed(old)) return /^[a-f]?$/i.test(prefix + suffix) ? undefined : ''
  const [digits = '', ...numbers] = [old, ...counted].map((match) => match?.[2] ?? '')
  const label = {
    words: labelWords(prefix) || hints.label.words,
    unit: suffix + hints.label.unit,
    isId: hints.label.isId || /[A-Za-z_/-]$/.test(prefix),
  }
  const time = timeHole(digits, numbers, hints.periods)
  const count = countHole(digits, numbers, label, hints.periods)
  const number = time === undefined ? (count ?? numberHole(digits, numbers, label)) : undefined
  if (number) hints.numbers.push(number)
  const hole = time || number?.pattern
  return hole ? literal(prefix) + hole + literal(suffix) : ''
}

function forTokens(recorded: string, texts: string[], hints: Hints): string | undefined {
  if (!varies(texts)) return literal(recorded)
  if (texts.every(isUuid)) return '{uuid}'
  if (recorded.length > LONGEST_MEASURED) return '{token}'

  const number = forNumbers(recorded, texts, hints)
  if (number !== undefined) return number || undefined

  const [olds = [], ...pieces] = [recorded, ...texts].map((text) => text.split(PIECES))
  const skeleton = (parts: string[]): string => parts.filter((_, at) => at % 2 === 0).join('\0')
  const isParted = olds.length > 3 || olds[0] !== '' || olds[2] !== ''
  // In base64, a slash is a digit like any other, and two texts may have as many by chance.
  const isBase64 =
    /[a-z].*[A-Z]|[A-Z].*[a-z]/.test(recorded) &&
    texts.every(({ length }) => length === recorded.length) &&
    pieces.some((parts) => parts.some((part, at) => part.length !== olds[at]?.length))
  if (isParted && !isBase64 && pieces.every((parts) => skeleton(parts) === skeleton(olds))) {
    const piecesAt = (at: number): string[] => pieces.map((own) => own[at] ?? '')
    const inId = { ...hints, label: { words: '', unit: '', isId: true } }
    const parts = olds.map((piece, at) => forTokens(piece, piecesAt(at), inId))
    return parts.includes(undefined) ? undefined : parts.join('')
  }

  // A prefix such as `tok_` stays, although the rest has separators in ever new places.
  const head = commonStart(texts).replace(/[\p{L}\p{N}]*$/u, '')
  const commonEnd = reversed(commonStart(texts.map((text) => reversed(text.slice(head.length)))))
  const tail = commonEnd.replace(/^[\p{L}\p{N}]*/u, '')
  const middleOf = (text: string): string => text.slice(head.length, text.length - tail.length)
  const hole = holeFor(middleOf(recorded), texts.map(middleOf))
  return hole && literal(head) + hole + literal(tail)
}

function holeFor(recorded: string, texts: string[]): string | undefined {
  const all = [recorded, ...texts]
  const areAll = (pattern: RegExp): boolean => all.every((text) => pattern.test(text))
  if (areAll(/^\p{Lu}?\p{Ll}+$|^\p{Lu}+$|^\p{Lo}+$/u)) return '{word}'
  if (!areAll(/^[\w+/=.~-]+$/)) return areAll(/^[\p{L}\p{N}]+$/u) ? '{word}' : '{text}'
  const lengths = texts.map(({ length }) => length)
  const least = Math.min(...lengths)
  const most = Math.max(...lengths)
  const typeUnlessHex = areAll(/^[\da-z]+$|^[\dA-Z]+$/) ? 'id' : 'token'
  const type = areAll(/^[\da-f]+$|^[\dA-F]+$/) ? 'hex' : typeUnlessHex
  if (most > LONGEST_MEASURED) return undefined
  // Random digits may come out shorter or longer than any that was seen. Those of a hash or a ULID do not.
  const isFixed = least === most && ((type === 'hex' && least >= 24) || areAll(ULID))
  const margin = isFixed ? 0 : Math.max(2, most - least, most >> 3)
  return `{${type}:${margin === 0 ? least : `${Math.max(1, least - margin)}-${most + margin}`}}`
}

const reversed = (text: string): string => [...text].reverse().join('')

function commonStart([first = '', ...others]: string[]): string {
  let length = 0
  while (length < first.length && others.every((text) => text[length] === first[length])) length++
  return first.slice(0, length)
}
