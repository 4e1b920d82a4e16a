/** The narrowest template that fits what the runs have in one place. */
import { UUID } from '@shared/diff/holes'
import { literal, wholeMatch } from '@shared/diff/template'
import { readTime } from '@shared/diff/times'
import { cut, isUuid, replaceSpans, tokensOf } from '../words'
import { type Periods, timeHole } from './clocks'
import { regionsOf, varies } from './regions'

const LONGEST_MEASURED = 4096
const COUNTED = /^(\D*?)((?:(?<!\w)-)?\d+(?:\.\d+)?(?:e[+-]\d+)?)(\D*)$/
const PIECES = new RegExp(String.raw`(${UUID}|[\p{L}\p{N}]+)`, 'u')

/**
 * Gives nothing where the runs agree, and where the recorded text is of another kind than theirs: both are real changes.
 * With `periods`, a time may be found to be a clock.
 */
export function patternFor(recorded: string, texts: string[], periods?: Periods): string | undefined {
  const time = periods && timeHole(recorded, texts, periods)
  if (time !== undefined || !varies(texts)) return time || undefined
  const isToken = (text: string): boolean => tokensOf(text).length === 1
  const isId = (text: string): boolean => isToken(text) && /\d/.test(text)
  if (texts.every((text) => readTime(text) && !/^[\d.]+$/.test(text))) return undefined
  if (texts.every(isId) && !isToken(recorded)) return undefined
  const all = [recorded, ...texts]
  const freeText = all.some((text) => text === '' || /[\n\r\u2028\u2029]/.test(text)) ? '{lines}' : '{text}'
  const pattern = all.every(isToken) ? forTokens(recorded, texts, periods) : freeText
  const hasHole = pattern !== undefined && /\{[a-z]/.test(pattern.replaceAll('{{', ''))
  return hasHole && all.every((text) => wholeMatch(pattern, text)) ? pattern : undefined
}

/** The template for a value of several tokens, such as a URI. All that is the same in it stays. */
export function patternForValue(recorded: string, texts: string[], periods: Periods): string | undefined {
  const holes = regionsOf(recorded, texts).flatMap((region) => {
    const pattern = patternFor(cut(recorded, region), region.texts, periods)
    return pattern === undefined ? [] : { ...region, pattern }
  })
  return holes.length > 0 ? replaceSpans(recorded, holes, ({ pattern }) => pattern, literal) : undefined
}

function forTokens(recorded: string, texts: string[], periods: Periods | undefined): string | undefined {
  if (!varies(texts)) return literal(recorded)
  if (texts.every(isUuid)) return '{uuid}'
  if (recorded.length > LONGEST_MEASURED) return '{token}'

  const [old, ...counted] = [recorded, ...texts].map((text) => COUNTED.exec(text))
  const [, prefix = '', , suffix = ''] = counted[0] ?? []
  const isFramed = (match: RegExpExecArray | null | undefined): boolean => match?.[1] === prefix && match[3] === suffix
  if (counted.every(isFramed) && (isFramed(old) || !/^[a-f]?$/i.test(prefix + suffix))) {
    const [digits = '', ...numbers] = [old, ...counted].map((match) => match?.[2] ?? '')
    const time = periods && timeHole(digits, numbers, periods)
    const hole = time ?? ([digits, ...numbers].every((number) => /^\d+$/.test(number)) ? '{integer}' : '{number}')
    return literal(prefix) + hole + literal(suffix)
  }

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
    const parts = olds.map((piece, at) => forTokens(piece, piecesAt(at), periods))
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
  // Random digits may come out shorter or longer than any that was seen. Those of a hash do not.
  const margin = type === 'hex' && least >= 32 && least === most ? 0 : Math.max(2, most - least, most >> 3)
  return `{${type}:${margin === 0 ? least : `${Math.max(1, least - margin)}-${most + margin}`}}`
}

const reversed = (text: string): string => [...text].reverse().join('')

function commonStart([first = '', ...others]: string[]): string {
  let length = 0
  while (length < first.length && others.every((text) => text[length] === first[length])) length++
  return first.slice(0, length)
}
