/** Counts of the time to or from a fixed date. They stand still in all of Learn's runs, so their words give them away. */
import { fitsHole, readHole } from '@shared/diff/holes'
import { DAY_MS } from '@shared/diff/times'
import type { Periods } from './clocks'
import type { Label, NumberHole } from './numbers'

const UNIT = /\b(minute|hour|day|week|month|year)s?\b/
const AHEAD = '(?:left|remaining|until|till|to (?:go|expir[a-z]+|due|deadline|renewal|launch))'
const BEHIND = '(?:ago|old|open|since|overdue|late)'
const COMING = '(?:due|expires?|expiring|ends?|starts?|renews?) in'
/** The words of a count, with an N in the place of its unit. */
const COUNTS_DOWN = new RegExp(String.raw`\b(?:N ${AHEAD}|(?:remaining|${COMING}) N)\b`)
const COUNTS_UP = new RegExp(String.raw`\b(?:N ${BEHIND}|age (?:in )?N)\b`)
const FURTHEST = 100_000

interface Count {
  unit: string
  isDown: boolean
  /** Its unit follows it, as in a sentence. */
  isInWords: boolean
}

export function countAt({ words, unit: after }: Label): Count | undefined {
  const trail = /^(?: [a-z]+){1,3}/.exec(after)?.[0] ?? ''
  const isInWords = UNIT.exec(trail)?.index === 1
  const phrase = isInWords ? words.replace(UNIT, '') + trail : words
  const unit = UNIT.exec(phrase)?.[1]
  const general = phrase.replace(UNIT, 'N')
  const isDown = COUNTS_DOWN.test(general)
  return unit && (isDown || COUNTS_UP.test(general)) ? { unit, isDown, isInWords } : undefined
}

function expiryOf({ unit, isDown, isInWords }: Count, last: number): string | undefined {
  if (isDown && (isInWords || unit !== 'day'))
    return `may count down to a fixed time. If so, the step can fail in ${last} ${unit}${last === 1 ? '' : 's'}`
  return isInWords ? 'may count from a fixed time. If so, the step fails once the words beside it change' : undefined
}

/** Gives nothing where a count has not moved with the clock, which is a real change. */
export function countHole(recorded: string, texts: string[], label: Label, periods: Periods): NumberHole | undefined {
  const count = countAt(label)
  const [first = 0, ...seen] = [recorded, ...texts].map(Number)
  if (!count || ![recorded, ...texts].every((text) => /^-?\d+$/.test(text)) || Math.abs(first) > FURTHEST)
    return undefined
  const { unit, isDown } = count
  const expiry = expiryOf(count, seen.at(-1) ?? first)
  if (unit !== 'day') {
    const hasMovedOn = first > 0 && seen.every((value) => (isDown ? value <= first && value > 0 : value >= first))
    const pattern = isDown ? `{integer 1..${first}}` : `{integer ${first}..}`
    return hasMovedOn ? { pattern, runs: 0, expiry } : undefined
  }
  const date = new Date(periods.recorded[1] + (isDown ? first : -first) * DAY_MS)
  const pattern = `{days ${isDown ? 'to' : 'since'} ${date.toJSON()?.slice(0, 10)}}`
  const follows = (text: string, run: number): boolean => fitsHole(readHole(pattern), text, periods.runs[run])
  return date.getTime() > 0 && texts.every(follows) ? { pattern, runs: 0, expiry } : undefined
}
